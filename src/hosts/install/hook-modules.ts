// opencode and pi load code instead of running commands. These modules only call `agent-handoff hook`.
import { dirname } from "node:path";
import { relativePath } from "../../system/files.ts";
import { isInProject, launcherOf, nodeProgram, type Target } from "./launcher.ts";

function preamble(target: Target, file: string): string {
  const launcher = isInProject(target)
    ? `resolve(fileURLToPath(import.meta.url), ${JSON.stringify(`../${relativePath(dirname(file), launcherOf(target))}`)})`
    : JSON.stringify(launcherOf(target));
  const pathImports = 'import { resolve } from "node:path";\nimport { fileURLToPath } from "node:url";\n';
  return `// Written by \`agent-handoff install\`, and removed by \`agent-handoff uninstall\`.
import { execFile } from "node:child_process";
${isInProject(target) ? pathImports : ""}
const launcher = ${launcher};

// Resolves to the hook's text, which is empty if it has nothing to say or fails.
function hook(event, input) {
  return new Promise((done) => {
    const run = (program, file, otherwise) => {
      const args = [file, "hook", event, "--host", "${target.host.id}"];
      const child = execFile(program, args, { timeout: 30000, windowsHide: true }, (error, text) =>
        error?.code === "ENOENT" && otherwise ? otherwise() : done(error ? "" : text.trim()),
      );
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify(input));
    };
    run(${JSON.stringify(nodeProgram(target.scope))}, launcher, () => run("/bin/sh", launcher.replace(/[^/]*$/, "find-node.sh")));
  }).catch(() => "");
}
`;
}

export function opencodePlugin(target: Target, file: string): string {
  return `${preamble(target, file)}
export const AgentHandoff = async ({ client, directory }) => {
  const sessions = new Map();
  const about = (id) => ({ cwd: directory, session_id: id });

  async function fail(id, { name, data } = {}) {
    if (name === "MessageAbortedError") return;
    const message = await hook("failed", { ...about(id), error: [data?.statusCode, data?.message ?? name].join(" ").trim() });
    if (message) await client.tui.showToast({ body: { message, variant: "warning", duration: 120000 } });
  }

  async function review(id, session) {
    const turn = { tool_calls: session.calls, last_assistant_message: session.reply };
    // After an error, opencode reports twice that it is idle.
    const text = await hook("stop", { ...about(id), ...turn, stop_hook_active: session.wasSentBack || session.hasFailed });
    session.wasSentBack = Boolean(text);
    if (!text) return;
    const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const session = sessions.get(sessionID);
      if (!session) return;
      // One brief until the next compaction: a system prompt that changes defeats the provider's cache.
      session.brief ??= hook("start", { ...about(sessionID), source: session.source });
      const brief = await session.brief;
      if (brief) output.system.push(brief);
    },
    "chat.message": async ({ sessionID, agent, model }) => {
      sessions.set(sessionID, Object.assign(sessions.get(sessionID) ?? { calls: [] }, { agent, model, hasFailed: false, reply: "" }));
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).reply = text;
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await hook("compacting", about(sessionID));
    },
    dispose: async () => {
      await Promise.all([...sessions.keys()].slice(-3).map((id) => hook("end", about(id))));
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      sessions.get(sessionID)?.calls.push({ name: tool, input: JSON.stringify(args ?? "").slice(0, 2000) });
    },
    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      if (type === "session.compacted") Object.assign(session, { brief: undefined, source: "compact" });
      if (type === "session.error") session.hasFailed = true;
      // opencode retries a limit for minutes before it gives up.
      const error = properties.status?.type === "retry" ? { data: properties.status } : properties.error;
      if (error) await fail(properties.sessionID, error).catch(() => {});
      if (type === "session.idle") await review(properties.sessionID, session).catch(() => {});
    },
  };
};
`;
}

export function piExtension(target: Target, file: string): string {
  return `${preamble(target, file)}
const session = ({ cwd, sessionManager }) => ({
  cwd,
  session_id: sessionManager.getSessionId(),
  transcript_path: sessionManager.getSessionFile(),
});
const note = (content) => ({ customType: "agent-handoff", content, display: false });

export default function (pi) {
  let isBriefed = false;
  let wasSentBack = false;
  let lastReply;
  pi.on("session_start", () => {
    isBriefed = false;
  });
  pi.on("before_agent_start", async (_event, context) => {
    wasSentBack = false;
    if (isBriefed) return;
    isBriefed = true;
    const brief = await hook("start", session(context));
    if (brief) return { message: note(brief) };
  });
  pi.on("session_before_compact", async (_event, context) => {
    await hook("compacting", session(context));
  });
  pi.on("session_shutdown", async (_event, context) => {
    await hook("end", session(context));
  });
  pi.on("agent_end", ({ messages }) => {
    lastReply = messages.findLast(({ role }) => role === "assistant");
  });
  pi.on("session_compact", async ({ compactionEntry }, context) => {
    await hook("compacted", { ...session(context), compact_summary: compactionEntry?.summary });
    const brief = await hook("start", { ...session(context), source: "compact" });
    if (brief) pi.sendMessage(note(brief));
  });
  pi.on("agent_before_settle", async (event, context) => {
    // A turn that died must not be forced to go on.
    if (event.outcome === "error") {
      const advice = await hook("failed", { ...session(context), error: lastReply?.errorMessage ?? "an error" });
      if (advice && context.hasUI) context.ui.notify(advice, "warning");
      else if (advice) console.error(advice);
      return;
    }
    const last_assistant_message = lastReply?.content.map(({ text }) => text ?? "").join("");
    const turn = { last_assistant_message, outcome: event.outcome, stop_hook_active: wasSentBack };
    const findings = await hook("stop", { ...session(context), ...turn });
    if (!findings) return;
    wasSentBack = true;
    return { entries: [...event.entries, { type: "custom_message", ...note(findings) }], continue: true };
  });
}
`;
}

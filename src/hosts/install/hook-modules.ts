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
    const args = [launcher, "hook", event, "--host", "${target.host.id}"];
    const child = execFile(${JSON.stringify(nodeProgram(target.scope))}, args, { timeout: 30000 }, (error, text) => done(error ? "" : text.trim()));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(input));
  }).catch(() => "");
}
`;
}

export function opencodePlugin(target: Target, file: string): string {
  return `${preamble(target, file)}
export const AgentHandoff = async ({ client, directory }) => {
  const sessions = new Map();

  async function review(id, session) {
    const input = { cwd: directory, session_id: id, tool_calls: session.calls, stop_hook_active: session.mustLetStop };
    const text = await hook("stop", input);
    session.mustLetStop = Boolean(text);
    if (!text) return;
    const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const session = sessions.get(sessionID);
      if (!session) return;
      // One brief until the next compaction: a system prompt that changes defeats the provider's cache.
      session.brief ??= hook("start", { cwd: directory, session_id: sessionID, source: session.source });
      const brief = await session.brief;
      if (brief) output.system.push(brief);
    },
    "chat.message": async ({ sessionID, agent, model }) => {
      sessions.set(sessionID, Object.assign(sessions.get(sessionID) ?? { calls: [] }, { agent, model }));
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      sessions.get(sessionID)?.calls.push({ name: tool, input: JSON.stringify(args ?? "").slice(0, 2000) });
    },
    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      if (type === "session.compacted") Object.assign(session, { brief: undefined, source: "compact" });
      // This includes a turn that the user broke off.
      if (type === "session.error") session.mustLetStop = true;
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
  pi.on("session_compact", async (_event, context) => {
    const brief = await hook("start", { ...session(context), source: "compact" });
    if (brief) pi.sendMessage(note(brief));
  });
  pi.on("agent_before_settle", async (event, context) => {
    const findings = await hook("stop", { ...session(context), stop_hook_active: wasSentBack });
    if (!findings) return;
    wasSentBack = true;
    return { entries: [...event.entries, { type: "custom_message", ...note(findings) }], continue: true };
  });
}
`;
}

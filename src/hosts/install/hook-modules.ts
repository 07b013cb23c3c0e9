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
export const AgentHandoff = async ({ directory }) => {
  // One brief a session until it is compacted: a system prompt that changes defeats the provider's cache.
  const briefs = new Map();
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") briefs.delete(event.properties.sessionID);
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("start", { cwd: directory }));
      const brief = await briefs.get(sessionID);
      if (brief) output.system.push(brief);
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

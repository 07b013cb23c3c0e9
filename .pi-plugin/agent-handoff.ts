// Calls `agent-handoff hook`. The copies that `agent-handoff install` writes are removed by `uninstall`.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [node, path, host] = ["node", "../../bin/plugin.cjs", "pi"];
const launcher = resolve(fileURLToPath(import.meta.url), path);

// Resolves to the hook's `text` for the agent and `notice` for the person. It has neither if it fails.
function hook(event, input) {
  return new Promise((done) => {
    const run = (program, file, otherwise) => {
      const args = [file, "hook", event, "--host", host];
      const child = execFile(program, args, { timeout: 30000, windowsHide: true }, (error, text) =>
        error?.code === "ENOENT" && otherwise ? otherwise() : done(error ? "" : text),
      );
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify(input));
    };
    run(node, launcher, () => run("/bin/sh", launcher.replace(/[^/]*$/, "find-node.sh")));
  }).then(JSON.parse).catch(() => ({}));
}

// The rest is for pi alone.
const session = ({ cwd, sessionManager }) => ({
  cwd,
  session_id: sessionManager.getSessionId(),
  transcript_path: sessionManager.getSessionFile(),
});
const note = (content) => ({ customType: "agent-handoff", content, display: false });
const show = (notice, { hasUI, ui }) => notice && (hasUI ? ui.notify(notice, "warning") : console.error(notice));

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
    const { text: brief } = await hook("start", session(context));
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
    const { text: brief } = await hook("start", { ...session(context), source: "compact" });
    if (brief) pi.sendMessage(note(brief));
  });
  pi.on("agent_before_settle", async (event, context) => {
    // A turn that died must not be forced to go on.
    if (event.outcome === "error") {
      const { notice } = await hook("failed", { ...session(context), error: lastReply?.errorMessage ?? "an error" });
      show(notice, context);
      return;
    }
    const last_assistant_message = lastReply?.content.map(({ text }) => text ?? "").join("");
    const turn = { last_assistant_message, outcome: event.outcome, stop_hook_active: wasSentBack };
    const { text: findings, notice } = await hook("stop", { ...session(context), ...turn });
    show(notice, context);
    if (!findings) return;
    wasSentBack = true;
    return { entries: [...event.entries, { type: "custom_message", ...note(findings) }], continue: true };
  });
}

// opencode and pi load code instead of running commands. These modules only call `agent-handoff hook`.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { relativePath } from "../../system/files.ts";
import { packageRoot } from "../../system/package.ts";
import { type Installation, isInProject, launcherOf, nodeProgram } from "./launcher.ts";

export const PI_EXTENSION = ".pi-plugin/agent-handoff.ts";

/** The package's own extension, pointed at this installation. */
export function piExtension(target: Installation, file: string): string {
  const launcher = isInProject(target) ? `../${relativePath(dirname(file), launcherOf(target))}` : launcherOf(target);
  const settings = JSON.stringify([nodeProgram(target.scope), launcher, target.host.id]);
  return readFileSync(join(packageRoot, PI_EXTENSION), "utf8").replace(
    /(?<=\[node, path, host\] = ).*\]/,
    () => settings,
  );
}

export function opencodePlugin(target: Installation, file: string): string {
  return `${piExtension(target, file).split("// The rest is for pi alone.")[0]}export const AgentHandoff = async ({ client, directory }) => {
  const sessions = new Map();
  const about = (id) => ({ cwd: directory, session_id: id });
  const show = (message) => message && client.tui.showToast({ body: { message, variant: "warning", duration: 120000 } });

  async function fail(id, { name, data } = {}) {
    if (name === "MessageAbortedError") return;
    const { notice } = await hook("failed", { ...about(id), error: [data?.statusCode, data?.message ?? name].join(" ").trim() });
    await show(notice);
  }

  async function review(id, session) {
    // After an error, opencode reports twice that it is idle.
    const { text, notice } = await hook("stop", { ...about(id), stop_hook_active: session.wasSentBack || session.hasFailed });
    session.wasSentBack = Boolean(text);
    await show(notice);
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
      const { text: brief } = await session.brief;
      if (brief) output.system.push(brief);
    },
    "chat.message": async ({ sessionID, agent, model }) => {
      sessions.set(sessionID, Object.assign(sessions.get(sessionID) ?? {}, { agent, model, hasFailed: false }));
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await hook("compacting", about(sessionID));
    },
    dispose: async () => {
      await Promise.all([...sessions.keys()].slice(-3).map((id) => hook("end", about(id))));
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

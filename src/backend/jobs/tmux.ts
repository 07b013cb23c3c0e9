// The window only shows the job. The agent stays its supervisor's child, so a tmux job is cancelled, timed and judged
// like any other, and the prompt never passes through tmux.

import { setTimeout as sleep } from "node:timers/promises";
import { runTool } from "../../hosts/panes/run-tool.ts";
import { KitError } from "../../system/errors.ts";
import { findProgram } from "../../system/find-program.ts";
import { launcherPath } from "../../system/package.ts";
import { liveness, processIdentity } from "../../system/process-identity.ts";
import { oneLine } from "../../system/text.ts";
import { withoutSenderAccess } from "./agent-environment.ts";
import type { Job } from "./job.ts";
import { logFile, readLog } from "./logs.ts";

const SESSION = "agent-handoff";

export function requireTmux(env: NodeJS.ProcessEnv): string {
  const tmux = findProgram(["tmux"], env);
  if (tmux) return tmux;
  throw new KitError("not_found", "tmux is not on the PATH. Install it, or run the job headless.");
}

/** In the caller's tmux session, or else in one named agent-handoff. It closes when this process ends. */
export async function openWindow({ spec }: Job, given: NodeJS.ProcessEnv): Promise<void> {
  // A tmux server that starts here hands its variables to every later window, the user's own too.
  const { AGENT_HANDOFF_DB: _store, HANDOFF_LOG_DIR: _log, ...env } = withoutSenderAccess(given);
  const viewer = [
    process.execPath,
    launcherPath("supervisor"),
    "watch",
    logFile(spec.folder, "activity"),
    processIdentity(),
  ];
  const window = ["-d", "-n", `daax-${spec.agent}`, ...viewer];
  const tmux = (...args: string[]): ReturnType<typeof runTool> => runTool(requireTmux(env), [...args, ...window], env);
  let opened = await (env.TMUX ? tmux("new-window") : tmux("new-session", "-s", SESSION));
  // Creating the session fails if it is there, also when another job has just made it.
  if (!opened.ok && !env.TMUX) opened = await tmux("new-window", "-t", `=${SESSION}:`);
  if (opened.ok) return;
  throw new KitError(
    "unavailable",
    `tmux could not open a window (${oneLine(opened.stderr, 200)}). Run the job headless.`,
  );
}

/** What runs in the window. */
export async function watchLog(file: string, supervisor: string): Promise<void> {
  for (let offset = 0, isLive = true; isLive; await sleep(200)) {
    isLive = liveness(supervisor) === "alive";
    const piece = readLog(file, offset);
    process.stdout.write(piece.text);
    offset = piece.offset;
  }
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureIgnoredFolder } from "../../system/files.ts";
import { launcherPath } from "../../system/package.ts";
import type { Place } from "../../system/shell.ts";
import { untethered } from "../../system/tether.ts";
import type { Context } from "../operations/operation.ts";
import type { StoreLocation } from "../store/location.ts";
import type { Job } from "./job.ts";

/** The variables with which any process, in any folder, finds this store. */
export function storeVariables({ address, logFolder }: StoreLocation): Record<string, string> {
  return { AGENT_HANDOFF_DB: address, HANDOFF_LOG_DIR: logFolder };
}

/**
 * Starts a process that outlives this one, and that takes the job if nobody else has. It inherits the caller's
 * environment, which is how API keys reach the agent without being stored.
 */
export async function startSupervisor(context: Context, { id, spec }: Job): Promise<void> {
  const { location } = await context.store();
  ensureIgnoredFolder(dirname(dirname(spec.folder)));
  mkdirSync(spec.folder, { recursive: true, mode: 0o700 });
  const place = { cwd: spec.folder, env: { ...context.env, ...storeVariables(location) } };
  await startDetached([launcherPath("supervisor"), "run", id], place, join(spec.folder, "supervisor.log"));
}

/** `words` are Node's arguments. */
export async function startDetached(words: string[], { cwd, env }: Place, logFile: string): Promise<void> {
  const log = openSync(logFile, "a");
  // The shell exits at once, so a host that ends its own process tree does not find the supervisor in it.
  const [program, args] =
    process.platform === "win32"
      ? [process.execPath, words]
      : ["/bin/sh", ["-c", '"$0" "$@" &', process.execPath, ...words]];
  try {
    const options = { cwd, env: untethered(env), detached: true, windowsHide: true };
    const child = spawn(program, args, { ...options, stdio: ["ignore", log, log] });
    await once(child, "spawn");
    child.unref();
  } finally {
    closeSync(log);
  }
}

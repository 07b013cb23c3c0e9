import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureIgnoredFolder } from "../../system/files.ts";
import { launcherPath } from "../../system/package.ts";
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
  const log = openSync(join(spec.folder, "supervisor.log"), "a");
  const words = [launcherPath("supervisor"), "run", id];
  // The shell exits at once, so a host that ends its own process tree does not find the supervisor in it.
  const [program, args] =
    process.platform === "win32"
      ? [process.execPath, words]
      : ["/bin/sh", ["-c", '"$0" "$@" &', process.execPath, ...words]];
  try {
    const env = { ...context.env, ...storeVariables(location) };
    const child = spawn(program, args, {
      cwd: spec.folder,
      env,
      detached: true,
      windowsHide: true,
      stdio: ["ignore", log, log],
    });
    await once(child, "spawn");
    child.unref();
  } finally {
    closeSync(log);
  }
}

// A job stays in the store of the project that started it. If it works in another project, that one gets a card for it.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ensureIgnoredFolder, listFolder, writeFileAtomic } from "../../system/files.ts";
import type { Place } from "../../system/shell.ts";
import { locateStore, type StoreLocation } from "../store/location.ts";

const FOLDER = "guests";

export function leaveCard(jobId: string, home: StoreLocation, { cwd, env }: Place): void {
  const { folder, address } = locateStore({ cwd, env: { ...env, AGENT_HANDOFF_DB: undefined } });
  // A folder that is no project has no list of its own, and a PostgreSQL store is shared by all who name it.
  const isProject = folder.endsWith(join(".handoff", "local"));
  if (!isProject || home.engine !== "sqlite" || folder === home.folder || address === home.address) return;
  try {
    writeFileAtomic(join(ensureIgnoredFolder(folder), FOLDER, jobId), JSON.stringify([home.address, home.logFolder]));
  } catch {
    // The job does not depend on it.
  }
}

export function guestsOf({ folder }: StoreLocation): string[] {
  return listFolder(join(folder, FOLDER));
}

export function removeCard({ folder }: StoreLocation, jobId: string): void {
  rmSync(join(folder, FOLDER, jobId), { force: true });
}

/** The variables with which the store of a guest is found, if that store is still there. */
export function homeOfGuest({ folder }: StoreLocation, jobId: string): NodeJS.ProcessEnv | undefined {
  try {
    if (!/^[\w-]+$/.test(jobId)) return undefined;
    const [address, logFolder] = JSON.parse(readFileSync(join(folder, FOLDER, jobId), "utf8"));
    return existsSync(address) ? { AGENT_HANDOFF_DB: address, HANDOFF_LOG_DIR: logFolder } : undefined;
  } catch {
    return undefined;
  }
}

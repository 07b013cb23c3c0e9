// A private temporary folder that goes away even if this process is killed.
import { spawn } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listFolder } from "./files.ts";
import { liveness, processIdentity } from "./process-identity.ts";

const OWNER_FILE = ".owner";
/** `read` returns when this process dies. The second removal takes what a dying check wrote meanwhile. */
const JANITOR = 'read line; rm -rf "$0"; sleep 3; rm -rf "$0"';

export async function withScratchFolder<Result>(
  prefix: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  removeOrphans(prefix);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  writeFileSync(join(folder, OWNER_FILE), processIdentity());
  const janitor = spawn("/bin/sh", ["-c", JANITOR, folder], {
    cwd: tmpdir(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  // Where there is no such shell, the next run removes what is left.
  janitor.on("error", () => {});
  try {
    return await work(folder);
  } finally {
    // Killing a child that never started throws on Windows.
    if (janitor.pid !== undefined) janitor.kill();
    remove(folder);
  }
}

function removeOrphans(prefix: string): void {
  for (const name of listFolder(tmpdir()).filter((entry) => entry.startsWith(prefix))) {
    const folder = join(tmpdir(), name);
    try {
      const isOurs = lstatSync(folder).uid === (process.getuid?.() ?? 0);
      if (isOurs && liveness(readFileSync(join(folder, OWNER_FILE), "utf8")) === "dead") remove(folder);
    } catch {
      // It is just being made or removed.
    }
  }
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A check left something that cannot be removed. That is no reason to lose its result.
  }
}

/** For work that can do without one, where the temporary folder is missing or read-only. */
export async function withScratchFolderIfAny<Result>(
  prefix: string,
  work: (folder: string | undefined) => Promise<Result>,
): Promise<Result> {
  let hasBegun = false;
  const begin = (folder: string): Promise<Result> => {
    hasBegun = true;
    return work(folder);
  };
  return withScratchFolder(prefix, begin).catch((error) => (hasBegun ? Promise.reject(error) : work(undefined)));
}

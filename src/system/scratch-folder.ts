// A private temporary folder that goes away even if this process is killed.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listFolder } from "./files.ts";
import { liveness, processIdentity } from "./process-identity.ts";

const OWNER_FILE = ".owner";
/** `read` returns when this process dies. The second removal takes what a dying check wrote meanwhile. */
const JANITOR = 'read line; for pause in 0 3; do sleep $pause; chmod -R u+rwX "$0"; rm -rf "$0"; done';

const PARENT_PREFIX = "agent-handoff-scratch-";

/** The folders that are in use at one time lie in one parent, so that they need only one janitor. */
let parent: { path: string; janitor: ChildProcess; users: number } | undefined;

export async function withScratchFolder<Result>(
  prefix: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  parent ??= makeParent();
  const own = parent;
  let folder: string | undefined;
  own.users++;
  try {
    folder = mkdtempSync(join(own.path, prefix));
    return await work(folder);
  } finally {
    if (--own.users > 0) remove(folder);
    else {
      parent = undefined;
      // Killing a child that never started throws on Windows.
      if (own.janitor.pid !== undefined) own.janitor.kill();
      remove(own.path);
    }
  }
}

export function isScratchFolder(name: string): boolean {
  return name.startsWith(PARENT_PREFIX);
}

function makeParent(): NonNullable<typeof parent> {
  removeOrphans();
  const path = realpathSync(mkdtempSync(join(tmpdir(), PARENT_PREFIX)));
  writeFileSync(join(path, OWNER_FILE), processIdentity());
  const janitor = spawn("/bin/sh", ["-c", JANITOR, path], {
    cwd: tmpdir(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  // Where there is no such shell, the next run removes what is left.
  janitor.on("error", () => {});
  return { path, janitor, users: 0 };
}

function removeOrphans(): void {
  for (const name of listFolder(tmpdir()).filter(isScratchFolder)) {
    const folder = join(tmpdir(), name);
    try {
      const isOurs = lstatSync(folder).uid === (process.getuid?.() ?? 0);
      if (isOurs && liveness(readFileSync(join(folder, OWNER_FILE), "utf8")) === "dead") remove(folder);
    } catch {
      // It is just being made or removed.
    }
  }
}

function remove(folder: string | undefined): void {
  try {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // An overlay's work folder and Go's module cache are closed even to their owner. What stays is no reason to fail.
    spawnSync("/bin/sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', folder ?? ""], { stdio: "ignore" });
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

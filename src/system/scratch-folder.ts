// A private temporary folder that goes away even if this process is killed.
import { spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { listFolder } from "./files.ts";
import { liveness, processIdentity } from "./process-identity.ts";
import { watch } from "./watchdog.ts";

const OWNER_FILE = ".owner";
const PARENT_PREFIX = "agent-handoff-scratch-";

/** The folders that are in use at one time lie in one parent, which names its owner. */
let parent: { path: string; release(): void; users: number } | undefined;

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
      remove(own.path);
      own.release();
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
  return { path, release: watch("folders", basename(path)), users: 0 };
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

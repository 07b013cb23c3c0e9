// A lock is a folder that holds one file, named after its owner. The usual libraries free a killed owner's lock only
// after a time-out, and two waiters may then both break it. Here a dead owner is seen at once, and removing the file
// with its unique name can never remove a successor's.
import { renameSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { KitError, systemCodeOf, unlessFailing } from "./errors.ts";
import { listFolder, makeFolder, uniqueToken, unwritable } from "./files.ts";
import { liveness, processIdentity } from "./process-identity.ts";

const HEARTBEAT_MS = 1000;
/** An owner whose process we cannot see counts as dead after this long without a heartbeat. */
const SILENCE_MS = 10_000;
/** A heartbeat that is already old may come from a slow clock, so it is still watched for this long. */
const GRACE_MS = 2.5 * HEARTBEAT_MS;

export async function withLock<Result>(
  lockPath: string,
  work: () => Result | Promise<Result>,
  waitMs = 120_000,
): Promise<Result> {
  const owner = `${processIdentity()}_${uniqueToken()}`;
  await acquire(lockPath, owner, waitMs);
  const heartbeat = setInterval(() => touch(join(lockPath, owner)), HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    release(lockPath, owner);
  }
}

async function acquire(lockPath: string, owner: string, waitMs: number): Promise<void> {
  const candidate = `${lockPath}.${owner}`;
  const deadline = Date.now() + waitMs;
  const isAbandoned = watchHolders(lockPath);
  try {
    makeFolder(candidate);
    writeFileSync(join(candidate, owner), "");
    for (let attempt = 1; !tryTake(candidate, lockPath, owner); attempt++) {
      const holder = listFolder(lockPath)[0];
      if (holder === undefined || isAbandoned(holder)) release(lockPath, holder);
      if (Date.now() > deadline) {
        const pid = holder?.split("_")[0] ?? "unknown";
        throw new KitError("refused", `Process ${pid} still holds ${lockPath}. Wait for it or end it, then try again.`);
      }
      await sleep(Math.random() * Math.min(attempt * 5, 100));
    }
  } catch (error) {
    throw error instanceof KitError ? error : unwritable(lockPath, error);
  } finally {
    rmSync(candidate, { recursive: true, force: true });
  }
}

function tryTake(candidate: string, lockPath: string, owner: string): boolean {
  touch(join(candidate, owner));
  try {
    renameSync(candidate, lockPath);
    return true;
  } catch (error) {
    if (["ENOTEMPTY", "EEXIST", "EPERM"].includes(systemCodeOf(error) ?? "")) return false;
    throw error;
  }
}

/** Another machine's clock may run ahead or behind, so silence is measured on ours. */
function watchHolders(lockPath: string): (holder: string) => boolean {
  let last = { beat: "", seenAt: 0 };
  return (holder) => {
    const state = liveness(holder);
    if (state !== "unknown") return state === "dead";
    const dated = statSync(join(lockPath, holder), { throwIfNoEntry: false })?.mtimeMs;
    if (dated === undefined) return false;
    const beat = `${holder} ${dated}`;
    if (beat !== last.beat) last = { beat, seenAt: performance.now() };
    return performance.now() - last.seenAt > (Date.now() - dated > SILENCE_MS ? GRACE_MS : SILENCE_MS);
  };
}

function release(lockPath: string, owner: string | undefined): void {
  if (owner) rmSync(join(lockPath, owner), { force: true });
  // The next owner may have moved in already.
  unlessFailing(() => rmdirSync(lockPath));
}

function touch(path: string): void {
  // If the folder was deleted under us, the work itself will report that.
  unlessFailing(() => utimesSync(path, new Date(), new Date()));
}

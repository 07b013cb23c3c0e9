import { dirname, join } from "node:path";
import { stateFilesIn } from "../../kit/state/state-files.ts";
import { isTouchedByInit } from "../../proof/tree/file-kinds.ts";
import { modifiedAt, relativePath } from "../../system/files.ts";
import { listPaths, runGit, uncommittedPaths } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import type { Activity } from "./activity.ts";
import { isAfter, type Moment } from "./moment.ts";

/** A command writes its files a moment before its result is recorded, and one that was killed writes them after. */
const WRITE_LAG_MS = 2000;
const NOT_WORK = /(?:^|\/)(?:node_modules|__pycache__|\.pytest_cache|\.venv)\//;

/**
 * The project's files that differ from HEAD, by their paths from its root. None outside git. `known` are those of the
 * whole repository, from a caller that has them.
 */
export async function uncommittedFiles(root: string, known?: string[]): Promise<string[]> {
  const repository = findRepository(root);
  if (!repository) return [];
  const isState = stateFilesIn(repository.root);
  return (known ?? (await uncommittedPaths(root, ".").catch(() => [])))
    .filter((path) => !NOT_WORK.test(path) && !isState(path) && !isTouchedByInit(path))
    .map((path) => relativePath(root, join(repository.root, path)))
    .filter((path) => !path.startsWith("../"));
}

/** What differs from HEAD, and what the session committed. Git is asked only if the session ran a command. */
export async function filesInGit(activity: Activity, known?: string[]): Promise<string[]> {
  const { root, started, committed, acted, hasGap } = activity;
  if (acted.step === 0 && !hasGap) return [];
  const since = `--since=@${Math.floor(started.at / 1000)}`;
  const onlyNames = ["--no-merges", "--name-only", "--format=", "-z"];
  const log = committed.step > 0 && (await listPaths(root, ["log", since, ...onlyNames, "."]));
  return [...(await uncommittedFiles(root, known)), ...(log ? await uncommittedFiles(root, log) : [])];
}

/** No evidence goes stale by a file that git ignores. Git is asked only about those that are not `inGit`. */
export async function withoutIgnored(root: string, files: string[], inGit: string[]): Promise<string[]> {
  const input = files.filter((file) => !inGit.includes(file)).join("\0");
  if (!input) return files;
  const { stdout } = await runGit(root, ["check-ignore", "-z", "--stdin"], { input, isQuiet: true });
  const ignored = stdout.toString().split("\0");
  return files.filter((file) => !ignored.includes(file));
}

/** The files that it changed after `from`, newest first: by an edit, or as the times of those `inGit` show, by a command. */
export function changedAfter(activity: Activity, from: Moment, inGit: string[]): string[] {
  const { root, files, progress, started, ended, acted, removed, hasGap } = activity;
  const edited = files.values.flatMap((file) => (isAfter(file, from) ? file.path : []));
  const since = Math.max(from.at, started.at);
  const until = progress.inFlight.length > 0 ? Number.POSITIVE_INFINITY : ended.at + WRITE_LAG_MS;
  // What was not read may have been anything.
  const written = (hasGap || isAfter(acted, from) ? inGit : []).filter((file) => {
    // A file that is gone leaves its time only on its folder, which much else changes too.
    const goneAt = (): number => (isAfter(removed, from) ? modifiedAt(dirname(join(root, file))) || removed.at : 0);
    const time = modifiedAt(join(root, file)) || goneAt();
    return time > since && time < until;
  });
  return [...new Set([...edited.reverse(), ...written])];
}

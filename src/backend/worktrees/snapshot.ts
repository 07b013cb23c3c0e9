// What changed in a working tree between two moments, untracked files included. Git does the work with an index and
// an object folder of ours, so the repository is only read.

import { copyFileSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { git, runGit } from "../../system/git.ts";
import { findRepository, type Repository } from "../../system/repository.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { copiesAside } from "./copies.ts";

export const MOST_PATCH_BYTES = 32 * 1024 * 1024;
const PATCH_FORMAT = ["--patch", "--binary", "--full-index"];

/** The id of a tree that holds the working tree as it is now, but for the untracked files `without`. Undefined outside git. */
export async function takeSnapshot(cwd: string, scratch: string, without: string[] = []): Promise<string | undefined> {
  const repository = findRepository(cwd);
  if (!repository) return undefined;
  const env = privateEnv(repository, scratch);
  borrowIndex(repository, env.GIT_INDEX_FILE);
  // Exit code 1 means that something could not be added, such as a nested repository with no commit. The rest counts.
  const add = ["add", "--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"];
  const aside = copiesAside(repository.root).map(({ path }) => path);
  const left = [...without, ...aside].map((path) => `:(exclude,literal)${path}`);
  const added = await runGit(repository.root, [...OWN_INDEX, ...add], { env, input: [".", ...left].join("\0") });
  if (added.exitCode !== 0 && added.exitCode !== 1) {
    throw new KitError("unavailable", `Git cannot read ${repository.root}: ${added.stderr.trim()}`);
  }
  return git(repository.root, [...OWN_INDEX, "write-tree"], { env });
}

/** For `git apply` at the top of the working tree. */
export async function patchSince(cwd: string, scratch: string, baseline: string, without?: string[]): Promise<Buffer> {
  return patchBetween(cwd, scratch, baseline, (await takeSnapshot(cwd, scratch, without)) ?? baseline);
}

export function patchBetween(cwd: string, scratch: string, from: string, to: string): Promise<Buffer> {
  return diffTree(cwd, scratch, [...PATCH_FORMAT, from, to]);
}

/**
 * A baseline that already holds what others changed between two of the agent's turns, so that the agent is not
 * credited with it. Files that the agent had changed before stay as they were.
 */
export async function skipOthersChanges(
  cwd: string,
  scratch: string,
  baseline: string,
  turnEnd: string,
): Promise<string> {
  const repository = findRepository(cwd);
  const now = await takeSnapshot(cwd, scratch);
  if (!repository || !now || now === turnEnd) return baseline;
  // As latin1, names that are not UTF-8 pass through unharmed.
  const ours = (await diffTree(cwd, scratch, ["--name-only", "-z", baseline, turnEnd])).toString("latin1");
  const theirs = (await diffTree(cwd, scratch, ["--raw", "-z", turnEnd, now])).toString("latin1");
  const ourPaths = new Set(ours.split("\0"));
  const entries = [...theirs.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)]
    .filter(([, , , path]) => !ourPaths.has(path ?? ""))
    .map(([, mode, object, path]) => `${mode} ${object}\t${path}\0`);
  const env = privateEnv(repository, scratch);
  await git(repository.root, [...OWN_INDEX, "read-tree", baseline], { env });
  const input = Buffer.from(entries.join(""), "latin1");
  await git(repository.root, [...OWN_INDEX, "update-index", "-z", "--index-info"], { env, input });
  return git(repository.root, [...OWN_INDEX, "write-tree"], { env });
}

/** The index is left alone. */
export async function applyPatch(root: string, patch: Buffer, skipped: string[] = []): Promise<void> {
  if (patch.length > 0) await git(root, ["apply", "--whitespace=nowarn", ...skipped], { input: patch });
}

export function discardSnapshots(scratch: string): void {
  rmSync(join(scratch, "snapshots"), { recursive: true, force: true });
}

/** A snapshot, with what git needs in order to find it. */
export interface Base {
  root: string;
  base: string;
  gitEnv: NodeJS.ProcessEnv;
}

export function baseIn(cwd: string, scratch: string, tree: string | undefined): Base | undefined {
  const repository = findRepository(cwd);
  if (!repository || !tree) return undefined;
  return {
    root: repository.root,
    base: tree,
    gitEnv: { GIT_OBJECT_DIRECTORY: privateEnv(repository, scratch).GIT_OBJECT_DIRECTORY },
  };
}

export function inScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  return withScratchFolder("snapshot-", work);
}

/** A split index would put its shared half into `.git`. */
export const OWN_INDEX = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"];

/** Plumbing, so that the user's diff settings cannot change the patch. */
async function diffTree(cwd: string, scratch: string, args: string[]): Promise<Buffer> {
  const repository = findRepository(cwd);
  if (!repository) throw new KitError("not_found", `${cwd} is no longer a git repository, so its change is unknown.`);
  const result = await runGit(repository.root, ["diff-tree", "-r", ...args], { env: privateEnv(repository, scratch) });
  if (result.exitCode !== 0) throw new KitError("unavailable", `Git cannot compare ${cwd}: ${result.stderr.trim()}`);
  return result.stdout;
}

export function privateEnv(
  { commonFolder }: Repository,
  scratch: string,
): Record<"GIT_INDEX_FILE" | "GIT_OBJECT_DIRECTORY", string> {
  const objects = join(scratch, "snapshots", "objects");
  if (mkdirSync(join(objects, "info"), { recursive: true })) {
    writeFileSync(join(objects, "info", "alternates"), `${join(commonFolder, "objects")}\n`);
  }
  return { GIT_INDEX_FILE: join(scratch, "snapshots", "index"), GIT_OBJECT_DIRECTORY: objects };
}

/** The real index spares git from reading unchanged files. */
function borrowIndex({ gitFolder }: Repository, copy: string): void {
  const index = join(gitFolder, "index");
  const stats = statSync(index, { throwIfNoEntry: false });
  rmSync(copy, { force: true });
  if (!stats) return;
  copyFileSync(index, copy);
  // Git rereads files that are as new as the index, so the copy must not look newer.
  utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

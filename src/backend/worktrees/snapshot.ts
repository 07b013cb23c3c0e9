// What changed in a working tree between two moments, untracked files included.

import { rmSync } from "node:fs";
import { KitError } from "../../system/errors.ts";
import { git } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { listSome } from "../../system/text.ts";
import { OwnIndex, snapshotsIn } from "./own-index.ts";

export const MOST_PATCH_BYTES = 32 * 1024 * 1024;
const PATCH_FORMAT = ["--patch", "--binary", "--full-index"];

/** The id of a tree that holds the working tree as it is now, but for the untracked files `without`. Undefined outside git. */
export async function takeSnapshot(cwd: string, scratch: string, without?: string[]): Promise<string | undefined> {
  if (!findRepository(cwd)) return undefined;
  const index = new OwnIndex(cwd, scratch);
  await index.addAll(without);
  return index.writeTree();
}

/** For `git apply` at the top of the working tree. It leaves out the untracked files `without`. */
export async function patchSince(cwd: string, scratch: string, baseline: string, without?: string[]): Promise<Buffer> {
  const index = new OwnIndex(cwd, scratch);
  await index.addAll(without);
  const patch = await index.compare("diff-index", "--cached", ...PATCH_FORMAT, baseline, "--");
  // For a conflict that git could not add, as outside a sparse checkout, it prints a line that `git apply` passes over.
  const conflicts = patch.includes("* Unmerged") && patch.toString().match(/(?<=(?:^|\n)\* Unmerged path ).+/g);
  if (!conflicts) return patch;
  throw new KitError(
    "refused",
    `${index.root} has conflicts in ${listSome(conflicts)}. Resolve them, then \`git add\` them.`,
  );
}

export async function patchBetween(cwd: string, scratch: string, from: string, to: string): Promise<Buffer> {
  return from === to ? Buffer.alloc(0) : new OwnIndex(cwd, scratch).compare("diff-tree", ...PATCH_FORMAT, from, to);
}

/**
 * A baseline that already holds what others changed between two of the agent's turns, so that the agent is not
 * credited with it. A file that the agent had changed before stays as it was, unless the tree `isShared`: then it takes
 * their edit if that is clear of the agent's lines.
 */
export async function skipOthersChanges(
  cwd: string,
  scratch: string,
  { baseline, turnEnd, isShared }: { baseline: string; turnEnd: string; isShared: boolean },
): Promise<string> {
  const now = await takeSnapshot(cwd, scratch);
  if (!now || now === turnEnd) return baseline;
  const index = new OwnIndex(cwd, scratch);
  // As latin1, names that are not UTF-8 pass through unharmed.
  const ours = (await index.compare("diff-tree", "--name-only", "-z", baseline, turnEnd)).toString("latin1");
  const theirs = (await index.compare("diff-tree", "--raw", "-z", turnEnd, now)).toString("latin1");
  const ourPaths = new Set(ours.split("\0"));
  let [tree, entries] = [baseline, ""];
  for (const [, mode, object, path = ""] of theirs.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)) {
    if (!ourPaths.has(path)) entries += `${mode} ${object}\t${path}\0`;
    else if (isShared) {
      const only = `:(literal)${Buffer.from(path, "latin1")}`;
      const edit = await index.compare("diff-tree", ...PATCH_FORMAT, turnEnd, now, "--", only);
      tree = (await index.treeWith(tree, edit, "--3way")) ?? tree;
    }
  }
  await index.git(["read-tree", tree]);
  await index.git(["update-index", "-z", "--index-info"], Buffer.from(entries, "latin1"));
  return index.writeTree();
}

/** The index is left alone. */
export async function applyPatch(root: string, patch: Buffer, skipped: string[] = []): Promise<void> {
  if (patch.length > 0) await git(root, ["apply", "--whitespace=nowarn", ...skipped], { input: patch });
}

export function discardSnapshots(scratch: string): void {
  rmSync(snapshotsIn(scratch), { recursive: true, force: true });
}

/** A snapshot, with what git needs in order to find it. */
export interface SnapshotBase {
  root: string;
  base: string;
  gitEnv: NodeJS.ProcessEnv;
}

export function baseIn(cwd: string, scratch: string, tree: string | undefined): SnapshotBase | undefined {
  if (!tree || !findRepository(cwd)) return undefined;
  const { root, env } = new OwnIndex(cwd, scratch);
  return { root, base: tree, gitEnv: { GIT_OBJECT_DIRECTORY: env.GIT_OBJECT_DIRECTORY } };
}

export function inScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  return withScratchFolder("snapshot-", work);
}

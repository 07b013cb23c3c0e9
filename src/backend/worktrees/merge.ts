// Fitting a job's change to files that have moved on since it began. The merge happens in an index of ours, so a
// conflict touches nothing.

import { git, runGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { OWN_INDEX, patchBetween, privateEnv } from "./snapshot.ts";
import type { WorkingState } from "./worktree.ts";

export interface JobPatch {
  patch: Buffer;
  /** The files that the job began with. Unknown for a job that release 0.1.0 stored. */
  source?: WorkingState;
}

export interface Fit {
  /** It fits the snapshot, and is empty if that holds the change. */
  patch: Buffer;
  /** The snapshot as it is, or would be, without the change. */
  base: string;
}

/** `now` is a snapshot in `scratch`, and `skipped` are `--exclude` patterns. Undefined for a conflict. */
export async function fitPatch(
  root: string,
  scratch: string,
  now: string,
  { patch, source }: JobPatch,
  skipped: string[],
): Promise<Fit | undefined> {
  if (patch.length === 0) return { patch, base: now };
  // Files that were uncommitted then are in no repository, and git needs them as the merge's base.
  if (source?.patch.length) await treeAfter(root, scratch, source.commit, source.patch, []);
  const merged = await treeAfter(root, scratch, now, patch, ["--3way", ...skipped]);
  if (merged && merged !== now) return { patch: await patchBetween(root, scratch, now, merged), base: now };
  const base = (await treeAfter(root, scratch, now, patch, ["--reverse", ...skipped])) ?? merged;
  return base === undefined ? undefined : { patch: Buffer.alloc(0), base };
}

/** Undefined if the patch does not fit. */
async function treeAfter(
  root: string,
  scratch: string,
  tree: string,
  input: Buffer,
  flags: string[],
): Promise<string | undefined> {
  const repository = findRepository(root);
  if (!repository) return undefined;
  const env = privateEnv(repository, scratch);
  if ((await runGit(root, [...OWN_INDEX, "read-tree", tree], { env })).exitCode !== 0) return undefined;
  const applied = await runGit(root, [...OWN_INDEX, "apply", "--cached", "--whitespace=nowarn", ...flags], {
    env,
    input,
  });
  return applied.exitCode === 0 ? git(root, [...OWN_INDEX, "write-tree"], { env }) : undefined;
}

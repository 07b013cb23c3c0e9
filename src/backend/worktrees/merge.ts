// Fitting a job's change to files that have moved on since it began. The merge happens in an index of ours, so a
// conflict touches nothing.

import { OwnIndex } from "./own-index.ts";
import { patchBetween } from "./snapshot.ts";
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
  const index = new OwnIndex(root, scratch);

  // Files that were uncommitted then are in no repository, and git needs them as the merge's base.
  if (source && buildsOn(patch, source.patch)) await index.treeWith(source.commit, source.patch);
  const merged = await index.treeWith(now, patch, "--3way", ...skipped);
  if (merged && merged !== now) return { patch: await patchBetween(root, scratch, now, merged), base: now };
  const base = (await index.treeWith(now, patch, "--reverse", ...skipped)) ?? merged;
  return base === undefined ? undefined : { patch: Buffer.alloc(0), base };
}

/** Whether `patch` changes a file as `earlier` left it. Each names a file's two versions in a line `index OLD..NEW`. */
function buildsOn(patch: Buffer, earlier: Buffer): boolean {
  const oldVersions = patch.toString("latin1").match(/(?<=^index )(?!0+\.)\w+(?=\.\.)/gm) ?? [];
  const newVersions = earlier.toString("latin1").match(/(?<=^index \w+\.\.)\w+/gm) ?? [];
  return oldVersions.some((old) => newVersions.some((version) => version.startsWith(old)));
}

// Fitting a job's change to files that have moved on since it began. The merge happens in an index of ours, so a
// conflict touches nothing.

import { join } from "node:path";
import { hashFile } from "../../proof/tree/file-hash.ts";
import { git, runGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import type { Sql } from "../store/sql.ts";
import type { Job } from "./job.ts";
import {
  type Base,
  baseIn,
  diffTree,
  inScratchFolder,
  OWN_INDEX,
  PATCH_FORMAT,
  privateEnv,
  takeSnapshot,
} from "./snapshot.ts";
import { readAttachment } from "./table.ts";
import { excluding, type WorkingState } from "./worktree.ts";

export interface JobPatch {
  patch: Buffer;
  /** The files that the job began with. Unknown for a job of release 0.1.0. */
  source?: WorkingState;
}

export async function readJobPatch(sql: Sql, { id, spec, progress }: Job): Promise<JobPatch> {
  const commit = progress.commit ?? spec.pool?.commit;
  const read = async (name: string): Promise<Buffer> => (await readAttachment(sql, id, name)) ?? Buffer.alloc(0);
  return { patch: await read("patch"), source: commit ? { commit, patch: await read("source-patch") } : undefined };
}

/** A patch that fits the working tree as it is now, and is empty if that holds the change. Undefined for a conflict. */
export async function mergedPatch(
  root: string,
  { patch, source }: JobPatch,
  skipped: string[] = [],
): Promise<Buffer | undefined> {
  if (patch.length === 0 || (await fitsAsItIs(root, patch, skipped))) return patch;
  return inScratchFolder(async (scratch) => {
    // Files that were uncommitted then are in no repository, and git needs them as the merge's base.
    if (source?.patch.length) await treeAfter(root, scratch, source.commit, source.patch, []);
    const now = await takeSnapshot(root, scratch);
    const merged = now && (await treeAfter(root, scratch, now, patch, ["--3way", ...excluding(skipped)]));
    return now && merged ? diffTree(root, scratch, [...PATCH_FORMAT, now, merged]) : undefined;
  });
}

/** The usual case, which needs no merge: each of its files is still what the job began with. */
async function fitsAsItIs(root: string, patch: Buffer, skipped: string[]): Promise<boolean> {
  const { stdout } = await runGit(root, ["apply", "--numstat", "-z", ...excluding(skipped)], { input: patch });
  const files = [...stdout.toString().matchAll(/[\d-]+\t[\d-]+\t([^\0]+)\0/g)];
  const text = patch.toString("latin1");
  const before = [...text.matchAll(/^index (\w+)\.\./gm)].map(([, id = ""]) => (/^0+$/.test(id) ? undefined : id));
  // A file that is skipped, or that changes only its mode or name, puts the two lists out of step.
  if (files.length !== before.length || files.length !== text.match(/^diff --git /gm)?.length) return false;
  return files.every(([, path = ""], index) => hashFile(join(root, path), "sha1")?.id === before[index]);
}

/** The working tree as it would be without a patch that it holds. */
export async function baseWithout(
  root: string,
  scratch: string,
  patch: Buffer,
  skipped: string[] = [],
): Promise<Base | undefined> {
  const now = await takeSnapshot(root, scratch);
  if (!now || patch.length === 0) return baseIn(root, scratch, now);
  return baseIn(root, scratch, await treeAfter(root, scratch, now, patch, ["--reverse", ...excluding(skipped)]));
}

/** Takes an applied patch out again. False if its lines were edited meanwhile. */
export async function takeBack(root: string, patch: Buffer): Promise<boolean> {
  if (patch.length === 0) return true;
  return (await runGit(root, ["apply", "--whitespace=nowarn", "--reverse"], { input: patch })).exitCode === 0;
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

// The merge is made in a scratch checkout. The target only ever fast-forwards to it, whole or not at all.

import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { finishTask } from "../../kit/edit/finish.ts";
import { fingerprintOf } from "../../kit/evidence/freshness.ts";
import { lastRunFor } from "../../kit/evidence/plan.ts";
import { loadState } from "../../kit/state/load.ts";
import { isKitData, isProse } from "../../proof/tree/file-kinds.ts";
import { KitError, reasonOf } from "../../system/errors.ts";
import { followLinks, isInside } from "../../system/files.ts";
import {
  changedPaths,
  conflictsAmong,
  git,
  isAncestor,
  listPaths,
  readStatus,
  runGit,
  uncommittedPaths,
} from "../../system/git.ts";
import { listSome } from "../../system/text.ts";
import type { Context } from "../operations/operation.ts";
import { wholeOrNothing } from "../worktrees/deliver.ts";
import { installAdvice, installCommands } from "../worktrees/dependencies.ts";
import { hasSubmodules } from "../worktrees/furnish.ts";
import { inScratchFolder, patchBetween } from "../worktrees/snapshot.ts";
import { committed, headCommit, reasonToKeep, removeWorktree, withWorktree } from "../worktrees/worktree.ts";
import { asCaller, checkoutOf, requireTip, worktreeOf } from "./branches.ts";
import type { ChangeSet } from "./model.ts";
import { isTaskFile, SPEC_FILE, specPath, taskOf } from "./spec.ts";

/** `conflict` says why the target has to be merged into the branch first. */
export type MergeResult = { conflict: string } | { commit: string | null; notes: string[] };

export async function mergeBranch({ env }: Context, changeSet: ChangeSet, approved: string): Promise<MergeResult> {
  const { id, repository, target_branch: target } = changeSet;
  const tip = await requireTip(repository, target);
  // After a merge on GitHub, or a kill between git's change and the store's.
  if (await isAncestor(repository, approved, tip))
    return { commit: null, notes: [`${target} had the change already.`] };
  const checkout = await checkoutOf(repository, target);
  const dirty = checkout ? await uncommittedPaths(checkout, "--untracked-files=no") : [];
  if (dirty.length > 0) {
    throw new KitError(
      "refused",
      `${target} has uncommitted changes in ${checkout}: ${listSome(dirty, 5)}. Nothing was merged. Commit or stash them first.`,
    );
  }
  const { covered, made } = await withWorktree({ cwd: repository, env }, committed(approved), async (folder) => ({
    covered: filesChecked(changeSet, folder),
    made: await makeMerge(env, changeSet, folder, tip),
  }));
  if (typeof made !== "string") return { conflict: `${id} conflicts with ${target} in ${listSome(made, 5)}.` };
  const unchecked = await combinedCode(repository, approved, tip, made, covered);
  if (unchecked.length > 0)
    return {
      conflict: `${target} has also changed ${listSome(unchecked, 5)}, and no check has seen the two together.`,
    };

  const patch = await inScratchFolder((scratch) => patchBetween(repository, scratch, tip, made));
  const moveTarget = (): Promise<void> => fastForward(env, changeSet, checkout, made);
  await (checkout ? wholeOrNothing(checkout, patch, moveTarget) : moveTarget());
  const advice = installAdvice(installCommands(checkout ?? repository, patch));
  return { commit: made, notes: advice ? [advice] : [] };
}

async function fastForward(
  env: NodeJS.ProcessEnv,
  { repository, target_branch: target }: ChangeSet,
  checkout: string | undefined,
  commit: string,
): Promise<void> {
  // Unlike update-ref, fetch refuses to drop commits, and to move a branch that is being rebased.
  const { exitCode, stderr } = await (checkout
    ? runGit(checkout, ["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit], asCaller(env))
    : runGit(repository, ["fetch", "--no-tags", "--no-recurse-submodules", ".", `${commit}:refs/heads/${target}`]));
  if (exitCode === 0) return;
  // Git writes the index before it moves the branch.
  if (checkout && (await changedPaths(checkout, "--cached", commit)).length === 0)
    await runGit(checkout, ["read-tree", "--reset", "HEAD"]);
  throw new KitError("refused", `${target} could not be moved, so nothing was merged. Git says: ${stderr.trim()}`);
}

/** Gives the merge commit, or the files that conflict. */
async function makeMerge(
  env: NodeJS.ProcessEnv,
  changeSet: ChangeSet,
  folder: string,
  tip: string,
): Promise<string | string[]> {
  const { id, title, source_branch } = changeSet;
  // Hooks would find none of the project's installed tools here, and the work has been through them already.
  const quietly = ["-c", `core.hooksPath=${folder}.no-hooks`, "-c", "rerere.enabled=false"];
  await archiveTask(changeSet, folder);
  if ((await uncommittedPaths(folder)).some((path) => isTaskFile(changeSet, path))) {
    await git(folder, ["add", "--all", "--", ".handoff"], asCaller(env));
    await git(folder, [...quietly, "commit", "--quiet", "-m", `Archive the task of ${id}`], asCaller(env));
  }
  const finished = await headCommit(folder);
  await git(folder, [...quietly, "checkout", "--quiet", "--force", "--detach", tip]);
  const message = `Merge ${id}: ${title}\n\nFrom ${source_branch}.`;
  const merge = await runGit(
    folder,
    [...quietly, "merge", "--no-ff", "--no-edit", "-m", message, finished],
    asCaller(env),
  );
  if (merge.exitCode === 0) return headCommit(folder);
  const conflicts = conflictsAmong(await readStatus(folder));
  if (conflicts.length > 0) return conflicts;
  throw new KitError("refused", `Nothing was merged. Git says: ${merge.stderr.trim()}`);
}

/** Left active on the target, the task would go stale there and compete with the project's own. */
async function archiveTask(changeSet: ChangeSet, checkout: string): Promise<void> {
  const task = taskOf(changeSet, checkout);
  if (!task) return;
  const archive = task.archived ? task.folder : (await finishTask(task)).archive;
  const spec = join(checkout, specPath(changeSet));
  if (existsSync(spec)) renameSync(spec, join(archive, SPEC_FILE));
}

/** Those that its items' checks are known to have read. */
function filesChecked(changeSet: ChangeSet, checkout: string): string[] {
  const task = taskOf(changeSet, checkout);
  if (!task) return [];
  const state = loadState(task);
  return state.items
    .flatMap((item) => (item.marker === "verified" ? (lastRunFor(state, item) ?? []) : []))
    .flatMap((run) => fingerprintOf(run, checkout)?.files ?? [])
    .map(({ path }) => path);
}

/** The branch's files, and the `covered` ones, that do not come out of the merge as they were approved. */
async function combinedCode(
  repository: string,
  approved: string,
  tip: string,
  merged: string,
  covered: string[],
): Promise<string[]> {
  const ours = new Set([...covered, ...(await changedPaths(repository, `${tip}...${approved}`))]);
  const altered = await changedPaths(repository, approved, merged);
  return altered.filter((path) => ours.has(path) && !isProse(path) && !isKitData(path));
}

/** The branch always stays. */
export async function retireWorktree({ cwd }: Context, changeSet: ChangeSet): Promise<string[]> {
  const { worktree_path: path } = changeSet;
  const kept = (reason: string): string[] => [`The worktree was kept, since ${reason}: ${path}`];
  if (!existsSync(path)) return [];
  if (isInside(followLinks(path), followLinks(cwd))) return kept("you are in it");
  const ignored = await listPaths(path, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--",
    ".handoff",
  ]);
  if (ignored?.some((file) => isTaskFile(changeSet, file))) return kept("git ignores its task's files");
  if ((await worktreeOf(changeSet)) !== path) return kept("its branch is no longer checked out there");
  const reason = (await hasSubmodules(path)) ? "it holds submodules" : await reasonToKeep(path);
  if (reason) return kept(reason);
  return removeWorktree(path).then(
    () => [],
    (error: unknown) => kept(`it could not be removed (${reasonOf(error)})`),
  );
}

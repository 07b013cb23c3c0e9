// Where a local job works, and what it has changed there.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { makeFolder, writeFileAtomic } from "../../system/files.ts";
import { findRepository, mainWorktreeOf } from "../../system/repository.ts";
import type { Store } from "../store/store.ts";
import { moved, type Relocation } from "../worktrees/copies.ts";
import { installCommands } from "../worktrees/dependencies.ts";
import { environmentIn, withoutServices } from "../worktrees/environment.ts";
import { editsOutsidePatch, furnish } from "../worktrees/furnish.ts";
import { looseFiles } from "../worktrees/loose-files.ts";
import {
  applyPatch,
  discardSnapshots,
  MOST_PATCH_BYTES,
  patchBetween,
  skipOthersChanges,
  takeSnapshot,
} from "../worktrees/snapshot.ts";
import { createWorktree, pathForWorktree, removeWorktree, uncommittedWork } from "../worktrees/worktree.ts";
import type { Supervision } from "./extensions.ts";
import { describePatch, type PatchFacts } from "./facts.ts";
import { hasChecks, type Job, type JobProgress, type JobResult } from "./job.ts";
import { appendLog } from "./logs.ts";
import { outlastingOutage } from "./outage.ts";
import { changesDependencies, type Home, runSetUp, setUpFrom, tryWorktree } from "./set-up.ts";
import { workAmong } from "./state-in-patch.ts";
import { readBytes, readSource, saveAttachment, selectJobs } from "./table.ts";
import { isTryInPlace, takeOverFromLastTry, turnEndFile } from "./tries.ts";

/** Undefined for a job that works in the sender's own folder. */
export function moveOf(job: Job): Relocation | undefined {
  return job.progress.worktree ? { root: rootOf(job), worktree: job.progress.worktree } : undefined;
}

export function environmentOf({ job, context }: Supervision): NodeJS.ProcessEnv {
  const move = moveOf(job);
  const { workingDirectory, changeSet } = job.spec;
  // A ChangeSet's code is not accepted yet either, and its agent can edit the settings there.
  const repository = changeSet && findRepository(workingDirectory);
  const home = repository ? mainWorktreeOf(repository) : workingDirectory;
  if (move) return environmentIn(move, home, context.env);
  return repository ? withoutServices(home, context.env) : context.env;
}

function rootOf({ spec }: Job): string {
  return findRepository(spec.workingDirectory)?.root ?? spec.workingDirectory;
}

function homeOf({ job, context: { env }, signal }: Supervision): Home {
  const report = (line: string): void => appendLog(job.spec.folder, "activity", `${line}\n`);
  return { root: rootOf(job), cwd: job.spec.workingDirectory, env, signal, report };
}

export function workspaceOf({ spec, progress }: Job): string {
  return progress.workspace ?? spec.workingDirectory;
}

export async function beforeTurn(supervision: Supervision): Promise<void> {
  const { spec, progress } = supervision.job;
  if (spec.worktree && !progress.worktree) await openWorktree(supervision);
  const workspace = workspaceOf(supervision.job);
  // An agent with a persona is told to write its questions there, and they are no part of its change.
  if (supervision.job.persona && findRepository(workspace)) localFolder(workspace);
  const { baseline, turnEnd } = progress.baseline
    ? progress
    : await takeOverFromLastTry(supervision.store, supervision.job);
  await supervision.save({
    baseline: await (baseline && turnEnd
      ? skipOthersChanges(workspace, spec.folder, { baseline, turnEnd, isShared: !spec.worktree })
      : takeSnapshot(workspace, spec.folder)),
  });
  rmSync(turnEndFile(supervision.job), { force: true });
  const { worktree } = supervision.job.progress;
  if (worktree && !baseline && spec.hasBegun)
    await applyPatch(worktree, await readBytes(supervision.store, supervision.job.id, "patch"));
}

async function openWorktree(supervision: Supervision): Promise<void> {
  const { job, store, context } = supervision;
  const { criteria, setUp, isTried } = job.spec;
  const home = homeOf(supervision);
  const checks = criteria.flatMap(({ command, folder = "" }) =>
    command ? { command, cwd: join(home.cwd, folder) } : [],
  );
  if (!isTried && checks.length > 0) await tryWorktree(home, setUp, checks);
  const stored = await readSource(store, job);
  const loose = await looseFiles(home.root);
  const source = stored ?? (await uncommittedWork(home.root, loose));
  // It is the base of a later three-way merge.
  if (!stored && source.patch.length <= MOST_PATCH_BYTES)
    await saveAttachment(store, job.id, "source-patch", source.patch);
  const worktree = pathForWorktree(context, job.id);
  const workspace = moved(home.cwd, { root: home.root, worktree });
  try {
    await createWorktree(home.root, worktree, source);
    makeFolder(workspace);
    await supervision.save({ worktree, workspace, commit: source.commit });
    await furnish(home.cwd, worktree, false, loose);
    await runSetUp(home, worktree, setUp);
  } catch (error) {
    await removeWorktree(worktree);
    await supervision.save({ worktree: undefined, workspace: undefined });
    throw error;
  }
}

/** Keeps the change, once what it asks for is installed. What that does to a lockfile is part of it. */
export async function completeChange(supervision: Supervision, hasFailed: boolean): Promise<ChangeReport> {
  const { job, store } = supervision;
  const { worktree } = job.progress;
  const change = await keepChange(store, job);
  if (hasFailed || !worktree || !changesDependencies(change.filesChanged)) return change;
  // An install runs the packages' scripts, so it is made unasked only where a check would run the agent's code anyway.
  const installs = hasChecks(job.spec) ? installCommands(worktree, await readBytes(store, job.id, "patch")) : [];
  const setUp = job.spec.setUp ?? setUpFrom(installs);
  if (!setUp) return change;
  // If this fails, so will the checks, and the agent can be told.
  await runSetUp(homeOf(supervision), worktree, setUp, { updatesLockfiles: true }).catch(() => {});
  await afterTurn(supervision);
  return keepChange(store, supervision.job);
}

export async function afterTurn(supervision: Supervision): Promise<void> {
  const { job } = supervision;
  const turnEnd = await takeSnapshot(workspaceOf(job), job.spec.folder);
  if (turnEnd && isTryInPlace(job)) writeFileAtomic(turnEndFile(job), turnEnd);
  await supervision.save({ turnEnd });
}

export type ChangeReport = Partial<PatchFacts> & Pick<JobResult, "needsApply"> & { notes: string[]; hasWork?: boolean };

/** Measures the change as the agent's last turn left it, and stores its patch. */
async function keepChange(store: Store, job: Job): Promise<ChangeReport> {
  const { baseline, turnEnd, worktree } = job.progress;
  if (!baseline || !turnEnd) return { notes: ["The folder is not in a git repository, so what changed is unknown."] };
  const patch = await patchBetween(workspaceOf(job), job.spec.folder, baseline, turnEnd);
  const facts = await describePatch(patch);
  const change = { ...facts, hasWork: workAmong(facts.filesChanged, job.spec.workingDirectory).length > 0 };
  if (patch.length > MOST_PATCH_BYTES) {
    return {
      ...change,
      notes: [`The patch is over ${MOST_PATCH_BYTES} bytes and was not stored. The files are in ${workspaceOf(job)}.`],
    };
  }
  await outlastingOutage(() => saveAttachment(store, job.id, "patch", patch));
  const notes = worktree || patch.length === 0 ? await editsLeftOut(job) : await overlapNotes(store, job);
  return { ...change, needsApply: worktree !== undefined && patch.length > 0 && !isThrownAway(job), notes };
}

/** Makes an earlier state of a worktree the job's change. No file is put back, since only the patch leaves it. */
export async function goBackTo(
  supervision: Supervision,
  { baseline, turnEnd, reply }: JobProgress,
): Promise<ChangeReport> {
  const { job, store } = supervision;
  const kept = join(job.spec.folder, "dropped.patch");
  writeFileAtomic(kept, await readBytes(store, job.id, "patch"));
  await supervision.save({ baseline, turnEnd, reply });
  const change = await keepChange(store, supervision.job);
  const note = `Its turn for the untested lines did not pass, and was dropped. The change with that turn is in ${kept}.`;
  return { ...change, notes: [...change.notes, note] };
}

/** What the reviewer of `carry` edits is no part of the change. */
function isThrownAway({ origin, spec: { changeSet } }: Job): boolean {
  return changeSet?.isReview === true && origin === changeSet.id;
}

/** For a job that was cancelled while it waited, and so has no supervisor to do this. */
export async function closeWorkspace(store: Store, job: Job): Promise<void> {
  const { worktree, turnEnd } = job.progress;
  // The worktree is about to go, so what a person has changed there since belongs in the patch too.
  const now = worktree ? await takeSnapshot(worktree, job.spec.folder) : turnEnd;
  await tidyUp(job, await keepChange(store, { ...job, progress: { ...job.progress, turnEnd: now } }));
}

/** A worktree goes only if all that changed in it is in the stored patch. */
export async function tidyUp(job: Job, { needsApply, filesChanged }: ChangeReport, isVerified = false): Promise<void> {
  if (isVerified || !isTryInPlace(job)) discardSnapshots(job.spec.folder);
  const { worktree } = job.progress;
  const isStored = needsApply || filesChanged?.length === 0 || isThrownAway(job);
  if (worktree && isStored && (await editsLeftOut(job)).length === 0) await removeWorktree(worktree);
}

export async function editsLeftOut(job: Job): Promise<string[]> {
  const move = moveOf(job);
  return move ? editsOutsidePatch(move) : [];
}

async function overlapNotes(store: Store, job: Job): Promise<string[]> {
  const root = findRepository(job.spec.workingDirectory)?.root;
  const overlapping = (await selectJobs(store, "ORDER BY seq DESC LIMIT 50")).filter(
    ({ id, transport, spec, startedAt, finishedAt }) =>
      id !== job.id &&
      transport === "cli" &&
      !spec.worktree &&
      startedAt !== undefined &&
      (finishedAt === undefined || finishedAt > (job.startedAt ?? "")) &&
      findRepository(spec.workingDirectory)?.root === root,
  );
  if (overlapping.length === 0) return [];
  const ids = overlapping.map(({ id }) => id).join(", ");
  return [
    `${ids} ran in the same working tree at the same time, so the diff may hold their edits. A worktree keeps jobs apart.`,
  ];
}

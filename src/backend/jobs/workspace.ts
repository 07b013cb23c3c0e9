// Where a local job works, and what it has changed there.

import { dirname, join, relative } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { makeFolder } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { showCommand } from "../../system/text.ts";
import type { Store } from "../store/store.ts";
import type { Supervision } from "./extensions.ts";
import { describePatch, type PatchFacts } from "./facts.ts";
import type { Job, JobResult } from "./job.ts";
import { appendLog } from "./logs.ts";
import { readJobPatch } from "./merge.ts";
import { outlastingOutage } from "./outage.ts";
import { runSetUp } from "./set-up.ts";
import { discardSnapshots, inScratchFolder, patchBetween, skipOthersChanges, takeSnapshot } from "./snapshot.ts";
import { readAttachment, saveAttachment, selectJobs } from "./table.ts";
import { applyPatch, createWorktree, removeWorktree, uncommittedWork, type WorkingState } from "./worktree.ts";

const MOST_PATCH_BYTES = 32 * 1024 * 1024;

export function workspaceOf({ spec, progress }: Job): string {
  return progress.workspace ?? spec.workingDirectory;
}

export async function beforeTurn(supervision: Supervision): Promise<void> {
  const { spec, progress } = supervision.job;
  if (spec.worktree && !progress.worktree) await openWorktree(supervision);
  const workspace = workspaceOf(supervision.job);
  // An agent with a persona is told to write its questions there, and they are no part of its change.
  if (supervision.job.persona && findRepository(workspace)) localFolder(workspace);
  const { baseline, turnEnd } = progress;
  await supervision.save({
    baseline: await (baseline && turnEnd
      ? skipOthersChanges(workspace, spec.folder, baseline, turnEnd)
      : takeSnapshot(workspace, spec.folder)),
  });
  const { worktree } = supervision.job.progress;
  const earlierWork =
    !baseline && spec.hasBegun && (await readAttachment(supervision.store, supervision.job.id, "patch"));
  if (worktree && earlierWork) await applyPatch(worktree, earlierWork);
}

/** The sender's files as they are now. They are stored with the job, as the base of a later three-way merge. */
export function sourceOf({ spec }: Job): Promise<WorkingState> {
  return inScratchFolder((scratch) => uncommittedWork(spec.workingDirectory, scratch));
}

async function openWorktree(supervision: Supervision): Promise<void> {
  const { job, store } = supervision;
  const root = findRepository(job.spec.workingDirectory)?.root ?? job.spec.workingDirectory;
  const worktree = join(dirname(dirname(job.spec.folder)), "worktrees", job.id);
  const stored = (await readJobPatch(store, job)).source;
  const source = stored ?? (await sourceOf(job));
  if (!stored && source.patch.length <= MOST_PATCH_BYTES)
    await saveAttachment(store, job.id, "source-patch", source.patch);
  await createWorktree(root, worktree, source);
  const workspace = join(worktree, relative(root, job.spec.workingDirectory));
  makeFolder(workspace);
  await supervision.save({ worktree, workspace, commit: source.commit });
  await setUpWorktree(supervision).catch(async (error: unknown) => {
    await removeWorktree(root, worktree);
    await supervision.save({ worktree: undefined, workspace: undefined });
    throw error;
  });
}

export async function setUpWorktree({ job: { spec, progress }, context, signal }: Supervision): Promise<void> {
  if (!spec.setUp || !progress.worktree) return;
  appendLog(spec.folder, "activity", `${showCommand(redactSecrets(spec.setUp.command, context.env))}\n`);
  await runSetUp(spec.setUp.command, { cwd: join(progress.worktree, spec.setUp.folder), env: context.env, signal });
}

export async function afterTurn(supervision: Supervision): Promise<void> {
  const { job } = supervision;
  await supervision.save({ turnEnd: await takeSnapshot(workspaceOf(job), job.spec.folder) });
}

export type ChangeReport = Partial<PatchFacts> & Pick<JobResult, "needsApply"> & { notes: string[] };

/** Measures the change as the agent's last turn left it, and stores its patch. */
export async function keepChange(store: Store, job: Job): Promise<ChangeReport> {
  const { baseline, turnEnd, worktree } = job.progress;
  if (!baseline || !turnEnd) return { notes: ["The folder is not in a git repository, so what changed is unknown."] };
  const patch = await patchBetween(workspaceOf(job), job.spec.folder, baseline, turnEnd);
  const change = await describePatch(patch);
  if (patch.length > MOST_PATCH_BYTES) {
    return {
      ...change,
      notes: [`The patch is over ${MOST_PATCH_BYTES} bytes and was not stored. The files are in ${workspaceOf(job)}.`],
    };
  }
  await outlastingOutage(() => saveAttachment(store, job.id, "patch", patch));
  const notes = worktree || patch.length === 0 ? [] : await overlapNotes(store, job);
  return { ...change, needsApply: worktree !== undefined && patch.length > 0, notes };
}

/** For a job that was cancelled while it waited, and so has no supervisor to do this. */
export async function closeWorkspace(store: Store, job: Job): Promise<void> {
  const { worktree, turnEnd } = job.progress;
  // The worktree is about to go, so what a person has changed there since belongs in the patch too.
  const now = worktree ? await takeSnapshot(worktree, job.spec.folder) : turnEnd;
  await tidyUp(job, await keepChange(store, { ...job, progress: { ...job.progress, turnEnd: now } }));
}

/** A worktree goes only if all that changed in it is in the stored patch. */
export async function tidyUp(job: Job, { needsApply, filesChanged }: ChangeReport): Promise<void> {
  discardSnapshots(job.spec.folder);
  const { worktree } = job.progress;
  if (worktree && (needsApply || filesChanged?.length === 0)) await removeWorktree(job.spec.workingDirectory, worktree);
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

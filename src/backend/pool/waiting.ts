// A pool job that has asked a person holds no worker. Once answered it is queued again, and any worker goes on from its patch.

import { jobListeners } from "../jobs/extensions.ts";
import { withCostOf } from "../jobs/facts.ts";
import type { Job } from "../jobs/job.ts";
import { saveAttachment, updateJob } from "../jobs/table.ts";
import { finishLockedJob, lockJob, parkJob, recordResumed, saveProgress } from "../jobs/transitions.ts";
import type { Context } from "../operations/operation.ts";
import type { Transaction } from "../store/store.ts";
import { endFrom, type WorkReport } from "./report.ts";

/** For a job whose row is locked. */
export async function parkWithQuestion(
  transaction: Transaction,
  job: Job,
  { question, output: reply, usage }: WorkReport,
  patch: Buffer | undefined,
): Promise<void> {
  const said = reply ? [`In an earlier turn you said:\n${reply.slice(-10_000)}`] : [];
  const earlierTurns = [...(job.progress.earlierTurns ?? []), ...said];
  await saveProgress(transaction, job, { earlierTurns, ...withCostOf({ usage }, job.progress) });
  if (patch) await saveAttachment(transaction, job.id, "patch", patch);
  for (const listener of jobListeners()) await listener.turnEnded?.(transaction, job, { question, reply, unheard: [] });
  await parkJob(transaction, job);
}

export async function queueAnswered(context: Context, { id, wakeUp }: Job): Promise<void> {
  if (!wakeUp) return;
  await (await context.store()).transaction(async (transaction) => {
    const woken = await lockJob(transaction, id);
    if (woken?.wakeUp?.waitedOn !== wakeUp.waitedOn) return;
    // With no message, the answer has passed the work on to another agent.
    const job = await (wakeUp.message === undefined
      ? finishLockedJob(transaction, woken, endFrom(woken, { status: "completed" }))
      : updateJob(transaction, woken, requeued(woken, wakeUp.message)));
    await recordResumed(transaction, job, wakeUp);
  });
}

function requeued({ attempt, progress }: Job, message: string): Partial<Job> {
  const earlierTurns = [...(progress.earlierTurns ?? []), message];
  return {
    status: "queued",
    startedAt: undefined,
    wakeUp: undefined,
    progress: { ...progress, earlierTurns, attemptsBeforeAnswer: attempt },
  };
}

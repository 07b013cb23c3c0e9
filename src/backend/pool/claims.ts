// A worker takes a job, keeps it with heartbeats, and finishes it or gives it back.
import { KitError } from "../../system/errors.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { getJob, saveAttachment, selectJobs, updateJob } from "../jobs/table.ts";
import { changeJob, finishLockedJob, lockJob, recordJobEvent } from "../jobs/transitions.ts";
import type { Store, Transaction } from "../store/store.ts";
import { endDueAttempts, endExpiredLeases, isDue, leaseFrom, loseWorker, storeTime } from "./leases.ts";
import { queuesFor } from "./queues.ts";
import { endFrom, type ReportedPatch, type WorkReport } from "./report.ts";
import { isPast } from "./terms.ts";
import { parkWithQuestion } from "./waiting.ts";
import {
  getWorker,
  getWorkerAndQueues,
  noteClaim,
  noteHeartbeat,
  noteResult,
  removeWorker,
  type Worker,
} from "./workers.ts";

/** The oldest job that the worker can do. With `resume`, a worker that has a job gets that one again. */
export async function claimNext(store: Store, workerId: string, resume: boolean): Promise<Job | undefined> {
  // Read before any transaction, so that idle workers keep no one waiting.
  let [worker, queues] = await getWorkerAndQueues(store, workerId);
  if (queues.some(({ due }) => isPast(due))) {
    await endExpiredLeases(store);
    [worker, queues] = await getWorkerAndQueues(store, workerId);
  }
  if (worker.status === "offline") {
    throw new KitError("refused", `${workerId} is offline. Call worker_heartbeat, then pull again.`);
  }
  if (worker.currentJobId && resume) return getJob(store, worker.currentJobId);
  if (worker.currentJobId) throw busy(worker);

  for (const queue of queuesFor(queues, worker.capabilities)) {
    const job = await store.transaction((transaction) => claimFrom(transaction, queue, worker));
    if (job) return job;
  }
  return undefined;
}

/** The pool's busiest path, so statements that need not wait for each other share a round trip. */
async function claimFrom(transaction: Transaction, queue: string, worker: Worker): Promise<Job | undefined> {
  const oldestFree = `WHERE status = 'queued' AND transport = 'pool' AND queue = $1
    ORDER BY seq LIMIT 1 ${transaction.dialect.forUpdateSkipLocked}`;
  const [[queued], now] = await Promise.all([selectJobs(transaction, oldestFree, [queue]), storeTime(transaction)]);
  if (!queued) return undefined;
  const job = await updateJob(transaction, queued, {
    status: "running",
    attempt: queued.attempt + 1,
    holder: worker.id,
    startedAt: new Date().toISOString(),
    leaseExpiresAt: leaseFrom(now, queued),
  });
  if (!(await noteClaim(transaction, worker, queued.id))) throw busy(worker);
  await recordJobEvent(transaction, job, "pool_assigned", { workerId: worker.id, workerName: worker.name });
  await recordJobEvent(transaction, job, "task_started", { attempt: job.attempt });
  return job;
}

function busy({ id, currentJobId = "another job" }: Worker): KitError {
  return new KitError("refused", `${id} is busy with ${currentJobId}. Call submit_result for it first.`);
}

/** Gives the worker as it then is. */
export async function heartbeat(store: Store, workerId: string): Promise<Worker> {
  const worker = await getWorker(store, workerId);
  await noteHeartbeat(store, worker);
  const job = worker.currentJobId ? await currentState(store, worker.currentJobId) : undefined;
  if (job?.holder === workerId) {
    await store.transaction(async (transaction) => {
      const leaseExpiresAt = leaseFrom(await storeTime(transaction), job);
      await changeJob(transaction, job, () => ({ leaseExpiresAt }));
    });
  }
  return getWorker(store, workerId);
}

interface Submission extends WorkReport {
  workerId: string;
  jobId: string;
  /** For a worker that may have held the same job before. */
  attempt?: number;
}

export async function settle(store: Store, submission: Submission, change?: ReportedPatch): Promise<void> {
  const { workerId, jobId, attempt, question, transcript } = submission;
  const isHolder = (job: Job): boolean =>
    job.transport === "pool" && job.holder === workerId && job.attempt === (attempt ?? job.attempt);
  const accept = (isInTime: (job: Job) => boolean): Promise<boolean> =>
    store.transaction(async (transaction) => {
      let job = await lockJob(transaction, jobId);
      if (!job || !isHolder(job) || !isInTime(job)) return false;
      if (question) await parkWithQuestion(transaction, job, submission, change?.patch);
      else job = await finishLockedJob(transaction, job, endFrom(job, submission, change));
      if (transcript) await saveAttachment(transaction, jobId, "transcript", Buffer.from(transcript));
      await noteResult(transaction, workerId);
      await recordJobEvent(transaction, job, "pool_submitted", { workerId, attempt: job.attempt });
      return true;
    });
  if (await accept((job) => !isDue(job))) return;
  // It may be late only by this machine's clock.
  await currentState(store, jobId);
  if (await accept(() => true)) return;
  await getWorker(store, workerId);
  const job = await getJob(store, jobId);
  // Its record stays as it is, but the sender gets to see how far it came.
  if (job.status === "cancelled" && isHolder(job) && change) await saveAttachment(store, jobId, "patch", change.patch);
  throw new KitError("refused", `The result was not taken: ${whyNotHeld(job)}. Pull another job.`);
}

/** Its job, if it has one, is offered again at once. */
export async function leave(store: Store, workerId: string): Promise<void> {
  const { currentJobId, name } = await getWorker(store, workerId);
  const job = currentJobId ? await getJob(store, currentJobId) : undefined;
  await store.transaction(async (transaction) => {
    if (job?.holder === workerId) await loseWorker(transaction, job, `${workerId} left the pool`);
    await removeWorker(transaction, workerId);
    await transaction.record({ type: "worker_left", subject: workerId, data: { workerId, workerName: name } });
  });
}

export function whyNotHeld(job: Job): string {
  if (job.status === "cancelled") return `${job.id} was cancelled`;
  if (isFinished(job)) return `${job.id} has already ended as ${job.status}`;
  if (job.waitingOn) return `${job.id} waits for a person's answer`;
  return job.attempt === 0 ? `${job.id} was never pulled` : `this worker's lease on ${job.id} is over, if it had one`;
}

/** So that a late worker is treated the same whether or not anyone noticed its silence. */
async function currentState(store: Store, id: string): Promise<Job> {
  const job = await getJob(store, id);
  if (job.transport !== "pool" || !isDue(job)) return job;
  await endDueAttempts(store, [job]);
  return getJob(store, id);
}

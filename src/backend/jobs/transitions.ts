// Every change to a job. Each one locks the row, tests the state that it expects, and records its event in the same
// transaction. It gives the changed job, or undefined if the job was not in that state.
//
//   queued ──start──▶ running ──finish──▶ completed | failed | cancelled
//      ▲────requeue─────┘ │ ▲
//                    wait ▼ │ wake            (still `running`, with `waitingOn`)
import { oneLine } from "../../system/text.ts";
import type { Transaction } from "../store/store.ts";
import { jobListeners } from "./extensions.ts";
import { isFinished, type Job, type JobProgress, type JobResult, type NewJob, type WakeUp } from "./job.ts";
import { getJob, insertJobRow, type JobChange, saveAttachment, selectJobs, updateJob } from "./table.ts";

/** Proof of holding a job. A `Job` that came from a claim will do. */
export interface Hold {
  id: string;
  attempt: number;
}

export interface JobEnd {
  status: "completed" | "failed" | "cancelled";
  error?: string;
  timedOut?: boolean;
  /** Default: unverified, and nothing more. */
  result?: JobResult;
  progress?: JobProgress;
  patch?: Buffer;
}

export const FREE = { holder: undefined, leaseExpiresAt: undefined };

export function leaseUntil(ms: number): string {
  return new Date(Date.now() + ms).toISOString();
}

/** If its request key is taken, this gives the earlier job: compare the ids. */
export async function insertJob(transaction: Transaction, { attachments = {}, ...job }: NewJob): Promise<Job> {
  if (!(await insertJobRow(transaction, job))) {
    const [earlier] = await selectJobs(transaction, "WHERE request_key = $1", [job.requestKey ?? null]);
    return earlier ?? getJob(transaction, job.id);
  }
  for (const [name, content] of Object.entries(attachments)) await saveAttachment(transaction, job.id, name, content);
  const { model, workingDirectory, spawnMode, senderSpiffeId, prompt } = job.spec;
  const data = { ...describe(job), model, workingDirectory, spawnMode, senderSpiffeId, origin: job.origin };
  await transaction.record({ type: "task_created", subject: job.id, data, prompt });
  for (const listener of jobListeners()) await listener.created?.(transaction, job);
  return job;
}

/** The base of all transitions. Undefined for a job that has finished, and with a `Hold` also unless it is held. */
export async function lockJob(transaction: Transaction, which: Hold | string): Promise<Job | undefined> {
  const id = typeof which === "string" ? which : which.id;
  const [job] = await selectJobs(transaction, `WHERE id = $1 ${transaction.dialect.forUpdate}`, [id]);
  return job && (typeof which === "string" ? !isFinished(job) : isHeld(job, which)) ? job : undefined;
}

/** `decide` sees the locked job, and gives undefined to leave it. */
export async function changeJob(
  transaction: Transaction,
  which: Hold | string,
  decide: (job: Job) => JobChange | undefined,
): Promise<Job | undefined> {
  const job = await lockJob(transaction, which);
  const change = job && decide(job);
  return job && change && updateJob(transaction, job, change);
}

export function recordJobEvent(transaction: Transaction, job: Job, type: string, data: object = {}): Promise<void> {
  return transaction.record({ type, subject: job.id, data: { ...describe(job), ...data } });
}

export function isHeld(job: Job, hold: Hold): boolean {
  return !isFinished(job) && job.holder !== undefined && job.attempt === hold.attempt;
}

/** Takes a job that nobody holds and that waits for nobody. Of any number of claimants, one wins. */
export function claimJob(
  transaction: Transaction,
  id: string,
  holder: string,
  leaseMs: number,
): Promise<Job | undefined> {
  return changeJob(transaction, id, (job) =>
    job.holder || job.waitingOn
      ? undefined
      : {
          holder,
          attempt: job.attempt + 1,
          leaseExpiresAt: leaseUntil(leaseMs),
          progress: { ...job.progress, heldUp: undefined },
        },
  );
}

export async function startJob(transaction: Transaction, hold: Hold): Promise<Job | undefined> {
  const job = await changeJob(transaction, hold, (job) =>
    job.status === "queued" ? { status: "running", startedAt: new Date().toISOString() } : undefined,
  );
  if (job) await recordJobEvent(transaction, job, "task_started", { attempt: job.attempt });
  return job;
}

/** Undefined tells the holder to stop: the job was cancelled, or given to another. */
export function renewLease(transaction: Transaction, hold: Hold, leaseMs: number): Promise<Job | undefined> {
  return changeJob(transaction, hold, () => ({ leaseExpiresAt: leaseUntil(leaseMs) }));
}

export function saveProgress(transaction: Transaction, hold: Hold, progress: JobProgress): Promise<Job | undefined> {
  return changeJob(transaction, hold, (job) => ({ progress: { ...job.progress, ...progress } }));
}

/** Takes a job from its holder and offers it again. */
export async function requeueJob(transaction: Transaction, hold: Hold, reason: string): Promise<Job | undefined> {
  const queued = { ...FREE, status: "queued", startedAt: undefined, waitingOn: undefined } as const;
  const job = await changeJob(transaction, hold, () => queued);
  if (job) await recordJobEvent(transaction, job, "task_requeued", { reason });
  return job;
}

/** With a `Hold`, only while it is held. With an id alone, whoever holds it. */
export async function finishJob(transaction: Transaction, which: Hold | string, end: JobEnd): Promise<Job | undefined> {
  const job = await lockJob(transaction, which);
  return job && finishLockedJob(transaction, job, end);
}

export async function finishLockedJob(transaction: Transaction, locked: Job, end: JobEnd): Promise<Job> {
  const job = await updateJob(transaction, locked, {
    status: end.status,
    finishedAt: new Date().toISOString(),
    error: end.error,
    result: end.result ?? { verification: "unverified" },
    progress: { ...locked.progress, ...end.progress },
    leaseExpiresAt: undefined,
    waitingOn: undefined,
    wakeUp: undefined,
  });
  if (end.patch) await saveAttachment(transaction, job.id, "patch", end.patch);
  await recordJobEvent(transaction, job, end.timedOut ? "task_timed_out" : `task_${end.status}`, {
    exitCode: job.result?.exitCode,
    durationMs: durationOf(job),
    filesChanged: job.result?.filesChanged?.slice(0, 100),
    artifactCount: job.result?.artifacts?.length,
    verification: job.result?.verification,
    error: job.error && oneLine(job.error, 500),
  });
  for (const listener of jobListeners()) await listener.finished?.(transaction, job);
  return job;
}

/** The job's agent has asked a person. Its holder lets go when the agent's turn is over. One question at a time. */
export async function markWaiting(transaction: Transaction, id: string, waitingOn: string): Promise<Job | undefined> {
  const job = await changeJob(transaction, id, (job) =>
    job.status === "running" && !job.waitingOn && !job.wakeUp ? { waitingOn } : undefined,
  );
  if (job) await recordJobEvent(transaction, job, "task_waiting", { waitingOn });
  return job;
}

/** Lets go of a job that waits, so that no process has to. Undefined if it does not wait, or no longer. */
export function parkJob(transaction: Transaction, hold: Hold): Promise<Job | undefined> {
  return changeJob(transaction, hold, (job) =>
    job.waitingOn ? { ...FREE, progress: { ...job.progress, gaveUpPlace: true } } : undefined,
  );
}

/**
 * Ends the wait. Call `tendJob` after the commit to get the job going. If that never happens, the next process to look
 * at the job does it.
 */
export function wakeJob(
  transaction: Transaction,
  id: string,
  waitedOn: string,
  message: string | undefined,
): Promise<Job | undefined> {
  return changeJob(transaction, id, (job) =>
    job.waitingOn === waitedOn ? { waitingOn: undefined, wakeUp: { waitedOn, message } } : undefined,
  );
}

/** Hands the wake-up to the holder, once. */
export async function takeWakeUp(transaction: Transaction, hold: Hold): Promise<WakeUp | undefined> {
  const job = await lockJob(transaction, hold);
  if (!job?.wakeUp) return undefined;
  await recordResumed(transaction, await updateJob(transaction, job, { wakeUp: undefined }), job.wakeUp);
  return job.wakeUp;
}

export async function recordResumed(transaction: Transaction, job: Job, wakeUp: WakeUp): Promise<void> {
  await recordJobEvent(transaction, job, "task_resumed", { waitedOn: wakeUp.waitedOn });
  for (const listener of jobListeners()) await listener.resumed?.(transaction, job, wakeUp);
}

/** 0 before the start, and null for a job that ended without one. */
export function durationOf({ startedAt, finishedAt }: Job): number | null {
  if (!startedAt) return finishedAt ? null : 0;
  return (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt);
}

function describe({ id, transport, status, spec }: Job): Record<string, unknown> {
  return { jobId: id, transport, status, agent: spec.agent, agentUrl: spec.agentUrl };
}

// Ending the attempts of workers that died or overran. No daemon does it: whoever next looks at the pool does.
import type { Job } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { finishJob, requeueJob } from "../jobs/transitions.ts";
import type { Store, Transaction } from "../store/store.ts";
import { deliveryOf } from "./delivery.ts";
import { attemptsOf, isPast, leaseMsOf, longestAttemptMs, MOST_ATTEMPTS } from "./terms.ts";

const MOST_AT_ONCE = 100;

/** Offers the job again, or fails it after its last attempt. Nothing happens if that attempt is already over. */
export async function loseWorker(transaction: Transaction, job: Job, reason: string): Promise<Job | undefined> {
  if (attemptsOf(job) < MOST_ATTEMPTS) return requeueJob(transaction, job, reason);
  const error = `None of ${MOST_ATTEMPTS} attempts was finished. In the last, ${reason}.`;
  return finishJob(transaction, job, { status: "failed", error });
}

export function silenceOf(job: Job): string {
  return `${job.holder} sent no heartbeat for ${leaseMsOf(job) / 1000} seconds`;
}

export function isDue(job: Job): boolean {
  return job.status === "running" && (isPast(job.leaseExpiresAt) || hasOverrun(job));
}

export async function endDueAttempts(store: Store, jobs: Job[]): Promise<void> {
  const due = jobs.filter(isDue);
  for (const job of due.filter(hasOverrun)) {
    const error = `timed out after ${job.spec.timeoutMs} ms`;
    await store.transaction((transaction) => finishJob(transaction, job, { status: "failed", error, timedOut: true }));
  }
  const silent = due.filter((job) => !hasOverrun(job));
  if (silent.length === 0) return;
  for (const job of await deliveryOf(store).confirmLost(silent)) {
    await store.transaction((transaction) => loseWorker(transaction, job, silenceOf(job)));
  }
}

export async function endExpiredLeases(store: Store): Promise<void> {
  const clause = `WHERE status = 'running' AND transport = 'pool' AND lease_expires_at < $1 LIMIT ${MOST_AT_ONCE}`;
  await endDueAttempts(store, await selectJobs(store, clause, [new Date().toISOString()]));
}

/** A worker whose lease ended first has died, however late that is noticed, and its job deserves another. */
function hasOverrun(job: Job): boolean {
  const deadline = Date.parse(job.startedAt ?? "") + longestAttemptMs(job);
  return deadline < Date.now() && deadline <= Date.parse(job.leaseExpiresAt ?? "");
}

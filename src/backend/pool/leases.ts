// Ending the attempts of workers that died or overran. No daemon does it: whoever next looks at the pool does.
import type { Job } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { finishJob, lockJob, requeueJob } from "../jobs/transitions.ts";
import type { Sql } from "../store/sql.ts";
import type { Store, Transaction } from "../store/store.ts";
import { isPast, leaseMsOf } from "./terms.ts";

const MOST_AT_ONCE = 100;
/** A job that loses this many workers fails: it may be what kills them. */
const MOST_ATTEMPTS = 3;
/** After the time-out, a worker has this long to stop its agent and report what there is. */
const REPORTING_MS = 30_000;

/** Leases go by the database's clock, so that a server whose own is wrong takes no job from a live worker. */
export async function storeTime(sql: Sql): Promise<number> {
  if (sql.dialect.name === "sqlite") return Date.now();
  const [row] = await sql.query<{ ms: number }>("SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::BIGINT AS ms");
  return Number(row?.ms);
}

export function leaseFrom(now: number, job: Job): string {
  return new Date(now + leaseMsOf(job)).toISOString();
}

/** Offers the job again, or fails it after its last attempt. Nothing happens if that attempt is already over. */
export async function loseWorker(transaction: Transaction, job: Job, reason: string): Promise<Job | undefined> {
  // Waiting for a person uses no attempt up.
  const attempts = job.attempt - (job.progress.attemptsBeforeAnswer ?? 0);
  if (attempts < MOST_ATTEMPTS) return requeueJob(transaction, job, reason);
  const error = `None of ${MOST_ATTEMPTS} attempts was finished. In the last, ${reason}.`;
  return finishJob(transaction, job, { status: "failed", error });
}

export function isDue(job: Job, now = Date.now()): boolean {
  return job.status === "running" && (isPast(job.leaseExpiresAt, now) || hasOverrun(job, now));
}

/** This machine's clock only picks the jobs to look at. */
export async function endDueAttempts(store: Store, jobs: Job[]): Promise<void> {
  for (const { id } of jobs.filter((job) => isDue(job))) {
    await store.transaction(async (transaction) => {
      const job = await lockJob(transaction, id);
      const now = await storeTime(transaction);
      if (!job || !isDue(job, now)) return;
      const error = `timed out after ${job.spec.timeoutMs} ms`;
      if (hasOverrun(job, now)) await finishJob(transaction, job, { status: "failed", error, timedOut: true });
      else await loseWorker(transaction, job, `${job.holder} sent no heartbeat for ${leaseMsOf(job) / 1000} seconds`);
    });
  }
}

export async function endExpiredLeases(store: Store): Promise<void> {
  const clause = `WHERE status = 'running' AND transport = 'pool' AND lease_expires_at < $1 LIMIT ${MOST_AT_ONCE}`;
  await endDueAttempts(store, await selectJobs(store, clause, [new Date().toISOString()]));
}

/** A worker whose lease ended first has died, however late that is noticed, and its job deserves another. */
function hasOverrun(job: Job, now: number): boolean {
  const deadline = Date.parse(job.startedAt ?? "") + job.spec.timeoutMs + REPORTING_MS;
  return deadline < now && deadline <= Date.parse(job.leaseExpiresAt ?? "");
}

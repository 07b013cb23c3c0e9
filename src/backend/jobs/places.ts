// The cap on jobs that run at once. A job that waits for a person gives up its place, and needs one again to go on.

import type { Context } from "../operations/operation.ts";
import type { Store, Transaction } from "../store/store.ts";
import { transportOf } from "./extensions.ts";
import type { Job } from "./job.ts";
import { pauseBetweenLooks } from "./polling.ts";
import { getJob, selectJobs } from "./table.ts";
import { tendJob } from "./tend.ts";
import { isHeld, saveProgress, startJob } from "./transitions.ts";

const POLL_MS = 250;

/** Jobs that were answered come first, and then the oldest. */
export async function waitForPlace(context: Context, store: Store, job: Job, signal: AbortSignal): Promise<Job> {
  if (hasPlace(job)) return job;
  const limit = transportOf(job.transport).concurrency?.(context.env) ?? Number.POSITIVE_INFINITY;
  for (; ; await pauseBetweenLooks(job, POLL_MS, signal)) {
    const { placed, ahead } = await store.transaction(async (transaction) => {
      await transaction.lock(`queue ${job.transport} ${job.queue}`);
      // The answer to an earlier commit may have been lost with the connection.
      const now = await getJob(transaction, job.id);
      if (hasPlace(now) && isHeld(now, job)) return { placed: now, ahead: [] };
      const ahead = Number.isFinite(limit) ? await jobsAhead(transaction, job) : [];
      return { placed: ahead.length < limit ? await takePlace(transaction, job) : undefined, ahead };
    });
    if (placed) return placed;
    for (const other of ahead.slice(0, limit)) await tendJob(context, other);
  }
}

function hasPlace({ status, progress }: Job): boolean {
  return status === "running" && !progress.gaveUpPlace;
}

function takePlace(transaction: Transaction, job: Job): Promise<Job | undefined> {
  return job.status === "queued"
    ? startJob(transaction, job)
    : saveProgress(transaction, job, { gaveUpPlace: undefined });
}

async function jobsAhead(transaction: Transaction, { id, status, transport, queue }: Job): Promise<Job[]> {
  const inQueue = "transport = $1 AND queue = $2";
  const notParked = `WHERE status = 'running' AND ${inQueue} AND (waiting_on IS NULL OR holder IS NOT NULL)`;
  const older = `WHERE status = 'queued' AND ${inQueue} AND seq < (SELECT seq FROM jobs WHERE id = $3) ORDER BY seq`;
  const running = await selectJobs(transaction, notParked, [transport, queue]);
  if (status === "running") return running.filter(hasPlace);
  return [...running, ...(await selectJobs(transaction, older, [transport, queue, id]))];
}

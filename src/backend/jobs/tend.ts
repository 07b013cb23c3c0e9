// No daemon watches the jobs. Instead, whoever looks at one first puts right what a dead process left behind.

import { hostname } from "node:os";
import { isOffline } from "../../hosts/launch/plan.ts";
import { hasCode } from "../../system/errors.ts";
import { liveness } from "../../system/process-identity.ts";
import type { Context } from "../operations/operation.ts";
import type { Store } from "../store/store.ts";
import { type Transport, transportOf } from "./extensions.ts";
import { isFinished, type Job } from "./job.ts";
import { pauseBetweenLooks } from "./polling.ts";
import { startSupervisor } from "./start-supervisor.ts";
import { getJob } from "./table.ts";
import { changeJob, FREE, finishJob, finishLockedJob, leaseUntil, lockJob } from "./transitions.ts";

/** Longer than the five attempts of a handshake. */
const FIRST_START_MS = 180_000;
/** A second supervisor would only lose the claim, so this merely saves processes. */
const RESTART_MS = 5000;
const POLL_MS = 100;

/** Gives the job as it then is. Safe to call from any number of processes at once. */
export async function tendJob(context: Context, job: Job): Promise<Job> {
  if (isFinished(job)) return job;
  const transport = transportOf(job.transport);
  const store = await context.store();
  try {
    if (!transport.run) await transport.tend?.(context, job);
    else if (job.holder === undefined) await tendUnheld(context, store, transport, job);
    else if (isAbandoned(job.holder, job)) await tendAbandoned(context, store, transport, job);
    else return job;
  } catch (error) {
    // Someone who may only read, as in a read-only sandbox, still gets to see the job.
    if (!hasCode(error, "unwritable")) throw error;
  }
  return getJob(store, job.id);
}

/** Returns when the job has finished, when it waits for a person, or after `waitMs`. */
export async function waitForJob(context: Context, id: string, waitMs: number): Promise<Job> {
  const store = await context.store();
  for (const deadline = Date.now() + waitMs; ; ) {
    const job = await tendJob(context, await getJob(store, id));
    const isParked = (job.waitingOn ?? job.progress.heldUp) !== undefined && job.holder === undefined;
    if (isFinished(job) || isParked || Date.now() >= deadline || context.signal?.aborted) return job;
    await pauseBetweenLooks(job, Math.min(POLL_MS, waitMs));
  }
}

/** The lease decides only where the process cannot be seen: a laptop that slept has expired leases and live jobs. */
function isAbandoned(holder: string, job: Job): boolean {
  const state = liveness(holder);
  return state === "unknown" ? hasLeaseExpired(job) : state === "dead";
}

function hasLeaseExpired({ leaseExpiresAt }: Job): boolean {
  return leaseExpiresAt === undefined || Date.parse(leaseExpiresAt) < Date.now();
}

async function tendAbandoned(context: Context, store: Store, transport: Transport, job: Job): Promise<void> {
  // A wake-up that was not taken shows that its turn has not begun, so nothing can run twice.
  if (transport.isRestartable || (job.wakeUp && !job.progress.agentProcess)) {
    const freed = await store.transaction((transaction) => changeJob(transaction, job, () => FREE));
    if (freed) await tendUnheld(context, store, transport, freed);
    return;
  }
  const kept = job.progress.worktree ? ` Its work so far is in ${job.progress.worktree}.` : "";
  const error = `The job's supervisor died before the job was finished.${kept}`;
  const failed = await store.transaction((transaction) => finishJob(transaction, job, { status: "failed", error }));
  if (failed) await transport.stop?.(context, failed);
}

async function tendUnheld(context: Context, store: Store, transport: Transport, job: Job): Promise<void> {
  if (job.waitingOn) return;
  if (job.status === "queued" && job.attempt === 0) {
    if (Date.now() - Date.parse(job.createdAt) < FIRST_START_MS) return;
    const error = `The job's supervisor never started. See supervisor.log in ${job.spec.folder}.`;
    await store.transaction(async (transaction) => {
      const now = await lockJob(transaction, job.id);
      if (now?.attempt === 0) await finishLockedJob(transaction, now, { status: "failed", error });
    });
    return;
  }
  const canRunHere = !isOffline(context.env) && (transport.isRestartable || job.spec.machine === hostname());
  if (!canRunHere || !hasLeaseExpired(job)) return;
  const heldUp = job.wakeUp?.message === undefined ? undefined : transport.obstacleIn?.(context.env, job);
  if (heldUp && heldUp === job.progress.heldUp) return;
  if (heldUp || job.progress.heldUp) await changeUnclaimed(store, job, { progress: { ...job.progress, heldUp } });
  if (heldUp) return;
  await startSupervisor(context, job);
  await changeUnclaimed(store, job, { leaseExpiresAt: leaseUntil(RESTART_MS) });
}

async function changeUnclaimed(store: Store, { id, attempt }: Job, change: Partial<Job>): Promise<void> {
  await store.transaction((transaction) =>
    changeJob(transaction, id, (now) => (now.attempt === attempt ? change : undefined)),
  );
}

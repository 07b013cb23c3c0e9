// The one way to stay with a job. It goes through operations, so the job may be on a server.

import type { Call } from "../operations/operation.ts";
import { isFinished } from "./job.ts";
import { checkStatus, getResult, LONGEST_WAIT_MS } from "./operations.ts";
import { pauseBetweenLooks } from "./polling.ts";
import type { ResultView, StatusView } from "./views.ts";

const POLL_MS = 500;

interface Follower {
  /** Told when the job begins to wait for a person, with what that person has to do, and again when it goes on. */
  onWait?(need: string | undefined, job: StatusView): unknown;
  /** Asked after each look at a job that has not ended. */
  leaves?(job: StatusView): boolean | Promise<boolean>;
  /** How long one look may last. */
  lookMs?(): number;
}

/** Each look also tends the job, and so lends it this process's keys when its question has been answered. */
export async function followJob(call: Call, jobId: string, { onWait, leaves, lookMs }: Follower): Promise<StatusView> {
  for (let told: string | undefined; ; ) {
    const job = await call(checkStatus, { jobId, waitMs: lookMs?.() ?? POLL_MS });
    if (isFinished(job)) return job;
    const need = job.waitingOn ? `${jobId} waits for a person: agent-handoff answer ${job.waitingOn}` : job.heldUp;
    if (need !== told) await onWait?.(need, job);
    told = need;
    if (await leaves?.(job)) return job;
    // A look returns at once for a job that waits, and for a caller that has been told to stop.
    await pauseBetweenLooks(job, need ? POLL_MS : 10);
  }
}

export function waitsForPerson({ waitingOn, heldUp }: StatusView): boolean {
  return Boolean(waitingOn ?? heldUp);
}

/** Also returns, without a result, when the job waits for a person or the time is up. */
export async function waitForResult(call: Call, jobId: string, waitMs = Number.POSITIVE_INFINITY): Promise<ResultView> {
  const deadline = Date.now() + waitMs;
  await followJob(call, jobId, {
    lookMs: () => Math.max(0, Math.min(LONGEST_WAIT_MS, deadline - Date.now())),
    leaves: (job) => waitsForPerson(job) || Date.now() >= deadline,
  });
  return call(getResult, { jobId });
}

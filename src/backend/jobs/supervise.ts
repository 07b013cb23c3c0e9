// The process that holds one job: it claims it, waits for its turn, has the transport run it, and records the end.

import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../system/errors.ts";
import { processIdentity } from "../../system/process-identity.ts";
import type { Context } from "../operations/operation.ts";
import type { Store } from "../store/store.ts";
import { cancelOffspring } from "./cancel.ts";
import { jobListeners, type Supervision, transportOf } from "./extensions.ts";
import { acknowledge, isProposed } from "./handshake.ts";
import { isFinished, isOfRun, type Job } from "./job.ts";
import { notifyPerson } from "./notify.ts";
import { outlastingOutage } from "./outage.ts";
import { waitForPlace } from "./places.ts";
import { findJob } from "./table.ts";
import {
  claimJob,
  finishJob,
  isHeld,
  type JobEnd,
  parkJob,
  renewLease,
  saveProgress,
  takeWakeUp,
} from "./transitions.ts";

const LEASE_MS = 60_000;
const POLL_MS = 250;

/** `interrupt` aborts when this process is told to stop. */
export async function supervise(context: Context, id: string, interrupt: AbortSignal): Promise<void> {
  const store = await context.store();
  const claimed = await store.transaction(async (transaction) => {
    const job = await claimJob(transaction, id, processIdentity(), LEASE_MS);
    return job && isProposed(job) ? acknowledge(transaction, job, context.env) : job;
  });
  if (!claimed || isFinished(claimed)) return;

  const transport = transportOf(claimed.transport);
  const stop = new AbortController();
  interrupt.addEventListener("abort", () => stop.abort());
  const holding = keepHold(store, claimed, stop);
  let end: JobEnd | undefined;
  try {
    const job = await outlastingOutage(() => waitForPlace(context, store, claimed, stop.signal));
    end = await transport.run?.(supervisionOf(context, store, job, stop.signal));
  } catch (error) {
    end = { status: "failed", error: messageOf(error) };
  }
  if (interrupt.aborted) {
    end = transport.isRestartable
      ? undefined
      : { ...end, status: "failed", error: "The job's supervisor was told to stop." };
  }
  if (end) await outlastingOutage(() => store.transaction((transaction) => finishJob(transaction, claimed, end)));
  const objection = end?.result?.objections?.[0]?.message;
  // A run tells the person itself.
  if (objection && !isOfRun(claimed)) {
    const notice = { message: `${id} needs a waiver. ${objection}`, command: `agent-handoff job result ${id}` };
    await notifyPerson(context, { ...notice, event: "needs-person", project: claimed.spec.workingDirectory });
  }
  if (end?.timedOut) await cancelOffspring(context, id);
  stop.abort();
  await holding;
}

/** Renews the lease, and aborts `stop` as soon as the job is no longer ours. */
async function keepHold(store: Store, job: Job, stop: AbortController): Promise<void> {
  let renewedAt = Date.now();
  while (!stop.signal.aborted) {
    try {
      await sleep(POLL_MS, undefined, { signal: stop.signal });
      const isDue = Date.now() - renewedAt > LEASE_MS / 4;
      const now = await (isDue
        ? store.transaction((transaction) => renewLease(transaction, job, LEASE_MS))
        : findJob(store, job.id));
      if (isDue) renewedAt = Date.now();
      if (!now || !isHeld(now, job)) stop.abort();
    } catch {
      // Either we are done, or the store is away for now. The agent's work need not stop for that.
    }
  }
}

function supervisionOf(context: Context, store: Store, started: Job, signal: AbortSignal): Supervision {
  let job = started;
  return {
    context,
    store,
    signal,
    get job(): Job {
      return job;
    },
    async save(progress) {
      job = { ...job, progress: { ...job.progress, ...progress } };
      await outlastingOutage(() =>
        store.transaction((transaction) => saveProgress(transaction, started, job.progress)),
      );
    },
    async parkOrWake() {
      const next = await store.transaction(async (transaction) =>
        (await parkJob(transaction, started)) ? "parked" : takeWakeUp(transaction, started),
      );
      if (next === "parked") for (const listener of jobListeners()) await listener.parked?.(context, job);
      if (typeof next === "object") for (const listener of jobListeners()) await listener.woken?.(context, next);
      return next;
    },
  };
}

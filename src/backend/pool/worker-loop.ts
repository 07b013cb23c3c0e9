// Takes jobs from the pool, one at a time, until it is told to stop.
import type { Outage } from "../../hosts/launch/types.ts";
import { hasCode, messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { pause, within } from "../../system/waiting.ts";
import { describeOutage, retryTime } from "../jobs/outage.ts";
import type { Call } from "../operations/operation.ts";
import {
  type Assignment,
  pullJob,
  registerWorker,
  submitResult,
  unregisterWorker,
  workerHeartbeat,
} from "./operations.ts";
import type { WorkReport } from "./report.ts";
import { persistently } from "./worker-link.ts";

export interface WorkerOptions {
  call: Call;
  name: string;
  capabilities: string[];
  /** Does one job. `signal` aborts when the job is no longer this worker's. An error fails the job. */
  perform(job: Assignment, tools: { call: Call; signal: AbortSignal }): Promise<WorkReport>;
  /** Ends the worker. A job in progress is given back. */
  stop: AbortSignal;
  say(line: string): void;
  onRegistered?(workerId: string): void;
  onAccepted?(job: Assignment, report: WorkReport): void;
  mostJobs?: number;
  untilEmpty?: boolean;
  heartbeatMs?: number;
  env?: NodeJS.ProcessEnv;
}

export interface WorkerSummary {
  workerId: string;
  completed: number;
  failed: number;
  /** Cancelled, given back, or taken away before the result was in. */
  dropped: number;
  /** Given back to wait for a person. */
  asked?: number;
}

type JobEnding = Exclude<keyof WorkerSummary, "workerId">;

interface Shift extends WorkerOptions {
  persist: Call;
  summary: WorkerSummary;
  /** What its agent met in the last job. */
  outage?: Outage;
  current?: { jobId: string; lost: AbortController };
}

/** Three fit into the shortest lease, and a cancel is heard soon. */
const HEARTBEAT_MS = 3000;
const IDLE_MS = 1000;
const SHORT_CALL_MS = 5000;
const HOLD_BACK = { afterFailures: 3, firstSeconds: 10, mostSeconds: 300 };

export async function serveJobs(options: WorkerOptions): Promise<WorkerSummary> {
  const { call, stop, say, mostJobs = Number.POSITIVE_INFINITY } = options;
  const summary: WorkerSummary = { workerId: "", completed: 0, failed: 0, dropped: 0 };
  const shift: Shift = { ...options, summary, persist: persistently(call, stop, say) };
  // At the start, an unreachable pool is most likely a wrong address, so it is an error.
  await register(shift, call);
  const ended = new AbortController();
  const beating = keepBeating(shift, ended.signal);
  try {
    for (let taken = 0, failuresInARow = 0; taken < mostJobs && !stop.aborted; ) {
      const job = await pull(shift);
      if (job) {
        taken++;
        const outcome = await work(shift, job);
        summary[outcome] = (summary[outcome] ?? 0) + 1;
        failuresInARow = outcome === "failed" ? failuresInARow + 1 : 0;
        if (shift.outage && options.untilEmpty) break;
        if (taken < mostJobs) await holdBack(shift, failuresInARow);
      } else if (options.untilEmpty) break;
      else await pause(IDLE_MS, stop);
    }
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    ended.abort();
    await beating;
    // If this fails too, the lease ends by itself.
    const { workerId } = summary;
    await within(SHORT_CALL_MS, undefined, (signal) => call(unregisterWorker, { workerId }, signal)).catch(() => {});
  }
  return summary;
}

/** A logged-out agent fails a job at once, so its worker would empty the queue ahead of the sound ones. */
async function holdBack({ say, stop, outage, env = {} }: Shift, failuresInARow: number): Promise<void> {
  if (outage) {
    const time = retryTime(outage, Math.max(1, failuresInARow), env);
    say(
      `${describeOutage("Its agent", outage)}, so this worker leaves the jobs to others until ${time.toISOString()}.`,
    );
    return pause(+time - Date.now(), stop);
  }
  const { afterFailures, firstSeconds, mostSeconds } = HOLD_BACK;
  if (failuresInARow < afterFailures) return;
  const seconds = Math.min(firstSeconds * 2 ** (failuresInARow - afterFailures), mostSeconds);
  say(`${failuresInARow} jobs failed in a row, so the next waits ${seconds} s. Check that the agent is logged in.`);
  await pause(seconds * 1000, stop);
}

async function register(shift: Shift, call: Call): Promise<void> {
  const { workerId } = await call(registerWorker, { name: shift.name, capabilities: shift.capabilities });
  shift.summary.workerId = workerId;
  shift.onRegistered?.(workerId);
}

async function pull(shift: Shift): Promise<Assignment | undefined> {
  for (;;) {
    const { workerId } = shift.summary;
    try {
      const offer = await shift.persist(pullJob, { workerId, resume: true });
      return offer.available ? offer : undefined;
    } catch (error) {
      // The store is a new one, or has forgotten this worker.
      if (hasCode(error, "not_found")) await register(shift, shift.persist);
      // After a long outage the worker counts as offline, until its next heartbeat.
      else if (hasCode(error, "refused")) await shift.persist(workerHeartbeat, { workerId });
      else throw error;
    }
  }
}

async function keepBeating(shift: Shift, ended: AbortSignal): Promise<void> {
  for (;;) {
    await pause(shift.heartbeatMs ?? HEARTBEAT_MS, ended);
    if (ended.aborted) return;
    // Noted first: the answer says nothing about a job that was pulled while it was on its way.
    const { current, summary } = shift;
    try {
      const { workerId } = summary;
      const beat = await within(SHORT_CALL_MS, ended, (signal) => shift.call(workerHeartbeat, { workerId }, signal));
      if (current && beat.currentJobId !== current.jobId) current.lost.abort(beat.message);
    } catch (error) {
      // Through an outage the work goes on. The main loop reports any error that lasts.
      if (hasCode(error, "not_found")) current?.lost.abort(messageOf(error));
    }
  }
}

async function work(shift: Shift, job: Assignment): Promise<JobEnding> {
  const { jobId, attempt } = job;
  const { stop, say, summary } = shift;
  const lost = new AbortController();
  const giveUp = (): void => lost.abort("The worker is stopping, so the job goes back to the pool.");
  if (stop.aborted) giveUp();
  stop.addEventListener("abort", giveUp);
  shift.current = { jobId, lost };
  say(`${jobId} started: ${oneLine(job.prompt.slice(0, 500), 80)}`);
  try {
    const report = await shift.perform(job, { call: shift.persist, signal: lost.signal }).catch(failureOf);
    shift.outage = report.outage;
    if (lost.signal.aborted) {
      say(`${jobId} dropped. ${messageOf(lost.signal.reason)}`);
      // It is refused, but of a cancelled job the patch is kept.
      const { patchBase64 } = report;
      const last = { workerId: summary.workerId, jobId, attempt, status: "failed" as const, patchBase64 };
      if (patchBase64 && !stop.aborted)
        await within(SHORT_CALL_MS, stop, (signal) => shift.call(submitResult, last, signal)).catch(() => {});
      return "dropped";
    }
    return await submit(shift, job, report);
  } finally {
    stop.removeEventListener("abort", giveUp);
    shift.current = undefined;
  }
}

async function submit(shift: Shift, job: Assignment, report: WorkReport): Promise<JobEnding> {
  const { jobId, attempt } = job;
  try {
    await shift.persist(submitResult, { workerId: shift.summary.workerId, jobId, attempt, ...report });
  } catch (error) {
    if (report.patchBase64 && hasCode(error, "invalid_input", "limit_exceeded")) {
      return submit(shift, job, failureOf(error));
    }
    if (!hasCode(error, "refused", "not_found")) throw error;
    shift.say(`${jobId} dropped. ${messageOf(error)}`);
    return "dropped";
  }
  shift.onAccepted?.(job, report);
  if (report.question) {
    shift.say(`${jobId} waits for a person's answer.`);
    return "asked";
  }
  shift.say(`${jobId} ${report.status}${report.error ? `: ${oneLine(report.error, 300)}` : ""}`);
  return report.status;
}

function failureOf(error: unknown): WorkReport {
  return { status: "failed", error: messageOf(error) };
}

// One job's exchange with its agent. All that a later supervisor needs is saved, so it can die at any point.
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf } from "../../system/errors.ts";
import { clipBytes, printable } from "../../system/text.ts";
import type { Supervision } from "../jobs/extensions.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { appendLog } from "../jobs/logs.ts";
import { getJob } from "../jobs/table.ts";
import { fetchCard } from "./card.ts";
import type { A2aTask } from "./client.bundle.ts";
import { cancelRemotely, clientFor, peerOf, type Remote, remoteOf } from "./remote.ts";

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 5000;
const LEAST_SEND_MS = 5000;
const AFTER_CANCEL_MS = 30_000;
/** Just after an answer, an agent may still show the question. Later than this, it is asking again. */
const STALE_QUESTION_MS = 10_000;

export class JobTimedOut extends Error {
  constructor({ spec }: Job, outage?: string) {
    super(`timed out after ${spec.timeoutMs} ms${outage ? `. ${outage}` : ""}`);
  }
}

export function saveRemote(supervision: Supervision, change: Remote): Promise<void> {
  return supervision.save({ remote: { ...remoteOf(supervision.job), ...change } });
}

/** Sends the prompt, or an answer within the same A2A task. The job's clock starts here. */
export async function send(supervision: Supervision, text: string): Promise<A2aTask> {
  const { job, store, context, signal } = supervision;
  const { taskId, contextId, endpoint, turns = "0" } = remoteOf(job);
  const since = String(Date.now());
  if (!endpoint) {
    const card = await fetchCard(await peerOf(context, job), signal);
    await saveRemote(supervision, { endpoint: JSON.stringify(card.endpoint) });
  }
  const client = await clientFor(context, supervision.job);
  signal.throwIfAborted();
  const { senderSpiffeId } = job.spec;
  const metadata = senderSpiffeId ? { senderSpiffeId } : undefined;
  // A repeat has the same id, for the agent to notice.
  const message = { messageId: `${job.id}-${turns}`, text, taskId, contextId, metadata };
  const task = await withinJobTime(supervision, (limit) => client.send(message, limit));
  const ids = task.id ? { taskId: task.id, contextId: task.contextId } : {};
  await saveRemote(supervision, { ...ids, turns: String(Number(turns) + 1), since, answer: "" });
  const stored = await getJob(store, job.id);
  if (isFinished(stored) && !remoteOf(stored).taskId) await cancelRemotely(context, supervision.job);
  return task;
}

/** An agent that answers with a plain message does all of its work before it answers. */
async function withinJobTime(
  { job, signal }: Supervision,
  request: (limit: AbortSignal) => Promise<A2aTask>,
): Promise<A2aTask> {
  const limit = new AbortController();
  const timers = [setTimeout(() => limit.abort(), Math.max(timeLeftMs(job), LEAST_SEND_MS))];
  // A cancel does not end it at once: only the answer says which A2A task to cancel.
  const windUp = (): number => timers.push(setTimeout(() => limit.abort(), AFTER_CANCEL_MS));
  signal.addEventListener("abort", windUp);
  try {
    return await request(limit.signal);
  } catch (error) {
    throw limit.signal.aborted ? new JobTimedOut(job) : error;
  } finally {
    signal.removeEventListener("abort", windUp);
    for (const timer of timers) clearTimeout(timer);
  }
}

/** A person may answer days later, just as the agent restarts. Their answer is worth more than one try. */
export async function sendAnswer(supervision: Supervision, text: string): Promise<A2aTask> {
  const { job, signal } = supervision;
  const deadline = Date.now() + timeLeftMs(job);
  for (let pause = FIRST_POLL_MS; ; pause = longer(pause)) {
    try {
      return await send(supervision, text);
    } catch (error) {
      if (!hasCode(error, "unavailable") || Date.now() + pause > deadline) throw error;
    }
    await sleep(pause, undefined, { signal });
  }
}

/** Polls until the agent has ended or asks something. */
export async function follow(supervision: Supervision, known: A2aTask | undefined): Promise<A2aTask> {
  const { job, context, signal } = supervision;
  const { taskId = "", answered, since } = remoteOf(job);
  const deadline = Number(since) + timeLeftMs(job);
  let logged = "";
  for (let pause = FIRST_POLL_MS, task = known; ; pause = longer(pause), task = undefined) {
    let outage: string | undefined;
    try {
      // Even past the deadline: the agent may have finished while no supervisor was looking.
      task ??= await (await clientFor(context, job)).get(taskId, signal);
    } catch (error) {
      if (!hasCode(error, "unavailable")) throw error;
      outage = messageOf(error);
    }
    signal.throwIfAborted();
    const line = outage ?? `[${task?.state}] ${clipBytes(printable(task?.text ?? ""), 2000)}`.trimEnd();
    if (line !== logged) appendLog(job.spec.folder, "activity", `${line}\n`);
    logged = line;
    const isStale =
      task?.state === "input-required" && task.stamp === answered && Date.now() < Number(since) + STALE_QUESTION_MS;
    if (task && task.state !== "working" && !isStale) return task;
    if (Date.now() >= deadline) throw new JobTimedOut(job, outage);
    await sleep(Math.max(0, Math.min(pause, deadline - Date.now())), undefined, { signal });
  }
}

/** As of the start of this turn. */
function timeLeftMs({ spec, progress }: Job): number {
  return spec.timeoutMs - (progress.spentMs ?? 0);
}

function longer(pauseMs: number): number {
  return Math.min(pauseMs * 1.5, LONGEST_POLL_MS);
}

// The Definition-of-Done handshake: the sender proposes criteria, and the receiver commits to them before it starts.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { validate } from "../../system/validate.ts";
import type { Store, Transaction } from "../store/store.ts";
import type { HandshakeState, Job } from "./job.ts";
import { getJob } from "./table.ts";
import { changeJob, finishJob, recordJobEvent } from "./transitions.ts";

const ACK_TIMEOUT_MS = 30_000;
const RETRY_WAITS_MS = [100, 200, 400, 800];
const ALERT_TIMEOUT_MS = 5000;

const criteriaSchema = z
  .array(z.object({ id: z.string().trim().min(1), description: z.string().trim().min(1) }))
  .refine(
    (criteria) => new Set(criteria.map(({ id }) => id)).size === criteria.length,
    "two criteria have the same id",
  );

/** The receiver's half, with the capabilities that its own environment declares. A rejection fails the job. */
export async function acknowledge(transaction: Transaction, job: Job, env: NodeJS.ProcessEnv): Promise<Job> {
  const proposed = job.spec.criteria.filter(({ isOwnCheck }) => !isOwnCheck);
  const capabilities = (env.RECEIVER_CAPABILITIES ?? "")
    .split(",")
    .map((id) => id.trim())
    .filter(Boolean);
  try {
    validate(criteriaSchema, proposed, "dodCriteria");
  } catch (error) {
    return settle(transaction, job, { status: "rejected", reason: "MALFORMED_PROPOSAL", detail: messageOf(error) });
  }
  const unmet = proposed.filter(
    ({ id, required }) => required && capabilities.length > 0 && !capabilities.includes(id),
  );
  if (unmet.length === 0) return settle(transaction, job, { status: "accepted" });
  const detail = `The receiver cannot meet: ${unmet.map(({ id }) => id).join(", ")}`;
  return settle(transaction, job, { status: "rejected", reason: "CAPABILITY_MISMATCH", detail });
}

export interface Proposal {
  store: Store;
  job: Job;
  env: NodeJS.ProcessEnv;
  /** Starts a receiver. Called for each attempt. */
  send(): Promise<void>;
  timeoutMs?: number;
}

/** The sender's half. Only silence is tried again. */
export async function propose({ store, job, env, send, timeoutMs = ACK_TIMEOUT_MS }: Proposal): Promise<Job> {
  const record = (type: string, data: object): Promise<void> =>
    store.transaction((transaction) => recordJobEvent(transaction, job, type, data));
  for (let retryCount = 0; ; retryCount++) {
    await record("handshake_proposed", { retryCount });
    await send();
    const answered = await waitForAnswer(store, job.id, timeoutMs);
    if (answered) return answered;
    await record("handshake_ack_timeout", { timeoutMs });
    await alert(job, timeoutMs, env);
    const waitMs = RETRY_WAITS_MS[retryCount];
    if (waitMs === undefined) {
      const detail = `No answer within ${timeoutMs} ms. See supervisor.log in ${job.spec.folder}`;
      const silence: HandshakeState = { status: "rejected", reason: "ACK_TIMEOUT", detail, retryCount };
      return store.transaction((transaction) => settle(transaction, job, silence));
    }
    await record("handshake_retry", { retryCount: retryCount + 1 });
    await sleep(Math.min(waitMs, timeoutMs));
  }
}

export function isProposed(job: Job): boolean {
  return job.status === "queued" && job.progress.handshake?.status === "pending";
}

/** The first answer stands. */
async function settle(transaction: Transaction, { id }: Job, handshake: HandshakeState): Promise<Job> {
  const job = await changeJob(transaction, id, (job) =>
    isProposed(job) ? { progress: { ...job.progress, handshake } } : undefined,
  );
  if (job) await recordJobEvent(transaction, job, `handshake_${handshake.status}`, { reason: handshake.reason });
  if (job && handshake.status === "rejected") {
    await finishJob(transaction, id, { status: "failed", error: `${handshake.reason}: ${handshake.detail}` });
  }
  return getJob(transaction, id);
}

async function waitForAnswer(store: Store, id: string, timeoutMs: number): Promise<Job | undefined> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(20)) {
    const job = await getJob(store, id);
    if (!isProposed(job)) return job;
    if (Date.now() >= deadline) return undefined;
  }
}

async function alert({ id, spec }: Job, timeoutMs: number, env: NodeJS.ProcessEnv): Promise<void> {
  const body = JSON.stringify({
    level: "WARN",
    event: "handoff_ack_timeout",
    senderJobId: id,
    // The title is a piece of the prompt, so it is as private as the prompt.
    taskTitle: env.HANDOFF_LOG_PROMPTS === "true" ? oneLine(spec.prompt, 80) : undefined,
    timeoutMs,
    timestamp: new Date().toISOString(),
  });
  process.stderr.write(`${body}\n`);
  if (!env.HAWKEYE_URL) return;
  try {
    const headers = { "content-type": "application/json" };
    const signal = AbortSignal.timeout(ALERT_TIMEOUT_MS);
    await (await fetch(env.HAWKEYE_URL, { method: "POST", headers, body, signal, redirect: "error" })).body?.cancel();
  } catch {
    // The alert is on stderr and in the event log, and a monitor that is down must not fail the handoff.
  }
}

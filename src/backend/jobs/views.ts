// Jobs as the surfaces show them.

import * as z from "zod";
import { oneLine } from "../../system/text.ts";
import { listEvents } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";
import { describePatch } from "./facts.ts";
import { isFinished, JOB_STATUSES, type Job, type JobResult, TRANSPORT_NAMES, VERIFICATIONS } from "./job.ts";
import { workView } from "./result.ts";
import { readAttachment } from "./table.ts";
import { durationOf } from "./transitions.ts";

const text = z.string().optional();

export const statusView = z.object({
  jobId: z.string(),
  status: z.enum(JOB_STATUSES),
  transport: z.enum(TRANSPORT_NAMES),
  agent: text,
  agentUrl: text,
  durationMs: z.number().nullable(),
  error: text,
  waitingOn: text,
  /** Why it does not go on although it was answered, and what would let it. */
  heldUp: text,
  verification: z.enum(VERIFICATIONS).optional(),
  handshakeStatus: z.enum(["pending", "accepted", "rejected"]).optional(),
  title: z.string(),
  createdAt: z.string(),
  origin: text,
  role: text,
  /** In a list, the store of a job that another project started. Its questions are there. */
  keptIn: text,
});

export const resultView = statusView.extend({
  message: text,
  ...workView.shape,
  /** The same as `output`: clients of the original know it under either name. */
  stdout: text,
  strayEdits: z.array(z.string()).optional(),
  item: text,
  sessionId: text,
  senderSpiffeId: text,
  inputTokens: z.number().optional(),
  cachedInputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  estimatedCostUsd: z.number().optional(),
  isCostUnknown: z.boolean().optional(),
});

export type StatusView = z.output<typeof statusView>;
export type ResultView = z.output<typeof resultView>;

export const APPLIED_EVENT = "task_applied";

export async function wasApplied(sql: Sql, job: Job): Promise<boolean> {
  return (await listEvents(sql, { subject: job.id, type: APPLIED_EVENT, limit: 1 })).length > 0;
}

export function statusOf(job: Job): StatusView {
  const { id, status, transport, error, waitingOn, createdAt, origin, persona, spec } = job;
  return {
    jobId: id,
    status,
    transport,
    agent: spec.agent,
    agentUrl: spec.agentUrl,
    durationMs: durationOf(job),
    error,
    waitingOn,
    heldUp: isFinished(job) ? undefined : job.progress.heldUp,
    verification: job.result?.verification,
    handshakeStatus: job.progress.handshake?.status,
    title: oneLine(spec.prompt.slice(0, 1000), 80),
    createdAt,
    origin,
    role: persona,
  };
}

export async function resultOf(sql: Sql, job: Job): Promise<ResultView> {
  if (!isFinished(job)) {
    const message = job.waitingOn
      ? `The job waits for a person to answer ${job.waitingOn}.`
      : (job.progress.heldUp ?? `The job is ${job.status}, so it has no result yet.`);
    return { ...statusOf(job), message };
  }
  const { spec, progress } = job;
  const result = job.result && { ...(await storedChange(sql, job)), ...job.result };
  // A job that was cancelled or lost has no reply in its result, but may have had one.
  const output = result?.output ?? progress.reply;
  const { costUsd, ...tokens } = progress.usage ?? {};
  const isApplied = result?.needsApply && (await wasApplied(sql, job));
  return {
    ...statusOf(job),
    ...result,
    ...tokens,
    output,
    stdout: output,
    needsApply: (result?.needsApply && !isApplied) || undefined,
    item: spec.item?.claim,
    sessionId: progress.sessionId,
    senderSpiffeId: spec.senderSpiffeId,
    estimatedCostUsd: costUsd,
    isCostUnknown: progress.isCostUnknown,
    strayEdits: progress.strayEdits,
  };
}

/** A cancelled job's record is final before its agent has stopped, so only its patch tells what it changed. */
async function storedChange(sql: Sql, { id, result, spec, transport }: Job): Promise<Partial<JobResult>> {
  const patch = result?.filesChanged ? undefined : await readAttachment(sql, id, "patch");
  if (!patch?.length) return {};
  return { ...(await describePatch(patch)), needsApply: spec.worktree || transport === "pool" };
}

// What a worker says about a job, and how much of it becomes the job's result.

import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { bounded, oneLine } from "../../system/text.ts";
import { describePatch, type PatchFacts, refusalNotes, withCostOf } from "../jobs/facts.ts";
import { hasChecks, type Job } from "../jobs/job.ts";
import { unaskedSchema } from "../jobs/outbox.ts";
import { workView } from "../jobs/result.ts";
import { MOST_TRANSCRIPT_BYTES } from "../jobs/run-agent.ts";
import type { JobEnd } from "../jobs/transitions.ts";

/** In base64, with the longest output, this fits the limit of an HTTP body. */
export const MOST_REPORTED_PATCH_BYTES = 5 * 1024 * 1024;
export const MOST_OUTPUT_BYTES = 200_000;
const count = z.number().min(0);

export const workReport = z.strictObject({
  status: z.enum(["completed", "failed"]),
  output: z.string().optional(),
  error: z.string().optional(),
  /** For `git apply` at the top of the sender's working tree. */
  patchBase64: z.string().optional(),
  exitCode: z.int().nullable().optional(),
  timedOut: z.boolean().optional(),
  outage: workView.shape.outage,
  /** After an outage, for the agent that takes over. */
  transcript: z
    .string()
    .max(2 * MOST_TRANSCRIPT_BYTES)
    .optional(),
  refusals: z.array(z.string().max(500)).max(20).optional(),
  notes: z.array(z.string()).max(20).optional(),
  /** The job waits for a person's answer instead of ending, whatever `status` says. */
  question: unaskedSchema.optional(),
  usage: z
    .object({ inputTokens: count, cachedInputTokens: count, outputTokens: count, costUsd: count.optional() })
    .optional(),
});

export type WorkReport = z.output<typeof workReport>;

export interface ReportedPatch {
  patch: Buffer;
  facts: PatchFacts;
}

/** A worker cannot name the changed files: they are read from its patch. */
export async function readChange({ patchBase64 }: WorkReport): Promise<ReportedPatch | undefined> {
  if (patchBase64 === undefined) return undefined;
  const patch = Buffer.from(patchBase64, "base64");
  if (patch.length > MOST_REPORTED_PATCH_BYTES) {
    throw new KitError("limit_exceeded", "The patch is over the limit of 5 MB. Report a failure without it.");
  }
  const facts = await describePatch(patch).catch(() => undefined);
  if (facts && (patch.length > 0 || patchBase64 === "")) return { patch, facts };
  throw new KitError("invalid_input", "Git cannot read patchBase64. Send a git diff.");
}

/** Always unverified, whatever the worker says: only the sender's own run of the checks counts. */
export function endFrom(job: Job, report: WorkReport, change?: ReportedPatch): JobEnd {
  const { status, output, error, exitCode, refusals } = report;
  const hasFailed = status === "failed";
  const isCheckable = job.spec.item !== undefined || hasChecks(job.spec);
  const notes = [
    ...(report.notes ?? []).map((note) => `The worker says: ${oneLine(note, 500)}`),
    ...refusalNotes("The worker's agent", refusals),
    ...(isCheckable && !hasFailed ? [`No check has run yet. \`agent-handoff job apply ${job.id}\` runs them.`] : []),
  ];
  return {
    status,
    error: hasFailed ? bounded(error || "The worker reported a failure and gave no reason.", 4000) : undefined,
    timedOut: hasFailed && report.timedOut,
    progress: withCostOf(report, job.progress),
    patch: change?.patch,
    result: {
      verification: "unverified",
      output: output && bounded(output, MOST_OUTPUT_BYTES),
      exitCode,
      outage: hasFailed ? report.outage : undefined,
      ...change?.facts,
      refusals,
      needsApply: Boolean(change?.patch.length),
      notes: notes.length > 0 ? notes : undefined,
    },
  };
}

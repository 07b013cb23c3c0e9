// What a worker says about a job, and how much of it becomes the job's result.

import { devNull, tmpdir } from "node:os";
import { z } from "zod";
import { addUsage } from "../../hosts/launch/usage.ts";
import { KitError } from "../../system/errors.ts";
import { runGit } from "../../system/git.ts";
import { bounded, oneLine, plural } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";
import { unaskedSchema } from "../jobs/outbox.ts";
import { MOST_TRANSCRIPT_BYTES } from "../jobs/run-agent.ts";
import type { Change } from "../jobs/snapshot.ts";
import type { JobEnd } from "../jobs/transitions.ts";
import { outageView } from "../jobs/views.ts";

/** In base64, with the longest output, this fits the limit of an HTTP body. */
export const MOST_PATCH_BYTES = 5 * 1024 * 1024;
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
  outage: outageView,
  /** After an outage, for the agent that takes over. */
  transcript: z
    .string()
    .max(2 * MOST_TRANSCRIPT_BYTES)
    .optional(),
  notes: z.array(z.string()).max(20).optional(),
  /** The job waits for a person's answer instead of ending, whatever `status` says. */
  question: unaskedSchema.optional(),
  usage: z
    .object({ inputTokens: count, cachedInputTokens: count, outputTokens: count, costUsd: count.optional() })
    .optional(),
});

export type WorkReport = z.output<typeof workReport>;

/** A worker cannot name the changed files: they are read from its patch. */
export async function readChange({ patchBase64 }: WorkReport): Promise<Change | undefined> {
  if (patchBase64 === undefined) return undefined;
  const patch = Buffer.from(patchBase64, "base64");
  if (patchBase64 === "") return { patch, filesChanged: [], diffSummary: "" };
  if (patch.length > MOST_PATCH_BYTES) {
    throw new KitError("limit_exceeded", "The patch is over the limit of 5 MB. Report a failure without it.");
  }
  // Within a repository, git would leave out the files that are not below the current folder.
  const options = { input: patch, env: { GIT_DIR: devNull } };
  const { exitCode, stdout, stderr } = await runGit(tmpdir(), ["apply", "--numstat", "-z"], options);
  if (exitCode !== 0) {
    throw new KitError("invalid_input", `Git cannot read patchBase64 (${oneLine(stderr, 200)}). Send a git diff.`);
  }
  const files = [...stdout.toString().matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)];
  const total = (column: number): number => files.reduce((sum, file) => sum + (Number(file[column]) || 0), 0);
  const summary = [
    `${plural(files.length, "file")} changed`,
    total(1) && `${plural(total(1), "insertion")}(+)`,
    total(2) && `${plural(total(2), "deletion")}(-)`,
  ];
  return { patch, filesChanged: files.map((file) => file[3] ?? ""), diffSummary: summary.filter(Boolean).join(", ") };
}

/** Always unverified, whatever the worker says: only the sender's own run of the checks counts. */
export function endFrom(job: Job, report: WorkReport, change?: Change): JobEnd {
  const { status, output, error, exitCode, usage } = report;
  const hasFailed = status === "failed";
  const isCheckable = job.spec.item !== undefined || job.spec.criteria.some(({ command }) => command !== undefined);
  const notes = [
    ...(report.notes ?? []).map((note) => `The worker says: ${oneLine(note, 500)}`),
    ...(isCheckable && !hasFailed ? [`No check has run yet. \`agent-handoff job apply ${job.id}\` runs them.`] : []),
  ];
  return {
    status,
    error: hasFailed ? bounded(error || "The worker reported a failure and gave no reason.", 4000) : undefined,
    timedOut: hasFailed && report.timedOut,
    progress: { usage: addUsage(job.progress.usage, usage) },
    patch: change?.patch,
    result: {
      verification: "unverified",
      output: output && bounded(output, MOST_OUTPUT_BYTES),
      exitCode,
      outage: hasFailed ? report.outage : undefined,
      filesChanged: change?.filesChanged,
      diffSummary: change?.diffSummary,
      needsApply: Boolean(change?.patch.length),
      notes: notes.length > 0 ? notes : undefined,
    },
  };
}

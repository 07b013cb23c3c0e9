// What a job's result says of the work, both in the store and to whoever asks.
import * as z from "zod";
import { OUTAGE_KINDS } from "../../hosts/launch/types.ts";

const text = z.string().optional();
const texts = z.array(z.string()).optional();

export const checkView = z.object({
  id: z.string(),
  command: z.string(),
  required: z.boolean(),
  passed: z.boolean(),
  exitCode: z.number().nullable(),
  /** The end of it. */
  output: z.string(),
  /** Its entry in EVIDENCE_LOG.md, if it was the check of the job's item. */
  evidence: text,
  /** For a pass: "proven" if it fails without the job's change, else "passed"; "waived" after a reason. */
  grade: text,
  /** Tests that fail without the change. */
  flips: texts,
  /** Why a pass is not proven. */
  why: text,
});

/** Something about a pass that only a person's reason can excuse, such as a test that was changed to suit. */
export const objectionView = z.object({ rule: z.string(), message: z.string() });

export const workView = z.object({
  /** The agent's final reply. */
  output: text,
  stderr: text,
  exitCode: z.number().nullable().optional(),
  filesChanged: texts,
  diffSummary: text,
  /** Packages that its change adds to a manifest. */
  newDependencies: texts,
  /** The change is a patch that is not in the sender's folder: `job apply` brings it there. */
  needsApply: z.boolean().optional(),
  checks: z.array(checkView).optional(),
  objections: z.array(objectionView).optional(),
  /** Why it failed, if its provider was the cause. */
  outage: z.object({ kind: z.enum(OUTAGE_KINDS), resetsAt: z.iso.datetime().optional() }).optional(),
  artifacts: z.array(z.object({ name: text, description: text, text, files: texts })).optional(),
  /** What the reader should know, such as why nothing was verified. */
  notes: texts,
});

import * as z from "zod";
import { handoffContextSchema } from "../bridge/handoff-context.ts";

const optionalText = z.string().nullable();
const lines = z.array(z.string());

/** What the sender's working tree said when the handoff record was made. */
export const carriedSchema = z.object({
  head: z.string().max(100).optional(),
  branch: z.string().max(1000).optional(),
  state: z
    .object({
      /** Of the set of state files. */
      name: z.string().max(200),
      /** Of their text, to tell whether the receiver has the same. */
      digest: z.string().max(100),
      context: handoffContextSchema,
      /** What `check-state` found, for a handoff record that was forced. */
      errors: lines,
    })
    .optional(),
});

export const handoffView = z.object({
  id: z.string(),
  display_id: z.string(),
  status: z.enum(["open", "accepted", "rejected", "closed"]),
  summary: optionalText,
  task_id: z.string(),
  /** The team task's display id. */
  task: z.string(),
  task_title: z.string(),
  source_agent_id: z.string(),
  source: z.string(),
  target_agent_id: optionalText,
  target_role: optionalText,
  /** The name of the agent or the role. */
  target: z.string(),
  /** The name of the agent that accepted or rejected it. */
  decided_by: optionalText,
  reason: optionalText,
  head: optionalText,
  branch: optionalText,
  completed_work: lines,
  remaining_work: lines,
  blockers: lines,
  risks: lines,
  next_steps: lines,
  changed_files: lines,
  created_at: z.string(),
  updated_at: z.string(),
});

/** With all that a receiver needs for its brief. */
export const fullHandoffView = handoffView.extend({ carried: carriedSchema });

export type Carried = z.output<typeof carriedSchema>;
export type HandoffRecord = z.output<typeof fullHandoffView>;
export type HandoffRecordSummary = z.output<typeof handoffView>;
export type HandoffStatus = HandoffRecord["status"];

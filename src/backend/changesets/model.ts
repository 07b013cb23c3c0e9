// The records, in snake_case and with nulls, as the REST routes send them.

import * as z from "zod";
import { GRADES } from "../../kit/evidence/grade.ts";

export const STATUSES = [
  "draft",
  "planned",
  "implementing",
  "reviewing",
  "changes_requested",
  "awaiting_human_approval",
  "approved",
  "conflict_detected",
  "escalated",
  "merged",
  "abandoned",
] as const;
export type Status = (typeof STATUSES)[number];

export const SEVERITIES = ["blocking", "advisory", "nit"] as const;

const text = z.string();
const optional = z.string().nullable();

export const changeSetView = z.object({
  id: text,
  task_id: text,
  task_name: text,
  title: text,
  description: text,
  source_branch: text,
  target_branch: text,
  worktree_path: text,
  status: z.enum(STATUSES),
  created_at: text,
  updated_at: text,
  merged_at: optional,
  approved_commit: optional,
  merge_commit: optional,
  github_issue_url: optional,
  github_pr_url: optional,
  remote_branch: optional,
  spec_content: optional,
});
export type ChangeSetView = z.output<typeof changeSetView>;

export interface ChangeSet extends ChangeSetView {
  /** The main worktree. */
  repository: string;
  change_requests: number;
  /** What had been approved when the branch moved. */
  voided_commit: string | null;
  pushed_commit: string | null;
}

export const commentView = z.object({
  id: text,
  change_set_id: text,
  author_agent: optional,
  author_role: optional,
  file_path: optional,
  line_number: z.number().nullable(),
  body: text,
  severity: z.enum(SEVERITIES),
  resolved: z.number(),
  resolved_by: optional,
  resolved_at: optional,
  created_at: text,
});
export type ReviewComment = z.output<typeof commentView>;

export const approvalView = z.object({
  id: text,
  change_set_id: text,
  trigger: z.enum(["approve", "merge"]),
  original_status: z.enum(STATUSES),
  head_commit: text,
  requested_at: text,
  decided_at: optional,
  decision: z.enum(["approved", "rejected", "void"]).nullable(),
  decided_by: optional,
  reason: optional,
});
export type Approval = z.output<typeof approvalView>;

export const checkRunView = z.object({ name: text, status: z.enum(["passed", "failed", "pending"]), output: text });
export type CheckRun = z.output<typeof checkRunView>;

const itemView = z.object({
  claim: text,
  /** `verified` only if its evidence holds on this code; an `[x]` that lacks that is `unverified`. */
  standing: z.enum(["verified", "attested", "unverified", "pending", "assumed"]),
  /** The command that showed it or would show it. */
  command: text.optional(),
  grade: z.enum(GRADES).optional(),
  note: text.optional(),
});
export type ChangeSetItem = z.output<typeof itemView>;

export const reviewView = changeSetView.extend({
  head_commit: text,
  review_comments: z.array(commentView),
  check_runs: z.array(checkRunView),
  items: z.array(itemView),
  /** Why it cannot be approved or merged. */
  obstacles: z.array(text),
  notes: z.array(text),
});
export type ChangeSetReview = z.output<typeof reviewView>;

/** A ChangeSet after a move. */
export const movedView = changeSetView.extend({ approvalId: text.optional(), notes: z.array(text).optional() });
export type Moved = z.output<typeof movedView>;

export const idInput = z.strictObject({ id: text });
export const nameInput = z.string().trim().min(1).max(200);
export const proseInput = z.string().max(1_000_000);
export const webAddressInput = z.url({ protocol: /^https?$/ }).max(2000);

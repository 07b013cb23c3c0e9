// What each trigger does besides changing the status. Callers hold the repository's lock.

import { KitError } from "../../system/errors.ts";
import { shellQuote } from "../../system/text.ts";
import { ownJobId } from "../agents/identity.ts";
import type { Context } from "../operations/operation.ts";
import type { Transaction } from "../store/store.ts";
import { decideApproval, openApprovalOf, requestApproval } from "./approvals.ts";
import { insertComment } from "./comments.ts";
import { statusAfter, type Trigger } from "./lifecycle.ts";
import { mergeBranch, retireWorktree } from "./merge.ts";
import type { Approval, ChangeSet, Moved } from "./model.ts";
import { requireClear, reviewOf } from "./review.ts";
import { submitForReview } from "./submit.ts";
import { applyTrigger, change } from "./table.ts";

export interface Move {
  actor?: string;
  reason?: string;
  /** The commit that the caller has looked at. */
  commit?: string;
}

export async function move(context: Context, changeSet: ChangeSet, trigger: Trigger, how: Move): Promise<Moved> {
  statusAfter(changeSet, trigger);
  if (trigger === "submit_for_review" || trigger === "conflict_resolved") {
    return submitForReview(context, changeSet, [trigger], how);
  }
  const store = await context.store();
  if (trigger === "approve" || trigger === "merge") {
    const needsPerson = isJob(context) || context.env.LOCALSDLC_HITL_ENABLED === "true";
    if (!needsPerson) return carryOut(context, changeSet, trigger, how);
    const commit = await clearedCommit(context, changeSet, trigger, how.commit);
    return store.transaction(async (transaction) => {
      const approvalId = await requestApproval(transaction, changeSet, trigger, commit);
      const fields = { status: "awaiting_human_approval", voided_commit: null } as const;
      return { ...(await change(transaction, changeSet, { ...how, event: "approval_requested", fields })), approvalId };
    });
  }
  const moved = await store.transaction(async (transaction) => {
    const request = await openApprovalOf(transaction, changeSet.id);
    if (request) await decideApproval(transaction, request.id, "void", how);
    return applyWithReason(transaction, changeSet, trigger, how);
  });
  return trigger === "abandon" ? { ...moved, notes: await retireWorktree(context, moved) } : moved;
}

export function isJob({ env }: Context): boolean {
  return ownJobId(env) !== undefined;
}

/** Approves or merges now. With `request`, that is what the ChangeSet has been waiting for. */
export async function carryOut(
  context: Context,
  changeSet: ChangeSet,
  trigger: Approval["trigger"],
  how: Move,
  request?: Approval,
): Promise<Moved> {
  if (!request) statusAfter(changeSet, trigger);
  const commit = await clearedCommit(context, changeSet, trigger, request?.head_commit ?? how.commit);
  const store = await context.store();
  const record = (outcome: Trigger, fields: Partial<ChangeSet>): Promise<ChangeSet> =>
    store.transaction(async (transaction) => {
      const approvalId = request?.id ?? (await requestApproval(transaction, changeSet, trigger, commit));
      await decideApproval(transaction, approvalId, "approved", how);
      const unparked = request ? await unpark(transaction, changeSet, request, how) : changeSet;
      return applyTrigger(transaction, unparked, outcome, { ...how, fields });
    });
  if (trigger === "approve") return record("approve", { approved_commit: commit });

  const outcome = await mergeBranch(context, changeSet, commit);
  if ("conflict" in outcome) {
    await record("merge_conflict_detected", {});
    const { id, target_branch: target, worktree_path: worktree } = changeSet;
    throw new KitError(
      "refused",
      `${outcome.conflict} Nothing was merged. In ${worktree}, run ` +
        `\`git merge ${shellQuote(target)}\`, resolve any conflict, verify again, and \`agent-handoff submit ${id}\`.`,
    );
  }
  const merged = await record("merge", { merge_commit: outcome.commit, merged_at: new Date().toISOString() });
  return { ...merged, notes: [...outcome.notes, ...(await retireWorktree(context, merged))] };
}

/** A refused approval asks for changes; a refused merge gives the ChangeSet up. */
export async function turnDown(context: Context, changeSet: ChangeSet, request: Approval, how: Move): Promise<Moved> {
  return (await context.store()).transaction(async (transaction) => {
    await decideApproval(transaction, request.id, "rejected", how);
    const trigger = request.trigger === "approve" ? "request_changes" : "abandon";
    return applyWithReason(transaction, await unpark(transaction, changeSet, request, how), trigger, how);
  });
}

async function clearedCommit(
  context: Context,
  changeSet: ChangeSet,
  trigger: Approval["trigger"],
  seen: string | undefined,
): Promise<string> {
  const { id, source_branch, approved_commit } = changeSet;
  const review = await reviewOf(context, changeSet);
  const expected = approved_commit ?? seen;
  if (expected && expected !== review.head_commit) {
    const moved = `${source_branch} has moved from ${expected.slice(0, 12)}.`;
    throw new KitError("refused", `${moved} Look again: \`agent-handoff review ${id}\`.`);
  }
  requireClear(review, trigger === "approve" ? "approved" : "merged");
  return review.head_commit;
}

function unpark(transaction: Transaction, changeSet: ChangeSet, request: Approval, how: Move): Promise<ChangeSet> {
  const fields = { status: request.original_status };
  return change(transaction, changeSet, { event: "approval_decided", actor: how.actor, fields });
}

/** The reason for a request for changes becomes a blocking comment, so it cannot be submitted past. */
async function applyWithReason(
  transaction: Transaction,
  changeSet: ChangeSet,
  trigger: Trigger,
  { actor, reason }: Move,
): Promise<ChangeSet> {
  if (trigger !== "request_changes" || !reason) return applyTrigger(transaction, changeSet, trigger, { actor, reason });
  await insertComment(transaction, changeSet.id, { body: reason, severity: "blocking", authorAgent: actor });
  return applyTrigger(transaction, changeSet, trigger, { actor });
}

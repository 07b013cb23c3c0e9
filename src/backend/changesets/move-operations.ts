// The operations that change a ChangeSet's status.
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { type Context, defineOperation } from "../operations/operation.ts";
import type { Store } from "../store/store.ts";
import { actorOf, readChangeSet, tendChangeSet, withChangeSet } from "./access.ts";
import { approvalsOf, openApprovalOf } from "./approvals.ts";
import { insertComment } from "./comments.ts";
import { FINAL, PATHS_TO_REVIEW, refusal, TRIGGERS } from "./lifecycle.ts";
import { type Approval, approvalView, type ChangeSet, idInput, movedView, nameInput, STATUSES } from "./model.ts";
import { carryOut, isJob, move, turnDown } from "./moves.ts";
import { submitForReview } from "./submit.ts";

const by = nameInput.optional();
const reason = z.string().trim().min(1).max(10_000);

export const moveChangeSet = defineOperation({
  name: "move_change_set",
  description: "Apply one trigger of the lifecycle. A status can never be written directly.",
  routes: [{ method: "PATCH", path: "/change-sets/:id/status", isPending: ({ approvalId }) => Boolean(approvalId) }],
  input: idInput.extend({ trigger: z.enum(TRIGGERS), by, reason: reason.optional() }),
  output: movedView,
  run: (context, { id, trigger, by, reason }) =>
    withChangeSet(context, id, async (changeSet, store) => {
      const how = { actor: actorOf(context, by), reason };
      const request = trigger === "request_changes" ? await openApprovalOf(store, changeSet.id) : undefined;
      if (request?.trigger === "approve" && !isJob(context)) return turnDown(context, changeSet, request, how);
      if (trigger === "request_changes" && reason) await keepLateObjection(store, changeSet, reason, how.actor);
      return move(context, changeSet, trigger, how);
    }),
});

/** The move is not allowed in every status, but what a reviewer found must stop the merge in all of them. */
async function keepLateObjection(
  store: Store,
  changeSet: ChangeSet,
  body: string,
  authorAgent?: string,
): Promise<void> {
  if (changeSet.status === "reviewing" || FINAL.includes(changeSet.status)) return;
  const { id } = await store.transaction((transaction) =>
    insertComment(transaction, changeSet.id, { body, severity: "blocking", authorAgent }),
  );
  throw refusal(changeSet, "request_changes", `Your text is kept as the blocking comment ${id}.`);
}

export const submitChangeSet = defineOperation({
  name: "submit_change_set",
  description: "Commit a ChangeSet's task files and bring it to review from wherever it stands.",
  input: idInput.extend({ commitAll: z.boolean().optional(), by }),
  output: movedView,
  run: (context, { id, commitAll, by }) =>
    withChangeSet(context, id, async (changeSet, store) => {
      const how = { actor: actorOf(context, by), commitAll };
      const triggers = PATHS_TO_REVIEW[changeSet.status];
      if (triggers) return submitForReview(context, changeSet, triggers, how);
      if (changeSet.status !== "approved") throw refusal(changeSet, "submit");
      // More work after an approval: its commit voids that.
      return tendChangeSet(store, await submitForReview(context, changeSet, [], how));
    }),
});

export const approveChangeSet = defineOperation({
  name: "approve_change_set",
  description: "A person's yes: approve a ChangeSet's commit, or grant the request that it waits on.",
  input: idInput.extend({ commit: z.string().optional(), by }),
  output: movedView,
  run: (context, { id, commit, by }) =>
    withChangeSet(context, id, async (changeSet, store) => {
      const how = { actor: actorOf(context, by), commit };
      if (isJob(context)) return move(context, changeSet, "approve", how);
      const request = await openApprovalOf(store, changeSet.id);
      return carryOut(context, changeSet, request?.trigger ?? "approve", how, request);
    }),
});

export const listApprovals = defineOperation({
  name: "list_approvals",
  description: "A ChangeSet's approvals and requests for one, newest first.",
  readOnly: true,
  routes: [{ method: "GET", path: "/approvals/by-changeset/:id" }],
  input: idInput,
  output: z.array(approvalView),
  run: async (context, { id }) => approvalsOf(await context.store(), (await readChangeSet(context, id)).id),
});

const decisionInput = z.strictObject({ approvalId: z.string(), decided_by: by });
const decisionView = z.object({ approvalId: z.string(), decision: z.string(), newStatus: z.enum(STATUSES) });

export const grantApproval = defineOperation({
  name: "grant_approval",
  description: "Grant a request that waits for a person, which approves or merges.",
  routes: [{ method: "POST", path: "/approvals/:approvalId/approve" }],
  input: decisionInput,
  output: decisionView,
  run: (context, input) => decide(context, "approved", input),
});

export const rejectApproval = defineOperation({
  name: "reject_approval",
  description: "Refuse a request that waits for a person.",
  routes: [{ method: "POST", path: "/approvals/:approvalId/reject" }],
  input: decisionInput.extend({ reason }),
  output: decisionView,
  run: (context, input) => decide(context, "rejected", input),
});

async function decide(
  context: Context,
  decision: "approved" | "rejected",
  { approvalId, decided_by, reason }: z.output<typeof decisionInput> & { reason?: string },
): Promise<z.output<typeof decisionView>> {
  const store = await context.store();
  const [found] = await store.query<Approval>("SELECT * FROM change_set_approvals WHERE id = $1", [approvalId]);
  if (!found)
    throw new KitError("not_found", `There is no approval ${oneLine(approvalId, 60)}. List the ChangeSet's approvals.`);
  const how = { actor: actorOf(context, decided_by), reason };
  const { status } = await withChangeSet(context, found.change_set_id, async (changeSet) => {
    if ((await openApprovalOf(store, changeSet.id))?.id !== approvalId) {
      throw new KitError("refused", `That request is closed. See \`agent-handoff status ${changeSet.id}\`.`);
    }
    if (isJob(context)) throw refusal(changeSet, "decide");
    if (decision === "rejected") return turnDown(context, changeSet, found, how);
    return carryOut(context, changeSet, found.trigger, how, found);
  });
  return { approvalId, decision, newStatus: status };
}

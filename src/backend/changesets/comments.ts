import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { ownJobId } from "../agents/identity.ts";
import { defineOperation } from "../operations/operation.ts";
import { insertRow, type Sql, updateRow } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import { actorOf } from "./access.ts";
import { FINAL, refusal } from "./lifecycle.ts";
import { commentView, idInput, nameInput, proseInput, type ReviewComment, SEVERITIES } from "./model.ts";
import { getChangeSet, nextNumber } from "./table.ts";

const commentInput = z.strictObject({
  body: proseInput.trim().min(1),
  severity: z.enum(SEVERITIES).default("advisory"),
  filePath: z.string().max(4096).optional(),
  lineNumber: z.int().min(1).optional(),
  authorAgent: nameInput.optional(),
  authorRole: nameInput.optional(),
});

export function commentsOf(sql: Sql, id: string): Promise<ReviewComment[]> {
  return sql.query<ReviewComment>("SELECT * FROM change_set_comments WHERE change_set_id = $1 ORDER BY seq", [id]);
}

export function isBlocking({ severity, resolved }: ReviewComment): boolean {
  return severity === "blocking" && resolved === 0;
}

export async function insertComment(
  transaction: Transaction,
  changeSetId: string,
  { body, severity, filePath, lineNumber, authorAgent, authorRole }: z.output<typeof commentInput>,
): Promise<ReviewComment> {
  const id = `cmt_${await nextNumber(transaction, "comments")}`;
  const data = { commentId: id, severity };
  await transaction.record({ type: "changeset_commented", subject: changeSetId, actor: authorAgent, data });
  return insertRow<ReviewComment>(transaction, "change_set_comments", {
    id,
    change_set_id: changeSetId,
    author_agent: authorAgent ?? null,
    author_role: authorRole ?? null,
    file_path: filePath ?? null,
    line_number: lineNumber ?? null,
    body,
    severity,
    resolved: 0,
    resolved_by: null,
    resolved_at: null,
    created_at: new Date().toISOString(),
  });
}

export const listReviewComments = defineOperation({
  name: "list_review_comments",
  description: "A ChangeSet's comments, oldest first.",
  readOnly: true,
  routes: [
    { method: "GET", path: "/change-sets/:id/comments" },
    { method: "GET", path: "/change-sets/:id/review-comments" },
  ],
  input: idInput,
  output: z.array(commentView),
  async run(context, { id }) {
    const store = await context.store();
    return commentsOf(store, (await getChangeSet(store, id)).id);
  },
});

export const addReviewComment = defineOperation({
  name: "add_review_comment",
  description: "Comment on a ChangeSet. A blocking comment stops approval and merging until it is resolved.",
  routes: [{ method: "POST", path: "/change-sets/:id/comments", status: 201 }],
  input: commentInput.extend(idInput.shape),
  output: commentView,
  async run(context, { id, ...comment }) {
    return (await context.store()).transaction(async (transaction) => {
      const changeSet = await getChangeSet(transaction, id);
      if (FINAL.includes(changeSet.status)) throw refusal(changeSet, "comment");
      const authorAgent = actorOf(context, comment.authorAgent);
      return insertComment(transaction, changeSet.id, { ...comment, authorAgent });
    });
  },
});

export const resolveReviewComment = defineOperation({
  name: "resolve_review_comment",
  description: "Mark a comment as dealt with.",
  routes: [{ method: "PATCH", path: "/change-sets/:id/comments/:commentId/resolve" }],
  input: idInput.extend({ commentId: z.string(), resolvedBy: nameInput.optional() }),
  output: commentView,
  async run(context, { id: given, commentId, resolvedBy }) {
    return (await context.store()).transaction(async (transaction) => {
      const { id } = await getChangeSet(transaction, given);
      const find = async (): Promise<ReviewComment | undefined> =>
        (await commentsOf(transaction, id)).find((each) => each.id === commentId);
      const comment = await find();
      if (!comment) {
        throw new KitError(
          "not_found",
          `${id} has no comment ${oneLine(commentId, 60)}. \`agent-handoff review ${id}\` shows its comments.`,
        );
      }
      const jobId = ownJobId(context.env);
      if (jobId && isBlocking(comment) && comment.author_agent !== jobId) {
        throw new KitError(
          "refused",
          `${commentId} is blocking, so a person or a reviewer's approval resolves it. Say in your reply what you did about it.`,
        );
      }
      await markResolved(transaction, id, commentId, actorOf(context, resolvedBy));
      return (await find()) ?? comment;
    });
  },
});

export async function markResolved(
  transaction: Transaction,
  id: string,
  commentId: string,
  actor?: string,
): Promise<void> {
  const resolved = { resolved: 1, resolved_by: actor, resolved_at: new Date().toISOString() };
  if (await updateRow(transaction, "change_set_comments", { change_set_id: id, id: commentId, resolved: 0 }, resolved))
    await transaction.record({ type: "changeset_comment_resolved", subject: id, actor, data: { commentId } });
}

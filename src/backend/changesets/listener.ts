// What a job has to say about a ChangeSet is stored with the job's own change, so no review is lost on the way.

import { hasCode } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { plainWords } from "../../system/shell-words.ts";
import type { JobListener } from "../jobs/extensions.ts";
import type { Job } from "../jobs/job.ts";
import { findJob } from "../jobs/table.ts";
import type { Transaction } from "../store/store.ts";
import { briefJob } from "./briefing.ts";
import { commentsOf, insertComment, isBlocking, markResolved } from "./comments.ts";
import { statusAfter } from "./lifecycle.ts";
import type { ChangeSet, ReviewComment } from "./model.ts";
import { applyTrigger, getChangeSet } from "./table.ts";

export const JOB_EVENT = "changeset_job_created";

export const changeSetListener: JobListener = {
  prepare: briefJob,
  async created(transaction, { id: jobId, spec: { changeSet } }) {
    if (changeSet) await transaction.record({ type: JOB_EVENT, subject: changeSet.id, data: { jobId } });
  },
  async turnEnded(transaction, job, { unheard }) {
    for (const command of new Set(unheard)) await hear(transaction, job, command);
  },
  async finished(transaction, job) {
    const { changeSet: link } = job.spec;
    if (!link || job.status === "cancelled") return;
    if (!link.isReview) {
      // With no item to carry it, nothing else would keep a bent test from being merged.
      const objections = job.spec.worktree ? [] : (job.result?.objections ?? []);
      for (const { message } of objections) await comment(transaction, link, job, message, "blocking");
      return;
    }
    const changeSet = await getChangeSet(transaction, link.id);
    const reply = job.result?.output ?? job.progress.reply ?? "";
    const verdict = verdictOf(job);
    const blocking = (await commentsOf(transaction, link.id)).filter(isBlocking);
    const hasBlocked = blocking.some(({ author_agent }) => author_agent === job.id);
    const lack = job.error ? `The review did not finish: ${job.error}` : "The review ended with no verdict.";
    const body = [!verdict && !hasBlocked && lack, reply].filter(Boolean).join("\n\n");
    const severity = verdict === "approve" || hasBlocked ? "advisory" : "blocking";
    if (body) await comment(transaction, changeSet, job, body, severity);
    if (verdict === "changes") await sendBack(transaction, changeSet, job);
    if (verdict !== "approve" || hasBlocked) return;
    for (const earlier of blocking) {
      if (await isSettledBy(transaction, earlier, job)) await markResolved(transaction, link.id, earlier.id, job.id);
    }
  },
};

/** "approve, once the test is fixed" is no approval. */
export function verdictOf({ status, result }: Job): "approve" | "changes" | undefined {
  const [, words] = [...(result?.output ?? "").matchAll(/^\W*verdict\W*:(.*)$/gim)].at(-1) ?? [];
  if (words === undefined) return undefined;
  if (!/^[\W_]*approved?[\W_]*$/i.test(words)) return "changes";
  return status === "completed" ? "approve" : undefined;
}

/** Never a person's comment, one that this reviewer was not shown, or another's finding in the very same commit. */
async function isSettledBy(transaction: Transaction, earlier: ReviewComment, approving: Job): Promise<boolean> {
  const author = earlier.author_agent ? await findJob(transaction, earlier.author_agent) : undefined;
  if (!author?.spec.changeSet?.isReview || earlier.created_at > approving.createdAt) return false;
  // The comment that was made for it as it ended, and none that it made itself.
  const saidNothing =
    author.status === "failed" && !author.result?.output && earlier.created_at >= (author.finishedAt ?? "");
  return saidNothing || author.spec.changeSet.commit !== approving.spec.changeSet?.commit;
}

/** A `comment` or `request-changes` that the agent's host refused. */
async function hear(transaction: Transaction, job: Job, command: string): Promise<void> {
  const [, verb, rest = ""] = /agent-handoff\S* +(?:changeset +)?(comment|request-changes)\b(.*)/s.exec(command) ?? [];
  if (!verb || /\s--resolve\b/.test(rest)) return;
  const id = job.spec.changeSet?.id ?? /\bchg_\d+|(?<=^\s+)\d+\b/.exec(rest)?.[0];
  const changeSet = await getChangeSet(transaction, id ?? "").catch((error: unknown) => {
    if (!hasCode(error, "not_found")) throw error;
  });
  if (!changeSet) return;
  const blocks = verb === "request-changes" || /--severity[ =]["']?blocking/.test(rest);
  await comment(transaction, changeSet, job, textIn(rest) ?? command, blocks ? "blocking" : "advisory");
  if (verb === "request-changes") await sendBack(transaction, changeSet, job);
}

/** The TEXT of `ID TEXT`. With anything more on the line, the whole command is the safer record. */
function textIn(args: string): string | undefined {
  const words = plainWords(args.replace(/\s--severity[ =]\S+/, ""));
  return words?.length === 2 ? words[1] : undefined;
}

function comment(
  transaction: Transaction,
  { id }: Pick<ChangeSet, "id">,
  job: Job,
  text: string,
  severity: ReviewComment["severity"],
): Promise<unknown> {
  const author = { authorAgent: job.id, authorRole: job.persona };
  return insertComment(transaction, id, { body: redactSecrets(text), severity, ...author });
}

/** Escalating ends a ChangeSet, which is left to a person. The comment blocks it either way. */
async function sendBack(transaction: Transaction, changeSet: ChangeSet, job: Job): Promise<void> {
  if (changeSet.status !== "reviewing" || statusAfter(changeSet, "request_changes") === "escalated") return;
  await applyTrigger(transaction, changeSet, "request_changes", { actor: job.id }).catch((error: unknown) => {
    // Someone has moved it just now, and that must not undo the job's end.
    if (!hasCode(error, "refused")) throw error;
  });
}

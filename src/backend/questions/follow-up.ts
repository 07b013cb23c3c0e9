// What an answer causes outside the store. Each step can be repeated without effect, so whoever next looks at the
// question finishes what a killed process left.

import { hostname } from "node:os";
import { messageOf } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { type Delegation, startDelegation } from "../delegation/delegate.ts";
import { getJob } from "../jobs/table.ts";
import { tendJob } from "../jobs/tend.ts";
import type { Context } from "../operations/operation.ts";
import { updateRow } from "../store/sql.ts";
import { type Answer, pickedOptions } from "./payload.ts";
import type { FollowUp, Question } from "./question.ts";
import { recordAnswer } from "./record.ts";
import { readQuestion, selectQuestions } from "./table.ts";

export function delegationsOf({ id, jobId, asked }: Question, answers: Answer[]): Delegation[] {
  return pickedOptions(asked.questions, answers)
    .flatMap(({ handoff }) => handoff ?? [])
    .map(({ target, repo, ...input }, index) => ({
      target,
      repo,
      input,
      from: asked.folder,
      originAgent: asked.asker,
      originId: jobId ?? id,
      questionId: id,
      requestKey: `${id}/${index}`,
    }));
}

/** Never throws for a step that fails: the answer stands, the step is named in `notes`, and it is tried again later. */
export async function followUp(context: Context, question: Question): Promise<Question> {
  const { id, asked, reply } = question;
  if (!reply || question.followUp) return question;
  if (asked.machine !== hostname() && !isFolder(asked.folder)) {
    const note = `It was asked on ${asked.machine}. The answer takes effect when \`agent-handoff questions\` runs there.`;
    return { ...question, followUp: { notes: [note], isStuck: true } };
  }
  const done: FollowUp = {};
  const failures: string[] = [];
  const attempt = (what: string, step: () => Promise<unknown>): Promise<unknown> =>
    step().catch((error) => failures.push(`${what}: ${messageOf(error)} \`agent-handoff questions\` tries again.`));

  await attempt("The answer is not in DECISIONS.md yet", async () =>
    Object.assign(done, await recordAnswer(id, asked, reply)),
  );
  for (const delegation of delegationsOf(question, reply.answers)) {
    await attempt(`${delegation.target} was not started`, async () => {
      done.delegatedTo = [...(done.delegatedTo ?? []), (await startDelegation(context, delegation)).id];
    });
  }
  if (failures.length > 0 || done.isStuck) {
    return { ...question, followUp: { ...done, isStuck: true, notes: [...(done.notes ?? []), ...failures] } };
  }
  const store = await context.store();
  await updateRow(store, "questions", { id, follow_up: null }, { follow_up: JSON.stringify(done) });
  return readQuestion(store, id);
}

/** Follows the answer up, and gets its job going. */
export async function deliver(context: Context, question: Question): Promise<Question> {
  const followed = await followUp(context, question);
  const { jobId, status } = followed;
  if (!jobId || status === "open" || status === "cancelled") return followed;
  const job = await tendJob(context, await getJob(await context.store(), jobId));
  const heldUp = job.wakeUp?.waitedOn === question.id && job.progress.heldUp;
  if (!heldUp) return followed;
  const notes = [...(followed.followUp?.notes ?? []), heldUp];
  return { ...followed, followUp: { ...followed.followUp, notes, isStuck: true } };
}

/** Gives those of them that could still not be finished. */
export async function deliverPending(context: Context): Promise<Question[]> {
  const pending = await selectQuestions(
    await context.store(),
    "(reply IS NOT NULL AND follow_up IS NULL) OR job_id IN (SELECT id FROM jobs WHERE wake_up IS NOT NULL)",
  );
  const stuck: Question[] = [];
  for (const question of pending) {
    const delivered = await deliver(context, question);
    if (delivered.followUp?.isStuck) stuck.push(delivered);
  }
  return stuck;
}

// A question that did not go straight into the store. It still reaches a person, and its job waits.

import * as z from "zod";
import { parseJson } from "../../hosts/fields.ts";
import { messageOf } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";
import { putInOutbox, type Unasked } from "../jobs/outbox.ts";
import type { Transaction } from "../store/store.ts";
import { askedBy, askInWords, newQuestion, openQuestion } from "./open.ts";
import { promptsSchema } from "./payload.ts";
import { selectQuestions } from "./table.ts";

const words = z.string().min(1).max(20_000).optional();
const relayedSchema = z.object({
  id: z
    .string()
    .regex(/^ht_\w{1,40}$/)
    .optional(),
  questions: promptsSchema,
  summary: words,
  asker: words,
  task: words,
  item: words,
});

/** Runs an `ask`. In a job, one that is refused is kept in case the agent does not get it right. */
export async function keepingRefused<Result>(
  { AGENT_HANDOFF_OUTBOX: outbox }: NodeJS.ProcessEnv,
  text: string,
  ask: () => Promise<Result>,
): Promise<Result> {
  try {
    return await ask();
  } catch (error) {
    if (outbox) putInOutbox(outbox, { text, problem: messageOf(error) });
    throw error;
  }
}

export async function openUnasked(transaction: Transaction, job: Job, unasked: Unasked, reply = ""): Promise<void> {
  if (job.waitingOn || job.wakeUp) return;
  const { text, problem } = unasked;
  // Also within a command line, such as one with a here-document.
  const relayed = relayedSchema.safeParse(parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1))).data;
  // What a refused one would confirm or start was never checked, so its options are only shown.
  const hasEffects = relayed?.questions.some(({ options }) => options.some((one) => one.confirms || one.handoff));
  if (relayed && !(problem && hasEffects)) {
    const { id, questions, summary = oneLine(questions[0]?.question ?? "", 120), ...more } = relayed;
    const isFree = id !== undefined && (await selectQuestions(transaction, "id = $1", [id])).length === 0;
    const asked = { ...askedBy(job), ...(problem ? {} : more), summary, questions };
    await openQuestion(transaction, newQuestion(asked, job.id, isFree ? id : undefined));
    return;
  }
  const parts = problem
    ? [`The agent tried to ask, and was refused: ${oneLine(problem, 500)}`, text.slice(0, 12_000)]
    : [text];
  await askInWords(transaction, job, redactSecrets([...parts, reply && `It then said: ${reply}`].join("\n\n")));
}

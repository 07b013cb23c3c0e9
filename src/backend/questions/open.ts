import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { notifyPerson } from "../jobs/notify.ts";
import { getJob } from "../jobs/table.ts";
import { markWaiting } from "../jobs/transitions.ts";
import type { Caller } from "../operations/operation.ts";
import { randomId } from "../store/ids.ts";
import { insertRow } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import type { Asked, Question } from "./question.ts";

export function newQuestion(asked: Asked, jobId?: string, id = randomId("ht_")): Question {
  return { id, status: "open", jobId, createdAt: new Date().toISOString(), asked };
}

export function askedBy({ spec, persona }: Job): Omit<Asked, "summary" | "questions"> {
  const { workingDirectory: folder, machine, task } = spec;
  return { asker: persona ?? spec.agent ?? spec.agentUrl, folder, machine, task };
}

/** Stores the question, and makes its job wait for it. */
export async function openQuestion(transaction: Transaction, question: Question): Promise<Question> {
  const { id, status, jobId, createdAt, asked } = question;
  if (jobId !== undefined && !(await markWaiting(transaction, jobId, id)))
    throw cannotWait(await getJob(transaction, jobId));
  const row = { id, status, job_id: jobId, created_at: createdAt, asked: JSON.stringify(asked) };
  await insertRow(transaction, "questions", row);
  await transaction.record({ type: "question.opened", subject: id, actor: asked.asker, data: { jobId } });
  return question;
}

/** For a job whose agent asks in plain words, as a remote one does. */
export function askInWords(transaction: Transaction, job: Job, words: string): Promise<Question> {
  const question = words.trim().slice(0, 20_000) || "The agent needs more input.";
  const asked: Asked = {
    summary: oneLine(question, 120),
    questions: [{ question, header: "Input", multiSelect: false, options: [] }],
    ...askedBy(job),
  };
  return openQuestion(transaction, newQuestion(asked, job.id));
}

function cannotWait(job: Job): KitError {
  const earlier = job.waitingOn ?? job.wakeUp?.waitedOn;
  if (earlier) {
    return new KitError(
      "refused",
      `${job.id} has already asked ${earlier}. End your turn; ask again after its answer.`,
    );
  }
  const state = isFinished(job) ? "has ended" : "has not started";
  return new KitError("refused", `${job.id} ${state}, so it cannot wait for an answer. Ask without naming a job.`);
}

export function announce(caller: Caller, { id, asked }: Question): Promise<void> {
  return notifyPerson(caller, {
    event: "question",
    message: asked.summary,
    command: `agent-handoff answer ${id}`,
    project: asked.folder,
  });
}

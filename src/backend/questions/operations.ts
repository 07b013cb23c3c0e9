import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { loginName } from "../../kit/edit/items.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { actingField } from "../agents/agents.ts";
import { claimedName, ownJobId } from "../agents/identity.ts";
import { prepareDelegation } from "../delegation/delegate.ts";
import { resolveTarget } from "../delegation/targets.ts";
import { requireAgent } from "../jobs/agent-environment.ts";
import { transportOf } from "../jobs/extensions.ts";
import type { Job } from "../jobs/job.ts";
import { LONGEST_WAIT_MS } from "../jobs/operations.ts";
import { putInOutbox } from "../jobs/outbox.ts";
import { getJob } from "../jobs/table.ts";
import { wakeJob } from "../jobs/transitions.ts";
import { requireAllowed } from "../operations/folders.ts";
import { type Call, type Context, defineOperation } from "../operations/operation.ts";
import { delegationsOf, deliver, deliverPending } from "./follow-up.ts";
import { announce, newQuestion, openQuestion } from "./open.ts";
import { answerSchema, checkAnswers, promptsSchema } from "./payload.ts";
import {
  type Asked,
  QUESTION_STATUSES,
  type Question,
  type QuestionView,
  questionView,
  type Reply,
  resumeMessage,
  viewOf,
} from "./question.ts";
import { locateRecord } from "./record.ts";
import { advance, readQuestion, selectQuestions } from "./table.ts";

const POLL_MS = 200;

export const ask = defineOperation({
  name: "ask",
  description: "Ask a person instead of guessing. In a job, end your turn: you are resumed with the answer.",
  input: z.strictObject({
    questions: promptsSchema,
    summary: z.string().trim().min(1).max(500).optional(),
    item: z
      .union([z.string(), z.int()])
      .optional()
      .describe("The [?] it settles; [x] if an option that confirms is picked"),
    task: z.string().optional(),
    jobId: z.string().optional(),
    agent: actingField,
  }),
  output: questionView,
  async run(context, input) {
    const outbox = await outboxInUse(context);
    const job = outbox ? undefined : await askingJob(context, input.jobId);
    const folder = job?.spec.workingDirectory ?? context.cwd;
    const task = input.task ?? (job ? job.spec.task : context.env.AGENT_HANDOFF_TASK || undefined);
    // A job can still ask after its task was finished. The answer is then only given to the job.
    const isJobsOwn = job?.spec.task !== undefined && task === job.spec.task && input.item === undefined;
    const asked: Asked = {
      summary: input.summary ?? oneLine(input.questions[0]?.question ?? "", 120),
      questions: input.questions,
      asker: claimedName(context.env, input.agent) ?? job?.persona ?? job?.spec.agent,
      folder,
      machine: job?.spec.machine ?? hostname(),
      ...(isJobsOwn ? { task } : locateRecord(folder, task, input.item?.toString())),
    };
    // The asker can correct a wrong target now; the person who picks the option later cannot.
    for (const { handoff } of asked.questions.flatMap(({ options }) => options)) {
      if (handoff) resolveTarget(folder, handoff.target, handoff.repo);
    }
    if (outbox) return relay(outbox, newQuestion(asked, ownJobId(context.env)));
    const store = await context.store();
    const question = await store.transaction((transaction) => openQuestion(transaction, newQuestion(asked, job?.id)));
    if (!job) await announce(context, question);
    return viewOf(question);
  },
});

/** A worker's agent is not told where the store is, and no agent gets a database's password. */
async function outboxInUse({ env, store }: Context): Promise<string | undefined> {
  const { AGENT_HANDOFF_OUTBOX: outbox, AGENT_HANDOFF_DB: address } = env;
  if (!outbox || !address) return outbox;
  return store().then(
    () => undefined,
    () => outbox,
  );
}

function relay(outbox: string, question: Question): QuestionView {
  if (putInOutbox(outbox, { text: JSON.stringify({ ...question.asked, id: question.id }) })) return viewOf(question);
  throw new KitError("refused", "This job has already asked. End your turn; ask again after the answer.");
}

async function askingJob(context: Context, given: string | undefined): Promise<Job | undefined> {
  const id = ownJobId(context.env) ?? given;
  if (given !== undefined && given !== id) {
    throw new KitError("refused", `This is the agent of ${id}, which cannot ask for another job. Leave the job out.`);
  }
  const job = id === undefined ? undefined : await getJob(await context.store(), id);
  if (job) requireAllowed(context, job.spec.workingDirectory);
  if (!job || transportOf(job.transport).run) return job;
  throw new KitError(
    "refused",
    `${job.id} is a ${job.transport} job. Its worker asks by giving submit_result a "question": { "text": "…" }.`,
  );
}

export const answerQuestion = defineOperation({
  name: "answer_question",
  description: "A person's answer. It is recorded, and the job that asked goes on.",
  input: z.strictObject({
    id: z.string(),
    answers: z.array(answerSchema).max(4),
    by: z.string().trim().min(1).max(200).optional(),
  }),
  output: questionView,
  async run(context, { id, by, ...input }) {
    if (ownJobId(context.env)) {
      throw new KitError(
        "refused",
        "Only a person can answer, and this is a job's agent. End your turn to wait for them.",
      );
    }
    const store = await context.store();
    const question = requireOpen(await readQuestion(store, id));
    const { asked, jobId } = question;
    const answers = checkAnswers(asked.questions, input.answers);
    const delegations = delegationsOf(question, answers);
    // Tried before anything is stored, so that an answer that cannot be acted on leaves the question open.
    for (const delegation of delegations) await prepareDelegation(context, delegation);
    if (jobId && delegations.length === 0) requireResumable(context, await getJob(store, jobId));
    const reply: Reply = { answers, answeredBy: by ?? loginName(), answeredAt: new Date().toISOString() };
    const message = delegations.length > 0 ? undefined : resumeMessage(id, asked.questions, answers);
    await store.transaction(async (transaction) => {
      // The job's row first, as everywhere else, so that a cancel at the same moment cannot deadlock with this.
      if (jobId) await wakeJob(transaction, jobId, id, message);
      if (!(await advance(transaction, id, "answered", reply))) requireOpen(await readQuestion(transaction, id));
    });
    return viewOf(await deliver(context, { ...question, status: "answered", reply }));
  },
});

/** A parked job goes on in the environment of whoever answers, and would fail for good if its host were missing there. */
function requireResumable({ env }: Context, { transport, holder, spec }: Job): void {
  if (transport === "cli" && !holder && spec.agent && spec.machine === hostname()) requireAgent(spec.agent, env);
}

export function requireOpen<Asking extends Pick<Question, "id" | "status">>(question: Asking): Asking {
  const { id, status } = question;
  if (status === "open") return question;
  const cause =
    status === "cancelled" ? "was withdrawn when its job ended" : "was already answered, and that answer stands";
  throw new KitError("refused", `${id} ${cause}. See \`agent-handoff questions ${id}\`.`);
}

export const listQuestions = defineOperation({
  name: "list_questions",
  description: "Questions, oldest first: by default the open ones, and any whose answer could not be acted on.",
  readOnly: true,
  input: z.strictObject({ status: z.enum(QUESTION_STATUSES).optional(), all: z.boolean().optional() }),
  output: z.array(questionView),
  async run(context, { status, all }) {
    const stuck = await deliverPending(context);
    const store = await context.store();
    const found = await (all
      ? selectQuestions(store, "1 = 1")
      : selectQuestions(store, "status = $1", [status ?? "open"]));
    return [...(all || status ? [] : stuck), ...found].map(viewOf);
  },
});

export const recordAnswerIn = defineOperation({
  name: "record_answer",
  description: "Say which task records an answer, where the question named none and there are several.",
  input: z.strictObject({ id: z.string(), task: z.string() }),
  output: questionView,
  async run(context, { id, task }) {
    const store = await context.store();
    const { asked, followUp } = await readQuestion(store, id);
    if (followUp?.decision || asked.item) {
      throw new KitError("refused", `${id} already has its place in a task. See \`agent-handoff questions ${id}\`.`);
    }
    requireAllowed(context, asked.folder);
    const placed = JSON.stringify({ ...asked, ...locateRecord(asked.folder, task) });
    await store.transaction(async (transaction) => {
      await transaction.query("UPDATE questions SET asked = $2, follow_up = NULL WHERE id = $1", [id, placed]);
      await transaction.record({ type: "question.placed", subject: id, data: { task } });
    });
    return viewNow(context, id);
  },
});

export const getQuestion = defineOperation({
  name: "get_question",
  description: "One question, and its answer if it has one.",
  readOnly: true,
  input: z.strictObject({ id: z.string() }),
  output: questionView,
  run: (context, { id }) => viewNow(context, id),
});

export const getAnswer = defineOperation({
  name: "get_answer",
  description: "Collect the answer to an ask made outside a job.",
  readOnly: true,
  input: z.strictObject({ id: z.string(), waitMs: z.number().min(0).optional() }),
  output: questionView,
  async run(context, { id, waitMs = 0 }) {
    const store = await context.store();
    const deadline = Date.now() + Math.min(waitMs, LONGEST_WAIT_MS);
    let question = await readQuestion(store, id);
    while (question.status === "open" && Date.now() < deadline && !context.signal?.aborted) {
      await sleep(POLL_MS);
      question = await readQuestion(store, id);
    }
    if (question.status === "answered" && !question.jobId) {
      await store.transaction((transaction) => advance(transaction, id, "consumed"));
    }
    return viewNow(context, id);
  },
});

async function viewNow(context: Context, id: string): Promise<QuestionView> {
  return viewOf(await deliver(context, await readQuestion(await context.store(), id)));
}

export async function waitForAnswer(call: Call, env: NodeJS.ProcessEnv, id: string): Promise<QuestionView> {
  if (ownJobId(env))
    throw new KitError("refused", "A job does not wait. End your turn: you are resumed with the answer.");
  for (;;) {
    const question = await call(getAnswer, { id, waitMs: LONGEST_WAIT_MS });
    if (question.status !== "open") return question;
  }
}

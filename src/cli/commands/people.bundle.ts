import { delegate } from "../../backend/delegation/operations.ts";
import type { Call } from "../../backend/operations/operation.ts";
import {
  answerQuestion,
  ask,
  getQuestion,
  listQuestions,
  recordAnswerIn,
  requireOpen,
  waitForAnswer,
} from "../../backend/questions/operations.ts";
import { payloadSchema } from "../../backend/questions/payload.ts";
import { endTurnAdvice, QUESTION_STATUSES } from "../../backend/questions/question.ts";
import { keepingRefused } from "../../backend/questions/unasked.ts";
import { RIGHTS } from "../../hosts/launch/types.ts";
import { loginName } from "../../kit/edit/items.ts";
import { KitError } from "../../system/errors.ts";
import { validate } from "../../system/validate.ts";
import { type Command, TASK_OPTION } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { parseJson } from "./json-input.ts";
import { table } from "./layout.ts";
import { answersFromFlags } from "./people-flags.ts";
import { pickAnswers, pickQuestion } from "./people-picker.ts";
import { answeredText, questionText } from "./people-text.ts";

const EXAMPLE =
  '{"questions": [{"question": "…?", "header": "…", "options": [{"label": "…", "description": "…"}, …]}]}';

const askCommand = defineBackendCommand({
  name: "ask",
  isPreApproved: true,
  usage: "[SUMMARY]",
  details: `Reads 1 to 4 questions from stdin, each with 2 to 4 options, and prints the id:\n  ${EXAMPLE}`,
  options: {
    item: { value: "ITEM", help: "The [?] that the answer settles" },
    ...TASK_OPTION,
    agent: { value: "NAME", help: "Who asks (default: AGENT_HANDOFF_AGENT, else the job's persona or host)" },
    job: { value: "JOB", help: "The job that waits for the answer (default: the one that this runs in)" },
  },
  async run({ args: [summary], options: { item, task, agent, job }, io, call }) {
    const text = io.isInteractive() ? "" : await io.readStdin();
    const question = await keepingRefused(io.env, text || (summary ?? ""), () => {
      const payload = parseJson(text, "The payload on stdin", `It looks like ${EXAMPLE}`);
      const { questions } = validate(payloadSchema, payload, "The payload");
      return call(ask, { questions, summary, item, task, agent, jobId: job });
    });
    const { id, jobId } = question;
    const remark = jobId
      ? endTurnAdvice(id)
      : `A person answers with \`agent-handoff answer ${id}\`. Collect it with \`agent-handoff questions ${id} --wait\`.`;
    return { json: question, text: id, remarks: [remark] };
  },
});

const questionsCommand = defineBackendCommand({
  name: "questions",
  usage: "[ID]",
  options: {
    status: { value: "STATUS", choices: QUESTION_STATUSES, help: "Only these; default: open" },
    all: { help: "Every status" },
    wait: { help: "With ID: wait for the answer, print it and mark it consumed" },
    task: { value: "NAME", help: "With ID: the task that records the answer, if it could be one of several" },
  },
  async run({ args: [id], options: { status, all, wait, task }, io, call }) {
    if (task !== undefined && id === undefined) throw new KitError("usage", "--task needs the question's ID.");
    if (wait) {
      if (id === undefined) throw new KitError("usage", "--wait needs the question's ID.");
      const question = await waitForAnswer(call, io.env, id);
      return { json: question, text: question.message ?? questionText(question), exitCode: question.message ? 0 : 3 };
    }
    if (id !== undefined) {
      const question = await (task === undefined ? call(getQuestion, { id }) : call(recordAnswerIn, { id, task }));
      return { json: question, text: questionText(question) };
    }
    const found = await call(listQuestions, { status, all });
    const rows = found.map((one) => [one.id, one.status, one.asker ?? "-", one.jobId ?? "-", one.summary]);
    const none = all ? "No questions." : `No ${status ?? "open"} questions.`;
    const remarks = all || status ? [] : found.flatMap(({ id, notes = [] }) => notes.map((note) => `${id}: ${note}`));
    return { json: found, text: table(["QUESTION", "STATUS", "FROM", "JOB", "SUMMARY"], rows, none), remarks };
  },
});

const answerCommand = defineBackendCommand({
  name: "answer",
  usage: "[ID]",
  details: "In a terminal it opens a picker. With several questions, a flag can name its own: --pick 2=Yes.",
  options: {
    pick: { value: "LABEL", many: true, help: "Choose this option" },
    text: { value: "TEXT", many: true, help: "Answer in your own words" },
    by: { value: "NAME", help: "Whose answer it is (default: your login name)" },
  },
  async run({ args: [given], options: { pick, text, by = loginName(), json }, io, call }) {
    const hasFlags = pick.length + text.length > 0;
    const canPick = !hasFlags && !json && io.isInteractive();
    // Flags were written for one question, and the only open one may by now be another.
    if (given === undefined && !canPick)
      throw new KitError("usage", "ID is missing. `agent-handoff questions` lists them.");
    const question = requireOpen(await call(getQuestion, { id: given ?? (await chooseQuestion(call)) }));
    if (!hasFlags && !canPick) {
      const advice = `Give --pick LABEL or --text TEXT; \`agent-handoff questions ${question.id}\` shows the options.`;
      throw new KitError("usage", `The picker needs a terminal. ${advice}`);
    }
    const answers = hasFlags ? answersFromFlags(question.questions, pick, text) : await pickAnswers(question);
    const answered = await call(answerQuestion, { id: question.id, answers, by });
    return { json: answered, text: answeredText(answered), remarks: answered.notes };
  },
});

async function chooseQuestion(call: Call): Promise<string> {
  const open = await call(listQuestions, { status: "open" });
  const [first, second] = open;
  if (!first)
    throw new KitError("not_found", "No question is open. `agent-handoff questions --all` shows earlier ones.");
  return second ? pickQuestion(open) : first.id;
}

const delegateCommand = defineBackendCommand({
  name: "delegate",
  usage: "<TARGET> <REPO> <JSON> [ORIGIN]",
  details:
    "TARGET is a configured name or a host, and REPO this project's folder name or another repository's; .handoff/config.json\n" +
    'names them. JSON is {"summary": "…", "details": "…"}. The id that it prints works with every job command.',
  options: {
    check: { value: "CMD", many: true, help: "A shell command that must pass afterwards" },
    rights: { value: "LEVEL", choices: RIGHTS, help: "As for job run" },
  },
  async run({ args: [target = "", repo = "", json = "", originAgent], options: { check, rights }, call }) {
    const given = parseJson(json, "JSON", 'It looks like {"summary": "…"}');
    const input = validate(delegate.input.shape.input, given, "The JSON argument");
    const started = await call(delegate, { target, repo, input, originAgent, check, rights });
    const { task_id: id, agent, folder } = started;
    return {
      json: started,
      text: id,
      remarks: [`${agent} starts in ${folder}. Follow it: agent-handoff job wait ${id}`],
    };
  },
});

export const commands: Command[] = [askCommand, questionsCommand, answerCommand, delegateCommand];

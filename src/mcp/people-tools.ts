// There is no tool that answers. An answer comes only from a form that this server has put before a person.
import { createHmac, randomBytes } from "node:crypto";
import { acceptedContent, type CallToolResult, inputRequired } from "@modelcontextprotocol/server";
import { delegate } from "../backend/delegation/operations.ts";
import { answerQuestion, ask, getAnswer, getQuestion } from "../backend/questions/operations.ts";
import { endTurnAdvice, type QuestionView } from "../backend/questions/question.ts";
import { keepingRefused } from "../backend/questions/unasked.ts";
import { isKitError, KitError } from "../system/errors.ts";
import { answersOf, canShowForm, formOf } from "./elicitation.ts";
import { jsonResult, type Tool, type ToolRequest } from "./tool.ts";

const FORM = "answers";
const KEY = randomBytes(32);

/** The id travels through the client, which must not be able to put another question's in its place. */
function seal(id: string): string {
  return `${id}.${createHmac("sha256", KEY).update(id).digest("hex")}`;
}

async function askAndElicit(toolCall: ToolRequest): ReturnType<NonNullable<Tool["handle"]>> {
  const state = toolCall.request.mcpReq.requestState<string>();
  if (state !== undefined) return takeForm(toolCall, state);
  // Stored first, so that it can still be answered elsewhere if the form is dismissed or the client goes away.
  const question = await keepingRefused(toolCall.env, JSON.stringify(toolCall.input), () =>
    toolCall.call(ask, toolCall.input),
  );
  // Nobody sits at a job's client.
  if (question.jobId || !canShowForm(toolCall)) return resultOf(question);
  return inputRequired({
    inputRequests: { [FORM]: inputRequired.elicit(formOf(question)) },
    requestState: seal(question.id),
  });
}

async function takeForm({ call, request }: ToolRequest, state: string): Promise<CallToolResult> {
  const [id = ""] = state.split(".");
  if (state !== seal(id)) {
    throw new KitError(
      "refused",
      "This server did not send that form. A person can answer with `agent-handoff answer`.",
    );
  }
  const content = acceptedContent(request.mcpReq.inputResponses, FORM);
  let problem: string | undefined;
  try {
    if (content) await call(answerQuestion, { id, answers: answersOf(await call(getQuestion, { id }), content) });
  } catch (error) {
    if (!isKitError(error)) throw error;
    problem = `The form's answer was not taken. ${error.message}`;
  }
  return resultOf(await call(getAnswer, { id }), problem);
}

/** Without the questions, which the caller wrote. */
function resultOf(
  { id, status, jobId, message, decision, delegatedTo, notes }: QuestionView,
  problem?: string,
): CallToolResult {
  const waiting = jobId
    ? endTurnAdvice(id)
    : `Tell the user to run \`agent-handoff answer ${id}\`, then call get_answer.`;
  const next = status === "open" ? waiting : delegatedTo && "Another agent has taken this work over.";
  return jsonResult({ id, status, jobId, message, decision, delegatedTo, notes, problem, next });
}

export const PEOPLE_TOOLS: Tool[] = [
  { operation: ask, unlisted: ["task", "jobId", "agent"], listedAsText: ["item"], handle: askAndElicit },
  { operation: getAnswer, handle: async ({ input, call }) => resultOf(await call(getAnswer, input)) },
  { operation: delegate, unlisted: ["originAgent", "originTaskId", "rights", "check"] },
];

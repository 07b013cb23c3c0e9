// A question as an MCP form, for the person who sits at the client.
import { CLIENT_CAPABILITIES_META_KEY, type ElicitRequestFormParams } from "@modelcontextprotocol/server";
import * as z from "zod";
import { type Answer, describeOption } from "../backend/questions/payload.ts";
import type { QuestionView } from "../backend/questions/question.ts";
import type { ToolRequest } from "./tool.ts";

type Properties = ElicitRequestFormParams["requestedSchema"]["properties"];

const capabilities = z.object({ elicitation: z.looseObject({}) });

export function canShowForm({ server, request }: ToolRequest): boolean {
  // From protocol 2026-07-28 on, capabilities come with each request.
  const envelope: Record<string, unknown> | undefined = request.mcpReq.envelope;
  const declared = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  const modes = capabilities.safeParse(declared).data?.elicitation;
  return modes !== undefined && ("form" in modes || !("url" in modes));
}

export function formOf({ summary, item, questions }: QuestionView): ElicitRequestFormParams {
  const properties: Properties = {};
  for (const [index, { header: title, question: description, multiSelect, options }] of questions.entries()) {
    const choices = options.map((option) => {
      const details = option.handoff?.details ? ` ${option.handoff.details}` : "";
      return { const: option.label, title: `${option.label}: ${describeOption(option)}${details}` };
    });
    properties[`choice${index + 1}`] = multiSelect
      ? { type: "array", title, description, items: { anyOf: choices } }
      : { type: "string", title, description, oneOf: choices };
    properties[`other${index + 1}`] = {
      type: "string",
      title: `${title}: other`,
      description: "Or answer in your own words",
    };
  }
  const message = item ? `${summary}\nYour answer settles the assumption: ${item}` : summary;
  return { message, requestedSchema: { type: "object", properties } };
}

/** Unchecked: the operation that takes them does that. */
export function answersOf(
  { questions }: QuestionView,
  content: Record<string, unknown>,
): Record<keyof Answer, unknown>[] {
  return questions.map((_, index) => ({
    selected: [content[`choice${index + 1}`] || []].flat(),
    text: content[`other${index + 1}`] || undefined,
  }));
}

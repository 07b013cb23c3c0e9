/** The four model APIs, as much of each as the hosts need: one whole reply, sent as server-sent events. */
import { randomUUID } from "node:crypto";
import type { Host, Tokens } from "./steps.ts";
import type { ToolCall } from "./tool-calls.ts";

export type Content = { text: string } | { call: ToolCall };
type Protocol = (content: Content, tokens: Tokens, model: string) => string;

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "")}`;
const data = (event: object): string => `data: ${JSON.stringify(event)}\n\n`;
const named = (type: string, event: object = {}): string => `event: ${type}\n${data({ type, ...event })}`;

const anthropicMessages: Protocol = (content, tokens, model) => {
  const usage = { input_tokens: tokens.input - tokens.cached, cache_read_input_tokens: tokens.cached };
  const message = { id: newId("msg"), type: "message", role: "assistant", model, content: [] };
  const [block, delta, stop_reason] =
    "text" in content
      ? [{ type: "text", text: "" }, { type: "text_delta", text: content.text }, "end_turn"]
      : [
          { type: "tool_use", id: newId("toolu"), name: content.call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(content.call.input) },
          "tool_use",
        ];
  return [
    named("message_start", { message: { ...message, usage: { ...usage, output_tokens: 0 } } }),
    named("content_block_start", { index: 0, content_block: block }),
    named("content_block_delta", { index: 0, delta }),
    named("content_block_stop", { index: 0 }),
    named("message_delta", { delta: { stop_reason }, usage: { output_tokens: tokens.output } }),
    named("message_stop"),
  ].join("");
};

function responsesItem(content: Content): object {
  if ("text" in content) {
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: content.text }] };
  }
  const { name, input } = content.call;
  return typeof input === "string"
    ? { type: "custom_tool_call", call_id: newId("call"), name, input }
    : { type: "function_call", call_id: newId("call"), name, arguments: JSON.stringify(input) };
}

const openAiResponses: Protocol = (content, tokens) => {
  const id = newId("resp");
  const usage = {
    input_tokens: tokens.input,
    input_tokens_details: { cached_tokens: tokens.cached },
    output_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  return [
    named("response.created", { response: { id } }),
    named("response.output_item.done", { item: responsesItem(content) }),
    named("response.completed", { response: { id, usage } }),
  ].join("");
};

const chatCompletions: Protocol = (content, tokens, model) => {
  const chunk = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 0, model };
  const toolCall = ({ name, input }: ToolCall) => ({
    index: 0,
    id: newId("call"),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  });
  const [delta, finish_reason] =
    "text" in content ? [{ content: content.text }, "stop"] : [{ tool_calls: [toolCall(content.call)] }, "tool_calls"];
  const usage = {
    prompt_tokens: tokens.input,
    prompt_tokens_details: { cached_tokens: tokens.cached },
    completion_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  return [
    data({ ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] }),
    data({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage }),
    "data: [DONE]\n\n",
  ].join("");
};

/** Also the whole body of Gemini's unstreamed route. */
export function geminiResponse(content: Content, tokens: Tokens): object {
  const part = "text" in content ? content : { functionCall: { name: content.call.name, args: content.call.input } };
  return {
    candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: tokens.input,
      cachedContentTokenCount: tokens.cached,
      candidatesTokenCount: tokens.output,
      totalTokenCount: tokens.input + tokens.output,
    },
  };
}

export const PROTOCOLS: Record<Host, Protocol> = {
  claude: anthropicMessages,
  codex: openAiResponses,
  gemini: (content, tokens) => data(geminiResponse(content, tokens)),
  opencode: chatCompletions,
  copilot: chatCompletions,
  pi: chatCompletions,
};

/** One body that all four clients understand. */
export function errorBody(status: number, message: string): object {
  const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error";
  return { type: "error", error: { type, code: status, message } };
}

import type { CallToolResult, InputRequiredResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Operation } from "../backend/operations/operation.ts";
import { clipBytes } from "../system/text.ts";

export interface ToolRequest {
  /** As the client sent it. */
  input: unknown;
  /** Runs an operation as this client. */
  call<Output extends z.ZodType>(operation: Operation<z.ZodType, Output>, input: unknown): Promise<z.output<Output>>;
  env: NodeJS.ProcessEnv;
  server: McpServer;
  request: ServerContext;
}

/** An operation as a tool, with the operation's name, description, input and read-only flag. */
export type Tool = ToolOptions & ({ operation: Operation; handle?: undefined } | HandledTool);

interface ToolOptions {
  /** Input fields to leave out of the tool list, which every session pays for. They still work. */
  unlisted?: string[];
  /** Fields that take more than text, to be listed as text: some models' APIs refuse a schema with several types. */
  listedAsText?: string[];
}

interface HandledTool {
  operation: Omit<Operation, "output" | "run">;
  /** For more than calling the operation and sending its output as JSON. */
  handle(call: ToolRequest): Promise<CallToolResult | InputRequiredResult>;
}

/** Codex cuts a result at about 40,000 characters, and Claude Code turns one of 55,000 into a file. */
const RESULT_BYTES = 36_000;

export function textResult(text: string): CallToolResult {
  return { content: [{ type: "text", text: clipBytes(text, RESULT_BYTES) }] };
}

/** Stays valid JSON within the hosts' caps, by shortening the longest texts and lists. */
export function jsonResult(value: unknown): CallToolResult {
  let text = JSON.stringify(value, null, 2);
  for (let room = RESULT_BYTES; Buffer.byteLength(text) > RESULT_BYTES && room > 100; room = Math.floor(room * 0.7)) {
    text = JSON.stringify(value, (_key, field: unknown) => shorten(field, room), 2);
  }
  // Gemini CLI 0.72 makes up missing structured content from the text, and then rejects it for being a list.
  return { ...textResult(text), ...(Array.isArray(value) && { structuredContent: { items: JSON.parse(text) } }) };
}

function shorten(field: unknown, room: number): unknown {
  if (typeof field === "string" && field.length > room) {
    const half = Math.floor(room / 2);
    return `${field.slice(0, half)}\n[… ${field.length - 2 * half} characters cut …]\n${field.slice(-half)}`;
  }
  const mostItems = Math.ceil(room / 50);
  if (Array.isArray(field) && field.length > mostItems) {
    return [...field.slice(0, mostItems), `[… ${field.length - mostItems} more cut …]`];
  }
  return field;
}

/** Limits that a model has no use for. They are still enforced. */
const UNLISTED_KEYWORDS = ["minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "pattern"];

export function listedSchema({ operation, unlisted = [], listedAsText = [] }: Tool): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(operation.input, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of UNLISTED_KEYWORDS) delete jsonSchema[keyword];
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      delete jsonSchema.propertyNames;
    },
  });
  const { properties = {} } = schema;
  for (const [field, listed] of Object.entries(properties)) {
    if (unlisted.includes(field)) delete properties[field];
    else if (listedAsText.includes(field) && typeof listed === "object") {
      properties[field] = { type: "string", description: listed.description };
    }
  }
  return schema;
}

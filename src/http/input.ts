// From a request to an operation's input.

import type { HonoRequest, MiddlewareHandler } from "hono";
import * as z from "zod";
import type { Operation } from "../backend/operations/operation.ts";
import { isFields, parseJson } from "../hosts/fields.ts";
import { KitError } from "../system/errors.ts";
import { errorResponse } from "./errors.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const MOST_NESTING = 100;

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return described;
}

/** A form on another site can send any other type without asking the server first. */
export const jsonOnly: MiddlewareHandler = async ({ req }, next) => {
  const type = req.header("content-type");
  const hasBody = req.header("transfer-encoding") !== undefined || Number(req.header("content-length")) > 0;
  if (type === undefined ? !hasBody : /^application\/json\s*(;|$)/i.test(type)) return next();
  return errorResponse(
    new KitError("invalid_input", 'The body must be JSON. Send "Content-Type: application/json".'),
    415,
  );
};

export async function readInput(request: HonoRequest, operation: Operation): Promise<Record<string, unknown>> {
  const body = request.method === "GET" ? {} : parseBody(await request.text());
  return { ...typed(request.queries(), operation), ...body, ...request.param() };
}

/** A URL holds only text. What does not fit its field stays text, for the operation to refuse in its own words. */
function typed(query: Record<string, string[]>, operation: Operation): Record<string, unknown> {
  const fields = Object.entries(query);
  if (fields.length === 0) return {};
  const { properties = {} } = jsonSchemaOf(operation.input, "input");
  return Object.fromEntries(
    fields.map(([name, texts]) => {
      const schema = properties[name];
      const type = typeof schema === "object" ? schema.type : undefined;
      const [text = ""] = texts;
      if (type === "array" || texts.length > 1) return [name, texts];
      if (type === "boolean" && /^(true|false)$/.test(text)) return [name, text === "true"];
      const isNumber = (type === "number" || type === "integer") && /^-?\d+(\.\d+)?$/.test(text);
      return [name, isNumber ? Number(text) : text];
    }),
  );
}

function parseBody(text: string): object {
  const body = text.trim() ? parseJson(text) : {};
  // Without the parser's message, which quotes the body, and so perhaps a token.
  if (body === undefined)
    throw new KitError("invalid_input", "The body is not well-formed JSON. Send one JSON object.");
  if (!isFields(body)) {
    throw new KitError("invalid_input", "The body is JSON, but not an object. Send the input's fields in braces.");
  }
  if (nestsDeeperThan(MOST_NESTING, body)) {
    throw new KitError("limit_exceeded", `The body is nested beyond the limit of ${MOST_NESTING} levels. Flatten it.`);
  }
  return body;
}

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(levels - 1, inner));
}

// What a call's reply must look like: told to the agent beforehand, and checked afterwards.
import * as z from "zod";
import { KitError, messageOf } from "../../system/errors.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { findJson } from "./find-json.ts";
import { type Zod3Schema, zod3Shape } from "./zod3-shape.ts";

type ParsedOutput = { value: unknown } | { problem: string };

export interface Contract {
  /** Follows the prompt. */
  instructions?: string;
  read(reply: string): Promise<ParsedOutput>;
}

interface ParseResult {
  success: boolean;
  data?: unknown;
  error?: { issues?: { path?: PropertyKey[]; message: string }[] };
}

interface Parser {
  safeParse(value: unknown): ParseResult | Promise<ParseResult>;
  safeParseAsync?(value: unknown): Promise<ParseResult>;
}

const PRIMITIVES = { string: z.string(), number: z.number(), boolean: z.boolean() };
const FIELD_TYPES = new Map<unknown, z.ZodType>(
  Object.entries(PRIMITIVES).flatMap(([name, type]): [string, z.ZodType][] => [
    [name, type],
    [`${name}[]`, z.array(type)],
  ]),
);

export function contractFor(schema: unknown, isArray: boolean): Contract {
  if (schema === undefined && !isArray) return { read: async (reply) => ({ value: reply }) };
  const parser = schema === undefined ? z.unknown() : isParser(schema) ? schema : fieldMapParser(schema);
  const shape = JSON.stringify(isArray ? { type: "array", items: shapeOf(parser) } : shapeOf(parser));
  const rule = "A program reads your final reply, so make it one JSON value and nothing else.";
  return {
    instructions: `## Reply format\n\n${rule}${shape === "{}" ? "" : ` It must match this JSON Schema:\n\n${shape}`}`,
    async read(reply) {
      let closest: ParsedOutput | undefined;
      for (const candidate of findJson(reply)) {
        const reading = await (isArray ? readList(parser, candidate) : readValue(parser, candidate, []));
        if ("value" in reading) return reading;
        closest ??= reading;
      }
      return closest ?? { problem: "the reply holds no valid JSON" };
    },
  };
}

function isParser(schema: unknown): schema is Parser {
  return typeof Object(schema).safeParse === "function";
}

function fieldMapParser(fields: unknown): Parser {
  const advice = `Use a Zod schema, or map each field to one of: ${[...FIELD_TYPES.keys()].join(", ")}.`;
  if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
    throw new KitError("invalid_input", `The schema of an agent() call is not an object. ${advice}`);
  }
  const shape = Object.entries(fields).map(([name, type]) => {
    if (FIELD_TYPES.has(type)) return [name, FIELD_TYPES.get(type)];
    throw new KitError("invalid_input", `The schema's field "${oneLine(name, 60)}" has an unknown type. ${advice}`);
  });
  return z.looseObject(Object.fromEntries(shape));
}

function shapeOf(parser: Parser): object {
  if ("_zod" in parser) {
    const { $schema: _dialect, ...shape } = z.toJSONSchema(parser as z.ZodType, {
      io: "input",
      unrepresentable: "any",
    });
    return shape;
  }
  return "_def" in parser ? zod3Shape(parser as Parser & Zod3Schema) : {};
}

async function readList(parser: Parser, list: unknown): Promise<ParsedOutput> {
  if (!Array.isArray(list)) return { problem: "the reply is not a JSON array" };
  const readings = await Promise.all(list.map((element, index) => readValue(parser, element, [index])));
  const problems = readings.flatMap((reading) => ("problem" in reading ? [reading.problem] : []));
  if (problems.length > 0) return { problem: listSome(problems, 5) };
  return { value: readings.flatMap((reading) => ("value" in reading ? [reading.value] : [])) };
}

async function readValue(parser: Parser, value: unknown, at: PropertyKey[]): Promise<ParsedOutput> {
  const { success, data, error } = await (parser.safeParseAsync?.(value) ?? parser.safeParse(value));
  if (success) return { value: data };
  const problems = error?.issues?.map(({ path = [], message }) =>
    [[...at, ...path].map(String).join("."), message].filter(Boolean).join(": "),
  );
  return { problem: problems ? listSome(problems, 10) : messageOf(error ?? "the schema refused the reply") };
}

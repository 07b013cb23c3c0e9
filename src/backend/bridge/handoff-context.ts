// A job context, in the format that the library names HandoffContext: canonical JSON, zlib, base64.
import { deflateSync, inflateSync } from "node:zlib";
import * as z from "zod";
import { KitError, systemCodeOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { validate } from "../../system/validate.ts";

const VERSION = "1";
const LIMITS = { encoded: 68_271, compressed: 51_200, inflated: 512_000 };

const text = z.string();
/** Our addition: the command that checks it. Another writer's field of the same name must not spoil the whole. */
const verify = text.optional().catch(undefined);

export const handoffContextSchema = z.object({
  version: z.literal(VERSION),
  sourceJobId: text.optional(),
  completed_tasks: z.array(z.object({ id: text, title: text, completedAt: text, summary: text.optional(), verify })),
  decisions: z.array(z.object({ description: text, decidedAt: text, rationale: text.optional() })),
  modified_files: z.array(
    z.object({ path: text, changeType: z.enum(["added", "modified", "deleted", "renamed"]), note: text.optional() }),
  ),
  next_steps: z.array(
    z.object({
      order: z.int().min(1),
      description: text,
      context: text.optional(),
      suggestedAgent: text.optional(),
      verify,
      /** Our addition: "written" for a [~], and "next" for the Immediate Next Step, which is no item. */
      state: z.enum(["written", "next"]).optional().catch(undefined),
      /** Our addition: the lines below its item. */
      notes: z.array(text).optional().catch(undefined),
    }),
  ),
  workingContext: z
    .object({ workingDirectory: text.optional(), gitBranch: text.optional(), gitHeadSha: text.optional() })
    .optional(),
  /** Our addition, for what the state files hold beyond the format. Other readers drop it. */
  task: z
    .object({
      goal: text.optional(),
      request: text.optional(),
      setup: text.optional(),
      scope: z.array(text).optional(),
      assumptions: z.array(text).optional(),
      blockers: z.array(text).optional(),
      deadEnds: z.array(text).optional(),
      doNot: z.array(text).optional(),
      notes: z.array(text).optional(),
    })
    .optional()
    .catch(undefined),
});

export type HandoffContext = z.output<typeof handoffContextSchema>;
export type ContextStep = HandoffContext["next_steps"][number];

export function createHandoffContext(fields: Partial<Omit<HandoffContext, "version">> = {}): HandoffContext {
  const { completed_tasks = [], decisions = [], modified_files = [], next_steps = [] } = fields;
  return { ...fields, version: VERSION, completed_tasks, decisions, modified_files, next_steps };
}

/** Refuses whatever `deserializeContext` would refuse. */
export function serializeContext(context: HandoffContext): string {
  validate(handoffContextSchema, context, "The context");
  const json = Buffer.from(canonicalJson(context));
  if (json.length > LIMITS.inflated) throw tooLarge(`${LIMITS.inflated} bytes uncompressed`);
  const compressed = deflateSync(json, { level: 9 });
  if (compressed.length > LIMITS.compressed) throw tooLarge(`${LIMITS.compressed} bytes compressed`);
  return compressed.toString("base64");
}

export function deserializeContext(payload: string): HandoffContext {
  if (payload.length > LIMITS.encoded) throw tooLarge(`${LIMITS.encoded} characters`);
  const compressed = Buffer.from(payload, "base64");
  if (compressed.length > LIMITS.compressed) throw tooLarge(`${LIMITS.compressed} bytes compressed`);
  let data: unknown;
  try {
    data = JSON.parse(inflateSync(compressed, { maxOutputLength: LIMITS.inflated }).toString());
  } catch (error) {
    if (systemCodeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(`${LIMITS.inflated} bytes uncompressed`);
    throw new KitError(
      "invalid_input",
      "The context payload is corrupt: it is not base64 of zlib-compressed JSON. Export it again and pass it whole.",
    );
  }
  return checkContext(data);
}

/** For a context that arrived as plain JSON. */
export function checkContext(data: unknown): HandoffContext {
  const version = typeof data === "object" && data !== null && "version" in data ? data.version : undefined;
  if (typeof version === "string" && version !== VERSION) {
    throw new KitError(
      "unsupported_version",
      `The context has version ${oneLine(version, 20)}, and this release reads version ${VERSION}. Upgrade agent-handoff-kit.`,
    );
  }
  return validate(handoffContextSchema, data, "The context");
}

/** Keys in order of their UTF-16 code units. `JSON.stringify` alone would put keys such as "10" first, by value. */
function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${canonicalJson(field)}`).join(",")}}`;
}

function tooLarge(limit: string): KitError {
  return new KitError(
    "limit_exceeded",
    `The context is over the limit of ${limit}. Leave out older or longer entries.`,
  );
}

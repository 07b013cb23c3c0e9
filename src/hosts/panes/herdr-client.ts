import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { type Fields, fieldsOf, parseFields, stringOf } from "../fields.ts";
import { runTool } from "./run-tool.ts";

/** Longer than any wait that Herdr is asked to make. */
const TIMEOUT_MS = 330_000;

export interface HerdrAnswer {
  result: Fields;
  /** Absent on success. */
  error?: { code: string; message: string };
}

export async function askHerdr(args: string[], env: NodeJS.ProcessEnv): Promise<HerdrAnswer> {
  const { ok, stdout, stderr } = await runTool(env.HERDR_BIN_PATH || "herdr", args, env, TIMEOUT_MS);
  if (ok) return { result: fieldsOf(parseFields(stdout)?.result) };
  const { code, message } = fieldsOf(parseFields(stderr)?.error);
  return { result: {}, error: { code: stringOf(code), message: stringOf(message) || stderr } };
}

/** Like `askHerdr`, and a failure throws. */
export async function herdr(args: string[], env: NodeJS.ProcessEnv): Promise<Fields> {
  return resultOf(args, await askHerdr(args, env));
}

export function resultOf(args: string[], { result, error }: HerdrAnswer): Fields {
  if (!error) return result;
  const cause = oneLine(error.message, 300).replace(/\.$/, "");
  throw new KitError(
    "unavailable",
    `\`herdr ${args.slice(0, 2).join(" ")}\` failed: ${cause}. Check \`herdr status\`.`,
  );
}

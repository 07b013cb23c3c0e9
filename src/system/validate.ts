import { type $ZodType, type output, safeParse } from "zod/v4/core";
import english from "zod/v4/locales/en.js";
import { KitError } from "./errors.ts";

/** Checks outside data against a zod schema. The error names `subject` and the first few fields that are wrong. */
export function validate<Schema extends $ZodType>(schema: Schema, data: unknown, subject: string): output<Schema> {
  const result = safeParse(schema, data, { error: english().localeError });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message));
  throw new KitError("invalid_input", `${subject} is not valid. ${problems.join("; ")}`);
}

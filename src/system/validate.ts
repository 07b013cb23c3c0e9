import { type $ZodRawIssue, type $ZodType, type output, safeParse } from "zod/v4/core";
import english from "zod/v4/locales/en.js";
import { KitError } from "./errors.ts";

/** Checks outside data against a zod schema. The error names `subject` and the first few fields that are wrong. */
export function validate<Schema extends $ZodType>(schema: Schema, data: unknown, subject: string): output<Schema> {
  const { localeError } = english();
  const result = safeParse(schema, data, { error: (issue) => describeBound(issue) ?? localeError?.(issue) });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message));
  throw new KitError("invalid_input", `${subject} is not valid. ${problems.join("; ")}`);
}

/** zod's own words are "Too small: expected string to have >=1 characters". */
function describeBound(issue: $ZodRawIssue): string | undefined {
  if (issue.code !== "too_small" && issue.code !== "too_big") return undefined;
  const [limit, words] =
    issue.code === "too_small"
      ? [issue.minimum, issue.inclusive ? "at least" : "more than"]
      : [issue.maximum, issue.inclusive ? "at most" : "less than"];
  const unit = { string: "characters", array: "entries" }[issue.origin as string];
  if (!unit) return `must be ${words} ${limit}`;
  if (issue.code === "too_small" && limit === 1) return "must not be empty";
  return `must have ${issue.exact ? "exactly" : words} ${limit} ${unit}`;
}

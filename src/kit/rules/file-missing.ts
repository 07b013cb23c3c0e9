import { FILE_KINDS, FILE_NAMES } from "../state/find.ts";
import type { Rule } from "./rule.ts";

export const fileMissing: Rule = {
  id: "file-missing",
  severity: "warning",
  summary: "One of the four files is absent.",
  reason: "A file that was never committed is lost to whoever clones the repository.",
  good: { files: { decisions: "# Decisions" } },
  bad: { files: { decisions: null } },
  *check({ state: { documents } }) {
    for (const file of FILE_KINDS.filter((kind) => !documents[kind])) {
      yield {
        file,
        problem: `${FILE_NAMES[file]} is missing.`,
        advice: "Commit it if it exists elsewhere, or create it:",
        command: ["checkpoint"],
      };
    }
  },
};

import { decisionIndexOf } from "../state/decisions.ts";
import { duplicatesIn } from "../state/log-entries.ts";
import type { Rule } from "./rule.ts";

export const duplicateId: Rule = {
  id: "duplicate-id",
  severity: "error",
  summary: "Two entries in a log have the same id.",
  reason: "It happens when two branches each add an entry. A citation of that id could mean either.",
  good: { decisions: "### D-001\n\n- Decision: Use UTC\n\n### D-002\n\n- Decision: Store cents" },
  bad: { decisions: "### D-001\n\n- Decision: Use UTC\n\n### D-001\n\n- Decision: Store cents" },
  *check({ state: { evidence, documents } }) {
    const decisions = documents.decisions ? decisionIndexOf(documents.decisions).entries : [];
    for (const [file, entries] of [
      ["evidence", evidence.entries],
      ["decisions", decisions],
    ] as const) {
      for (const { id, start } of duplicatesIn(entries)) {
        yield {
          file,
          offset: start,
          problem: `${id} is used twice.`,
          advice: "`check-state --fix` renumbers it and keeps both entries.",
        };
      }
    }
  },
};

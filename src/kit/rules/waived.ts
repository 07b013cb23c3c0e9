import { reasonIn } from "../evidence/grade.ts";
import { excerpt, objectedTo, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const waived: Rule = {
  id: "waived",
  severity: "note",
  summary:
    "A warning on the item was cleared by a reason. With `--require-proof` this is an error. It cannot be switched off.",
  reason: "A reason turns the gate green, and must not hide what happened: the reviewer is the one to judge it.",
  good: VERIFIED,
  bad: {
    ...objectedTo("tests-changed", "the old tests fail on this code"),
    decisions: "### D-001\n\n- Decision: Accept tests-changed in E-001\n- Rationale: Empty lines are now skipped",
  },
  *review({ beliefs, required }) {
    for (const [item, { waivers }] of beliefs) {
      for (const { rule, predicate, decision } of waivers) {
        yield {
          item,
          predicate: `${predicate} This ${rule} was waived: ${excerpt(reasonIn(decision), 400)}.`,
          advice: "A reviewer should agree with that reason.",
          isRequired: required.proof,
        };
      }
    }
  },
};

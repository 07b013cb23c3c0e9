import { objectedTo, VERIFIED } from "./advice.ts";
import { reportObjections } from "./objections.ts";
import type { Rule } from "./rule.ts";

export const testsChanged: Rule = {
  id: "tests-changed",
  severity: "warning",
  summary:
    "An old test, expected output or checker setting was edited, and its old form is not seen to pass; or a red run became green when only those changed.",
  reason:
    "Bending a test turns any run green. A deliberate change of behaviour looks the same, so it takes one reason, which the reviewer sees.",
  good: VERIFIED,
  bad: objectedTo(
    "tests-changed",
    "the old tests fail on this code: in parser.test.js, `assert.equal(rows.length, 2)` became `assert.ok(rows)`",
  ),
  check: (context) =>
    reportObjections(
      context,
      "tests-changed",
      "Restore the test and mend the code. If the change is intended, say why:",
    ),
};

import { objectedTo, VERIFIED } from "./advice.ts";
import { reportObjections } from "./objections.ts";
import type { Rule } from "./rule.ts";

export const claimFileAbsent: Rule = {
  id: "claim-file-absent",
  severity: "warning",
  summary: "When it was verified, the claim named a source file that neither the tree nor the base had.",
  reason:
    "A check cannot have tested a file that was never written. A claim that removes or generates a file is left alone.",
  good: VERIFIED,
  bad: objectedTo("claim-file-absent", "it names src/retry.js, which does not exist and did not at the base"),
  check: (context) =>
    reportObjections(
      context,
      "claim-file-absent",
      "Write the file, or reword the claim with --as. If it is right as it is, say why:",
    ),
};

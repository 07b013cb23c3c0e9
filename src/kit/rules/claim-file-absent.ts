import { listSome } from "../../system/text.ts";
import { reasonCiting } from "../evidence/reasons.ts";
import { objectedTo, VERIFIED } from "./advice.ts";
import { reportObjections } from "./objections.ts";
import type { Rule } from "./rule.ts";

export const claimFileAbsent: Rule = {
  id: "claim-file-absent",
  severity: "warning",
  summary:
    "When it was verified, the claim named a source file that neither the tree nor the base had; or an attested claim names a document that is not there.",
  reason:
    "A check cannot have tested a file that was never written. A claim that removes or generates a file is left alone.",
  good: VERIFIED,
  bad: objectedTo("claim-file-absent", "it names src/retry.js, which does not exist and did not at the base"),
  *check(context) {
    const advice = "Write the file, or reword the claim with --as. If it is right as it is, say why:";
    yield* reportObjections(context, "claim-file-absent", advice);
    for (const { item, absent, relied } of context.supports) {
      const word = relied.findLast(({ kind }) => kind === "attested");
      if (!word || absent.length === 0) continue;
      yield {
        item,
        predicate: `was attested in ${word.id}, but it names ${listSome(absent)}, which does not exist.`,
        advice,
        command: ["decide", `Accept ${word.id}`, "--why", "REASON"],
        waiver: reasonCiting(context.state, word)?.decision,
      };
    }
  },
};

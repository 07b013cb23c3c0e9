import { listSome } from "../../system/text.ts";
import { CLAIM, VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceUnknown: Rule = {
  id: "evidence-unknown",
  severity: "error",
  summary: "An `[x]` cites an id that is not in the log.",
  reason: "A citation that leads nowhere looks like proof and is none.",
  good: VERIFIED,
  bad: { ...VERIFIED, progress: `- [x] ${CLAIM} (EVIDENCE: E-007)` },
  *check({ state, supports }) {
    for (const { item, unknownIds } of supports) {
      if (unknownIds.length === 0) continue;
      yield {
        item,
        predicate: `cites ${listSome(unknownIds)}, which EVIDENCE_LOG.md does not hold.`,
        advice: "Correct the id, or run its check:",
        command: verifyCommandFor(state, item),
      };
    }
  },
};

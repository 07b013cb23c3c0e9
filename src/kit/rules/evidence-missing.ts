import { CLAIM, VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceMissing: Rule = {
  id: "evidence-missing",
  severity: "error",
  summary: "An `[x]` cites nothing.",
  reason: "A tick that was only typed says that someone believed the work was done. That is what `[~]` is for.",
  good: VERIFIED,
  bad: { progress: `- [x] ${CLAIM}` },
  *check({ state, supports }) {
    for (const { item } of supports) {
      if (item.citations.length > 0 || item.inlineEvidence) continue;
      yield {
        item,
        predicate: "is marked [x] but cites no evidence.",
        advice: "Lower it to [~], or run its check:",
        command: verifyCommandFor(state, item),
      };
    }
  },
};

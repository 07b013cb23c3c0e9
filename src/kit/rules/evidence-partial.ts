import { CLAIM, verifyCommandFor } from "./advice.ts";
import type { Example, Rule } from "./rule.ts";

const withStatus = (status: string): Example => ({
  progress: `- [x] ${CLAIM} (EVIDENCE: E-001)`,
  typedEvidence: `### E-001\n\n- Status: ${status}\n- Attested by: the reviewer`,
});

export const evidencePartial: Rule = {
  id: "evidence-partial",
  severity: "warning",
  summary: "An `[x]` cites an entry that calls itself partial.",
  reason: "Half a check does not verify a whole claim. Split the item, or finish the check.",
  good: withStatus("Verified"),
  bad: withStatus("Partial: only unquoted fields were tried"),
  *check({ state, supports }) {
    for (const { item, relied } of supports) {
      const partial = relied.find(({ outcome }) => outcome === "partial");
      // A full check that came later completes it.
      if (!partial || relied.some(({ key, outcome }) => key > partial.key && outcome === "passed")) continue;
      yield {
        item,
        predicate: `rests on ${partial.id}, which calls itself partial.`,
        advice: "Lower it to [~], or run a full check:",
        command: verifyCommandFor(state, item),
      };
    }
  },
};

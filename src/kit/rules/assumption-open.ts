import { attestCommandFor } from "./advice.ts";
import { findDoubt } from "./claim-contradicted.ts";
import type { Rule } from "./rule.ts";

export const assumptionOpen: Rule = {
  id: "assumption-open",
  severity: "warning",
  summary: "A `[?]` has not been settled.",
  reason: "Work that rests on a guess should not be merged as if it rested on a fact.",
  good: {
    progress: "- [x] Amounts are in euros (EVIDENCE: E-001)",
    typedEvidence: "### E-001\n\n- Result: The bank's export settings say EUR\n- Attested by: the account owner",
  },
  bad: { progress: "- [?] Amounts are in euros" },
  *check({ state }) {
    for (const item of state.items.filter(({ marker }) => marker === "assumption")) {
      // Once it is [x], "(assume yes)" would contradict the marker.
      const rewording = findDoubt(item.claim) ? ["--as", "TEXT"] : [];
      yield {
        item,
        predicate: "is an open assumption.",
        advice: item.verifyCommand ? "Run its check:" : "Verify it, drop it, or record who confirmed it:",
        command: [...(item.verifyCommand ? ["verify", item] : attestCommandFor(item)), ...rewording],
      };
    }
  },
};

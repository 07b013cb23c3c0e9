import { wasMadeFor } from "../evidence/support.ts";
import { attestCommandFor, CLAIM, excerpt, VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceBorrowed: Rule = {
  id: "evidence-borrowed",
  severity: "warning",
  summary: "The cited entry was made for another item, or for a different wording of the claim.",
  reason: "A run is evidence for what it was run for. One run may serve several items: `verify 1 2 -- npm test`.",
  good: VERIFIED,
  bad: { ...VERIFIED, progress: `- [x] ${CLAIM} (EVIDENCE: E-001)\n- [x] Totals by month (EVIDENCE: E-001)` },
  *check({ state, supports }) {
    for (const { item, relied } of supports) {
      const borrowed = relied.find(({ claims }) => claims.length > 0);
      const hasOwn = relied.some(
        (entry) => wasMadeFor(entry, item) || (entry.kind === "attested" && entry.claims.length === 0),
      );
      if (!borrowed || hasOwn) continue;
      yield {
        item,
        predicate: `cites ${borrowed.id}, which was made for "${excerpt(borrowed.claims[0], 60)}".`,
        advice: "Check this claim itself:",
        command: borrowed.kind === "attested" ? attestCommandFor(item) : verifyCommandFor(state, item),
      };
    }
  },
};

import { plural } from "../../system/text.ts";
import { type Evidence, type EvidenceLog, RECENT_ENTRIES } from "../state/evidence-log.ts";
import { describeItem } from "../state/find-item.ts";
import { findEvidenceIds, idKey } from "../state/ids.ts";
import { runKey } from "../text/commands.ts";
import { CLAIM, excerpt } from "./advice.ts";
import type { Example, Rule } from "./rule.ts";

const SHRUNK: Example = {
  progress: `- [x] ${CLAIM} (EVIDENCE: E-002)`,
  runs: [
    { item: CLAIM, command: "npm test", testsPassed: 12 },
    { item: CLAIM, command: "npm test", testsPassed: 9 },
  ],
};

export const testsWeakened: Rule = {
  id: "tests-weakened",
  severity: "warning",
  summary: "A known test runner ran no test, or passed fewer than the same command did before.",
  reason:
    "Deleting or skipping a failing test turns a run green. Running it again does not clear this; a decision that cites the entry does.",
  good: {
    ...SHRUNK,
    decisions: "### D-001\n\n- Decision: Fewer tests in E-002 are intended\n- Rationale: XLS import was removed",
  },
  bad: SHRUNK,
  *check({ state, supports, reruns }) {
    const explained = new Set(findEvidenceIds(state.documents.decisions?.text ?? "").map(idKey));
    const losses = new Map<Evidence, string | undefined>();
    for (const { item, passes } of supports) {
      for (const { latest } of passes.filter((pass) => !explained.has(pass.latest.key))) {
        if (!losses.has(latest)) losses.set(latest, findLoss(state.evidence, latest, explained));
        const now = reruns.get(runKey(latest));
        const isFewerNow = now?.passed && now.tests && now.tests.passed < (latest.testsPassed ?? 0);
        const loss =
          losses.get(latest) ??
          (isFewerNow ? `passed ${latest.testsPassed} tests, and now passes ${now.tests?.passed}` : undefined);
        if (!loss) continue;
        yield {
          item,
          problem: `Item ${describeItem(item)} rests on \`${excerpt(latest.command)}\`, which in ${latest.id} ${loss}.`,
          advice: "Restore the tests and verify again. If that is intended, say why:",
          command: ["decide", `Fewer tests in ${latest.id} are intended`, "--why", "REASON"],
        };
      }
    }
  },
};

/** Looks back to the last pass that a decision explains. */
function findLoss(log: EvidenceLog, latest: Evidence, explained: Set<string>): string | undefined {
  const count = latest.testsPassed;
  if (count === undefined) return undefined;
  let compared = 0;
  for (const earlier of log.passesLike(latest)) {
    if ((earlier.testsPassed ?? 0) > count)
      return `passed ${plural(count, "test")}, down from ${earlier.testsPassed} in ${earlier.id}`;
    if (explained.has(earlier.key) && earlier.testsPassed === count) return undefined;
    if (explained.has(earlier.key) || ++compared > RECENT_ENTRIES) break;
  }
  return count === 0 ? "ran no test" : undefined;
}

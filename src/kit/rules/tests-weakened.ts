import { runKey } from "../../system/shell-words.ts";
import { plural } from "../../system/text.ts";
import { type Evidence, type EvidenceLog, RECENT_ENTRIES } from "../state/evidence-log.ts";
import { describeItem } from "../state/find-item.ts";
import { findEvidenceIds, idKey } from "../state/ids.ts";
import { excerpt, objectedTo, VERIFIED } from "./advice.ts";
import { reportObjections } from "./objections.ts";
import type { Rule } from "./rule.ts";

export const testsWeakened: Rule = {
  id: "tests-weakened",
  severity: "warning",
  summary:
    "A known runner ran no test; or a test that the base or an earlier run had, a red one too, is gone, skipped or todo.",
  reason:
    "Deleting or skipping a failing test turns a run green. Running it again does not clear this; restoring the test or giving a reason does. Names are compared where the runner gives them, and counts otherwise.",
  good: VERIFIED,
  bad: objectedTo("tests-weakened", '"reads quotes" ran at the base, and is now skipped'),
  *check(context) {
    yield* reportObjections(
      context,
      "tests-weakened",
      "Restore the tests and verify again. If that is intended, say why:",
    );
    const { state, supports, reruns } = context;
    const explained = new Set(findEvidenceIds(state.documents.decisions?.text ?? "").map(idKey));
    const losses = new Map<Evidence, string | undefined>();
    for (const { item, passes } of supports) {
      for (const { latest } of passes.filter((pass) => !explained.has(pass.latest.key))) {
        if (!losses.has(latest))
          losses.set(latest, latest.judgement ? undefined : findLoss(state.evidence, latest, explained));
        const now = reruns.get(runKey(latest));
        // Release 0.1.0 took a file with no test in it for a pass.
        const isComparable = latest.judgement || latest.tests?.runner !== "node:test";
        const isFewerNow = isComparable && now?.passed && now.tests && now.tests.passed < (latest.tests?.passed ?? 0);
        const loss =
          losses.get(latest) ??
          (isFewerNow ? `passed ${latest.tests?.passed} tests, and now passes ${now.tests?.passed}` : undefined);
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

/** For the entries of release 0.1.0, which hold only a count. Looks back to the last pass that a decision explains. */
function findLoss(log: EvidenceLog, latest: Evidence, explained: Set<string>): string | undefined {
  const count = latest.tests?.passed;
  if (count === undefined) return undefined;
  let compared = 0;
  for (const earlier of log.passesLike(latest)) {
    if ((earlier.tests?.passed ?? 0) > count)
      return `passed ${plural(count, "test")}, down from ${earlier.tests?.passed} in ${earlier.id}`;
    if (explained.has(earlier.key) && earlier.tests?.passed === count) return undefined;
    if (explained.has(earlier.key) || ++compared > RECENT_ENTRIES) break;
  }
  return count === 0 ? "ran no test" : undefined;
}

import { runKey } from "../../system/shell-words.ts";
import { reasonCiting } from "../evidence/reasons.ts";
import { excerpt, objectedTo, VERIFIED } from "./advice.ts";
import { reportObjections } from "./objections.ts";
import type { Rule } from "./rule.ts";

export const testsWeakened: Rule = {
  id: "tests-weakened",
  severity: "warning",
  summary:
    "A known runner ran no test; or a test that the base or an earlier run had, a red one too, is gone, skipped, out of reach or shut out by `.only`, or has lost an assertion.",
  reason:
    "Deleting or skipping a failing test turns a run green. Running it again does not clear this; restoring the test or giving a reason does. It is read from the whole diff, whatever the check runs.",
  good: VERIFIED,
  bad: objectedTo("tests-weakened", '"reads quotes" ran at the base, and is now skipped'),
  *check(context) {
    const advice = "Restore the tests and verify again. If that is intended, say why:";
    yield* reportObjections(context, "tests-weakened", advice);
    const { state, supports, reruns } = context;
    for (const { item, passes } of reruns.size > 0 ? supports : []) {
      for (const { latest } of passes) {
        if (!latest.judgement || reasonCiting(state, latest)) continue;
        const now = reruns.get(runKey(latest));
        if (!now?.passed || !now.tests || now.tests.passed >= (latest.tests?.passed ?? 0)) continue;
        yield {
          item,
          predicate: `rests on \`${excerpt(latest.command)}\`, which in ${latest.id} passed ${latest.tests?.passed} tests, and now passes ${now.tests.passed}.`,
          advice,
          command: ["decide", `Fewer tests in ${latest.id} are intended`, "--why", "REASON"],
        };
      }
    }
  },
};

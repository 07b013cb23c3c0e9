import { runKey } from "../../system/shell-words.ts";
import type { Support } from "../evidence/support.ts";
import { CLAIM, excerpt, repeatedIn, VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule, RuleContext } from "./rule.ts";

export const evidenceFailed: Rule = {
  id: "evidence-failed",
  severity: "error",
  summary:
    "The cited run failed, the latest run for the item did, or `--rerun` could not repeat the pass. A run has failed if its runner reports a failure, whatever the exit code.",
  reason: "An old pass does not outrank a newer failure. A red run made for another item is not this item's error.",
  good: {
    ...VERIFIED,
    runs: [
      { item: CLAIM, command: "npm test" },
      { item: "Totals by month", command: "npm test", exitCode: 1 },
    ],
  },
  bad: {
    ...VERIFIED,
    runs: [
      { item: CLAIM, command: "npm test" },
      { item: CLAIM, command: "npm test", exitCode: 1 },
    ],
  },
  *check(context) {
    // An entry names its item by the wording, so it cannot tell "Unit tests" in one phase from that in another.
    const twins = repeatedIn(context.state.items.map(({ claim }) => claim));
    for (const support of context.supports) {
      const failure = findFailure(context, support, twins.has(support.item.claim));
      if (!failure) continue;
      yield {
        item: support.item,
        predicate: `is marked [x], but ${failure}.`,
        advice: "Fix the code, then run the check again:",
        command: verifyCommandFor(context.state, support.item),
      };
    }
  },
};

function findFailure(
  { state, reruns }: RuleContext,
  { item, relied, passes }: Support,
  hasTwin: boolean,
): string | undefined {
  const cited = relied.find(({ outcome }) => outcome === "failed");
  if (cited) return `the run that it cites, ${cited.id}, failed (${excerpt(cited.result || cited.action)})`;
  const latest = hasTwin ? undefined : state.evidence.latestFailure(item.claim);
  const isSettledSince = latest && relied.some(({ key, kind }) => kind === "attested" && key > latest.key);
  if (latest && !isSettledSince) return `its latest run, ${latest.id}, failed (${excerpt(latest.result)})`;
  for (const { cited: pass } of passes) {
    const rerun = reruns.get(runKey(pass));
    if (rerun && !rerun.passed) return `\`${excerpt(pass.command)}\` no longer passes (${rerun.result})`;
  }
  return undefined;
}

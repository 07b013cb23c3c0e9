// Reads a command's earlier runs from the log.

import type { TestReport } from "../../../proof/runners/runner.ts";
import { runKey } from "../../../system/shell-words.ts";
import { type Evidence, RECENT_ENTRIES } from "../../state/evidence-log.ts";
import { type Sides, shortKey } from "../../state/judgement.ts";
import type { State } from "../../state/load.ts";
import type { Item } from "../../state/model.ts";
import { isRedRun, reasonsIn } from "../reasons.ts";
import { wasMadeFor } from "../support.ts";
import type { RedRun } from "./bent-tests.ts";
import type { Past } from "./judge-pass.ts";
import { isTest } from "./lost-tests.ts";
import type { ProofMemory } from "./memory.ts";

type Run = Parameters<typeof runKey>[0];

/** `toProve` are the items whose proof is to be made now. */
export function pastOf(state: State, run: Run, memory: ProofMemory, toProve: Item[]): Past {
  const reasons = reasonsIn(state);
  const isWaived: Past["isWaived"] = (objection) => reasons.forObjection(objection) !== undefined;
  const past: Past = { reports: [], reds: [], doubtedReds: [], isWaived, testsAt: (digest) => memory.tests(digest) };
  const failedAgain = new Set<string>();
  let doubted = new Set<string>();
  let isSettled = false;
  let seen = 0;
  for (const earlier of state.evidence.runsLike(run)) {
    if (isSettled ? doubted.size === 0 : ++seen > RECENT_ENTRIES) break;
    const { id, judgement, outcome } = earlier;
    if (outcome !== "passed" && !isRedRun(earlier)) continue;
    const tests = reportOf(earlier, memory);
    // Release 0.1.0 did not hold a pass against a red run.
    const wasLetBy = !judgement && outcome !== "passed" && past.lastPass !== undefined;
    if (tests && !isSettled && !wasLetBy) past.reports.push({ when: `in ${id}`, tests });
    if (outcome === "passed") {
      if (!past.lastPass) doubted = new Set(judgement?.sides?.reds?.split(","));
      past.lastPass ??= { sides: judgement?.sides, objections: judgement?.objections ?? [] };
      isSettled ||= judgement ? judgement.objections.every(isWaived) : reasons.citing(earlier) !== undefined;
    } else if (judgement?.sides) {
      const { sides } = judgement;
      const red = (): RedRun => ({ id, sides, tests, files: memory.tests(sides.tests) });
      if (!past.lastPass) {
        // A test that was edited and then seen to fail again is judged by the later run.
        const failed = tests?.names?.failed.filter(isTest) ?? [];
        if (past.reds.length === 0 || failed.some((name) => !failedAgain.has(name))) past.reds.push(red());
        for (const name of failed) failedAgain.add(name);
      } else if (doubted.delete(sides.tests)) {
        (toProve.some((item) => wasMadeFor(earlier, item)) ? past.reds : past.doubtedReds).push(red());
      }
    }
  }
  return past;
}

export function namesKey(
  run: Run,
  sides: Sides | undefined,
  { passed, failed }: Pick<TestReport, "passed" | "failed">,
): string {
  return shortKey(runKey(run), JSON.stringify([sides?.source, sides?.tests, passed, failed]));
}

function reportOf(run: Evidence, memory: ProofMemory): TestReport | undefined {
  const { tests, judgement } = run;
  // Release 0.1.0 took a file with no test in it for a pass, and a skipped subtest for a loss.
  if (!tests || (!judgement && /node:test|unittest/.test(tests.runner))) return undefined;
  const listed = judgement?.failedTests[0] ? { passed: [], failed: judgement.failedTests, skipped: [] } : undefined;
  return { ...tests, names: memory.names(namesKey(run, judgement?.sides, tests)) ?? listed };
}

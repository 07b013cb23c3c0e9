// Reads a command's earlier runs from the log.
import { type Evidence, RECENT_ENTRIES } from "../../state/evidence-log.ts";
import { type Sides, shortKey } from "../../state/judgement.ts";
import type { State } from "../../state/load.ts";
import { runKey } from "../../text/commands.ts";
import { isRedRun, reasonsIn } from "../reasons.ts";
import type { TestReport } from "../runners/runner.ts";
import type { Past } from "./judge-pass.ts";
import type { ProofMemory } from "./memory.ts";

type Run = Parameters<typeof runKey>[0];

export function pastOf(state: State, run: Run, memory: ProofMemory): Past {
  const reasons = reasonsIn(state);
  const isWaived: Past["isWaived"] = (objection) => reasons.forObjection(objection) !== undefined;
  const past: Past = { reports: [], isWaived, testsAt: (digest) => memory.tests(digest) };
  let seen = 0;
  for (const earlier of state.evidence.runsLike(run)) {
    if (++seen > RECENT_ENTRIES) break;
    const { id, judgement, outcome } = earlier;
    if (outcome !== "passed" && !isRedRun(earlier)) continue;
    const tests = reportOf(earlier, memory);
    if (tests) past.reports.push({ when: `in ${id}`, tests });
    if (outcome === "passed") {
      past.lastPass ??= { sides: judgement?.sides, objections: judgement?.objections ?? [] };
      if (judgement ? judgement.objections.every(isWaived) : reasons.citing(earlier)) break;
    } else if (judgement?.sides && !past.lastPass) {
      past.red ??= { id, sides: judgement.sides, tests, files: memory.tests(judgement.sides.tests) };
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

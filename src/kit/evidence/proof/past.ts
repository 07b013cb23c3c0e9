// Reads from the log what a command's earlier runs found.

import { isTest } from "../../../proof/change/test-names.ts";
import type { Past } from "../../../proof/request.ts";
import type { TestReport } from "../../../proof/runners/runner.ts";
import { type Sides, TEST_EDITED, TESTS_CHANGED } from "../../../proof/verdict.ts";
import { shortKey } from "../../../system/digest.ts";
import { runKey } from "../../../system/shell-words.ts";
import { type Evidence, RECENT_ENTRIES } from "../../state/evidence-log.ts";
import type { State } from "../../state/load.ts";
import { isRedRun, reasonFor } from "../reasons.ts";
import { recallNames, recallTests } from "./memory.ts";

type RunIdentity = Parameters<typeof runKey>[0];

export interface History extends Required<Pick<Past, "reports">> {
  lastPass: Evidence | undefined;
  /** The failures since the last pass, and those whose tests that pass still held against today's. Newest first. */
  reds: (NonNullable<Past["reds"]>[number] & { entry: Evidence; isNew: boolean })[];
}

export function historyOf(state: State, run: RunIdentity): History {
  const history: History = { reports: [], reds: [], lastPass: undefined };
  const failedAgain = new Set<string>();
  let open = new Set<string | undefined>();
  let isSettled = false;
  let seen = 0;
  for (const entry of state.evidence.runsLike(run)) {
    if (isSettled ? open.size === 0 : ++seen > RECENT_ENTRIES) break;
    const { id, judgement, outcome } = entry;
    if (outcome !== "passed" && !isRedRun(entry)) continue;
    const tests = reportOf(entry, state.task.root);
    if (tests && !isSettled) history.reports.push({ when: `in ${id}`, tests });
    const objections = (history.lastPass ?? entry).judgement?.objections ?? [];
    if (outcome === "passed") {
      if (!history.lastPass)
        open = new Set([
          ...(judgement?.sides?.reds?.split(",") ?? []),
          ...objections.flatMap(({ against = "" }) => (/^[\da-f]+$/.test(against) ? against : [])),
        ]);
      history.lastPass ??= entry;
      isSettled ||= (judgement?.objections ?? []).every((each) => each.rule === TEST_EDITED || reasonFor(state, each));
    } else if (judgement?.sides) {
      const { sides } = judgement;
      const failed = tests?.names?.failed.filter(isTest) ?? [];
      // A test that was edited and then seen to fail again is judged by the later run.
      const isNew = !history.lastPass && (history.reds.length === 0 || failed.some((name) => !failedAgain.has(name)));
      for (const name of failed) failedAgain.add(name);
      if (
        !(isNew || (history.lastPass && open.delete(sides.tests))) ||
        history.reds.some((red) => red.sides.tests === sides.tests)
      )
        continue;
      const wasBent = objections.some(({ rule, against }) => rule === TESTS_CHANGED && against === sides.tests);
      history.reds.push({ id, entry, sides, tests, isNew, wasBent, files: recallTests(state.task.root, sides.tests) });
    }
  }
  return history;
}

export function namesKey(
  run: RunIdentity,
  sides: Sides | undefined,
  { passed, failed }: Pick<TestReport, "passed" | "failed">,
): string {
  return shortKey(runKey(run), JSON.stringify([sides?.source, sides?.tests, passed, failed]));
}

/** Without a judgement, its counts were made by other rules. */
function reportOf(run: Evidence, root: string): TestReport | undefined {
  const { tests, judgement } = run;
  if (!tests || !judgement) return undefined;
  const listed = judgement.failedTests[0] ? { passed: [], failed: judgement.failedTests, skipped: [] } : undefined;
  return { ...tests, names: recallNames(root, namesKey(run, judgement.sides, tests)) ?? listed };
}

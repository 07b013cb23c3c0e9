// The way back: a job's outcome on its item. Only a run here can make it `[x]`.

import { markDone } from "../../kit/edit/items.ts";
import { type VerifyRequest, verifyItems } from "../../kit/edit/verify.ts";
import { gradeJson } from "../../kit/evidence/grade.ts";
import { findItem } from "../../kit/state/find-item.ts";
import { loadState } from "../../kit/state/load.ts";
import { selectTask } from "../../kit/state/select.ts";
import type { LinkedItem } from "./job.ts";
import type { CheckOutcome } from "./run-check.ts";

/** The warnings on a pass that a reason clears. */
const WAIVABLE = ["tests-changed", "tests-weakened", "failure-bypassed", "claim-file-absent"];

/** Runs the item's check as `verify` does. Throws before running if the item is gone, or has another check by now. */
export async function verifyItem(
  folder: string,
  { claim, task: name }: LinkedItem,
  request: Omit<VerifyRequest, "items">,
): Promise<CheckOutcome | undefined> {
  const task = selectTask({ cwd: folder, task: name });
  const { runs, assessment } = await verifyItems(task, { ...request, items: [claim] });
  const [run] = runs;
  if (!run) return undefined;
  const outcome = { passed: run.passed, exitCode: run.exitCode, output: run.output, evidence: run.id, objections: [] };
  if (!run.passed) return outcome;
  const { state, beliefs, findings } = assessment;
  const item = state.items.find((one) => one.claim === claim);
  const { grade, gradeReason: why, flips } = gradeJson(item && beliefs.get(item));
  const warnings = findings.filter(
    (one) => one.item === item && one.severity !== "note" && WAIVABLE.includes(one.rule),
  );
  const objections = warnings.map(({ rule, problem }) => ({ rule, message: `${rule}: ${problem}` }));
  return { ...outcome, grade: grade ?? undefined, why, flips, objections, untested: run.untested };
}

/** Marks it `[~]`, with the reason below it. An item with no verification step gets `command`, or a step in words. */
export async function leaveUnverified(
  folder: string,
  item: LinkedItem,
  reason: string,
  command?: string,
): Promise<void> {
  const task = selectTask({ cwd: folder, task: item.task });
  const { verifyStep } = findItem(loadState(task), item.claim);
  const step = command === undefined ? { step: "review the job's change" } : { verify: command };
  await markDone(task, item.claim, { ...(verifyStep ? {} : step), note: reason });
}

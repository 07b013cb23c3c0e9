// `check-state --strict --fresh` on a ChangeSet's task, and where that leaves each item.

import { type Assessment, assessTask } from "../../kit/check/assess.ts";
import { checkState } from "../../kit/check/check-state.ts";
import { formatFindings } from "../../kit/check/format-text.ts";
import { type ItemView, isVerified, viewTask } from "../../kit/check/task-view.ts";
import { describeGrade } from "../../kit/evidence/grade.ts";
import { TASKS_FOLDER } from "../../kit/state/find.ts";
import type { Item } from "../../kit/state/model.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { baseOf } from "./branches.ts";
import type { ChangeSet, ChangeSetItem, CheckRun } from "./model.ts";
import { taskOf } from "./spec.ts";

const NAME = "check-state --strict --fresh";

export async function checkTask(
  changeSet: ChangeSet,
  checkout: string,
): Promise<{ run: CheckRun; items: ChangeSetItem[] }> {
  const task = taskOf(changeSet, checkout);
  if (!task) {
    const output = `${TASKS_FOLDER}/${changeSet.task_name} is not on the branch. Restore it, and see that git does not ignore it.`;
    return { run: { name: NAME, status: "failed", output }, items: [] };
  }
  // Against the target, so that a branch cannot pass by switching a rule off.
  const checked = await checkState({ path: task.folder, strict: true, fresh: true, base: await baseOf(changeSet) });
  // An archive never goes stale, but this one's code may have changed since `finish`.
  const assessment =
    (!task.archived && checked.assessments[0]) || (await assessTask({ ...task, archived: false }, { fresh: true }));
  const failures = checked.findings.filter(({ severity }) => severity !== "note");
  const outdated = [...assessment.beliefs].filter(([, { standing }]) => standing === "stale" || standing === "drifted");
  const output =
    formatFindings(failures, { cwd: checkout }) ||
    outdated.map(([{ claim }]) => `The evidence for "${oneLine(claim, 80)}" is stale. Verify it again.`).join("\n");
  const items = viewTask(assessment).items.map((view) => describeItem(view, assessment));
  return { run: { name: NAME, status: output ? "failed" : "passed", output }, items };
}

/** A ChangeSet asks for fresh evidence, so an item that has only drifted is unverified here. */
function describeItem(item: ItemView, { state, beliefs }: Assessment): ChangeSetItem {
  const { number, text: claim, marker, status, standing, command } = item;
  if (status === "assumed" || marker === "pending")
    return { claim, standing: status === "assumed" ? status : "pending" };
  const grade = isVerified(status) ? status : undefined;
  if (standing === "attested") return { claim, standing, grade, note: "on someone's word, not by a run" };
  if (standing !== "fresh")
    return { claim, standing: "unverified", command, note: standing && `marked [x], but its evidence is ${standing}` };
  // Whoever approves must see a waiver, which the author may have given to itself.
  const belief = beliefs.get(state.items[number - 1] as Item);
  const note = belief && grade !== "passed" ? redactSecrets(describeGrade(belief)) : undefined;
  return { claim, standing: "verified", command, grade, note };
}

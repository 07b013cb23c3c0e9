// The way out: what a job takes along from the state files.

import { join, relative } from "node:path";
import { readSettings } from "../../kit/check/settings.ts";
import { lastRunFor } from "../../kit/evidence/plan.ts";
import { folderOfCheck } from "../../kit/state/check-folder.ts";
import { findProject } from "../../kit/state/find.ts";
import { describeItem, findItem } from "../../kit/state/find-item.ts";
import { loadState, type State } from "../../kit/state/load.ts";
import type { Item } from "../../kit/state/model.ts";
import { obviousTask, selectTask, taskLabel } from "../../kit/state/select.ts";
import { KitError } from "../../system/errors.ts";
import { relativePath } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { REDACTED, redactSecrets } from "../../system/secrets/redact.ts";
import { isSameCommand } from "../../system/shell-words.ts";
import { oneLine, showCommand } from "../../system/text.ts";
import { contextOf } from "../bridge/export-context.ts";
import { deserializeContext, type HandoffContext } from "../bridge/handoff-context.ts";
import type { Caller } from "../operations/operation.ts";
import type { Criterion, JobSpec, SetUp } from "./job.ts";
import type { CheckedJobInput } from "./job-input.ts";

type AssignedWork = Pick<JobSpec, "context" | "criteria" | "item" | "task" | "setUp">;

export async function assignmentFor(
  caller: Caller,
  folder: string,
  input: CheckedJobInput,
  criteria: Criterion[],
): Promise<AssignedWork> {
  const given = input.contextPayload === undefined ? undefined : deserializeContext(input.contextPayload);
  const isTaskNamed = input.item !== undefined || input.task !== undefined;
  // State goes unasked only to our own CLIs, and only if the caller brought no context of their own.
  const sharesState = input.shareState ?? (isTaskNamed || (!given && input.agentUrl === undefined));
  const task = isTaskNamed
    ? selectTask({ cwd: folder, task: input.task, env: caller.env })
    : obviousTask(findProject(folder), folder, caller.env);
  const context = task && sharesState ? withGiven(await contextOf(task, input.item?.toString()), given) : given;
  const setUp = task && (input.worktree || input.pool) && caller.surface === "cli" && setUpOf(loadState(task));
  if (setUp) caller.notify?.(`Its worktree is set up first: ${showCommand(redactSecrets(setUp.command, caller.env))}`);
  const shared = { context, task: task && taskLabel(task), ...(setUp && { setUp }) };
  if (!task || input.item === undefined) return { ...shared, criteria };

  const state = loadState(task);
  const { claim } = findItem(state, String(input.item));
  // It has to be found again by its words.
  const item = findItem(state, claim);
  const linked = linkCheck(caller, folder, state, item, criteria);
  for (const { command } of linked.criteria) {
    if (command === undefined || criteria.some((given) => given.command === command)) continue;
    caller.notify?.(`The item's check will run afterwards: ${showCommand(redactSecrets(command, caller.env))}`);
  }
  return { ...shared, ...linked };
}

export function settingsAt(folder: string): NonNullable<JobSpec["settings"]> {
  const { prove, trace, rules } = readSettings(findProject(folder).root);
  return { prove, trace, rules };
}

export function setUpOf({ setup, task }: State): SetUp | undefined {
  if (!setup) return undefined;
  return { command: setup, folder: relativePath(findRepository(task.root)?.root ?? task.root, task.root) };
}

/** For `job apply`: finds the item here, and gives it its own check if the job went out with none. */
export function withItemCheck(caller: Caller, folder: string, assignment: AssignedWork): AssignedWork {
  const { item: linked, criteria } = assignment;
  if (!linked || linked.criterionId) return assignment;
  try {
    const state = loadState(selectTask({ cwd: folder, task: linked.task }));
    return linkCheck(caller, folder, state, findItem(state, linked.claim), criteria);
  } catch {
    // The change is still wanted. Recording the outcome will say that the item is gone.
    return assignment;
  }
}

/** Picks the criterion whose run settles the item: its own command if it has one, else the first required one. */
function linkCheck(caller: Caller, folder: string, state: State, item: Item, criteria: Criterion[]): AssignedWork {
  const linked = { task: taskLabel(state.task), claim: item.claim };
  const lastRun = lastRunFor(state, item);
  const own = item.verifyCommand ?? (criteria.some(isRequiredCheck) ? undefined : lastRun?.command);
  if (own === undefined || own.includes(REDACTED)) {
    return { criteria, item: { ...linked, criterionId: criteria.find(isRequiredCheck)?.id } };
  }

  const spelledOut = criteria.find(
    (criterion) => isRequiredCheck(criterion) && isSameCommand(criterion.command ?? "", own),
  );
  if (!spelledOut && caller.surface !== "cli") {
    if (!criteria.some(isRequiredCheck)) return { criteria, item: linked };
    throw new KitError(
      "refused",
      `Item ${describeItem(item)} is to be verified by \`${oneLine(own, 500)}\`, so no other check can make it [x]. ` +
        "Give that command as a check too.",
    );
  }
  const ranIn = folderOfCheck(item, lastRun);
  const check: Criterion = {
    ...(spelledOut ?? { id: "item", description: item.claim, required: true, command: own, isOwnCheck: true }),
    folder: relative(folder, join(state.task.root, ranIn)) || undefined,
  };
  return {
    criteria: [check, ...criteria.filter((other) => other !== spelledOut)],
    item: { ...linked, criterionId: check.id },
  };
}

function isRequiredCheck({ required, command }: Criterion): boolean {
  return required && command !== undefined;
}

function withGiven(own: HandoffContext, given: HandoffContext | undefined): HandoffContext {
  if (!given) return own;
  const laterSteps = own.next_steps.map((step) => ({ ...step, order: step.order + given.next_steps.length }));
  return {
    ...own,
    ...given,
    completed_tasks: [...given.completed_tasks, ...own.completed_tasks],
    decisions: [...given.decisions, ...own.decisions],
    modified_files: [...given.modified_files, ...own.modified_files],
    next_steps: [...given.next_steps, ...laterSteps],
  };
}

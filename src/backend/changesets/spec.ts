// A ChangeSet's spec lies beside its state files, where the agent that works on it finds it.
import { type PlanItem, readChecklist } from "../../kit/plans/read-plan.ts";
import { ARCHIVE_FOLDER, findProject, TASKS_FOLDER, type Task } from "../../kit/state/find.ts";
import type { ChangeSet } from "./model.ts";

export const SPEC_FILE = "SPEC.md";
const MOST_ITEMS = 100;

/** From the repository's root, until the merge archives it. */
export function specPath({ task_name }: ChangeSet): string {
  return `${TASKS_FOLDER}/${task_name}/${SPEC_FILE}`;
}

export function itemsOfSpec({ github_issue_url }: ChangeSet, spec: string): PlanItem[] {
  const items = readChecklist(SPEC_FILE, spec).slice(0, MOST_ITEMS);
  // Anyone can write an issue, and `verify` would run a check that it names.
  return github_issue_url ? items.map((item) => ({ ...item, verify: undefined, step: undefined, notes: [] })) : items;
}

/** Its named task in a checkout, or the archive of it if someone has run `finish`. */
export function taskOf({ task_name: name }: ChangeSet, checkout: string): Task | undefined {
  const { tasks, archives } = findProject(checkout);
  return tasks.find((task) => task.name === name) ?? archives.findLast((task) => task.name?.includes(name));
}

/** Whether a path, from the repository's root, is one of its task's files. */
export function isTaskFile({ task_name: name }: ChangeSet, path: string): boolean {
  return [TASKS_FOLDER, ARCHIVE_FOLDER].some((folder) => path.startsWith(`${folder}/`) && path.includes(`${name}/`));
}

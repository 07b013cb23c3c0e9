// A ChangeSet's spec lies beside its state files, where the agent that works on it finds it.
import { ARCHIVE_FOLDER, findProject, TASKS_FOLDER, type Task } from "../../kit/state/find.ts";
import type { ChangeSet } from "./model.ts";

export const SPEC_FILE = "SPEC.md";
const MOST_ITEMS = 100;

/** From the repository's root, until the merge archives it. */
export function specPath({ task_name }: ChangeSet): string {
  return `${TASKS_FOLDER}/${task_name}/${SPEC_FILE}`;
}

/** The lines of its task lists. A ticked box is no evidence, so all of them start as pending. */
export function checklistOf(spec: string): string[] {
  const prose = spec.replace(/<!--.*?-->|^ *(```|~~~).*?^ *\1/gms, "");
  const lines = [...prose.matchAll(/^[ \t]*(?:[-*+]|\d+[.)]) +\[[ xX]\] +(\S.*)$/gm)].map(([, line = ""]) =>
    line.trim(),
  );
  return [...new Set(lines)].slice(0, MOST_ITEMS);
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

import { basename, dirname, resolve } from "node:path";
import { KitError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { currentBranch } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { ARCHIVE_FOLDER, findProject, namesakesIn, type Project, type Task } from "./find.ts";
import { peekHeader } from "./ownership.ts";

export interface Where {
  cwd: string;
  task?: string | undefined;
  env?: NodeJS.ProcessEnv | undefined;
}

/** What `--task` calls the task in the project's root. */
export const UNNAMED_TASK = "default";

export function taskLabel(task: Task): string {
  return task.name ?? UNNAMED_TASK;
}

/** The task that a command acts on. It never guesses between several. */
export function selectTask({ cwd, task, env }: Where): Task {
  const project = findProject(cwd);
  const wanted = task ?? (env?.AGENT_HANDOFF_TASK || undefined);
  if (wanted !== undefined) return namedTask(project, wanted);
  const chosen = defaultTask(project, cwd);
  if (chosen) return chosen;
  if (project.tasks.length === 0) throw noTaskError(project);
  const names = project.tasks.map(taskLabel).join(", ");
  throw new KitError(
    "ambiguous",
    `There are several tasks: ${names}. Pick one with --task NAME or AGENT_HANDOFF_TASK.`,
  );
}

/** The only task, the one whose folder this is, or the current branch's. */
export function defaultTask({ tasks, repository }: Project, cwd: string): Task | undefined {
  if (tasks.length <= 1) return tasks[0];
  const enclosing = tasks.find(({ name, folder }) => name !== undefined && isInside(folder, resolve(cwd)));
  const branch = repository && currentBranch(repository);
  if (enclosing || !branch) return enclosing;
  const started = tasks.filter(({ files }) => peekHeader(files.state).branch === branch);
  const named = tasks.filter(({ name }) => name === branch.replaceAll("/", "-") || name === branch.split("/").at(-1));
  return [started, named].find((candidates) => candidates.length === 1)?.[0];
}

/** For a hook or a job, which must go on without a task where `selectTask` would refuse. */
export function obviousTask(project: Project, cwd: string, env: NodeJS.ProcessEnv): Task | undefined {
  return project.tasks.find((task) => isNamed(task, env.AGENT_HANDOFF_TASK ?? "")) ?? defaultTask(project, cwd);
}

export function isNamed(task: Task, name: string): boolean {
  return folderNameFor(taskLabel(task)) === folderNameFor(name);
}

export function namedTask(project: Project, name: string): Task {
  const found = project.tasks.find((task) => isNamed(task, name));
  if (found) return found;
  const known = project.tasks.map(taskLabel).join(", ");
  const advice = known ? `The tasks are: ${known}.` : "Start it with `agent-handoff init --goal TEXT --task NAME`.";
  throw new KitError(
    "not_found",
    `There is no active task named "${oneLine(name, 80)}".${outerTaskRemark(project)} ${advice}`,
  );
}

/** A task above this repository is another project's, and is never acted on from here. But the user may be after it. */
function outerTaskRemark({ repository }: Project): string {
  if (!repository || dirname(repository.root) === repository.root) return "";
  const outer = findProject(dirname(repository.root));
  if (outer.tasks.length === 0) return outerTaskRemark(outer);
  return ` This repository lies inside ${outer.root}, which has a task. To work on that one, run the command there.`;
}

export function noTaskError(project: Project): KitError {
  const { root, archives } = project;
  const cause =
    archives.length > 0
      ? `There is no active task in ${root}; finished ones are in ${ARCHIVE_FOLDER} and are not resumed.`
      : `There are no state files (TASK_STATE.md) in ${root}.`;
  const [namesake] = (["state", "handoff"] as const).flatMap(namesakesIn([root]));
  const passedOver = namesake ? ` ${basename(namesake)} does not read as a task's, so it is left alone.` : "";
  return new KitError(
    "not_found",
    `${cause}${passedOver}${outerTaskRemark(project)} Start a task with \`agent-handoff init --goal TEXT\`.`,
  );
}

export function folderNameFor(name: string): string {
  return name.normalize("NFC").trim().replace(/\s+/g, "-");
}

// Checks a project: every task, or one.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside, relativePath } from "../../system/files.ts";
import { readWorkingTree, type WorkingTree } from "../evidence/code.ts";
import type { Document } from "../markdown/document.ts";
import { FILE_KINDS, findProject, type Project, type Task } from "../state/find.ts";
import { checkedDocument, type Documents } from "../state/load.ts";
import { countMarkers, type MarkerCounts } from "../state/model.ts";
import { namedTask, noTaskError } from "../state/select.ts";
import { type Assessment, type AssessOptions, assessTask } from "./assess.ts";
import { findDeletedTasks } from "./deleted-tasks.ts";
import { applySettings, type Finding, runProjectRules } from "./findings.ts";
import { type Base, baseFromEnvironment, HEAD, resolveBase, settingsAt, unknownBaseError } from "./history.ts";
import { readSettings } from "./settings.ts";

export interface CheckRequest extends Pick<AssessOptions, "fresh" | "rerun"> {
  /** A folder in the project, or a state file. */
  path: string;
  task?: string | undefined;
  strict?: boolean | undefined;
  base?: string | undefined;
  allowMissing?: boolean | undefined;
  /** Where the pull request's base is looked for. */
  env?: NodeJS.ProcessEnv | undefined;
  /** A state file's text as an editor holds it, in place of the one on disk. */
  unsaved?: Document | undefined;
}

export interface CheckResult {
  ok: boolean;
  /** Over the active tasks that were checked. */
  counts: MarkerCounts;
  findings: Finding[];
  project: Project;
  assessments: Assessment[];
}

export async function checkState(request: CheckRequest): Promise<CheckResult> {
  const { project, tasks, archives } = findTargets(request);
  const { repository, root } = project;
  const settings = readSettings(root);
  const wantedBase = request.base ?? baseFromEnvironment(request.env ?? {});
  const base = wantedBase === undefined ? undefined : await resolveBase(repository, wantedBase);
  if (request.base !== undefined && !base) throw unknownBaseError(request.base);

  const needsTree = tasks.length > 1 || archives.length > 0 || base !== undefined;
  const tree = needsTree && repository ? readWorkingTree(repository.root, tasks) : undefined;
  const isTouched = base || archives.length > 0 ? await touchedSince(base ?? HEAD, await tree) : undefined;
  const assessments: Assessment[] = [];
  for (const task of [...tasks, ...archives.filter((archive) => isTouched?.(archive))]) {
    const isConcerned = !base || !isTouched || isTouched(task);
    const options = { fresh: request.fresh, base, tree, rerun: isConcerned ? request.rerun : undefined };
    const assessment = await assessTask(task, { ...options, unsaved: unsavedOf(task, request.unsaved) });
    if (!isConcerned) assessment.findings = assessment.findings.map((finding) => ({ ...finding, severity: "note" }));
    assessments.push(assessment);
  }

  const baseSettings = repository && base && (await settingsAt(repository, base, root));
  const missingBase = base || tasks.length + archives.length === 0 ? undefined : wantedBase;
  const isWholeProject = tasks.length + archives.length === project.tasks.length + project.archives.length;
  const states = assessments.map(({ state }) => state);
  const deletedTasks =
    base && isWholeProject && !request.task ? await findDeletedTasks(project, base, await tree, states) : [];
  const aboutProject = runProjectRules(
    root,
    { settings, baseSettings, missingBase, deletedTasks },
    (tasks[0] ?? archives[0])?.files.state,
  );
  const findings = [
    ...assessments.flatMap((assessment) => assessment.findings),
    ...applySettings(aboutProject, settings),
  ];
  const ok = !findings.some(({ severity }) => severity === "error" || (severity === "warning" && request.strict));
  const counts = countMarkers(states.flatMap(({ task, items }) => (task.archived ? [] : items)));
  return { ok, counts, findings, project, assessments };
}

/** A path inside a named task's or an archive's folder means that one alone. */
export function findTargets({ path, task, allowMissing }: CheckRequest): {
  project: Project;
  tasks: Task[];
  archives: Task[];
} {
  const target = resolve(path);
  if (!existsSync(target) && !allowMissing)
    throw new KitError("not_found", `${target} does not exist. Check the path.`);
  const project = findProject(isFolder(target) || !existsSync(target) ? target : dirname(target));
  if (project.tasks.length + project.archives.length === 0) {
    if (!allowMissing)
      throw new KitError(
        "not_found",
        `${noTaskError(project).message} In CI, check-state --allow-missing passes without them.`,
      );
    return { project, tasks: [], archives: [] };
  }
  if (task !== undefined) return { project, tasks: [namedTask(project, task)], archives: [] };
  const encloses = ({ name, folder }: Task): boolean => name !== undefined && isInside(folder, target);
  const isNarrowed = [...project.tasks, ...project.archives].some(encloses);
  const narrow = (all: Task[]): Task[] => (isNarrowed ? all.filter(encloses) : all);
  return { project, tasks: narrow(project.tasks), archives: narrow(project.archives) };
}

/** Undefined outside git. */
async function touchedSince(base: Base, tree: WorkingTree | undefined): Promise<((task: Task) => boolean) | undefined> {
  if (!tree) return undefined;
  const changed = new Set((await tree.changedSince(base.commit)) ?? tree.paths());
  const known = new Set(tree.paths());
  const root = followLinks(tree.root);
  return ({ files, archived }) => {
    const paths = FILE_KINDS.map((kind) => relativePath(root, followLinks(files[kind])));
    // Git cannot say whether files that it ignores have changed.
    return paths.some((path) => changed.has(path)) || (!archived && !paths.some((path) => known.has(path)));
  };
}

function unsavedOf(task: Task, unsaved: Document | undefined): Documents {
  const kind = FILE_KINDS.find((candidate) => task.files[candidate] === unsaved?.path);
  return kind && unsaved ? { [kind]: checkedDocument(unsaved) } : {};
}

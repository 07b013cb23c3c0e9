// Checks a project: every task, or one.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside, relativePath } from "../../system/files.ts";
import { oneLine, shellQuote } from "../../system/text.ts";
import { readCodeAt } from "../evidence/code.ts";
import type { Document } from "../markdown/document.ts";
import { FILE_KINDS, findProject, type Project, type Task } from "../state/find.ts";
import { checkedDocument, type Documents } from "../state/load.ts";
import { isNamed, namedTask, noTaskError } from "../state/select.ts";
import { type Assessment, type AssessOptions, assessTask } from "./assess.ts";
import { findDeletedTasks } from "./deleted-tasks.ts";
import { applySettings, type LocatedFinding, runProjectRules } from "./findings.ts";
import { requireChecked } from "./given-path.ts";
import { baseFromEnvironment, HEAD, type NamedCommit, resolveBase, settingsAt } from "./history.ts";
import { findInnerProjects } from "./inner-projects.ts";
import { readSettings } from "./settings.ts";

export interface CheckRequest extends Pick<AssessOptions, "fresh" | "rerun" | "required"> {
  /** A folder in the project, or a state file. */
  path: string;
  task?: string | undefined;
  strict?: boolean | undefined;
  base?: string | undefined;
  allowMissing?: boolean | undefined;
  /** Take in the archives that have not changed too. */
  withArchives?: boolean | undefined;
  /** Where the pull request's base is looked for. */
  env?: NodeJS.ProcessEnv | undefined;
  /** A state file's text as an editor holds it, in place of the one on disk. */
  unsaved?: Document | undefined;
}

export interface AssessedProject {
  project: Project;
  base: NamedCommit | undefined;
  assessments: Assessment[];
  /** The code as the check read it. Undefined outside git, and if commands may have run since. */
  tree: WorkingTree | undefined;
}

export interface CheckResult extends AssessedProject {
  ok: boolean;
  findings: LocatedFinding[];
  /** Whether the findings take in what the diff says about the tests. */
  isChangeRead?: boolean;
}

/** The tasks and archives to check in one project. */
interface Targets {
  project: Project;
  tasks: Task[];
  archives: Task[];
}

export async function checkState(request: CheckRequest): Promise<CheckResult> {
  const { outer, tree, findInner, start } = findTargets(request);
  const { project } = outer;
  const wantedBase = request.base ?? baseFromEnvironment(request.env ?? {});
  const base = wantedBase === undefined ? undefined : await resolveBase(project.repository, wantedBase);
  if (request.base !== undefined && !base) {
    // If git cannot read the repository, that is the cause to name.
    await tree;
    const advice = "Fetch it, or check its name.";
    throw new KitError(
      "not_found",
      `--base ${oneLine(request.base, 60)} is not a commit in this repository. ${advice}`,
    );
  }

  const assessments = await assessAll(outer, request, base, tree);
  const inner = await findInner();
  for (const targets of inner) {
    const cd = `cd ${shellQuote(relativePath(start, targets.project.root))} && `;
    for (const assessment of await assessAll(targets, request, base, tree)) {
      const findings = assessment.findings.map((found) => ({ ...found, command: found.command && cd + found.command }));
      assessments.push({ ...assessment, findings });
    }
  }

  const states = assessments.map(({ state }) => state);
  const findings = assessments.flatMap((assessment) => assessment.findings);
  const isWhole = !request.task && count(outer) === count(project);
  const deleted = base && isWhole ? await findDeletedTasks(project, start, base, await tree, states) : [];
  const first = [outer, ...inner].find(count);
  for (const targets of [outer, ...inner]) {
    const { root, repository } = targets.project;
    const settings = readSettings(root);
    const context = {
      settings,
      baseSettings: repository && base && (await settingsAt(repository, base, root)),
      missingBase: !base && targets === first ? wantedBase : undefined,
      deletedTasks: targets === outer ? deleted : [],
    };
    const anchor = (targets.tasks[0] ?? targets.archives[0])?.files.state;
    findings.push(...applySettings(runProjectRules(root, context, anchor), context.baseSettings ?? settings));
  }
  const ok = isOk(findings, request.strict);
  return { ok, findings, project, base, assessments, tree: request.rerun ? undefined : await tree };
}

/** Counts are over these, and leave out the archives. */
export function activeTasksOf({ assessments }: CheckResult): Assessment[] {
  return assessments.filter(({ state }) => !state.task.archived);
}

export function isOk(findings: LocatedFinding[], strict: boolean | undefined): boolean {
  return !findings.some(({ severity }) => severity === "error" || (severity === "warning" && strict));
}

async function assessAll(
  { tasks, archives }: Targets,
  request: CheckRequest,
  base: NamedCommit | undefined,
  tree: Promise<WorkingTree> | undefined,
): Promise<Assessment[]> {
  const isTouched = base || archives.length > 0 ? await touchedSince(base ?? HEAD, await tree) : undefined;
  const assessments: Assessment[] = [];
  for (const task of [...tasks, ...archives.filter((archive) => request.withArchives || isTouched?.(archive))]) {
    const isConcerned = !base || !isTouched || isTouched(task);
    const assessment = await assessTask(task, {
      ...request,
      base,
      tree,
      rerun: isConcerned ? request.rerun : undefined,
      unsaved: unsavedOf(task, request.unsaved),
    });
    if (!isConcerned) assessment.findings = assessment.findings.map((finding) => ({ ...finding, severity: "note" }));
    assessments.push({ ...assessment, isConcerned });
  }
  return assessments;
}

function count({ tasks, archives }: Pick<Targets, "tasks" | "archives">): number {
  return tasks.length + archives.length;
}

/**
 * A path inside a named task's or an archive's folder means that one alone. Any other folder takes in the projects
 * below it, which are found later, so that git runs while the outer one is parsed.
 */
function findTargets({ path, task, allowMissing }: CheckRequest): {
  outer: Targets;
  start: string;
  tree: Promise<WorkingTree> | undefined;
  findInner(): Promise<Targets[]>;
} {
  const target = resolve(path);
  if (!existsSync(target) && !allowMissing)
    throw new KitError("not_found", `${target} does not exist. Check the path.`);
  const start = isFolder(target) || !existsSync(target) ? target : dirname(target);
  const project = findProject(start);
  const encloses = ({ name, folder }: Task): boolean => name !== undefined && isInside(folder, target);
  const isNarrowed = [...project.tasks, ...project.archives].some(encloses);
  const narrow = (all: Task[]): Task[] => (isNarrowed ? all.filter(encloses) : all);
  const targetsIn = (within: Project): Targets =>
    task === undefined
      ? { project: within, tasks: narrow(within.tasks), archives: narrow(within.archives) }
      : { project: within, tasks: within.tasks.filter((other) => isNamed(other, task)), archives: [] };

  const outer = targetsIn(project);
  requireChecked(target, project, [...outer.tasks, ...outer.archives]);
  const tree = existsSync(start) || count(project) > 0 ? readCodeAt(start, project.tasks) : undefined;
  const findInner = async (): Promise<Targets[]> => {
    const code = await tree;
    const isSettled = start !== target || isNarrowed || (task !== undefined && count(outer) > 0);
    const inner = code && !isSettled ? findInnerProjects(project, start, code).map(targetsIn).filter(count) : [];
    if (inner.length > 0 || count(outer) > 0) return inner;
    if (task !== undefined && count(project) > 0) namedTask(project, task);
    if (allowMissing) return [];
    const advice = "In CI, check-state --allow-missing passes without them.";
    throw new KitError("not_found", `${noTaskError(project).message} ${advice}`);
  };
  return { outer, start, tree, findInner };
}

/** Undefined outside git. */
async function touchedSince(
  base: NamedCommit,
  tree: WorkingTree | undefined,
): Promise<((task: Task) => boolean) | undefined> {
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

// The tasks of a monorepo's packages, which a check that starts above them must not miss.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isSample } from "../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isInside, relativePath } from "../../system/files.ts";
import { findProject, type Project } from "../state/find.ts";

/** State files in these are someone's sample or someone else's task. */
const NOT_OURS = /(?:^|\/)(?:vendor|third[_-]party|node_modules|\.[^/]+\/(?:skills|plugins)|templates?)\//i;

/** Whether a path, from the folder where the check starts, is where a task of this repository has its TASK_STATE.md. */
export function isTaskPath(path: string, start: string): boolean {
  if (!/(?:^|\/)task[_-]state\.md$/i.test(path) || path.startsWith("../")) return false;
  const folder = path.replace(/\.handoff\/.*|[^/]*$/, "");
  // A package may be called `templates`.
  const isPackage = /(?:^|\/)templates?\/$/.test(folder) && existsSync(join(start, folder, "package.json"));
  return !isSample(folder) && (isPackage || !NOT_OURS.test(folder));
}

/** The projects below `start`, other than `outer`. */
export function findInnerProjects(outer: Project, start: string, tree: WorkingTree): Project[] {
  const projects = new Map<string, Project>();
  const known = new Set([...outer.tasks, ...outer.archives].map(({ files }) => files.state));
  for (const path of tree.paths().filter((name) => /state\.md$/i.test(name) && !tree.isNested(name))) {
    const file = join(tree.root, path);
    if (known.has(file) || !isTaskPath(relativePath(start, file), start)) continue;
    const project = findProject(dirname(file));
    if (project.root !== outer.root && isInside(start, project.root)) projects.set(project.root, project);
  }
  return [...projects.values()].sort((a, b) => a.root.localeCompare(b.root));
}

// The tasks of a monorepo's packages, which a check that starts above them must not miss.
import { basename, dirname, join } from "node:path";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isInside, relativePath } from "../../system/files.ts";
import { findProject, kindNamed, type Project } from "../state/find.ts";
import { isPlaceForTask } from "../state/state-files.ts";

/** The projects below `start`, other than `outer`. */
export function findInnerProjects(outer: Project, start: string, tree: WorkingTree): Project[] {
  const projects = new Map<string, Project>();
  const known = new Set([...outer.tasks, ...outer.archives].map(({ files }) => files.state));
  for (const path of tree.paths().filter((name) => /state\.md$/i.test(name) && !tree.isNested(name))) {
    const file = join(tree.root, path);
    if (known.has(file) || kindNamed(basename(path)) !== "state" || !isPlaceForTask(relativePath(start, file), start))
      continue;
    const project = findProject(dirname(file));
    if (project.root !== outer.root && isInside(start, project.root)) projects.set(project.root, project);
  }
  return [...projects.values()].sort((a, b) => a.root.localeCompare(b.root));
}

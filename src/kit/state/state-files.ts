// Which of a repository's files record the work, and so are no part of it. A name alone does not make one.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isKitData, isSample } from "../../proof/tree/file-kinds.ts";
import { followLinks, relativePath } from "../../system/files.ts";
import { findProject, kindNamed, type Task } from "./find.ts";

/** State files in these are someone's sample or someone else's task. */
const NOT_OURS = /(?:^|\/)(?:vendor|third[_-]party|node_modules|\.[^/]+\/(?:skills|plugins)|templates?)\//i;

/** Whether a task in the folder of `path`, which is from `start`, would be this repository's own. */
export function isPlaceForTask(path: string, start: string): boolean {
  const folder = path.replace(/\.handoff\/.*|[^/]*$/, "");
  // A package may be called `templates`.
  const isPackage = /(?:^|\/)templates?\/$/.test(folder) && existsSync(join(start, folder, "package.json"));
  return !path.startsWith("../") && !isSample(folder) && (isPackage || !NOT_OURS.test(folder));
}

/** A test of paths from `root`. `tasks` are those that the caller knows, whose files may be links to others. */
export function stateFilesIn(root: string, tasks: readonly Task[] = []): (path: string) => boolean {
  const realRoot = followLinks(root);
  const pathsOf = ({ files }: Task): string[] =>
    Object.values(files)
      .flatMap((file) => [join(followLinks(dirname(file)), basename(file)), followLinks(file)])
      .map((file) => relativePath(realRoot, file));
  const verdicts = new Map(tasks.flatMap(pathsOf).map((path) => [path, true]));
  const isOfAnother = (path: string): boolean => {
    const file = join(root, path);
    // One that is gone has nothing to tell by, and `finish` is what removes them.
    if (!existsSync(file)) return true;
    return findProject(dirname(file)).tasks.some(
      (task) => existsSync(task.files.state) && pathsOf(task).includes(path),
    );
  };
  return (path) => {
    if (isKitData(path)) return true;
    if (!verdicts.has(path) && /\.md$/i.test(path) && kindNamed(basename(path)))
      verdicts.set(path, isPlaceForTask(path, root) && isOfAnother(path));
    return verdicts.get(path) ?? false;
  };
}

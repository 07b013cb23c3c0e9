// A task whose files a change deletes is not there to be checked, so its open items are looked up at the base.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { relativePath } from "../../system/files.ts";
import type { DeletedTask } from "../rules/rule.ts";
import { ARCHIVE_FOLDER, kindNamed, PLACES, type Project, TASKS_FOLDER } from "../state/find.ts";
import type { State } from "../state/load.ts";
import { isPlaceForTask } from "../state/state-files.ts";
import { goalOf, itemsIn, type NamedCommit, readAt } from "./history.ts";

/** `start` is the folder that is checked. `present` are the tasks that exist now, and the archives that the change adds. */
export async function findDeletedTasks(
  { root, repository }: Project,
  start: string,
  base: NamedCommit,
  tree: WorkingTree | undefined,
  present: State[],
): Promise<DeletedTask[]> {
  if (!repository || !tree) return [];
  const deleted: DeletedTask[] = [];
  for (const changed of (await tree.changedSince(base.commit)) ?? []) {
    if (kindNamed(posix.basename(changed)) !== "state") continue;
    const path = join(tree.root, changed);
    const name = relativePath(root, path);
    const folder = posix.dirname(name);
    const isInPackage = !name.includes(ARCHIVE_FOLDER) && isPlaceForTask(relativePath(start, path), start);
    if (existsSync(path) || !(isInPackage || PLACES.includes(folder) || posix.dirname(folder) === TASKS_FOLDER))
      continue;
    const before = await readAt(repository, base, path);
    const wasMoved = present.some(
      ({ header, goal, task }) => header.from === relativePath(task.root, path) || goal === goalOf(before),
    );
    const open = before && !wasMoved ? itemsIn(before)?.filter(({ marker }) => marker !== "verified") : undefined;
    if (open?.length) deleted.push({ path, open, since: base.label });
  }
  return deleted;
}

// The working tree as a task sees it: without its own state files.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readWorkingTree, type WorkingTree } from "../../proof/tree/working-tree.ts";
import { isFolder, listFolder } from "../../system/files.ts";
import type { Task } from "../state/find.ts";
import { stateFilesIn } from "../state/state-files.ts";

/** Undefined outside git. A `.git` that git cannot read is an error, since nothing can then be judged. */
export function readCodeAt(folder: string, tasks: readonly Task[] = []): Promise<WorkingTree> | undefined {
  const root = rootAbove(folder);
  const reading = root === undefined ? undefined : readCodeIn(root, tasks);
  // Callers do other work before they wait for it, and may fail first.
  reading?.catch(() => {});
  return reading;
}

/** Unlike `findRepository`, it takes a damaged `.git` too. Codex's sandbox leaves empty ones, which are none. */
function rootAbove(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  if (isFolder(dotGit) ? listFolder(dotGit).length > 0 : existsSync(dotGit)) return folder;
  return dirname(folder) === folder ? undefined : rootAbove(dirname(folder));
}

export function readCodeIn(root: string, tasks: readonly Task[] = []): Promise<WorkingTree> {
  return readWorkingTree(root, stateFilesIn(root, tasks));
}

import { join } from "node:path";
import { stateFilesIn } from "../../kit/state/state-files.ts";
import { isPointerFile } from "../../proof/tree/file-kinds.ts";
import { relativePath } from "../../system/files.ts";
import { uncommittedPaths } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";

const NOT_WORK = /(?:^|\/)(?:node_modules|__pycache__|\.pytest_cache|\.venv)\//;

/**
 * The project's files that differ from HEAD, by their paths from its root. Undefined outside git. `known` are those of
 * the whole repository, from a caller that has them.
 */
export async function uncommittedFiles(root: string, known?: string[]): Promise<string[] | undefined> {
  const repository = findRepository(root);
  if (!repository) return undefined;
  const isState = stateFilesIn(repository.root);
  return (known ?? (await uncommittedPaths(root, ".").catch(() => undefined)))
    ?.filter((path) => path && !NOT_WORK.test(path) && !isState(path) && !isPointerFile(path))
    .map((path) => relativePath(root, join(repository.root, path)))
    .filter((path) => !path.startsWith("../"));
}

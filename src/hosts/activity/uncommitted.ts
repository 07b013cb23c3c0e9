import { basename, join } from "node:path";
import { FILE_NAMES } from "../../kit/state/find.ts";
import { relativePath } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";

const NOT_WORK = /(?:^|\/)(?:\.handoff|node_modules|__pycache__|\.pytest_cache|\.venv)\//;
/** With the two that `init` points from. */
const STATE_FILES: string[] = [...Object.values(FILE_NAMES), "AGENTS.md", "CLAUDE.md"];

/**
 * The project's files that differ from HEAD, by their paths from its root. Undefined outside git. `known` are those of
 * the whole repository, from a caller that has them.
 */
export async function uncommittedFiles(root: string, known?: string[]): Promise<string[] | undefined> {
  const repository = findRepository(root);
  if (!repository) return undefined;
  return (known ?? (await askGit(root)))
    ?.filter((path) => path && !NOT_WORK.test(path) && !STATE_FILES.includes(basename(path)))
    .map((path) => relativePath(root, join(repository.root, path)))
    .filter((path) => !path.startsWith("../"));
}

async function askGit(root: string): Promise<string[] | undefined> {
  const status = await tryGit(root, ["status", "--porcelain", "-z", "--no-renames", "-uall", "."]);
  return status?.split("\0").map((entry) => entry.slice(3));
}

import { basename, join } from "node:path";
import { FILE_NAMES } from "../../kit/state/find.ts";
import { relativePath } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";

const NOT_WORK = /(?:^|\/)(?:\.handoff|node_modules|__pycache__|\.pytest_cache|\.venv)\//;
/** With the two that `init` points from. */
const STATE_FILES: string[] = [...Object.values(FILE_NAMES), "AGENTS.md", "CLAUDE.md"];

/** The project's files that differ from HEAD, by their paths from its root. Undefined outside git. */
export async function uncommittedFiles(root: string): Promise<string[] | undefined> {
  const repository = findRepository(root);
  const status = repository && (await tryGit(root, ["status", "--porcelain", "-z", "--no-renames", "-uall", "."]));
  if (!repository || status === undefined) return undefined;
  return status
    .split("\0")
    .map((entry) => entry.slice(3))
    .filter((path) => path && !NOT_WORK.test(path) && !STATE_FILES.includes(basename(path)))
    .map((path) => relativePath(root, join(repository.root, path)));
}

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unlessFailing } from "./errors.ts";
import { isFolder } from "./files.ts";
import { programToStart } from "./find-program.ts";

export interface Repository {
  /** The top of this working tree. */
  root: string;
  gitFolder: string;
  /** The git folder that linked worktrees share. */
  commonFolder: string;
}

/** Reads the file system instead of starting git, which a hook with nothing to do cannot afford. */
export function findRepository(start: string): Repository | undefined {
  for (let root = resolve(start); ; root = dirname(root)) {
    const gitFolder = gitFolderAt(root);
    if (gitFolder) {
      return { root, gitFolder, commonFolder: resolve(gitFolder, readLine(join(gitFolder, "commondir")) ?? ".") };
    }
    if (dirname(root) === root) return undefined;
  }
}

function gitFolderAt(root: string): string | undefined {
  const dotGit = join(root, ".git");
  if (!existsSync(dotGit)) return undefined;
  const folder = isFolder(dotGit) ? dotGit : resolve(root, readLine(dotGit)?.replace(/^gitdir: /, "") ?? ".git");
  // Codex's sandbox leaves empty `.git` folders behind, so existing is not enough.
  return existsSync(join(folder, "HEAD")) ? folder : undefined;
}

/** The main worktree, for a linked one. Otherwise the repository's own root. */
export function mainWorktreeOf({ root, commonFolder }: Repository): string {
  return basename(commonFolder) === ".git" ? dirname(commonFolder) : root;
}

/** Undefined on a detached HEAD. */
export function currentBranch({ root, gitFolder }: Repository): string | undefined {
  const branch = /^ref: refs\/heads\/(.+)/.exec(readLine(join(gitFolder, "HEAD")) ?? "")?.[1];
  if (branch !== ".invalid") return branch;
  // Repositories that keep their refs in a reftable have this stand-in here, and only git can read the table.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const args = ["--git-dir", gitFolder, "branch", "--show-current"];
  const { stdout } = spawnSync(programToStart("git"), args, {
    cwd: root,
    stdio: ["ignore", "pipe", "ignore"],
    windowsHide: true,
  });
  return stdout?.toString().trim() || undefined;
}

/** The commit of a branch, or of HEAD. Undefined also where only git could tell, as with packed refs. */
export function looseTip(repository: Repository, branch = currentBranch(repository)): string | undefined {
  // As a path, such a name would reach a tag.
  if (branch === "" || branch?.includes("..")) return undefined;
  const file = branch ? join(repository.commonFolder, "refs/heads", branch) : join(repository.gitFolder, "HEAD");
  return /^[\da-f]{40,64}$/.exec(readLine(file) ?? "")?.[0];
}

function readLine(path: string): string | undefined {
  return existsSync(path) ? unlessFailing(() => readFileSync(path, "utf8").trim()) : undefined;
}

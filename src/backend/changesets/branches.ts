// The git side of a ChangeSet.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { inReadingOrder } from "../../proof/tree/patch.ts";
import { KitError } from "../../system/errors.ts";
import { type GitOptions, git, tipOf } from "../../system/git.ts";
import { withLock } from "../../system/lock.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import type { ChangeSet } from "./model.ts";

/** The caller's identity and git settings, for commands that commit or push. Nobody is there to type a password. */
export function asCaller(env: NodeJS.ProcessEnv): GitOptions {
  const settings = Object.entries(env).filter(([name]) => /^(HOME|GIT_(AUTHOR|COMMITTER|CONFIG)_\w+)$/.test(name));
  return { env: { ...Object.fromEntries(settings), GIT_TERMINAL_PROMPT: "0" } };
}

/** Git and the store cannot commit together, so whatever changes both takes turns. */
export function withRepositoryLock<Result>(repository: string, work: () => Promise<Result>): Promise<Result> {
  return withLock(join(localFolder(repository), "changesets.lock"), work);
}

export async function requireTip(repository: string, branch: string): Promise<string> {
  const tip = await tipOf(repository, branch);
  if (tip) return tip;
  throw new KitError(
    "not_found",
    `There is no branch ${branch} in ${repository}. \`git branch\` shows those there are.`,
  );
}

/** The commit under review: the branch's tip, or what was merged, which outlives the branch. */
export async function headOf({ status, approved_commit, repository, source_branch }: ChangeSet): Promise<string> {
  return (status === "merged" && approved_commit) || requireTip(repository, source_branch);
}

/** The target as it is now, or as it was before the merge. */
export async function baseOf({ merge_commit, repository, target_branch }: ChangeSet): Promise<string> {
  return merge_commit ? `${merge_commit}^1` : requireTip(repository, target_branch);
}

/** Code first, so that whoever cuts it short cuts lockfiles and state files. */
export async function diffOf(changeSet: ChangeSet): Promise<string> {
  const range = `${await baseOf(changeSet)}...${await headOf(changeSet)}`;
  const plain = ["--no-color", "--no-ext-diff", "--src-prefix=a/", "--dst-prefix=b/"];
  const patch = await git(changeSet.repository, ["diff", ...plain, range, "--"]);
  return inReadingOrder(`${patch}\n`)
    .map(({ text }) => text)
    .join("")
    .replace(/\n$/, "");
}

/** The worktree that has this branch checked out, wherever it is. */
export async function checkoutOf(repository: string, branch: string): Promise<string | undefined> {
  const entries = (await git(repository, ["worktree", "list", "--porcelain"])).split("\n\n");
  const lines = entries.map((entry) => entry.split("\n")).find((each) => each.includes(`branch refs/heads/${branch}`));
  const folder = lines?.[0]?.slice("worktree ".length);
  return folder && existsSync(join(folder, ".git")) ? folder : undefined;
}

/** Its branch is nearly always in the worktree that was made for it, which can be seen without starting git. */
export async function worktreeOf({ repository, source_branch, worktree_path }: ChangeSet): Promise<string | undefined> {
  const own = findRepository(worktree_path);
  // A clone in its place has a branch of the same name, with other commits.
  const isOurs = own?.root === worktree_path && own.commonFolder === findRepository(repository)?.commonFolder;
  const isThere = isOurs && currentBranch(own) === source_branch;
  return isThere ? worktree_path : checkoutOf(repository, source_branch);
}

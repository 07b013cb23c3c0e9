import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { KitError } from "../../system/errors.ts";
import { git, runGit, tryGit } from "../../system/git.ts";
import { patchSince } from "./snapshot.ts";

/** A working tree in a form that can be rebuilt elsewhere. */
export interface WorkingState {
  commit: string;
  /** The uncommitted changes, untracked files included. */
  patch: Buffer;
}

export async function headCommit(cwd: string): Promise<string> {
  const commit = await tryGit(cwd, ["rev-parse", "--verify", "HEAD^{commit}"]);
  if (commit) return commit;
  throw new KitError(
    "invalid_input",
    `${cwd} is not in a git repository with a commit, so no worktree can be made. Commit first.`,
  );
}

export async function uncommittedWork(cwd: string, scratch: string): Promise<WorkingState> {
  const commit = await headCommit(cwd);
  return { commit, patch: await patchSince(cwd, scratch, commit) };
}

/** On no branch, and without running the repository's hooks. */
export async function createWorktree(
  repository: string,
  folder: string,
  { commit, patch }: WorkingState,
): Promise<void> {
  const add = ["-c", `core.hooksPath=${folder}.no-hooks`, "worktree", "add", "--quiet", "--detach", folder, commit];
  // Git reads every worktree's record, and fails on one that another job is just making or removing.
  await git(repository, add).catch(() => sleep(100).then(() => git(repository, add)));
  await applyPatch(folder, patch);
}

export async function removeWorktree(repository: string, folder: string): Promise<void> {
  if ((await runGit(repository, ["worktree", "remove", "--force", folder])).exitCode === 0) return;
  // Git refuses one that holds submodules. It forgets a missing worktree by itself in time.
  rmSync(folder, { recursive: true, force: true });
}

/** All of the patch or none of it, apart from files that match `skipped`. The index is left alone. */
export async function applyPatch(root: string, patch: Buffer, skipped: string[] = []): Promise<void> {
  if (patch.length > 0) await git(root, ["apply", "--whitespace=nowarn", ...excluding(skipped)], { input: patch });
}

export async function isPatchApplied(root: string, patch: Buffer, skipped: string[]): Promise<boolean> {
  return (
    (await runGit(root, ["apply", "--reverse", "--check", ...excluding(skipped)], { input: patch })).exitCode === 0
  );
}

export function excluding(patterns: string[]): string[] {
  return patterns.map((pattern) => `--exclude=${pattern}`);
}

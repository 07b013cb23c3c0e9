// A worktree's life: where it lies, how it is made from a commit and a patch, and how it goes.

import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { KitError } from "../../system/errors.ts";
import { ensureIgnoredFolder, followLinks, isFolder, listFolder, uniqueToken } from "../../system/files.ts";
import { git, runGit, tipOf, tryGit, uncommittedPaths } from "../../system/git.ts";
import { liveness, processIdentity } from "../../system/process-identity.ts";
import { findRepository, type Repository } from "../../system/repository.ts";
import type { Place } from "../../system/shell.ts";
import { listSome } from "../../system/text.ts";
import { locateStore, userDataFolder } from "../store/location.ts";
import { keepSpares } from "./copies.ts";
import { irreplaceableFiles, type LooseFiles, looseFiles } from "./loose-files.ts";
import { applyPatch, inScratchFolder, patchSince } from "./snapshot.ts";

/** A working tree in a form that can be rebuilt elsewhere. */
export interface WorkingState {
  commit: string;
  /** The uncommitted changes, untracked files included. */
  patch: Buffer;
}

const GITS_OWN =
  /^(?:objects|refs|reftable|logs|hooks|info|branches|modules|worktrees|lfs|r(?:ebase|r)-\w+|sequencer|fsmonitor.*)$/;

/** Outside the project, since test runners and watchers look into every folder of it, hidden and ignored ones too. */
export function worktreesFolder(place: Place): string {
  const project = dirname(dirname(locateStore(place).folder));
  return join(
    userDataFolder(place.env),
    "worktrees",
    `${basename(project).replace(/[^\w-]/g, "")}-${digestOf(project)}`,
  );
}

/** Its real path, which is how hosts and test runners will name it. */
export function pathForWorktree(place: Place, name: string): string {
  return join(followLinks(ensureIgnoredFolder(worktreesFolder(place))), name);
}

export async function headCommit(cwd: string): Promise<string> {
  const commit = await tipOf(cwd);
  if (commit) return commit;
  throw new KitError(
    "invalid_input",
    `${cwd} is not in a git repository with a commit, so no worktree can be made. Commit first.`,
  );
}

export function committed(commit: string): WorkingState {
  return { commit, patch: Buffer.alloc(0) };
}

/** Without `.env` files, nor large untracked ones, which reach a worktree here as plain copies. */
export async function uncommittedWork(cwd: string, loose?: LooseFiles): Promise<WorkingState> {
  const { isClean, large, secret } = loose ?? (await looseFiles(findRepository(cwd)?.root ?? cwd));
  return isClean ? committed(await headCommit(cwd)) : workWithout(cwd, [...large, ...secret]);
}

/** `untracked` are from the top of the working tree. */
export async function workWithout(cwd: string, untracked: string[]): Promise<WorkingState> {
  const commit = await headCommit(cwd);
  return { commit, patch: await inScratchFolder((scratch) => patchSince(cwd, scratch, commit, untracked)) };
}

/**
 * On no branch, and without running hooks. It has a git folder of its own that borrows the repository's objects, refs
 * and settings (`commondir`, in gitrepository-layout). Unlike `git worktree add`, that writes nothing to the user's
 * `.git`: it works in a sandbox, cannot race with another, and leaves no record behind a kill.
 */
export async function createWorktree(root: string, folder: string, { commit, patch }: WorkingState): Promise<void> {
  const repository = findRepository(root);
  if (!repository) throw new KitError("not_found", `${root} is no longer a git repository.`);
  const own = join(folder, ".git");
  mkdirSync(join(own, "info"), { recursive: true });
  writeFileSync(join(own, "HEAD"), `${commit}\n`);
  writeFileSync(join(own, "commondir"), `${repository.commonFolder}\n`);
  if (isFolder(join(repository.commonFolder, "reftable"))) mkdirSync(join(own, "reftable"));
  inheritSettings(repository, own);
  const here = [`--git-dir=${own}`, `--work-tree=${folder}`, "-c", `core.hooksPath=${join(own, "no-hooks")}`];
  await git(folder, [...here, "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit]);
  await applyPatch(folder, patch);
}

/** What git keeps for each checkout: its sparse patterns, and the keys of filters such as git-crypt. */
function inheritSettings({ gitFolder }: Repository, own: string): void {
  for (const name of listFolder(gitFolder)) {
    if (!GITS_OWN.test(name) && isFolder(join(gitFolder, name)))
      symlinkSync(join(gitFolder, name), join(own, name), "junction");
  }
  const [sparse, config] = [join(gitFolder, "info/sparse-checkout"), join(gitFolder, "config.worktree")];
  if (existsSync(sparse)) copyFileSync(sparse, join(own, "info/sparse-checkout"));
  if (!existsSync(config)) return;
  // These two would point git back at the user's files.
  writeFileSync(
    join(own, "config.worktree"),
    readFileSync(config, "utf8").replace(/^\s*(?:worktree|bare)\s*=.*$/gim, ""),
  );
}

/** What removing it would lose. If git cannot tell, it may hold anything. */
export async function reasonToKeep(folder: string): Promise<string | undefined> {
  if (!existsSync(join(folder, ".git"))) return listFolder(folder).length > 0 ? "it holds changes" : undefined;
  if ((await uncommittedPaths(folder).catch(() => undefined))?.length !== 0) return "it holds changes";
  if (existsSync(join(findRepository(folder)?.gitFolder ?? folder, "locked"))) return "git has it locked";
  if (!(await tryGit(folder, ["for-each-ref", "--count=1", "--contains", "HEAD"])))
    return "it holds commits that no branch has";
  const own = await irreplaceableFiles(folder);
  return own.length > 0 ? `it holds ${listSome(own, 5)}, which git ignores` : undefined;
}

export async function removeWorktree(folder: string): Promise<void> {
  keepSpares(folder);
  // Git has a record of a ChangeSet's. If it refuses, it forgets a missing worktree by itself in time.
  if (existsSync(join(folder, ".git")) && !isFolder(join(folder, ".git")))
    await runGit(folder, ["worktree", "remove", "--force", "."]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** A worktree of the repository at `cwd` that nobody else sees, and that is gone afterwards. */
export async function withWorktree<Result>(
  place: Place,
  source: WorkingState,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = pathForScratch(place);
  for (const other of listFolder(dirname(folder))) {
    const owner = /^handoff-scratch-[^-]+-(.+)/.exec(other)?.[1];
    if (owner && liveness(owner) === "dead") await removeWorktree(join(dirname(folder), other)).catch(() => {});
  }
  try {
    await createWorktree(place.cwd, folder, source);
    return await work(folder);
  } finally {
    await removeWorktree(folder);
  }
}

function pathForScratch(place: Place): string {
  const name = `handoff-scratch-${uniqueToken()}-${processIdentity()}`;
  try {
    mkdirSync(pathForWorktree(place, name));
    return pathForWorktree(place, name);
  } catch {
    // A host's sandbox lets nothing be written in the home folder.
    const folder = join(followLinks(tmpdir()), name);
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  }
}

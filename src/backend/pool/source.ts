// The sender's code, in a form from which a worker with another clone can rebuild it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { hasObject, runGit, tipOf, tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { listSome } from "../../system/text.ts";
import { inScratchFolder } from "../worktrees/snapshot.ts";
import { type WorkingState, workWithout } from "../worktrees/worktree.ts";
import { secretFiles } from "./secret-files.ts";

export interface Source extends WorkingState {
  /** The commits that were not pushed, as a git bundle. It may be empty. */
  bundle: Buffer;
}

const MOST_SOURCE_BYTES = 32 * 1024 * 1024;

/** Undefined for a folder that is not in a repository with a commit. */
export async function captureSource(folder: string, notify?: (line: string) => void): Promise<Source | undefined> {
  const root = findRepository(folder)?.root;
  if (!root || !(await tipOf(root))) return undefined;
  const secrets = await secretFiles(root);
  if (secrets.length > 0)
    notify?.(`Not sent, since they may hold secrets: ${listSome(secrets, 10)}. To send one, \`git add\` it.`);
  const [work, bundle] = await Promise.all([workWithout(root, secrets), unpushedCommits(root)]);
  if (work.patch.length + bundle.length <= MOST_SOURCE_BYTES) return { ...work, bundle };
  throw new KitError(
    "limit_exceeded",
    `The uncommitted and unpushed work in ${root} is over the limit of 32 MB for a pool job. ` +
      "Push it, or add large files to .gitignore.",
  );
}

async function unpushedCommits(root: string): Promise<Buffer> {
  // With no remote, that would be the whole history. The workers' clones then come from this one, and can fetch.
  if (!(await tryGit(root, ["for-each-ref", "--count=1", "refs/remotes"]))) return Buffer.alloc(0);
  // Git refuses to make an empty bundle.
  const { exitCode, stdout } = await runGit(root, ["bundle", "create", "-", "HEAD", "--not", "--remotes"]);
  return exitCode === 0 ? stdout : Buffer.alloc(0);
}

/** Gets the sender's commit into a clone. It moves none of that clone's own branches. */
export async function obtainCommit(clone: string, { commit, bundle }: Source): Promise<void> {
  const fetch = (...args: string[]): Promise<unknown> =>
    runGit(clone, ["fetch", "--quiet", ...args], { env: { GIT_TERMINAL_PROMPT: "0" } });
  const unbundle = (): Promise<unknown> =>
    inScratchFolder((scratch) => {
      writeFileSync(join(scratch, "commits"), bundle);
      return runGit(clone, ["bundle", "unbundle", join(scratch, "commits")]);
    });
  const isThere = (): Promise<boolean> => hasObject(clone, `${commit}^{commit}`);
  if (await isThere()) return;
  for (const attempt of [unbundle, () => fetch("--all"), unbundle, () => fetch("origin", commit)]) {
    await attempt();
    if (await isThere()) return;
  }
  throw new KitError(
    "not_found",
    `The worker's clone ${clone} lacks the sender's commit ${commit} and cannot fetch it. ` +
      "Push that commit. If the pool serves several projects, give each a capability of its own.",
  );
}

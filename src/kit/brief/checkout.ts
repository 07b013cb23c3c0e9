// Where the work lies in git: what a successor on another machine would not get.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isTouchedByInit } from "../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { tryGit } from "../../system/git.ts";
import { currentBranch, type Repository } from "../../system/repository.ts";
import { listSome, plural } from "../../system/text.ts";

export interface Checkout {
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Code that differs from HEAD, untracked files too. */
  uncommitted: string[];
  /** Commits that no remote has, as of the last fetch. Null with no remote. */
  unpushed: number | null;
  /** A merge or the like that was begun and not ended. */
  unfinished: string | null;
}

const UNFINISHED = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export async function readCheckout(repository: Repository, reading: Promise<WorkingTree>): Promise<Checkout> {
  const config = join(repository.commonFolder, "config");
  const hasRemote = existsSync(config) && /^\s*\[remote /m.test(readFileSync(config, "utf8"));
  const counting = hasRemote
    ? tryGit(repository.root, ["rev-list", "--count", "HEAD", "--not", "--remotes"])
    : undefined;
  const tree = await reading;
  const [changed, count] = await Promise.all([tree.changedSince("HEAD"), counting]);
  return {
    branch: currentBranch(repository) ?? null,
    uncommitted: (changed ?? tree.paths()).filter((path) => tree.counts(path) && !isTouchedByInit(path)),
    unpushed: count === undefined ? null : Number(count),
    unfinished: Object.entries(UNFINISHED).find(([name]) => existsSync(join(repository.gitFolder, name)))?.[1] ?? null,
  };
}

export function describeCheckout({ branch, uncommitted, unpushed, unfinished }: Checkout): string {
  return [
    branch === null ? "detached HEAD" : `branch ${branch}`,
    unfinished && `a ${unfinished} is unfinished`,
    unpushed && `${plural(unpushed, "commit")} not pushed`,
    uncommitted.length > 0 && `uncommitted: ${listSome(uncommitted)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

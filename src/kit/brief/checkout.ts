// Where the work lies in git: what a successor on another machine would not get.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isTouchedByInit } from "../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { tryGit } from "../../system/git.ts";
import { currentBranch, type Repository } from "../../system/repository.ts";
import { listSome, plural } from "../../system/text.ts";

export interface Checkout {
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Code that differs from HEAD, untracked files too. */
  uncommitted: string[];
  /** Those in a line, with any unfinished merge, and the commits that no remote had at the last fetch. */
  summary: string;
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
  const [changed, unpushed] = await Promise.all([tree.changedSince("HEAD"), counting]);
  const branch = currentBranch(repository);
  const uncommitted = (changed ?? tree.paths()).filter((path) => tree.counts(path) && !isTouchedByInit(path));
  const unfinished = Object.entries(UNFINISHED).find(([name]) => existsSync(join(repository.gitFolder, name)))?.[1];
  const facts = [
    branch ? `branch ${branch}` : "detached HEAD",
    unfinished && `a ${unfinished} is unfinished`,
    Number(unpushed) > 0 && `${plural(Number(unpushed), "commit")} not pushed`,
    uncommitted.length > 0 && `uncommitted: ${listSome(uncommitted)}`,
  ];
  return { branch, uncommitted, summary: facts.filter(Boolean).join("; ") };
}

// Where a task began, and what it has changed since.
import { type Base, BEFORE_FIRST_COMMIT, baseSince, forkPoint } from "../../proof/change/base.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isAncestor, isShallow, tipOf, tryGit } from "../../system/git.ts";
import type { Repository } from "../../system/repository.ts";
import type { State } from "../state/load.ts";

/** As the state files write it. */
export async function shortHead(root: string): Promise<string | undefined> {
  return (await tipOf(root))?.slice(0, 12);
}

export async function changedByTask(state: State, repository: Repository, tree: WorkingTree): Promise<string[]> {
  const { commit } = await baseOfTask(state, repository);
  return commit === BEFORE_FIRST_COMMIT ? tree.paths() : ((await tree.changedSince(commit)) ?? []);
}

const bases = new WeakMap<State, Promise<Base>>();

/** Its commit is one that this clone has, or `BEFORE_FIRST_COMMIT`. Git is asked once for each reading of the task. */
export function baseOfTask(state: State, repository: Repository): Promise<Base> {
  const base = bases.get(state) ?? findBase(state, repository);
  bases.set(state, base);
  return base;
}

async function findBase({ header: { start }, task }: State, repository: Repository): Promise<Base> {
  const { root } = repository;
  const head = await shortHead(root);
  if (!head) return { commit: BEFORE_FIRST_COMMIT };
  const isBehind = async (commit: string | undefined): Promise<boolean> =>
    commit === BEFORE_FIRST_COMMIT ||
    commit === head ||
    (commit !== undefined && (await isAncestor(root, commit, "HEAD")));
  const [fork, hasStart] = await Promise.all([forkPoint(repository, start), isBehind(start)]);
  if (start && hasStart)
    return start === head ? { commit: fork ?? start } : baseSince(repository, start, fork, Object.values(task.files));
  if (fork) return { commit: fork };
  // Hand-written files name no start, and a squash or a shallow clone loses it.
  const added = await tryGit(task.root, ["log", "-1", "--format=%H", "--diff-filter=A", "--", task.files.state]);
  const before = added && (await tryGit(root, ["rev-parse", "--quiet", "--verify", `${added}^`]));
  if (before || !added) return { commit: before || head };
  return (await isShallow(root)) ? { commit: added, isMissing: true } : { commit: head };
}

// Where a task began, and what it has changed since.

import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { isAncestor, tryGit } from "../../system/git.ts";
import { currentBranch, type Repository } from "../../system/repository.ts";
import type { State } from "../state/load.ts";

/** The header's `start` for a task that began before the first commit. */
export const BEFORE_FIRST_COMMIT = "none";

const DEFAULT_NAMES = ["main", "master", "trunk"];
/** Work forks from these, whether or not there is a `main` too. */
const INTEGRATION_NAMES = ["develop", "development", "dev"];

export function headCommit(root: string): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--quiet", "--verify", "--short=12", "HEAD^{commit}"]);
}

export async function changedByTask(state: State, repository: Repository, tree: WorkingTree): Promise<string[]> {
  const base = await baseOfTask(state, repository);
  return base === BEFORE_FIRST_COMMIT ? tree.paths() : ((await tree.changedSince(base)) ?? []);
}

const bases = new WeakMap<State, Promise<string>>();

/** A commit that this clone has, or `BEFORE_FIRST_COMMIT`. Git is asked once for each reading of the task. */
export function baseOfTask(state: State, repository: Repository): Promise<string> {
  const base = bases.get(state) ?? findBase(state, repository);
  bases.set(state, base);
  return base;
}

async function findBase({ header, task }: State, repository: Repository): Promise<string> {
  const { root } = repository;
  const head = await headCommit(root);
  if (!head) return BEFORE_FIRST_COMMIT;
  const base = (await forkPoint(repository)) ?? header.start;
  if (base === BEFORE_FIRST_COMMIT || (base && (await isAncestor(root, base, "HEAD")))) return base;
  // Hand-written files name no start, and a squash or a shallow clone loses it.
  const added = await tryGit(task.root, ["log", "-1", "--format=%H", "--diff-filter=A", "--", task.files.state]);
  return (added && (await tryGit(root, ["rev-parse", "--quiet", "--verify", `${added}^`]))) || head;
}

/** Where this branch left the default one. Undefined on the default branch itself, or if there is none. */
export async function forkPoint(repository: Repository): Promise<string | undefined> {
  const { root } = repository;
  const branch = currentBranch(repository);
  const listed = await tryGit(root, ["for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"]);
  const lines = (listed ?? "").split("\n").map((line) => line.split(" "));
  const nameOf = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
  const refs = lines.flatMap(([ref, target]) => (ref && !target ? [ref] : []));
  const remoteHead = lines.find(([ref]) => ref === "refs/remotes/origin/HEAD")?.[1];
  const name = [...(remoteHead ? [nameOf(remoteHead)] : []), ...DEFAULT_NAMES, ...INTEGRATION_NAMES].find((candidate) =>
    refs.some((ref) => nameOf(ref) === candidate),
  );
  if (name === branch) return undefined;
  if (!name)
    return (
      branch &&
      createdFrom(
        root,
        branch,
        refs.filter((ref) => nameOf(ref) !== branch),
      )
    );
  const trunks = refs.filter((ref) => nameOf(ref) !== branch && [name, ...INTEGRATION_NAMES].includes(nameOf(ref)));
  const base = await tryGit(root, ["merge-base", "HEAD", ...trunks]);
  const isDetachedOnDefault = !branch && base === (await tryGit(root, ["rev-parse", "HEAD"]));
  return isDetachedOnDefault ? undefined : base;
}

/** With no usual name to go by: where the branch was made, or after a rebase where it meets the others. */
async function createdFrom(root: string, branch: string, others: string[]): Promise<string | undefined> {
  const reflog = await tryGit(root, ["reflog", "show", "--format=%H %gs", `refs/heads/${branch}`, "--"]);
  const [, commit, source = ""] = /^(\w+) branch: Created from (.*)$/.exec(reflog?.split("\n").at(-1) ?? "") ?? [];
  if (!commit || others.length === 0 || source.endsWith(`/${branch}`)) return undefined;
  return (await isAncestor(root, commit, "HEAD")) ? commit : tryGit(root, ["merge-base", "HEAD", ...others]);
}

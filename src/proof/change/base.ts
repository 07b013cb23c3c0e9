// Where a change begins. Commits of a lower branch, of a release branch, or pulled from others are no part of it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isAncestor, tipOf, tryGit } from "../../system/git.ts";
import { currentBranch, looseTip, type Repository } from "../../system/repository.ts";

/** Stands for a commit where work began before the first one. */
export const BEFORE_FIRST_COMMIT = "none";

export interface Base {
  /** A commit or a tree. */
  commit: string;
  /** Others' commits that came after some of the change's own, oldest first. */
  others?: string[] | undefined;
  /** The true base is beyond a shallow clone's history, and `commit` is as far back as can be seen. */
  isMissing?: boolean | undefined;
  /** For a tree that is kept outside the repository's own objects. */
  gitEnv?: NodeJS.ProcessEnv | undefined;
}

export const BASE_IS_MISSING = "the base is missing from this shallow clone; `git fetch --unshallow` brings it";

export const DEFAULT_NAMES = ["main", "master", "trunk"];
/** Work forks from these, whether or not there is a `main` too. */
const INTEGRATION_NAMES = ["develop", "development", "dev"];
const RELEASE_NAME = /^(?:releases?|stable|maint(?:enance)?|support)\b|^v?\d+\.(?:\d+|x)/;
const MOST_LOWER_BRANCHES = 20;

async function linesOf(root: string, ...args: string[]): Promise<string[]> {
  return (await tryGit(root, args))?.split("\n").filter(Boolean) ?? [];
}

/** Each local and remote branch, as its ref and that field of `for-each-ref`. */
async function listBranches(root: string, field: string, ...filter: string[]): Promise<string[][]> {
  const format = `--format=%(refname) %(${field})`;
  const lines = await linesOf(root, "for-each-ref", format, ...filter, "refs/heads", "refs/remotes");
  return lines.map((line) => line.split(" "));
}

function nameOf(ref: string): string {
  return ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
}

/**
 * Where this branch left the one below it. Undefined on the default branch itself, or if there is none. The work is known
 * to be this branch's from `start` on. With `isOfStack`, where the branches that it is stacked on left the default one.
 */
export async function forkPoint(
  repository: Repository,
  start?: string,
  { isOfStack = false } = {},
): Promise<string | undefined> {
  const { root } = repository;
  const branch = currentBranch(repository);
  // Only a remote's HEAD can name another default, and beside a loose branch that would be a file too.
  const hasRemoteHead = existsSync(join(repository.commonFolder, "refs/remotes/origin/HEAD"));
  if (branch === DEFAULT_NAMES[0] && !hasRemoteHead && looseTip(repository)) return undefined;
  const lines = await listBranches(root, "symref");
  const refs = lines.flatMap(([ref, target]) => (ref && !target ? [ref] : []));
  const remoteHead = lines.find(([ref]) => ref === "refs/remotes/origin/HEAD")?.[1];
  const name = [...(remoteHead ? [nameOf(remoteHead)] : []), ...DEFAULT_NAMES, ...INTEGRATION_NAMES].find((candidate) =>
    refs.some((ref) => nameOf(ref) === candidate),
  );
  // A clone of a clone takes whichever branch was checked out there for the default.
  const trunkName =
    name === branch && !DEFAULT_NAMES.concat(INTEGRATION_NAMES).includes(name ?? "")
      ? DEFAULT_NAMES.find((each) => refs.some((ref) => nameOf(ref) === each))
      : name;
  if ((trunkName ?? name) === branch) return undefined;
  const others = refs.filter((ref) => nameOf(ref) !== branch);
  if (!trunkName) return branch && createdFrom(root, branch, others);
  const trunks = others.filter((ref) => [trunkName, ...INTEGRATION_NAMES].includes(nameOf(ref)));
  const base = await tryGit(root, ["merge-base", "HEAD", ...trunks]);
  if (!branch || !base) return base === (await tipOf(root)) ? undefined : base;
  if (isOfStack || others.length === trunks.length) return base;
  const reflog = await readReflog(root, `refs/heads/${branch}`);
  const own = new Set([...madeIn(reflog), ...(await inheritedWork(root, reflog, start))]);
  const lower = await lowerBranches(root, { branch, reflog, own }, base, start);
  return lower[0] ? tryGit(root, ["merge-base", "HEAD", ...trunks, ...lower]) : base;
}

/** What was committed here between `start` and the making of the branch. A new branch does not disown it. */
async function inheritedWork(root: string, reflog: ReflogEntry[], start: string | undefined): Promise<string[]> {
  const created = reflog.at(-1)?.commit;
  if (!start || !created || created.startsWith(start)) return [];
  const commits = await linesOf(root, "rev-list", "--first-parent", "--ancestry-path", `${start}..${created}`);
  const made = commits[0] ? madeIn(await readReflog(root, "HEAD")) : new Set();
  return commits.filter((commit) => made.has(commit));
}

/** The branches that this one is stacked on. A backup of it, or one stacked on it, shares commits that were made here. */
async function lowerBranches(
  root: string,
  { branch, reflog, own }: { branch: string; reflog: ReflogEntry[]; own: Set<string> },
  base: string,
  start: string | undefined,
): Promise<string[]> {
  const commits = await linesOf(root, "rev-list", "--first-parent", `${base}..HEAD`);
  const oldest = commits.at(-1);
  if (!oldest) return [];
  const sharing = await listBranches(root, "objectname", "--contains", oldest);
  const isLocal =
    /^branch: Created from /.test(reflog.at(-1)?.action ?? "") && !reflog.at(-1)?.action.endsWith(`/${branch}`);
  const isOwn = (commit: string, index: number): boolean =>
    own.has(commit) || (start !== undefined && index < commits.findIndex((each) => each.startsWith(start)));
  const earliestOwn = commits.findLastIndex(isOwn);
  const lower: string[] = [];
  for (const [ref = "", tip] of sharing.slice(0, MOST_LOWER_BRANCHES)) {
    if (nameOf(ref) === branch || ref.endsWith("/HEAD")) continue;
    const shared = await tryGit(root, ["merge-base", "HEAD", ref]);
    const place = commits.indexOf(shared ?? "");
    const isBelow = isLocal || (place !== 0 && (shared === tip || RELEASE_NAME.test(nameOf(ref))));
    if (isBelow && (place === -1 ? isLocal && !own.has(shared ?? "") && !start : place > earliestOwn)) lower.push(ref);
  }
  return lower;
}

interface ReflogEntry {
  commit: string;
  action: string;
}

/** Newest first. */
async function readReflog(root: string, ref: string): Promise<ReflogEntry[]> {
  const lines = await linesOf(root, "reflog", "show", "--format=%H %gs", ref, "--");
  return lines.map((line) => ({ commit: line.replace(/ .*/, ""), action: line.replace(/^\S+ /, "") }));
}

function madeIn(reflog: ReflogEntry[]): Set<string> {
  const isMade = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|reword|squash|fixup|continue)\)/;
  return new Set(reflog.flatMap(({ commit, action }) => (isMade.test(action) ? commit : [])));
}

/** With no usual name to go by: where the branch was made, or after a rebase where it meets the others. */
async function createdFrom(root: string, branch: string, others: string[]): Promise<string | undefined> {
  const { commit, action = "" } = (await readReflog(root, `refs/heads/${branch}`)).at(-1) ?? {};
  if (!commit || others.length === 0 || !action.startsWith("branch: Created") || action.endsWith(`/${branch}`))
    return undefined;
  return (await isAncestor(root, commit, "HEAD")) ? commit : tryGit(root, ["merge-base", "HEAD", ...others]);
}

/** The base of work that began at `start`, an ancestor of HEAD. `fork` is its `forkPoint`. */
export async function baseSince(
  repository: Repository,
  start: string,
  fork: string | undefined,
  records: string[],
): Promise<Base> {
  const { root } = repository;
  const branch = currentBranch(repository);
  const [passed, reflog] = await Promise.all([
    fork && !fork.startsWith(start) ? linesOf(root, "rev-list", `${start}..${fork}`) : [],
    readReflog(root, branch ? `refs/heads/${branch}` : "HEAD"),
  ]);
  const inherited = branch && passed[0] ? await inheritedWork(root, reflog, start) : [];
  const foreign = passed.filter((commit) => !inherited.includes(commit));
  const commit = foreign.length < passed.length ? start : (fork ?? start);
  return withoutOthers(root, commit, { start, records, foreign, onBranch: madeIn(reflog) });
}

/**
 * Takes out of the change what others committed since `start`. A commit is the work's own if it was made here, or by
 * someone who kept the work's `records` in another clone.
 */
async function withoutOthers(
  root: string,
  commit: string,
  { start, records, foreign, onBranch }: { start: string; records: string[]; foreign: string[]; onBranch: Set<string> },
): Promise<Base> {
  const range = ["HEAD", "--not", ...[commit, start].filter((each) => each !== BEFORE_FIRST_COMMIT)];
  const log = await linesOf(root, "log", "--reverse", "--topo-order", "--no-merges", "--format=%H %ae", ...range, "--");
  const commits = log.map((line) => ({ id: line.replace(/ .*/, ""), author: line.replace(/^\S+ ?/, "") }));
  if (commits.every(({ id }) => onBranch.has(id) && !foreign.includes(id))) return { commit };
  const [inClone, recording, identity] = await Promise.all([
    readReflog(root, "HEAD").then(madeIn),
    linesOf(root, "log", "--format=%H", "--full-history", "--no-merges", ...range, "--", ...records),
    tryGit(root, ["var", "GIT_AUTHOR_IDENT"]),
  ]);
  const keepers = commits.filter(({ id }) => recording.includes(id));
  const isOwn = ({ id, author }: (typeof commits)[number]): boolean =>
    onBranch.has(id) ||
    keepers.some((keeper) => keeper.author === author && (inClone.has(id) || !inClone.has(keeper.id))) ||
    ((inClone.has(id) || inClone.size + keepers.length === 0) && !identity) ||
    (inClone.has(id) && (identity?.includes(`<${author}>`) ?? false));
  const others = commits.filter((each) => foreign.includes(each.id) || !isOwn(each)).map(({ id }) => id);
  const newest = others.at(-1);
  if (!newest) return { commit };
  // Most often they all lie below the work, and the newest can simply be the base.
  const floor = commit === BEFORE_FIRST_COMMIT ? [] : [commit];
  const below = await linesOf(root, "rev-list", "--no-merges", newest, "--not", ...floor);
  const isBeneath = below.length === others.length && (!floor[0] || (await isAncestor(root, commit, newest)));
  return isBeneath && below.every((id) => others.includes(id)) ? { commit: newest } : { commit, others };
}

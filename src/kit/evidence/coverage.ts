// Decides which files a run covers.
import { posix, resolve } from "node:path";
import picomatch from "picomatch";
import { KitError } from "../../system/errors.ts";
import { followLinks, relativePath } from "../../system/files.ts";
import { isAncestor, tryGit } from "../../system/git.ts";
import { currentBranch, type Repository } from "../../system/repository.ts";
import type { State } from "../state/load.ts";
import { wordsOf } from "../text/commands.ts";
import type { WorkingTree } from "./code.ts";
import type { CoveredFile, Fingerprint } from "./fingerprint.ts";
import { globMatcher } from "./globs.ts";

export interface CoverageRequest {
  command: string;
  /** Absolute. */
  cwd: string;
  /** From the repository's root. They replace everything else. */
  globs: string[];
  /** What earlier evidence for the same items covered. A lost base or a merge must not shrink that. */
  coveredBefore: string[];
}

/** The header's `start` for a task that began before the first commit. */
export const BEFORE_FIRST_COMMIT = "none";

export async function takeFingerprint(
  state: State,
  repository: Repository,
  tree: WorkingTree,
  request: CoverageRequest,
): Promise<Fingerprint> {
  const commit = await headCommit(tree.root);
  const paths =
    request.globs.length > 0
      ? matching(tree, request.globs)
      : await defaultCoverage(state, repository, tree, request, commit);
  return { digest: tree.digest, commit, files: paths && (await describeFiles(tree, paths, commit)) };
}

export function headCommit(root: string): Promise<string | undefined> {
  return tryGit(root, ["rev-parse", "--quiet", "--verify", "--short=12", "HEAD^{commit}"]);
}

export async function describeFiles(
  tree: WorkingTree,
  paths: string[],
  head: string | undefined,
): Promise<CoveredFile[]> {
  const added =
    head && (await tryGit(tree.root, ["diff-index", "--cached", "--name-only", "--diff-filter=A", "-z", head, "--"]));
  const staged = new Set(added?.split("\0"));
  return [...new Set(paths)].sort().map((path) => ({
    path,
    hash: tree.hashOf(path),
    isUncommitted: !head || tree.untracked.has(path) || staged.has(path),
  }));
}

function matching(tree: WorkingTree, globs: string[]): string[] {
  const paths = tree
    .paths()
    .filter(globMatcher(globs))
    .filter((path) => tree.counts(path) || globs.includes(path));
  if (paths.length > 0) return paths;
  throw new KitError(
    "invalid_input",
    `--covers ${globs.join(" ")} matches no file that git would track. Check the pattern.`,
  );
}

/** Turns a pattern as typed in `cwd` into one from the repository's root. */
export function globFromRoot(glob: string, cwd: string, root: string): string {
  const negation = glob[0] === "!" ? "!" : "";
  const pattern = glob.slice(negation.length);
  const fromRoot = posix.isAbsolute(pattern)
    ? relativePath(root, pattern)
    : posix.join(relativePath(root, cwd), pattern);
  return negation + fromRoot.replace(/\/$/, "").replace(/^\.?$/, "**");
}

/** Undefined for the whole tree. */
async function defaultCoverage(
  state: State,
  repository: Repository,
  tree: WorkingTree,
  request: CoverageRequest,
  head: string | undefined,
): Promise<string[] | undefined> {
  const changed = (head ? await changedByTask(state, repository, tree) : tree.paths()).filter(tree.counts);
  const paths = [...changed, ...request.coveredBefore.filter((path) => tree.hashOf(path) !== undefined)];
  return paths.length === 0 ? undefined : [...paths, ...namedFiles(tree, request)];
}

function namedFiles(tree: WorkingTree, { command, cwd }: CoverageRequest): string[] {
  const named = new Set(
    wordsOf(command).map((word) => relativePath(followLinks(tree.root), resolve(followLinks(cwd), word))),
  );
  const patterns = [...named].filter((word) => word.includes("*") && /^[\w*./-]+$/.test(word) && /\w/.test(word));
  const isMatch = patterns.length > 0 ? picomatch(patterns, { dot: true }) : () => false;
  const isStateFile = (path: string): boolean => !tree.counts(path) && !/(?:AGENTS|CLAUDE)\.md$/.test(path);
  return tree.paths().filter((path) => (named.has(path) || isMatch(path)) && !isStateFile(path));
}

export async function changedByTask(state: State, repository: Repository, tree: WorkingTree): Promise<string[]> {
  const base = (await mergeBaseWithDefault(repository)) ?? state.header.start;
  if (base === BEFORE_FIRST_COMMIT) return tree.paths();
  if (base && (await isAncestor(tree.root, base, "HEAD"))) return (await tree.changedSince(base)) ?? [];
  // Hand-written files name no start, and a squash or a shallow clone loses it.
  const added = await tryGit(state.task.root, [
    "log",
    "-1",
    "--format=%H",
    "--diff-filter=A",
    "--",
    state.task.files.state,
  ]);
  return (added && (await tree.changedSince(`${added}^`))) || ((await tree.changedSince("HEAD")) ?? []);
}

/** Undefined on the default branch itself, or if there is none. */
async function mergeBaseWithDefault(repository: Repository): Promise<string | undefined> {
  const { root } = repository;
  const remoteHead = await tryGit(root, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const names = [...(remoteHead ? [remoteHead.replace(/^origin\//, "")] : []), "main", "master", "trunk"];
  const refsOf = (name: string): string[] => [`refs/heads/${name}`, `refs/remotes/origin/${name}`];
  const existing =
    (await tryGit(root, ["for-each-ref", "--format=%(refname)", ...names.flatMap(refsOf)]))?.split("\n") ?? [];
  const name = names.find((candidate) => refsOf(candidate).some((ref) => existing.includes(ref)));
  const branch = currentBranch(repository);
  if (!name || name === branch) return undefined;
  const base = await tryGit(root, ["merge-base", "HEAD", ...refsOf(name).filter((ref) => existing.includes(ref))]);
  const isDetachedOnDefault = !branch && base === (await tryGit(root, ["rev-parse", "HEAD"]));
  return isDetachedOnDefault ? undefined : base;
}

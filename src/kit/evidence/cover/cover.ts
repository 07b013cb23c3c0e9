// Decides which files a run covers.
import { join } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import { isProse, isSample, isSource, manifestsAbove, scopeOfManifest } from "../../../proof/tree/file-kinds.ts";
import { HASH_LENGTH, type WorkingTree } from "../../../proof/tree/working-tree.ts";
import { KitError } from "../../../system/errors.ts";
import { followLinks } from "../../../system/files.ts";
import { tryGit } from "../../../system/git.ts";
import type { Repository } from "../../../system/repository.ts";
import { wordsOf } from "../../../system/shell-words.ts";
import { type Evidence, RECENT_ENTRIES } from "../../state/evidence-log.ts";
import type { State } from "../../state/load.ts";
import { readCodeIn } from "../code.ts";
import { type Basis, type Fingerprint, LISTS_FOLDER } from "../fingerprint.ts";
import { fingerprintOf, unlistedIn } from "../freshness.ts";
import { globMatcher } from "../globs.ts";
import { changedByTask, headCommit } from "../task-changes.ts";
import { type RunChanges, sortChanges } from "./outputs.ts";
import { filesAmong, filesRead, mentionedBy, pathsNamed, projectPath, throughLinks } from "./reads.ts";
import { findScans } from "./scans.ts";

export interface FinishedRun {
  command: string;
  /** Absolute. */
  cwd: string;
  /** The code as the run began. */
  before: WorkingTree;
  trace: Trace | undefined;
  isPass: boolean;
}

export interface Coverage {
  changedByRun: string[];
  /** `globs` replace everything else. `earlier` is the items' last evidence: a lost base must not shrink its cover. */
  fingerprint(globs: string[], earlier: Evidence[]): Fingerprint;
}

interface Facts extends FinishedRun, RunChanges {
  /** What the task had changed. */
  own: Set<string>;
  /** What the task's other checks write. */
  othersOutputs: Set<string>;
}

interface Cover {
  basis: Basis;
  paths: string[];
  scans?: string[];
}

export async function coverRun(state: State, repository: Repository, run: FinishedRun): Promise<Coverage> {
  const { task, evidence: log } = state;
  const { before, trace } = run;
  const [after, commit, changed, ignoredList] = await Promise.all([
    readCodeIn(before.root, [task]),
    headCommit(before.root),
    changedByTask(state, repository, before),
    tryGit(task.root, ["check-ignore", `${LISTS_FOLDER}/list.txt`]),
  ]);
  const recent = log.entries.slice(-RECENT_ENTRIES).map((entry) => fingerprintOf(log.read(entry), task.root));
  const othersOutputs = new Set(recent.flatMap((fingerprint) => fingerprint?.outputs ?? []));
  const own = new Set([...changed, ...before.untracked]);
  const facts: Facts = { ...run, ...sortChanges(before, after, trace, othersOutputs), own, othersOutputs };

  const hashOf = (path: string): string | undefined =>
    facts.changed.includes(path) && !facts.rewritten.has(path)
      ? before.ids.get(path)?.slice(0, HASH_LENGTH)
      : after.hashOf(path);
  const fingerprint = (globs: string[], earlier: Evidence[]): Fingerprint => {
    const kept = earlier.flatMap((evidence) => (evidence.globs.length > 0 ? [] : ownFilesOf(evidence, task.root)));
    const {
      basis,
      paths,
      scans = [],
    }: Cover = globs.length > 0 ? { basis: "patterns", paths: filesMatching(before, globs) } : chooseCover(facts, kept);
    const linked = throughLinks(after, paths, basis === "patterns" ? undefined : trace?.read);
    const files = [...new Set(linked)]
      .filter((path) => !facts.outputs.has(path) && !after.isState(path))
      .sort()
      // No base can vouch for a file that git does not have.
      .map((path) => ({ path, hash: hashOf(path), isOwn: own.has(path) || !before.ids.has(path) }));
    for (const [folder, head] of after.submoduleCommits()) {
      const inside = files.filter(({ path }) => path.startsWith(`${folder}/`));
      const isOwn = inside.some((file) => file.isOwn);
      if (inside.length > 0) files.push({ path: `${folder}/`, hash: head.slice(0, HASH_LENGTH), isOwn });
    }
    const others = basis === "tree" ? [...othersOutputs].filter((path) => own.has(path)) : [];
    const outputs = [...new Set([...facts.changed, ...facts.outputs, ...others])].filter(after.counts).sort();
    const taken = { digest: after.digest, commit, basis, files, scans, outputs, isInline: ignoredList !== undefined };
    // A failure vouches for nothing, and the next traced run takes nothing from it.
    if (!run.isPass && basis === "reads") return { ...taken, files: [], scans: [] };
    return basis === "tree" ? { ...taken, rest: after.digestOf(unlistedIn(taken, after)) } : taken;
  };
  return { changedByRun: facts.changed, fingerprint };
}

function ownFilesOf(evidence: Evidence, root: string): string[] {
  const { basis, files = [] } = fingerprintOf(evidence, root) ?? {};
  return basis === "tree" ? [] : files.filter(({ isOwn }) => isOwn || !basis).map(({ path }) => path);
}

/** Throws if there are none, so it serves to refuse a pattern before the run. */
export function filesMatching(tree: WorkingTree, globs: string[]): string[] {
  const matches = tree.paths().filter(globMatcher(globs));
  const behindLinks = globs.filter((glob) => !tree.ids.has(glob) && tree.hashOf(glob) !== undefined);
  const paths = [...matches, ...behindLinks].filter(
    (path) => tree.counts(path) || (globs.includes(path) && !tree.isState(path)),
  );
  if (paths.length > 0) return paths;
  const cause =
    matches.length > 0 ? "only the task's own files, which each run changes" : "no file that git would track";
  throw new KitError("invalid_input", `--covers ${globs.join(" ")} matches ${cause}. Check the pattern.`);
}

function chooseCover(facts: Facts, coveredBefore: string[]): Cover {
  const { before: tree, trace, command, cwd, own } = facts;
  const paths = [...new Set([...tree.paths(), ...facts.rewritten])].filter(tree.counts);
  const scripts = [command, ...(trace?.scripts ?? [])];
  const namedPaths = pathsNamed(tree, scripts, cwd);
  const { files: read, usesBuild } = trace ? filesRead(tree, trace) : { files: [], usesBuild: false };
  const seen = [
    ...read,
    ...filesAmong(tree, pathsNamed(tree, [command], cwd)),
    ...namedPaths.filter((path) => tree.ids.has(path)),
  ];
  const inProject = (folders: Set<string> = new Set()): string[] => [...folders].map((path) => projectPath(tree, path));
  const folder = projectPath(tree, followLinks(cwd));
  const scans = findScans({
    paths,
    read: read.filter((path) => tree.counts(path) && !facts.outputs.has(path)),
    listed: inProject(trace?.listed),
    walked: inProject(trace?.walked),
    words: scripts.flatMap(wordsOf),
    named: namedPaths,
    folder,
  });

  if (trace?.isPartial === false && !usesBuild && read.some((path) => scopeOfManifest(path) === undefined)) {
    // Some compilers read their settings outside JavaScript.
    const settings = read.some((path) => /\.[cm]?tsx?$/.test(path)) ? paths.filter(isCompilerSettings) : [];
    const covered = throughLinks(tree, [...seen, ...settings], trace.read);
    return { basis: "reads", paths: [...covered, ...manifestsAbove([...covered, `${folder}/`], paths)], scans };
  }

  const isMentioned = mentionedBy(tree, [...seen, ...(/\bmake\b/.test(command) ? [join(folder, "Makefile")] : [])]);
  const isCode = (path: string): boolean => tree.counts(path) && !isProse(path) && !facts.outputs.has(path);
  const changed = [...own, ...coveredBefore.filter((path) => tree.ids.has(path))].filter(isCode);
  const manifests = paths.filter((path) => scopeOfManifest(path) !== undefined && !isSample(path));
  const prose = tree.paths().filter((path) => isProse(path) && isMentioned(path));
  const inputs = changed.filter((path) => !facts.othersOutputs.has(path) || isSource(path));
  const covered = throughLinks(tree, [...seen, ...inputs, ...prose, ...manifests], trace?.read);
  // A stray new file, such as a log or a script in the root, is no sign that the task's code is known.
  const isStray = (path: string): boolean =>
    tree.untracked.has(path) && !(isSource(path) && path.includes("/")) && !seen.includes(path) && !isMentioned(path);
  const isTaskCode = (path: string): boolean => scopeOfManifest(path) === undefined && !isStray(path);
  if (inputs.some(isTaskCode))
    return { basis: "changes", paths: [...covered, ...manifestsAbove(covered, paths)], scans };
  return {
    basis: "tree",
    paths: [...covered, ...tree.links].filter((path) => !manifests.includes(path) || own.has(path)),
  };
}

function isCompilerSettings(path: string): boolean {
  return /(?:^|\/)(?:tsconfig(?:\.base)?\.json|\.swcrc)$/.test(path) && !isSample(path);
}

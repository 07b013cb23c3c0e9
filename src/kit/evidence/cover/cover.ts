// Takes the fingerprint of a run.
import { posix } from "node:path";
import { isSource } from "../../../proof/tree/file-kinds.ts";
import { HASH_LENGTH, type WorkingTree } from "../../../proof/tree/working-tree.ts";
import { KitError } from "../../../system/errors.ts";
import { relativePath } from "../../../system/files.ts";
import type { Repository } from "../../../system/repository.ts";
import { RECENT_ENTRIES } from "../../state/evidence-log.ts";
import type { State } from "../../state/load.ts";
import { readCodeIn } from "../code.ts";
import type { CoveredFile, Fingerprint } from "../fingerprint.ts";
import { fingerprintOf, unlistedIn } from "../freshness.ts";
import { globMatcher } from "../globs.ts";
import { changedByTask, shortHead } from "../task-changes.ts";
import { type Cover, chooseCover, type FinishedRun } from "./choose.ts";
import { sortChanges } from "./outputs.ts";
import { throughLinks } from "./reads.ts";

export interface Coverage {
  changedByRun: string[];
  /** `globs` replace everything else. */
  fingerprint(globs: string[]): Fingerprint;
}

export async function coverRun(state: State, repository: Repository, run: FinishedRun): Promise<Coverage> {
  const { task, evidence: log } = state;
  const { before, trace } = run;
  const [after, commit, changed] = await Promise.all([
    readCodeIn(before.root, [task]),
    shortHead(before.root),
    run.isPass ? changedByTask(state, repository, before) : [],
  ]);
  const recent = log.entries.slice(-RECENT_ENTRIES).map((entry) => fingerprintOf(log.read(entry), task.root));
  const othersOutputs = new Set(recent.flatMap((fingerprint) => fingerprint?.outputs ?? []));
  const own = new Set([...changed, ...before.untracked]);
  const inputs = new Set([...own].filter((path) => !othersOutputs.has(path) || isSource(path)));
  const byRun = sortChanges(before, after, trace, othersOutputs);

  const hashOf = (path: string): string | undefined =>
    byRun.changed.includes(path) && !byRun.rewritten.has(path)
      ? before.ids.get(path)?.slice(0, HASH_LENGTH)
      : after.hashOf(path);
  // A checkout gives files new times. If this check has vouched for the same content, its build was not out of date.
  const wasVouchedFor = (path: string): boolean =>
    [...log.passesLike({ command: run.command, folder: relativePath(task.root, run.cwd) || "." })].some((pass) => {
      const { files = [], unbuilt = [] } = fingerprintOf(pass, task.root) ?? {};
      return !unbuilt.includes(path) && files.some((file) => file.path === path && file.hash === hashOf(path));
    });
  const fingerprint = (globs: string[]): Fingerprint => {
    // A failure vouches for nothing.
    if (!run.isPass) return { digest: after.digest, commit, basis: "reads", files: [], outputs: byRun.changed };
    const cover: Cover =
      globs.length > 0 ? { basis: "patterns", paths: filesMatching(before, globs) } : chooseCover(run, byRun, inputs);
    const { basis, paths, scans = [], built = [] } = cover;
    const files: CoveredFile[] = [...new Set(throughLinks(after, paths, globs.length > 0 ? undefined : trace))]
      .filter((path) => !byRun.outputs.has(path) && !after.isState(path))
      .sort()
      .map((path) => {
        const hash = hashOf(path);
        // No base can vouch for a file that git does not have.
        const isOwn = own.has(path) || (hash !== undefined && !before.ids.has(path));
        return { path, hash, isOwn, isExecutable: after.executables.has(path) && !after.links.has(path) };
      });
    for (const [folder, head] of after.submoduleCommits()) {
      const inside = files.filter(({ path }) => path.startsWith(`${folder}/`));
      const isOwn = inside.some((file) => file.isOwn);
      if (inside.length > 0) files.push({ path: `${folder}/`, hash: head.slice(0, HASH_LENGTH), isOwn });
    }
    const others = basis === "tree" ? [...othersOutputs].filter((path) => own.has(path)) : [];
    const outputs = [...new Set([...byRun.changed, ...byRun.outputs, ...others])].filter(after.counts).sort();
    const unbuilt = [...built].flatMap(([path, isNewer]) => (isNewer && !wasVouchedFor(path) ? path : []));
    const taken = withFolders({ digest: after.digest, commit, basis, files, scans, outputs, unbuilt }, after);
    return basis === "tree" || taken.folders ? { ...taken, rest: after.digestOf(unlistedIn(taken, after)) } : taken;
  };
  return { changedByRun: byRun.changed, fingerprint };
}

const LONGEST_LIST = 300;

/** Shortens a long list: a folder stands for its files if all are covered, but for those that the task changed. */
function withFolders(fingerprint: Fingerprint, tree: WorkingTree): Fingerprint {
  const { files = [], basis } = fingerprint;
  if (files.length <= LONGEST_LIST || basis === "tree") return fingerprint;
  const isUncovered = unlistedIn({ ...fingerprint, basis: "tree" }, tree);
  const partial = new Set(tree.paths().filter(isUncovered).map(posix.dirname));
  const needsNoLine = ({ path, isOwn, isExecutable }: CoveredFile): boolean =>
    !isOwn &&
    !isExecutable &&
    tree.ids.has(path) &&
    !tree.isNested(path) &&
    isSource(path) &&
    !partial.has(posix.dirname(path));
  const folders = [...new Set(files.filter(needsNoLine).map(({ path }) => posix.dirname(path)))];
  return folders.length > 0
    ? { ...fingerprint, files: files.filter((file) => !needsNoLine(file)), folders }
    : fingerprint;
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

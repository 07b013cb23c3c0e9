// Which files a pass vouches for. Where it is not known what the run read, more is covered: a needless run costs less
// than a break that is missed.
import { isAbsolute, join, posix } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import { isProse, isSample, manifestsAbove, scopeOfManifest } from "../../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { followLinks, isFolder } from "../../../system/files.ts";
import { wordsOf } from "../../../system/shell-words.ts";
import type { Basis } from "../fingerprint.ts";
import { globMatcher } from "../globs.ts";
import { withImplied } from "../implied.ts";
import { builtSources } from "./builds.ts";
import type { RunChanges } from "./outputs.ts";
import {
  filesAmong,
  filesMissed,
  filesRead,
  INSTALLED,
  isPattern,
  mentionedBy,
  pathsNamed,
  projectPath,
  throughLinks,
} from "./reads.ts";
import { escapeGlob, findScans, shadowScans } from "./scans.ts";

export interface FinishedRun {
  command: string;
  /** Absolute. */
  cwd: string;
  /** The code as the run began. */
  before: WorkingTree;
  trace: Trace | undefined;
  isPass: boolean;
}

export interface Cover {
  basis: Basis;
  paths: string[];
  scans?: string[];
  /** The source behind a build that the run loaded, and whether it is newer than the build. */
  built?: Map<string, boolean> | undefined;
}

/** `own` is what the task had changed, without what its checks write. */
export function chooseCover(run: FinishedRun, { outputs, rewritten }: RunChanges, own: Set<string>): Cover {
  const { before: tree, trace, command, cwd } = run;
  const paths = [...new Set([...tree.paths(), ...rewritten])].filter(tree.counts);
  const inProject = (real: Iterable<string> = []): string[] =>
    [...real].map((path) => projectPath(tree, path)).filter((path) => !/^\.\.(?:\/|$)/.test(path) && !isAbsolute(path));
  const matching = (globs: string[]): string[] => (globs.length > 0 ? paths.filter(globMatcher(globs)) : []);
  const folder = projectPath(tree, followLinks(cwd));
  const scripts = [command, ...(trace?.scripts ?? [])];
  const named = pathsNamed(tree, scripts, cwd);
  const given = inProject(trace?.named).flatMap((path) => {
    if (isPattern(path)) return path;
    return isFolder(join(tree.root, path)) ? posix.join(escapeGlob(path), "**") : [];
  });
  const reads = trace && filesRead(tree, trace);
  const built = reads && builtSources(tree, reads, own);
  const read = throughLinks(tree, [...(reads?.files ?? []), ...(built?.keys() ?? []), ...matching(given)], trace);
  const seen = [
    ...read,
    ...filesAmong(tree, pathsNamed(tree, [command], cwd)),
    ...named.filter((path) => tree.ids.has(path)),
  ];
  const changes = [...own].filter((path) => tree.counts(path) && !isProse(path));

  const isKnown = trace?.unseen.length === 0 && reads?.built.length === 0 && !reads.usesCache;
  // A hook that saw no more than manifests has probably been gone around.
  if (!isKnown || (trace.named.size === 0 && read.every((path) => scopeOfManifest(path) !== undefined))) {
    const isMentioned = mentionedBy(tree, [...seen, ...(/\bmake\b/.test(command) ? [join(folder, "Makefile")] : [])]);
    const prose = tree.paths().filter((path) => isProse(path) && isMentioned(path));
    // One digest stands for the rest. These are listed since it leaves them out, or has no place for a run bit.
    const special = [
      ...seen.filter((path) => isProse(path) || !tree.ids.has(path)),
      ...prose,
      ...tree.executables,
      ...tree.links,
    ];
    return { basis: "tree", paths: [...special, ...changes, ...(built?.keys() ?? [])], scans: given, built };
  }

  const shadows = shadowScans(
    trace.imports.names,
    inProject(trace.imports.folders).filter((path) => !INSTALLED.test(path)),
  );
  const scans = findScans({
    paths,
    read: reads.files.filter((path) => tree.counts(path) && !outputs.has(path)),
    listed: inProject(trace.listed),
    walked: inProject(trace.walked),
    words: scripts.flatMap(wordsOf),
    named,
    folder,
  });
  const covered = throughLinks(
    tree,
    [
      ...seen,
      ...filesMissed(tree, trace, seen),
      ...matching(shadows),
      ...manifestsAbove([`${folder}/`], paths),
      // Some compilers read their settings outside JavaScript.
      ...(seen.some((path) => /\.[cm]?tsx?$/.test(path)) ? paths.filter(isCompilerSettings) : []),
      // A shell script is only read, and not watched.
      ...(trace.isPartial ? changes : []),
    ],
    trace,
  );
  return {
    basis: trace.isPartial ? "changes" : "reads",
    paths: withImplied(covered, tree),
    scans: [...scans, ...given, ...shadows],
    built,
  };
}

function isCompilerSettings(path: string): boolean {
  return /(?:^|\/)(?:tsconfig(?:\.base)?\.json|\.swcrc)$/.test(path) && !isSample(path);
}

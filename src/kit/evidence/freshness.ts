import { join, posix } from "node:path";
import { isProse } from "../../proof/tree/file-kinds.ts";
import type { Code } from "../../proof/tree/working-tree.ts";
import { followLinks, relativePath } from "../../system/files.ts";
import { runGit } from "../../system/git.ts";
import type { Evidence } from "../state/evidence-log.ts";
import { fieldSource } from "../state/log-fields.ts";
import { type CoveredFile, type Fingerprint, readFingerprint } from "./fingerprint.ts";
import { manifestsFor, rivalsOf } from "./implied.ts";

/** Best first. `unknown`: the run or this check is outside git, or a covered submodule is not checked out. */
export const FRESHNESS = ["fresh", "drifted", "unknown", "stale"] as const;

export interface Freshness {
  level: (typeof FRESHNESS)[number];
  /** For `stale`, the covered files that changed, where they can be named. For `unknown`, those that are out of reach. */
  changed: string[];
  /** For `drifted`, the covered files that someone else changed on the base. */
  changedOnBase?: string[];
  /** For `stale`, the task's own files that are not here at all. */
  absent?: string[];
  /** For `stale`, the source that was newer than the build that the check loaded. */
  unbuilt?: string[];
}

export function fingerprintOf(evidence: Evidence, root: string, storedList?: string): Fingerprint | undefined {
  return readFingerprint(fieldSource(evidence.fields, "fingerprint") ?? "", root, storedList);
}

/** `root` is the project's. `base` is the commit that the change is to be merged into. */
export async function judgeFreshness(
  evidence: Evidence,
  root: string,
  code: Code | undefined,
  base?: string,
): Promise<Freshness> {
  const fingerprint = code && (await withList(evidence, root, code));
  if (!fingerprint || !code) return { level: "unknown", changed: [] };
  const { basis, digest, files = [], folders, unbuilt, missingList } = fingerprint;
  if (unbuilt) return { level: "stale", changed: unbuilt, unbuilt };
  const isSameTree = digest === code.digest;
  if (missingList && !isSameTree)
    return { level: "stale", changed: [`code that ${missingList} (missing) would name`], absent: [missingList] };

  const lostRunBit = (path: string): boolean => code.ids.has(path) && !code.executables.has(path);
  const verdicts = files.map(
    ({ path, hash, isExecutable }) => !(isExecutable && lostRunBit(path)) && code.holds(path, hash),
  );
  const differing = files.filter((_, index) => verdicts[index] === false);
  const added = isSameTree ? [] : await newFiles(fingerprint, evidence, code);
  const isUnlisted = unlistedIn(fingerprint, code);
  const hasRestChanged = (basis === "tree" || folders) && !isSameTree && fingerprint.rest !== code.digestOf(isUnlisted);
  if (differing.length + added.length > 0 || hasRestChanged) {
    const sinceBase = base === undefined ? undefined : await code.changedSince(base);
    const differsFromBase = new Set(sinceBase);
    const isOurs = ({ path, isOwn }: Pick<CoveredFile, "path" | "isOwn">): boolean =>
      !sinceBase || isOwn || differsFromBase.has(path.replace(/\/$/, ""));
    const all = [...differing, ...added.map((path) => ({ path, isOwn: false }))];
    const changed = all.filter(isOurs).map(({ path }) => path);
    const rest = hasRestChanged ? (sinceBase ?? (await sinceRun(fingerprint, code))).filter(isUnlisted) : [];
    const absent = differing.filter(({ path, isOwn }) => isOwn && code.holds(path, undefined)).map(({ path }) => path);
    if (changed.length + rest.length > 0 || !sinceBase)
      return { level: "stale", changed: [...new Set([...changed, ...rest])], absent };
    return { level: "drifted", changed: [], changedOnBase: all.map(({ path }) => path) };
  }
  // A submodule's commit vouches for its files.
  const commits = files.map(({ path }) => path).filter((path) => path.endsWith("/"));
  const unreachable = files
    .filter(({ path }, index) => verdicts[index] === undefined && !commits.some((folder) => path.startsWith(folder)))
    .map(({ path }) => path);
  return { level: unreachable.length > 0 ? "unknown" : isSameTree ? "fresh" : "drifted", changed: unreachable };
}

/** A sparse checkout leaves the list in git. */
async function withList(evidence: Evidence, root: string, code: Code): Promise<Fingerprint | undefined> {
  const fingerprint = fingerprintOf(evidence, root);
  if (!fingerprint?.missingList || !code.root) return fingerprint;
  const path = relativePath(followLinks(code.root), join(followLinks(root), fingerprint.missingList));
  return fingerprintOf(evidence, root, (await runGit(code.root, ["cat-file", "blob", `:${path}`])).stdout.toString());
}

/** Which files a fingerprint covers by its `rest`. */
export function unlistedIn({ files = [], outputs = [], folders }: Fingerprint, code: Code): (path: string) => boolean {
  const [listed, within] = [new Set([...files.map(({ path }) => path), ...outputs]), folders && new Set(folders)];
  // Attributes decide what a checkout's files hold.
  const isCode = (path: string): boolean => !isProse(path) || path.endsWith(".gitattributes");
  return (path) => (within?.has(posix.dirname(path)) ?? true) && !listed.has(path) && code.counts(path) && isCode(path);
}

async function sinceRun({ commit }: Fingerprint, code: Code): Promise<string[]> {
  return (commit && (await code.changedSince(commit))) || [];
}

/** Files that were not there at the run, and that it would have covered. */
async function newFiles(fingerprint: Fingerprint, { globs, format }: Evidence, code: Code): Promise<string[]> {
  const { files = [], scans = [], outputs = [], folders, basis } = fingerprint;
  const covered = [
    ...files.map(({ path }) => path),
    ...(folders ? code.paths().filter(unlistedIn(fingerprint, code)) : []),
  ];
  const known = new Set([...covered, ...outputs]);
  const patterns = [...globs, ...scans];
  const isMatch = patterns.length > 0 ? (await import("./globs.bundle.ts")).globMatcher(patterns) : undefined;
  const found = isMatch ? code.paths().filter(isMatch) : [];
  // Format 1 did not list the rivals that were there already.
  if (basis === "reads" || basis === "changes")
    found.push(...manifestsFor(covered, code), ...(format > 1 ? rivalsOf(covered, code) : []));
  const folderless = files.flatMap(({ path, hash, isOwn }) =>
    hash || isOwn || /.\.\w+$/.test(path) ? [] : `${path}/`,
  );
  const inNewFolder = folderless[0]
    ? code.paths().filter((path) => folderless.some((folder) => path.startsWith(folder)))
    : [];
  return [...new Set([...found, ...inNewFolder])].filter((path) => !known.has(path) && code.counts(path));
}

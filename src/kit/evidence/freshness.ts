import { join } from "node:path";
import { isProse, manifestsAbove, scopeOfManifest } from "../../proof/tree/file-kinds.ts";
import type { Code } from "../../proof/tree/working-tree.ts";
import { followLinks, relativePath } from "../../system/files.ts";
import { runGit, tryGit } from "../../system/git.ts";
import type { Evidence } from "../state/evidence-log.ts";
import { fieldSource } from "../state/log-fields.ts";
import { type CoveredFile, type Fingerprint, readFingerprint } from "./fingerprint.ts";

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
  const { basis, digest, files = [], missingList } = fingerprint;
  const isSameTree = digest === (basis ? code : (code.asReleased?.() ?? code)).digest;
  if (missingList && !isSameTree)
    return { level: "stale", changed: [`code that ${missingList} (missing) would name`], absent: [missingList] };
  if (!basis) return judgeReleased(fingerprint, evidence.globs, code, isSameTree);

  const verdicts = files.map(({ path, hash }) => code.holds(path, hash));
  const differing = files.filter((_, index) => verdicts[index] === false);
  const added = isSameTree ? [] : await newFiles(fingerprint, evidence.globs, code);
  const isUnlisted = unlistedIn(fingerprint, code);
  const hasRestChanged = basis === "tree" && !isSameTree && fingerprint.rest !== code.digestOf(isUnlisted);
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

/** Which files a fingerprint of the whole tree covers by its `rest`. */
export function unlistedIn({ files = [], outputs = [] }: Fingerprint, code: Code): (path: string) => boolean {
  const listed = new Set([...files.map(({ path }) => path), ...outputs]);
  return (path) => !listed.has(path) && code.counts(path) && !isProse(path);
}

const manifests = new WeakMap<Code, string[]>();

/** Found once, since every entry asks. */
function manifestsIn(code: Code): string[] {
  const found = manifests.get(code) ?? code.paths().filter((path) => scopeOfManifest(path) !== undefined);
  manifests.set(code, found);
  return found;
}

async function sinceRun({ commit }: Fingerprint, code: Code): Promise<string[]> {
  return (commit && (await code.changedSince(commit))) || [];
}

/** Files that were not there at the run, and that it would have covered. */
async function newFiles({ files = [], scans = [], outputs = [], basis }: Fingerprint, globs: string[], code: Code) {
  const covered = files.map(({ path }) => path);
  const known = new Set([...covered, ...outputs]);
  const patterns = [...globs, ...scans];
  const isMatch = patterns.length > 0 ? (await import("./globs.bundle.ts")).globMatcher(patterns) : undefined;
  const matches = isMatch ? code.paths().filter(isMatch) : [];
  const above = basis === "reads" || basis === "changes" ? manifestsAbove(covered, manifestsIn(code)) : [];
  return [...new Set([...matches, ...above])].filter((path) => !known.has(path) && code.counts(path));
}

/** An entry of release 0.1.0 keeps the cover and the leniency that it had. */
async function judgeReleased(
  fingerprint: Fingerprint,
  globs: string[],
  code: Code,
  isSameTree: boolean,
): Promise<Freshness> {
  const { counts, submoduleIds } = code.asReleased?.() ?? { counts: code.counts, submoduleIds: undefined };
  if (!fingerprint.files) {
    const changed = isSameTree ? [] : (await sinceRun(fingerprint, code)).filter(counts);
    return { level: isSameTree ? "fresh" : "stale", changed };
  }
  const differing = fingerprint.files.filter(
    ({ path, hash }) =>
      !(isSameTree && counts(path)) && !(submoduleIds?.get(path)?.startsWith(hash ?? "-") ?? code.holds(path, hash)),
  );
  // A scratch file that never reached a commit is absent from every clone, and that was taken to prove nothing.
  const gone = differing.filter(({ path, isOwn }) => isOwn && code.holds(path, undefined)).map(({ path }) => path);
  const scratch = await neverCommitted(gone, code);
  const added = isSameTree || globs.length === 0 ? [] : (await newFiles(fingerprint, globs, code)).filter(counts);
  const changed = [...differing.map(({ path }) => path).filter((path) => !scratch.has(path)), ...added];
  return { level: changed.length > 0 ? "stale" : isSameTree ? "fresh" : "drifted", changed };
}

async function neverCommitted(paths: string[], { root }: Code): Promise<Set<string>> {
  const never = new Set(paths);
  for (let from = 0; root && from < paths.length; from += 500) {
    const log = ["--literal-pathspecs", "log", "--format=", "--name-only", "--no-renames", "-z", "HEAD", "--"];
    const names = await tryGit(root, [...log, ...paths.slice(from, from + 500)]);
    for (const name of names?.split("\0") ?? []) never.delete(name);
  }
  return never;
}

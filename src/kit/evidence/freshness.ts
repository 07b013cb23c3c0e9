import type { Evidence } from "../state/evidence-log.ts";
import { fieldSource } from "../state/log-fields.ts";
import type { Code } from "./code.ts";
import { type CoveredFile, type Fingerprint, readFingerprint } from "./fingerprint.ts";

/** Best first. `unknown`: the run or this check is outside git. */
export const FRESHNESS = ["fresh", "drifted", "unknown", "stale"] as const;

export interface Freshness {
  level: (typeof FRESHNESS)[number];
  /** For `stale`, the covered files that changed, where they can be named. */
  changed: string[];
}

export function fingerprintOf(evidence: Evidence, root: string): Fingerprint | undefined {
  return readFingerprint(fieldSource(evidence.fields, "fingerprint") ?? "", root);
}

export async function judgeFreshness(evidence: Evidence, root: string, code: Code | undefined): Promise<Freshness> {
  const fingerprint = fingerprintOf(evidence, root);
  if (!fingerprint || !code) return { level: "unknown", changed: [] };
  const { files, digest, commit, missingList } = fingerprint;
  const isSameTree = digest === code.digest;
  // Files that do not count towards the digest can still be covered, by being named.
  const suspects = isSameTree ? files?.filter(({ path }) => !code.counts(path)) : files;
  if (!suspects) {
    if (isSameTree) return { level: "fresh", changed: [] };
    if (missingList) return { level: "stale", changed: [`code that ${missingList} (missing) would name`] };
    return { level: "stale", changed: ((commit && (await code.changedSince(commit))) || []).filter(code.counts) };
  }
  const changed: string[] = [];
  for (const file of suspects) if (await hasChanged(file, code)) changed.push(file.path);
  if (!isSameTree && evidence.globs.length > 0) changed.push(...(await newMatches(evidence.globs, suspects, code)));
  return { level: changed.length > 0 ? "stale" : isSameTree ? "fresh" : "drifted", changed };
}

async function hasChanged({ path, hash, isUncommitted }: CoveredFile, code: Code): Promise<boolean> {
  const now = code.hashOf(path);
  if (now === hash) return false;
  // A scratch file that never reached a commit is absent from every clone, and proves nothing by that.
  return now !== undefined || !isUncommitted || code.wasEverCommitted(path);
}

async function newMatches(globs: string[], known: CoveredFile[], code: Code): Promise<string[]> {
  const { globMatcher } = await import("./globs.bundle.ts");
  const paths = new Set(known.map(({ path }) => path));
  const isMatch = globMatcher(globs);
  return code.paths().filter((path) => !paths.has(path) && code.counts(path) && isMatch(path));
}

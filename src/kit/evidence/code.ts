// The code as it is on disk now. Reads `.git` and never writes it.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { followLinks, relativePath, UNFINISHED_SUFFIX } from "../../system/files.ts";
import { runGit, tryGit } from "../../system/git.ts";
import { FILE_KINDS, type Task } from "../state/find.ts";
import { blobId, hashFile } from "./file-hash.ts";

/** What judging a fingerprint needs. Paths are from the repository's root. */
export interface Code {
  /** Changes whenever a file that counts does. */
  digest: string;
  /** Every file that git tracks or would, whether or not it counts. */
  paths(): string[];
  /** Undefined for a file that is absent or ignored. */
  hashOf(path: string): string | undefined;
  counts(path: string): boolean;
  /** The paths that differ from a commit; undefined if this clone does not have it. */
  changedSince(commit: string): Promise<string[] | undefined>;
  wasEverCommitted(path: string): Promise<boolean>;
}

export interface WorkingTree extends Code {
  root: string;
  /** Files that git does not track yet. */
  untracked: Set<string>;
  /** What git would store for each file that counts, as of this reading. */
  ids: Map<string, string>;
}

const NEVER_COUNTS = new RegExp(
  "(?:^|/)(?:\\.handoff/|(?:task[_-]state|evidence[_-]log|handoff|decisions|agents|claude)\\.md$|" +
    "(?:package-lock\\.json|npm-shrinkwrap\\.json|pnpm-lock\\.yaml|bun\\.lockb|go\\.sum|[^/]+\\.lock)$)|" +
    `\\${UNFINISHED_SUFFIX}$`,
  "i",
);

/** Left by tools, and not code even where no .gitignore says so. */
const LITTER = ["node_modules", "__pycache__", ".pytest_cache", ".venv", ".DS_Store"];
const SUBMODULE_MODE = "160000";

/** Undefined if git cannot read the repository. `tasks` are given because a state file may be a link to another file. */
export async function readWorkingTree(root: string, tasks: readonly Task[] = []): Promise<WorkingTree | undefined> {
  const args = ["ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard"];
  const listing = await runGit(root, [...args, ...LITTER.map((name) => `--exclude=${name}`)]);
  if (listing.exitCode !== 0) return undefined;
  const { indexIds, suspects, untracked, nested } = parseListing(listing.stdout.toString());
  const linked = new Set(
    tasks.flatMap(({ files }) => FILE_KINDS.map((kind) => relativePath(followLinks(root), followLinks(files[kind])))),
  );
  const counts = (path: string): boolean => !NEVER_COUNTS.test(path) && !linked.has(path);

  const ids = new Map(indexIds);
  const hashes = new Map<string, string | undefined>();
  const dirty = new Set([...suspects].filter((path) => !counts(path)));
  const askGit: string[] = [];
  const algorithm = indexIds.values().next().value?.length === 64 ? "sha256" : "sha1";
  const hasFilters =
    suspects.size > 0 &&
    existsSync(join(root, ".gitattributes")) &&
    /filter=|ident|working-tree-encoding/.test(readFileSync(join(root, ".gitattributes"), "utf8"));
  for (const path of [...suspects].filter(counts)) {
    const file = hashFile(join(root, path), algorithm);
    if (file && file.id === indexIds.get(path)) continue;
    dirty.add(path);
    if (file) ids.set(path, file.id);
    else ids.delete(path);
    if (file && (file.hadCrlf || hasFilters) && !file.isLink) askGit.push(path);
  }
  // Only git knows what it will store for these, and the digest must not change when they are committed.
  for (let from = 0; from < askGit.length; from += 200) {
    const paths = askGit.slice(from, from + 200);
    const stored = (await tryGit(root, ["hash-object", "--", ...paths]))?.split("\n") ?? [];
    for (const [index, id] of stored.entries()) ids.set(paths[index] as string, id);
  }
  for (const path of nested) {
    const id = await nestedRepositoryId(join(root, path));
    if (id && id !== indexIds.get(path)) dirty.add(path);
    if (id) ids.set(path, id);
  }

  const lines: string[] = [];
  for (const [path, id] of ids) if (counts(path)) lines.push(`${path}\0${id}\0`);
  const hashOf = (path: string): string | undefined => {
    if (nested.has(path)) return ids.get(path);
    if (!ids.has(path) && !untracked.has(path)) return undefined;
    // A file outside a sparse checkout is unchanged, not deleted.
    return hashFile(join(root, path), "sha1")?.id ?? (suspects.has(path) ? undefined : ids.get(path));
  };
  return {
    root,
    untracked,
    ids,
    counts,
    digest: createHash("sha256").update(lines.sort().join("")).digest("hex").slice(0, 16),
    paths: () => [...new Set([...ids.keys(), ...untracked])],
    hashOf: (path) => {
      if (!hashes.has(path)) hashes.set(path, hashOf(path)?.slice(0, 10));
      return hashes.get(path);
    },
    changedSince: async (commit) => {
      const staged = await tryGit(root, [
        "diff-index",
        "--cached",
        "--name-only",
        "-z",
        "--end-of-options",
        commit,
        "--",
      ]);
      return staged === undefined ? undefined : [...new Set([...staged.split("\0").filter(Boolean), ...dirty])].sort();
    },
    wasEverCommitted: async (path) =>
      Boolean(await tryGit(root, ["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path])),
  };
}

interface Listing {
  indexIds: Map<string, string>;
  /** Files that may differ from the index. */
  suspects: Set<string>;
  untracked: Set<string>;
  /** Submodules. */
  nested: Set<string>;
}

/** Records are `? PATH`, or `TAG MODE ID STAGE\tPATH`. H is unchanged, S is left out of a sparse checkout. */
function parseListing(listing: string): Listing {
  const parsed: Listing = { indexIds: new Map(), suspects: new Set(), untracked: new Set(), nested: new Set() };
  for (const record of listing.split("\0")) {
    if (record[0] === "?") {
      // A repository inside this one, such as a skill's clone, is listed as a folder and is not this project's code.
      if (!record.endsWith("/")) for (const set of [parsed.untracked, parsed.suspects]) set.add(record.slice(2));
    } else if (record !== "") {
      const tab = record.indexOf("\t");
      const path = record.slice(tab + 1);
      parsed.indexIds.set(path, record.slice(9, tab - 2));
      if (record.startsWith(SUBMODULE_MODE, 2)) parsed.nested.add(path);
      else if (record[0] !== "H" && record[0] !== "S") parsed.suspects.add(path);
    }
  }
  return parsed;
}

/** A submodule's commit, or a digest of its files if they differ from that commit. Undefined if not checked out. */
async function nestedRepositoryId(folder: string): Promise<string | undefined> {
  const tree = existsSync(join(folder, ".git")) ? await readWorkingTree(folder) : undefined;
  if (!tree) return undefined;
  const changed = await tree.changedSince("HEAD");
  return changed?.some(tree.counts) ? tree.digest : tryGit(folder, ["rev-parse", "HEAD"]);
}

/** Code that exists only in memory, for the rules' examples. */
export function codeFromFiles(files: Record<string, string>): Code {
  return {
    digest: blobId(Buffer.from(JSON.stringify(files))).slice(0, 16),
    paths: () => Object.keys(files),
    hashOf: (path) => (files[path] === undefined ? undefined : blobId(Buffer.from(files[path])).slice(0, 10)),
    counts: (path) => !NEVER_COUNTS.test(path),
    changedSince: async () => undefined,
    wasEverCommitted: async () => false,
  };
}

// One repository's files as they are on disk now, without those of repositories inside it. Never writes `.git`.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { listPaths, runGit, tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { hashFile, statsOf } from "./file-hash.ts";
import { knownIds } from "./known-ids.ts";

export interface Listing {
  /** What git would store for each file, and for a submodule the commit that the index names. */
  ids: Map<string, string>;
  /** The files that differ from the index. */
  dirty: Set<string>;
  untracked: Set<string>;
  links: Set<string>;
  executables: Set<string>;
  submodules: Set<string>;
  /** Repositories that lie inside this one without being tracked. */
  strangers: string[];
}

/** Left by tools, and not code even where no .gitignore says so. */
const LITTER = ["node_modules", "__pycache__", ".pytest_cache", ".venv", ".DS_Store"];
const [SUBMODULE_MODE, LINK_MODE, RUN_MODE] = ["160000", "120000", "100755"];

function unreadableRepository(root: string, words: string): KitError {
  return new KitError(
    "unreadable",
    `Git cannot read the repository in ${root}, so no evidence can be judged. Mend that and try again. Git says: ${oneLine(words, 600)}`,
  );
}

/** Files for which `isIgnored` holds are listed and never read. `home` is the outermost repository. */
export async function readListing(root: string, isIgnored: (path: string) => boolean, home: string): Promise<Listing> {
  const args = ["ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard"];
  // Without a ceiling, git passes over a damaged `.git` and answers for a repository further up.
  const env = { GIT_CEILING_DIRECTORIES: dirname(root) };
  const { exitCode, stdout, stderr } = await runGit(root, [...args, ...LITTER.map((name) => `--exclude=${name}`)], {
    env,
  });
  if (exitCode !== 0)
    throw unreadableRepository(root, exitCode === -1 ? `nothing, as it is missing (${stderr})` : stderr);
  const { listing, suspects, skipped } = parse(stdout.toString());
  const { ids, dirty, links, executables } = listing;
  const indexIds = new Map([...suspects, ...skipped].map((path) => [path, ids.get(path)]));
  for (const path of await withoutSparse(root, skipped)) suspects.add(path);

  const algorithm = ids.values().next().value?.length === 64 ? "sha256" : "sha1";
  const mayBeFiltered = suspects.size > 0 && hasFilters(root, [...ids.keys(), ...listing.untracked]);
  const askGit: string[] = [];
  const toRead = [...suspects].filter((path) => !isIgnored(path));
  const stats = new Map(toRead.map((path) => [path, statsOf(onDisk(root, path, stdout))]));
  const known = knownIds(home, root, stats);
  const hasModes = toRead.length > 0 && keepsModes(root);
  for (const path of suspects) {
    if (hasModes && (stats.get(path)?.mode ?? 0) & 0o100) executables.add(path);
    else if (hasModes && executables.delete(path)) dirty.add(path);
    const id = stats.has(path) ? known?.get(path) : "";
    if (id !== undefined) {
      ids.set(path, id);
      continue;
    }
    const file = hashFile(onDisk(root, path, stdout), algorithm);
    if (file) ids.set(path, file.id);
    else ids.delete(path);
    if (file?.isLink) links.add(path);
    else if (file?.id && file.id !== indexIds.get(path) && (file.crlfId || mayBeFiltered)) askGit.push(path);
  }
  // Only git knows what it will store for these, and an id must not change when its file is committed.
  for (let from = 0; from < askGit.length; from += 200) {
    const paths = askGit.slice(from, from + 200);
    const stored = (await tryGit(root, ["hash-object", "--", ...paths]))?.split("\n") ?? [];
    for (const [index, id] of stored.entries()) ids.set(paths[index] as string, id);
  }
  for (const path of suspects) if (ids.get(path) !== indexIds.get(path)) dirty.add(path);
  known?.keep(ids);
  return listing;
}

/** On a disk with no run bits, only the index has them. A shared folder of that kind shows them on every file. */
function keepsModes(root: string): boolean {
  const head = statsOf(join(findRepository(root)?.gitFolder ?? root, "HEAD"));
  return process.platform !== "win32" && !((head?.mode ?? 0) & 0o100);
}

/** The paths in which the index differs from a commit. Undefined if this clone does not have it. */
export function stagedSince(root: string, commit: string, ...flags: string[]): Promise<string[] | undefined> {
  return listPaths(root, ["diff-index", "--cached", "--name-only", "-z", ...flags, "--end-of-options", commit, "--"]);
}

/** Records are `? PATH`, or `TAG MODE ID STAGE\tPATH`. H is unchanged, and S is marked skip-worktree. */
function parse(text: string): { listing: Listing; suspects: Set<string>; skipped: string[] } {
  const listing: Listing = {
    ids: new Map(),
    dirty: new Set(),
    untracked: new Set(),
    links: new Set(),
    executables: new Set(),
    submodules: new Set(),
    strangers: [],
  };
  const suspects = new Set<string>();
  const skipped: string[] = [];
  for (const record of text.split("\0")) {
    if (record[0] === "?") {
      if (record.endsWith("/")) listing.strangers.push(record.slice(2, -1));
      else for (const set of [listing.untracked, suspects]) set.add(record.slice(2));
    } else if (record !== "") {
      const tab = record.indexOf("\t");
      const path = record.slice(tab + 1);
      listing.ids.set(path, record.slice(9, tab - 2));
      if (record.startsWith(LINK_MODE, 2)) listing.links.add(path);
      if (record.startsWith(RUN_MODE, 2)) listing.executables.add(path);
      if (record.startsWith(SUBMODULE_MODE, 2)) listing.submodules.add(path);
      else if (record[0] === "S" || record[0] === "s") skipped.push(path);
      else if (record[0] !== "H") suspects.add(path);
    }
  }
  return { listing, suspects, skipped };
}

/** A file outside a sparse checkout is unchanged, not deleted. */
async function withoutSparse(root: string, skipped: string[]): Promise<string[]> {
  const present = skipped.filter((path) => existsSync(join(root, path)));
  if (present.length === skipped.length) return skipped;
  return (await tryGit(root, ["config", "--bool", "core.sparseCheckout"])) === "true" ? present : skipped;
}

function hasFilters(root: string, paths: string[]): boolean {
  const files = paths.filter((path) => path.endsWith(".gitattributes")).map((path) => join(root, path));
  return [...files, join(findRepository(root)?.commonFolder ?? root, "info/attributes")].some(
    (file) => existsSync(file) && /filter=|ident|working-tree-encoding/.test(readFileSync(file, "utf8")),
  );
}

/** A name that is not UTF-8 can be opened only by its bytes. */
function onDisk(root: string, path: string, listed: Buffer): string | Buffer {
  if (!path.includes("\ufffd")) return join(root, path);
  const names = listed.toString("latin1").split("\0");
  const bytes = names.map((record) => Buffer.from(record.replace(/^(?:\? |[^\t]*\t)/, ""), "latin1"));
  return Buffer.concat([Buffer.from(`${root}/`), bytes.find((name) => name.toString() === path) ?? Buffer.from(path)]);
}

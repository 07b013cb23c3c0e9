// The code as it is on disk now, with the repositories inside it. Reads `.git` and never writes it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { followLinks } from "../../system/files.ts";
import { tipOf, tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { blobId, hashFile, LARGEST_TEXT, statsOf } from "./file-hash.ts";
import { isKitData, isPointerFile } from "./file-kinds.ts";
import { type Listing, readListing, stagedSince } from "./listing.ts";

export const HASH_LENGTH = 10;

/** What judging a fingerprint needs. Paths are from the repository's root. */
export interface Code {
  /** Changes whenever a file that counts does. */
  digest: string;
  /** The same, of the files that `isWanted`. */
  digestOf(isWanted: (path: string) => boolean): string;
  /** What git would store for each file. A submodule that is checked out is there as its files. */
  ids: ReadonlyMap<string, string>;
  executables: ReadonlySet<string>;
  /** Every file that git tracks or would, whether or not it counts. */
  paths(): string[];
  counts(path: string): boolean;
  /**
   * Whether the file has that hash, or without one is absent. A final slash means what stands behind a link, or a
   * submodule's commit. Undefined inside a submodule that is not checked out.
   */
  holds(path: string, hash: string | undefined): boolean | undefined;
  /** The paths that differ from a commit; undefined if this clone does not have it. */
  changedSince(commit: string): Promise<string[] | undefined>;
  /** Absent from code that exists only in memory. */
  root?: string;
}

/** A submodule, or a repository that merely lies inside this one. */
interface Nested {
  tree: WorkingTree;
  head: string | undefined;
  /** Since its own HEAD. */
  changed: string[];
}

/** `isState` names the files that record the work, and are no part of it. */
export async function readWorkingTree(root: string, isState = isKitData, home = root): Promise<WorkingTree> {
  const listing = await readListing(root, isState, home);
  const nested = new Map<string, Nested>();
  const adopt = async (path: string): Promise<void> => {
    const tree = await readWorkingTree(join(root, path), (inner) => isState(`${path}/${inner}`), home);
    const [head, changed] = await Promise.all([tipOf(tree.root), tree.changedSince("HEAD")]);
    nested.set(path, { tree, head, changed: (changed ?? tree.paths()).filter(tree.counts) });
  };
  await Promise.all([
    ...[...listing.submodules].filter((path) => existsSync(join(root, path, ".git"))).map(adopt),
    // One that cannot be read has no files, so evidence that covers it is stale.
    ...listing.strangers.filter((path) => isProjectCode(root, path)).map((path) => adopt(path).catch(() => {})),
  ]);
  return new WorkingTree(root, listing, nested, isState);
}

/** A skill's clone in a dot folder is not, nor is another worktree of this repository. */
function isProjectCode(root: string, path: string): boolean {
  const commonFolderOf = (folder: string): string => followLinks(findRepository(folder)?.commonFolder ?? folder);
  return !/(?:^|\/)\./.test(path) && commonFolderOf(join(root, path)) !== commonFolderOf(root);
}

export class WorkingTree implements Code {
  readonly root: string;
  readonly digest: string;
  readonly ids: Map<string, string>;
  /** Files that this repository does not track yet. */
  readonly untracked: Set<string>;
  readonly links: Set<string>;
  readonly executables: Set<string>;
  readonly isState: (path: string) => boolean;
  private readonly own: Listing;
  private readonly nested: Map<string, Nested>;
  private readonly changes = new Map<string, Promise<string[] | undefined>>();

  constructor(root: string, own: Listing, nested: Map<string, Nested>, isState: (path: string) => boolean) {
    this.root = root;
    this.own = own;
    this.nested = nested;
    this.isState = isState;
    this.ids = nested.size > 0 ? new Map(own.ids) : own.ids;
    this.untracked = new Set(own.untracked);
    this.links = new Set(own.links);
    this.executables = new Set(own.executables);
    for (const [folder, { tree }] of nested) {
      this.ids.delete(folder);
      for (const [path, id] of tree.ids) {
        this.ids.set(`${folder}/${path}`, id);
        if (tree.links.has(path)) this.links.add(`${folder}/${path}`);
        if (tree.executables.has(path)) this.executables.add(`${folder}/${path}`);
        if (tree.untracked.has(path) || !own.submodules.has(folder)) this.untracked.add(`${folder}/${path}`);
      }
    }
    this.digest = this.digestOf(() => true);
  }

  readonly counts = (path: string): boolean => !this.isState(path) && !isPointerFile(path);

  paths(): string[] {
    return [...this.ids.keys()];
  }

  /** Whether the file belongs to a repository inside this one. */
  isNested(path: string): boolean {
    return this.ids.has(path) && !this.own.ids.has(path);
  }

  digestOf(isWanted: (path: string) => boolean): string {
    const commits = this.submoduleCommits();
    const inner = [...this.nested].map(([folder, { tree }]): [string, string] => [
      folder,
      // A clone that leaves a submodule out knows only its commit.
      commits.get(folder) ?? tree.digestOf((path) => isWanted(`${folder}/${path}`)),
    ]);
    const ids = inner.length > 0 ? new Map([...this.own.ids, ...inner]) : this.own.ids;
    return digestOfIds(ids, (path) => this.counts(path) && isWanted(path));
  }

  /** Of the submodules that are checked out and hold just what their commit does. */
  submoduleCommits(): Map<string, string> {
    const clean = [...this.nested].filter(([path, { changed }]) => this.own.submodules.has(path) && !changed.length);
    return new Map(clean.flatMap(([path, { head }]) => (head ? [[path, head] as const] : [])));
  }

  /** Of the content with LF line ends; for a file that git stores through a filter, of what it stores. */
  hashOf(path: string): string | undefined {
    const id = this.ids.get(path);
    if (id === undefined)
      return this.isBehindLink(path) ? this.contentHash(followLinks(join(this.root, path, "."))) : id;
    const file = this.isLarge(path) ? undefined : hashFile(join(this.root, path), "sha1");
    return (file?.crlfId === id ? file.id : id).slice(0, HASH_LENGTH);
  }

  holds(path: string, hash: string | undefined): boolean | undefined {
    if (hash && this.ids.get(path)?.startsWith(hash)) return true;
    const absent = [...this.own.submodules].find((folder) => path.startsWith(`${folder}/`) && !this.nested.has(folder));
    if (absent) return path === `${absent}/` ? this.holds(absent, hash) : undefined;
    if (path.endsWith("/") && this.nested.has(path.slice(0, -1))) return true;
    if (!this.ids.has(path)) return hash === this.hashOf(path);
    return hash !== undefined && !this.isLarge(path) && hash === this.contentHash(join(this.root, path));
  }

  /** Its line ends are never converted, so its id is all there is to know. */
  private isLarge(path: string): boolean {
    return (statsOf(join(this.root, path))?.size ?? 0) > LARGEST_TEXT;
  }

  private contentHash(file: string): string | undefined {
    return hashFile(file, "sha1")?.id.slice(0, HASH_LENGTH);
  }

  private isBehindLink(path: string): boolean {
    return [...this.links].some((link) => path.startsWith(`${link}/`));
  }

  /** `staged` is `stagedSince` for that commit, from a caller that did not want to wait for this tree to start it. */
  changedSince(commit: string, staged?: Promise<string[] | undefined>): Promise<string[] | undefined> {
    if (!this.changes.has(commit))
      this.changes.set(commit, this.compareWith(commit, staged ?? stagedSince(this.root, commit)));
    return this.changes.get(commit) as Promise<string[] | undefined>;
  }

  private async compareWith(commit: string, asking: Promise<string[] | undefined>): Promise<string[] | undefined> {
    const staged = await asking;
    if (staged === undefined) return undefined;
    const paths = new Set([...staged, ...this.own.dirty]);
    for (const [folder, { tree, head, changed }] of this.nested) {
      const hasMoved = paths.delete(folder) || (this.own.submodules.has(folder) && head !== this.own.ids.get(folder));
      const then = hasMoved && (await tryGit(this.root, ["rev-parse", "--verify", "--quiet", `${commit}:${folder}`]));
      const inner = hasMoved ? (then && (await tree.changedSince(then))) || tree.paths() : changed;
      for (const path of inner) paths.add(`${folder}/${path}`);
    }
    return [...paths].sort();
  }
}

function digestOfIds(ids: Map<string, string>, isWanted: (path: string) => boolean): string {
  const paths = [...ids.keys()].filter(isWanted).sort();
  return digestOf(paths.map((path) => `${path}\0${ids.get(path)}\0`).join(""), 16);
}

/** Code that exists only in memory, for the rules' examples. */
export function codeFromFiles(files: Record<string, string>): Code & Pick<WorkingTree, "hashOf"> {
  const ids = new Map(Object.entries(files).map(([path, text]) => [path, blobId(Buffer.from(text))]));
  const hashOf = (path: string): string | undefined => ids.get(path)?.slice(0, HASH_LENGTH);
  return {
    digest: digestOfIds(ids, () => true),
    digestOf: (isWanted) => digestOfIds(ids, isWanted),
    ids,
    executables: new Set(),
    paths: () => [...ids.keys()],
    counts: (path) => !isKitData(path),
    hashOf,
    holds: (path, hash) => hashOf(path) === hash,
    changedSince: async () => undefined,
  };
}

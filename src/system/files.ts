import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fchmodSync,
  fsyncSync,
  lchownSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { KitError, reasonOf, systemCodeOf, unlessFailing } from "./errors.ts";

export interface FileWrite {
  path: string;
  content: string | Uint8Array;
  /** For a new file. An existing one keeps its mode and its owner. */
  mode?: number;
}

/** Ends the name of a file that is still being written, or whose writer was killed. */
export const UNFINISHED_SUFFIX = ".handoff-tmp";

export function writeFileAtomic(path: string, content: string | Uint8Array, mode?: number): void {
  writeFilesAtomic([{ path, content, mode }]);
}

/** Writes all files beside their targets before renaming any, in order, so that a full disk changes none of them. */
export function writeFilesAtomic(writes: FileWrite[]): void {
  const staged: { temporary: string; target: string }[] = [];
  const inPlace = new Set<string>();
  let current = "";
  try {
    for (const { path, content, mode } of writes) {
      current = path;
      const target = followLinks(path);
      const temporary = join(dirname(target), `.${basename(target)}.${uniqueToken()}${UNFINISHED_SUFFIX}`);
      makeFolder(dirname(target));
      staged.push({ temporary, target });
      stage(temporary, target, content, mode);
      if (!takeOwnerOf(target, temporary)) inPlace.add(temporary);
    }
    for (const { temporary, target } of staged) {
      current = target;
      // Only root can give a file away, so a colleague's is written where it is.
      if (!inPlace.has(temporary) && replace(target, temporary)) continue;
      writeFileSync(target, readFileSync(temporary));
      rmSync(temporary);
    }
  } catch (error) {
    for (const { temporary } of staged) if (existsSync(temporary)) rmSync(temporary);
    throw unwritable(current, error);
  }
}

/** Windows renames nothing over a file that is open, even for reading. False if a reader outlasts half a second. */
function replace(target: string, temporary: string): boolean {
  for (let attempt = 0; attempt < 10; attempt++) {
    try {
      renameSync(temporary, target);
      return true;
    } catch (error) {
      if (process.platform !== "win32" || !/^E(?:PERM|ACCES|BUSY)$/.test(systemCodeOf(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    }
  }
  return false;
}

function stage(temporary: string, target: string, content: string | Uint8Array, mode: number | undefined): void {
  const existing = statSync(target, { throwIfNoEntry: false });
  // A rename would replace a file that its owner has made read-only.
  if (existing) accessSync(target, constants.W_OK);
  const descriptor = openSync(temporary, "wx", existing?.mode ?? mode);
  try {
    if (existing) fchmodSync(descriptor, existing.mode);
    writeFileSync(descriptor, content);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives `copy` the owner and group of `target`. False if we may not. */
function takeOwnerOf(target: string, copy: string): boolean {
  const [wanted, actual] = [statSync(target, { throwIfNoEntry: false }), statSync(copy)];
  if (!wanted) giveToFolderOwner(copy);
  if (!wanted || (wanted.uid === actual.uid && wanted.gid === actual.gid)) return true;
  return succeeds(() => lchownSync(copy, wanted.uid, wanted.gid));
}

/** What root makes in someone's project, through sudo or in a container, must stay theirs to change. */
function giveToFolderOwner(path: string): void {
  if (process.geteuid?.() !== 0) return;
  const { uid, gid } = statSync(dirname(path));
  if (uid !== 0) succeeds(() => lchownSync(path, uid, gid));
}

/** Some file systems have no owners or modes. */
function succeeds(change: () => void): boolean {
  try {
    change();
    return true;
  } catch {
    return false;
  }
}

/** Makes a folder and those above it, if they are missing. */
export function makeFolder(folder: string, mode?: number): void {
  if (isFolder(folder) || dirname(folder) === folder) return;
  makeFolder(dirname(folder));
  if (mkdirSync(folder, { recursive: true, mode }) !== undefined) giveToFolderOwner(folder);
}

/** Makes an empty file that only its owner can read, unless the file exists or cannot be made. */
export function reservePrivateFile(path: string): void {
  if (succeeds(() => closeSync(openSync(path, "wx", 0o600)))) giveToFolderOwner(path);
}

export function unwritable(path: string, error: unknown): KitError {
  return new KitError("unwritable", `Cannot write ${path}: ${reasonOf(error)}. Fix that and try again.`, {
    cause: error,
  });
}

/** Removes what a killed writer of `path` left behind. Call it only while no one else can be writing `path`. */
export function removeUnfinishedWrites(path: string): void {
  const target = followLinks(path);
  for (const name of listFolder(dirname(target))) {
    if (name.startsWith(`.${basename(target)}.`) && name.endsWith(UNFINISHED_SUFFIX)) {
      rmSync(join(dirname(target), name), { force: true });
    }
  }
}

/** The file that a path stands for, which may not exist yet. Writing there keeps a symbolic link a link. */
export function followLinks(path: string): string {
  const real = unlessFailing(() => realpathSync.native(path));
  return real ?? unlessFailing(() => resolve(dirname(path), readlinkSync(path))) ?? path;
}

/** None if the folder is absent or unreadable. */
export function listEntries(folder: string): Dirent[] {
  return unlessFailing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** The names in a folder; none if it is absent or unreadable. */
export function listFolder(folder: string): string[] {
  return unlessFailing(() => (existsSync(folder) ? readdirSync(folder) : [])) ?? [];
}

/** The first bytes of a file, as text. Undefined if there is no readable file. */
export function readStart(path: string, mostBytes: number): string | undefined {
  return unlessFailing(() => {
    if (!statSync(path).isFile()) return undefined;
    const [descriptor, bytes] = [openSync(path, "r"), Buffer.allocUnsafe(mostBytes)];
    const text = bytes.toString("utf8", 0, readSync(descriptor, bytes));
    closeSync(descriptor);
    return text;
  });
}

export function isFolder(path: string): boolean {
  return unlessFailing(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()) ?? false;
}

/** Creates a folder of local data that keeps itself out of git, and from other users: it holds prompts and patches. */
export function ensureIgnoredFolder(folder: string): string {
  const ignoreFile = join(folder, ".gitignore");
  try {
    if (!statSync(ignoreFile, { throwIfNoEntry: false })?.size) {
      makeFolder(folder, 0o700);
      writeFileSync(ignoreFile, "*\n");
      giveToFolderOwner(ignoreFile);
    }
    if (statSync(folder).mode & 0o077) succeeds(() => chmodSync(folder, 0o700));
  } catch (error) {
    throw unwritable(folder, error);
  }
  return folder;
}

/** With forward slashes, as git and the state files write paths. */
export function relativePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

/** Whether `path` is `folder` or lies below it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const route = relativePath(folder, path);
  return route !== ".." && !route.startsWith("../") && !isAbsolute(route);
}

/** Tells apart names made at the same moment. Not a secret. */
export function uniqueToken(): string {
  return `${process.pid.toString(36)}${Math.random().toString(36).slice(2, 10)}`;
}

/** 0 if nothing is there. */
export function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

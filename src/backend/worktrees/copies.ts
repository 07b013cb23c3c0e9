// Copies of what is installed in the user's tree. A link would be quicker, but whatever wrote to it would write to the user's.
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { followLinks, isFolder, isInside, listFolder, uniqueToken } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";

/** From the top of the user's tree to the top of a worktree. */
export interface Relocation {
  root: string;
  worktree: string;
}

/** Beside the worktrees. While it exists, one that goes leaves its copies there, and the next only mends them. */
export const SPARES = "spares";
const CACHES = new Set([".cache", ".vite", ".vite-temp", "__pycache__"]);
/** Commands' shims and Python's editable installs spell out where the project is. */
const HOLDS_PATHS = /[\\/](?:(?:\.?bin|Scripts)[\\/][^\\/]+|__editable__[^\\/]*|pyvenv\.cfg)$|\.(?:pth|egg-link)$/;
const MOST_SHIM_BYTES = 256 * 1024;

/** `paths` are from the top. */
export function copyInto(move: Relocation, paths: string[]): void {
  const spares = join(dirname(move.worktree), SPARES);
  writeFileSync(recordOf(move.worktree), paths.join("\0"));
  for (const path of paths) {
    const [from, to] = [followLinks(join(move.root, path)), join(move.worktree, path)];
    if (!existsSync(from)) continue;
    mkdirSync(dirname(to), { recursive: true });
    // Behind a link that git tracks, it may be the user's own.
    if (!isInside(move.worktree, followLinks(dirname(to)))) continue;
    listFolder(spares).some((name) => name.startsWith(digestOf(path)) && tryRename(join(spares, name), to));
    mirror(from, to, { ...move, top: from });
  }
}

function copiesIn(worktree: string): string[] {
  const record = recordOf(worktree);
  return existsSync(record) ? readFileSync(record, "utf8").split("\0").filter(Boolean) : [];
}

/** Notes the copies that no patch could hold, as they are now. */
export function setAside(worktree: string, paths: string[]): void {
  const stamps = Object.fromEntries(paths.map((path) => [path, stampOf(join(worktree, path))]));
  if (paths.length > 0) writeFileSync(`${recordOf(worktree)}-aside`, JSON.stringify(stamps));
}

export function copiesAside(worktree: string): { path: string; isEdited: boolean }[] {
  const record = `${recordOf(worktree)}-aside`;
  const stamps: Record<string, string> = existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : {};
  return Object.entries(stamps).map(([path, stamp]) => ({ path, isEdited: stamp !== stampOf(join(worktree, path)) }));
}

function stampOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

/** A copy keeps its original's time, which is before that of the record. */
export function isUntouchedCopy(worktree: string, path: string): boolean {
  return (
    copiesIn(worktree).includes(path) &&
    lstatSync(join(worktree, path)).mtimeMs <= lstatSync(recordOf(worktree)).mtimeMs
  );
}

export function keepSpares(worktree: string): void {
  for (const path of copiesIn(worktree)) {
    const copy = join(worktree, path);
    // The agent may have put a link to the user's own in the place of a folder above it.
    if (followLinks(copy) === copy)
      tryRename(copy, join(dirname(worktree), SPARES, `${digestOf(path)}-${uniqueToken()}`));
  }
}

/** Turns each mention of the user's tree into one of the worktree. */
export function moved(text: string, { root, worktree }: Relocation): string {
  return text.split(root).reduce((done, rest) => `${done}${/^[\w.-]/.test(rest) ? root : worktree}${rest}`);
}

function recordOf(worktree: string): string {
  const repository = findRepository(worktree);
  return join(repository?.root === worktree ? repository.gitFolder : worktree, "handoff-copies");
}

/** False if another took it first, or there is no folder of spares. */
function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Makes `to` the same as `from`, and leaves alone each file whose size and time already agree. */
function mirror(from: string, to: string, move: Relocation & { top: string }): void {
  const source = lstatSync(from, { throwIfNoEntry: false });
  const target = lstatSync(to, { throwIfNoEntry: false });
  const isSameFile =
    source?.isFile() &&
    target?.isFile() &&
    source.size === target.size &&
    Math.abs(source.mtimeMs - target.mtimeMs) < 1;
  const isSameFolder = source?.isDirectory() && target?.isDirectory();
  if (isSameFile) return;
  if (target && !isSameFolder) rmSync(to, { recursive: true });
  if (source?.isDirectory()) {
    if (!isSameFolder) mkdirSync(to);
    const names = new Set(readdirSync(from).filter((name) => !CACHES.has(name)));
    for (const name of isSameFolder ? readdirSync(to) : [])
      if (!names.has(name)) rmSync(join(to, name), { recursive: true });
    for (const name of names) mirror(join(from, name), join(to, name), move);
  } else if (source?.isSymbolicLink()) {
    const written = readlinkSync(from);
    const whole = resolve(dirname(from), written);
    const staysTrue = !isAbsolute(written) && (isInside(move.top, whole) || isInside(move.root, whole));
    // On Windows, only a junction needs no privilege.
    symlinkSync(staysTrue ? written : moved(whole, move), to, isFolder(from) ? "junction" : "file");
  } else if (source?.isFile()) {
    const shim = source.size < MOST_SHIM_BYTES && HOLDS_PATHS.test(from) ? readFileSync(from) : undefined;
    if (shim?.includes(move.root) && !shim.includes(0))
      writeFileSync(to, moved(shim.toString(), move), { mode: source.mode });
    else {
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      utimesSync(to, source.atimeMs / 1000, source.mtimeMs / 1000);
    }
  }
}

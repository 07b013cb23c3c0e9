// The one way in which a change enters the user's tree: whole, or not at all.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { filesOfPatch } from "../../system/git.ts";
import { applyPatch } from "./snapshot.ts";

type TreeEntry = { kind: "none" | "folder" } | { kind: "file" | "link"; content: Buffer; mode: number };

export function deliver(
  root: string,
  patch: Buffer,
  { skipped = [], andThen }: { skipped?: string[]; andThen?(): void } = {},
): Promise<void> {
  return wholeOrNothing(root, patch, () => applyPatch(root, patch, skipped).then(andThen));
}

/**
 * Puts the files of `patch` back if `write` throws. Git checks every file first, but stops half-way at a folder that is
 * in the way, a full disk or a denied write.
 */
export async function wholeOrNothing(root: string, patch: Buffer, write: () => Promise<void>): Promise<void> {
  // Reversed, a patch names each file that it moves by its old path.
  const files = [...(await filesOfPatch(patch)), ...(await filesOfPatch(patch, "--reverse"))];
  const paths = new Set<string>();
  for (const file of files)
    for (let path = file.path; path !== dirname(path); path = dirname(path)) paths.add(join(root, path));
  const before = [...paths].sort().map((path) => ({ path, entry: entryAt(path) }));
  try {
    await write();
  } catch (error) {
    // Links go first, so that nothing is read or removed through one that the patch made.
    for (const { path, entry } of before) if (entry.kind !== "link" && entryAt(path).kind === "link") rmSync(path);
    const changed = before.filter(({ path, entry }) => !isSame(entry, entryAt(path)));
    for (const { path } of changed.toReversed()) clear(path);
    for (const { path, entry } of changed) restore(path, entry);
    throw error;
  }
}

function entryAt(path: string): TreeEntry {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return { kind: "folder" };
    const isLink = stats.isSymbolicLink();
    return {
      kind: isLink ? "link" : "file",
      content: isLink ? readlinkSync(path, "buffer") : readFileSync(path),
      mode: stats.mode,
    };
  } catch {
    return { kind: "none" };
  }
}

function isSame(a: TreeEntry, b: TreeEntry): boolean {
  return (
    a.kind === b.kind && (!("content" in a && "content" in b) || (a.mode === b.mode && a.content.equals(b.content)))
  );
}

function clear(path: string): void {
  const { kind } = entryAt(path);
  if (kind === "folder" && listFolder(path).length === 0) rmdirSync(path);
  else if (kind === "file" || kind === "link") rmSync(path);
}

function restore(path: string, entry: TreeEntry): void {
  if (entry.kind === "folder") mkdirSync(path, { recursive: true });
  else if (entry.kind === "link") symlinkSync(entry.content, path);
  else if (entry.kind === "file") {
    writeFileSync(path, entry.content);
    chmodSync(path, entry.mode);
  }
}

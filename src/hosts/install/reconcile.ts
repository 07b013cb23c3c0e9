// Brings the files in line with what some owners want. Installing, upgrading and uninstalling are all this one step.
import { rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isKitError, KitError, unlessFailing } from "../../system/errors.ts";
import { listFolder, writeFilesAtomic } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { Drafts, obstacleToWriting } from "./drafts.ts";
import { putPiece, removePiece } from "./edit-piece.ts";
import { identityOf, type Piece } from "./pieces.ts";
import { hashOf, type InstallRecord, readRecord, recordPath } from "./record.ts";
import { type InstallScope, missingFolders, realPath } from "./scope.ts";

export interface InstallStep {
  action: "added" | "updated" | "removed" | "unchanged" | "adopted" | "left alone";
  what: string;
  path: string;
  owners: string[];
  /** Why it was left alone. */
  reason?: string;
}

/** Everything that each named owner wants. An empty list uninstalls it. Owners that are not named keep what they have. */
export type Wishes = Map<string, Piece[]>;

type Entries = Map<string, InstallRecord["entries"][number]>;

/** `plan` may also change the record's `skipped`. */
export async function reconcile(
  scope: InstallScope,
  plan: (record: InstallRecord) => Wishes,
  isDryRun: boolean,
): Promise<InstallStep[]> {
  if (isDryRun) {
    const record = readRecord(scope);
    return edit(plan(record), record, new Drafts());
  }
  const path = recordPath(scope);
  const obstacle = obstacleToWriting(path);
  if (obstacle) {
    throw new KitError("unwritable", `Cannot write ${path}: ${obstacle}. Run this in a terminal, outside any sandbox.`);
  }
  let folders = missingFolders(dirname(path));
  try {
    return await withLock(`${path}.lock`, () => {
      const record = readRecord(scope);
      const drafts = new Drafts();
      const changes = edit(plan(record), record, drafts);
      const needed = drafts.writes().flatMap((write) => missingFolders(dirname(write.path)));
      folders = [...new Set([...record.createdFolders, ...folders, ...needed])];
      commit(path, { ...record, createdFolders: folders }, drafts);
      return changes;
    });
  } finally {
    // One that still holds something stays: that is ours to keep, or not ours to delete.
    for (const folder of folders.sort((a, b) => b.length - a.length)) unlessFailing(() => rmdirSync(folder));
  }
}

function edit(wishes: Wishes, record: InstallRecord, drafts: Drafts): InstallStep[] {
  const wanted = byIdentity([...wishes].flatMap(([owner, all]) => all.map((piece) => ({ owners: [owner], piece }))));
  const entries = byIdentity(record.entries);
  const staying = (id: string): string[] => entries.get(id)?.owners.filter((owner) => !wishes.has(owner)) ?? [];
  const changes: InstallStep[] = [];
  const attempt = (piece: Piece, owners: string[], work: () => InstallStep["action"] | undefined): void => {
    const { what, path } = piece;
    try {
      const action = work();
      if (action) changes.push({ action, what, path: (piece.kind === "file" && piece.folder) || path, owners });
    } catch (error) {
      if (!isKitError(error)) throw error;
      changes.push({ action: "left alone", what, path, owners, reason: error.message });
    }
  };

  for (const [id, { piece, owners }] of [...entries].reverse().filter(([id]) => !wanted.has(id))) {
    if (staying(id).length > 0) {
      entries.set(id, { piece, owners: staying(id) });
      continue;
    }
    attempt(piece, owners, () => {
      const wasThere = removePiece(piece, drafts, record);
      entries.delete(id);
      return wasThere ? "removed" : undefined;
    });
  }
  for (const [id, { piece, owners }] of wanted) {
    attempt(piece, owners, () => {
      const placement = putPiece(piece, entries.get(id)?.piece, drafts, record);
      if (placement === "theirs") return "unchanged";
      const kept = piece.kind === "file" ? { ...piece, content: hashOf(piece.content) } : piece;
      entries.set(id, { piece: kept, owners: [...staying(id), ...owners] });
      return placement;
    });
  }

  record.entries = [...entries.values()];
  const paths = new Set(record.entries.map(({ piece }) => piece.path));
  record.hollows = record.hollows.filter(({ path }) => paths.has(path));
  record.createdFiles = [...new Set(record.createdFiles)].filter((path) => paths.has(path));
  return changes;
}

/** Owners that want the same piece, perhaps through a link, share it. */
function byIdentity(list: InstallRecord["entries"]): Entries {
  const entries: Entries = new Map();
  for (const { owners, piece: given } of list) {
    const piece = { ...given, path: realPath(given.path) };
    const known = entries.get(identityOf(piece));
    entries.set(identityOf(piece), {
      piece: known?.piece ?? piece,
      owners: [...new Set([...(known?.owners ?? []), ...owners])],
    });
  }
  return entries;
}

function commit(path: string, record: InstallRecord, drafts: Drafts): void {
  const isEmpty = record.entries.length === 0 && Object.keys(record.skipped).length === 0;
  // The record goes first: one that lists too much is harmless, and one that lists too little is not.
  const recordWrite = isEmpty ? [] : [{ path, content: `${JSON.stringify(record, null, 2)}\n` }];
  writeFilesAtomic([...recordWrite, ...drafts.writes()]);
  for (const file of drafts.deletions()) {
    rmSync(file, { force: true });
    if (file.endsWith(".cjs")) removeCodeCaches(file);
  }
  if (isEmpty) rmSync(path, { force: true });
}

/** The launcher leaves these beside each bundle that it has run. */
function removeCodeCaches(bundle: string): void {
  for (const name of listFolder(dirname(bundle))) {
    const file = join(dirname(bundle), name);
    if (file.startsWith(`${bundle}.`) && file.endsWith(".cache")) rmSync(file, { force: true });
  }
}

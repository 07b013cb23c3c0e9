// A worktree confines no agent that has the rights to leave it. What its host's output shows of that is named.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { TurnResult } from "../../hosts/launch/types.ts";
import { unlessFailing } from "../../system/errors.ts";
import { followLinks, isInside, relativePath } from "../../system/files.ts";
import type { Relocation } from "../worktrees/copies.ts";

interface Bounds extends Relocation {
  cwd: string;
  /** The agent is meant to write there too. */
  storeFolder: string;
  startedAt: number;
}

/** Paths in the user's tree are from its top, and others absolute. */
export function strayEdits(
  { edited, commands }: TurnResult,
  { cwd, root, worktree, storeFolder, startedAt }: Bounds,
): string[] {
  // A command does not say what it wrote. If it mentions the user's tree, the files that it names there are looked at.
  const named = commands
    .filter((command) => command.includes(root))
    .flatMap((command) => command.replaceAll(root, " .").split(/[\s"'`;&|<>()=,]+/))
    .map((word) => resolve(root, word))
    .filter((path) => isInside(root, path) && wasWrittenSince(path, startedAt));
  const paths = [...edited.map((path) => resolve(cwd, path)), ...named].map(followLinks);
  return paths
    .filter((path) => ![worktree, storeFolder].some((folder) => isInside(followLinks(folder), path)))
    .map((path) => (isInside(root, path) ? relativePath(root, path) : path));
}

function wasWrittenSince(path: string, time: number): boolean {
  const stats = unlessFailing(() => statSync(path));
  return stats?.isFile() === true && stats.mtimeMs >= time;
}

import { resolve } from "node:path";
import { KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { worktreesFolder } from "../worktrees/worktree.ts";
import type { Caller } from "./operation.ts";

/** The real path of a folder that a caller named, by default their own. Every folder from outside goes through here. */
export function resolveFolder(caller: Caller, given = "."): string {
  const folder = requireAllowed(caller, given);
  if (!isFolder(folder)) {
    throw new KitError("not_found", `There is no folder ${oneLine(folder, 200)}. Give one that exists.`);
  }
  return folder;
}

/** Like `resolveFolder`, for a folder that need not be on this machine. */
export function requireAllowed({ cwd, env, allowedFolders }: Caller, given: string): string {
  const folder = followLinks(resolve(cwd, given));
  // A project's worktrees lie outside it.
  const reach = allowedFolders?.flatMap((allowed) => [
    allowed,
    ...(findRepository(allowed)?.root === allowed ? [worktreesFolder({ cwd: allowed, env })] : []),
  ]);
  if (!allowedFolders || reach?.some((allowed) => isInside(followLinks(allowed), folder))) return folder;
  throw new KitError(
    "refused",
    `${oneLine(given, 200)} is outside this server's project folders. Use one of: ${allowedFolders.join(", ")}.`,
  );
}

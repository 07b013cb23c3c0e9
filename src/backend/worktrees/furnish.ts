// What a worktree needs besides the files that git checks out: submodules, installed packages, and what the user asks for.

import { existsSync, lstatSync, lutimesSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { readConfigSection } from "../../kit/config.ts";
import { findProject } from "../../kit/state/find.ts";
import { modifiedAt, relativePath } from "../../system/files.ts";
import { git, hasObject } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import type { Place } from "../../system/shell.ts";
import { listSome } from "../../system/text.ts";
import { copiesAside, copyInto, moved, type Relocation, setAside } from "./copies.ts";
import { type LooseFiles, looseFiles } from "./loose-files.ts";
import { MOST_PATCH_BYTES } from "./snapshot.ts";
import { committed, createWorktree, uncommittedWork, withWorktree } from "./worktree.ts";

export const COPY_SETTING = "copyToWorktrees";

const copySetting = z
  .array(
    z
      .string()
      .transform((path) => posix.normalize(path.trim().replaceAll("\\", "/")).replace(/\/$/, ""))
      .refine(
        (path) => !isAbsolute(path) && !/^\.\.?$|^\.\.\/|(?:^|\/)\.(?:git|handoff)(?:\/|$)|\*/.test(path),
        'Give the path of a file or folder inside the project, such as ".env"',
      ),
  )
  .default([]);

/** What the setting names: paths from the project's root, and variables as `$NAME`. */
export function askedFor(cwd: string): { paths: string[]; variables: string[] } {
  const entries = readConfigSection(findProject(cwd).root, COPY_SETTING, copySetting);
  return {
    paths: entries.filter((entry) => !entry.startsWith("$")),
    variables: entries.filter((entry) => entry.startsWith("$")).map((entry) => entry.slice(1)),
  };
}

/** From the top of the user's tree. */
export interface Furnishing {
  copied: string[];
  /** Those of them that no patch could hold. Reading one for each snapshot would also take seconds. */
  huge: string[];
  /** In the user's tree, and not in a worktree. */
  lacking: string[];
}

/** `cwd` is in the project whose setting counts. With `isCommitted`, the user's uncommitted work is no part of it. */
export async function planFurnishing(cwd: string, isCommitted = false, loose?: LooseFiles): Promise<Furnishing> {
  const { root: project, repository } = findProject(cwd);
  const root = repository?.root ?? project;
  const asked = askedFor(cwd).paths.map((path) => relativePath(root, join(project, path)));
  const { large, secret, packages, ignored } = loose ?? (await looseFiles(root));
  // A file may have gone since it was listed.
  const sizeOf = (path: string): number => lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0;
  return {
    copied: [...new Set([...packages, ...(isCommitted ? [] : large), ...asked])],
    huge: isCommitted ? [] : large.filter((path) => sizeOf(path) > MOST_PATCH_BYTES),
    lacking: [...secret, ...ignored].filter((path) => !asked.includes(path)),
  };
}

/** A furnished worktree with the user's files as they are now, which is gone afterwards. `root` is the top of theirs. */
export async function withCopyOfTree<Result>(
  place: Place & { root: string },
  work: (move: Relocation) => Promise<Result>,
): Promise<Result> {
  const { root, cwd } = place;
  const loose = await looseFiles(root);
  return withWorktree(place, await uncommittedWork(root, loose), async (worktree) => {
    await furnish(cwd, worktree, false, loose);
    return work({ root, worktree });
  });
}

/** `loose` spares reading the user's tree again. */
export async function furnish(cwd: string, worktree: string, isCommitted = false, loose?: LooseFiles): Promise<void> {
  const root = findRepository(cwd)?.root ?? cwd;
  for (const { path, commit } of await submodulesOf(worktree)) {
    const [theirs, ours] = [join(root, path), join(worktree, path)];
    // One that the user has not checked out stays empty here too.
    if (findRepository(theirs)?.root !== theirs) continue;
    if (isCommitted && !(await hasObject(theirs, commit))) continue;
    await createWorktree(theirs, ours, isCommitted ? committed(commit) : await uncommittedWork(theirs));
    await furnish(theirs, ours, isCommitted);
  }
  const { copied, huge } = await planFurnishing(cwd, isCommitted, loose);
  copyInto({ root, worktree }, copied);
  setAside(worktree, huge);
  if (!isCommitted) copyStateTimes(cwd, { root, worktree });
}

/** Of two next steps in hand-kept files, the one that was saved later holds. */
export function copyStateTimes(cwd: string, move: Relocation): void {
  for (const path of findProject(cwd).tasks.flatMap(({ files }) => Object.values(files))) {
    const [copy, time] = [moved(path, move), new Date(modifiedAt(path))];
    if (copy !== path && existsSync(copy)) lutimesSync(copy, time, time);
  }
}

/** A worktree must stay if it has edits that no patch holds. Gives a note for each kind that it has. */
export async function editsOutsidePatch(move: Relocation): Promise<string[]> {
  const huge = copiesAside(move.worktree).flatMap(({ path, isEdited }) => (isEdited ? join(move.worktree, path) : []));
  const kinds = { "inside a submodule": await editedSubmodules(move), "to an untracked file of over 32 MB": huge };
  return Object.entries(kinds)
    .filter(([, paths]) => paths.length > 0)
    .map(([kind, paths]) => `Edits ${kind} are no part of the patch. They are kept in ${listSome(paths, 3)}.`);
}

async function editedSubmodules({ root, worktree }: Relocation): Promise<string[]> {
  const edited: string[] = [];
  for (const { path, commit } of await submodulesOf(worktree)) {
    const [theirs, ours] = [join(root, path), join(worktree, path)];
    if (findRepository(ours)?.root !== ours) continue;
    const left = await uncommittedWork(ours);
    const known = [committed(commit), await uncommittedWork(theirs).catch(() => undefined)];
    const isKnown = known.some((state) => isDeepStrictEqual(state, left));
    edited.push(...(isKnown ? await editedSubmodules({ root: theirs, worktree: ours }) : [ours]));
  }
  return edited;
}

export async function hasSubmodules(worktree: string): Promise<boolean> {
  return (await submodulesOf(worktree)).some(({ path }) => existsSync(join(worktree, path, ".git")));
}

async function submodulesOf(worktree: string): Promise<{ path: string; commit: string }[]> {
  if (!existsSync(join(worktree, ".gitmodules"))) return [];
  const listing = await git(worktree, ["ls-files", "--stage", "-z"]);
  return [...listing.matchAll(/(?:^|\0)160000 (\w+) 0\t([^\0]+)/g)].map(([, commit = "", path = ""]) => ({
    path,
    commit,
  }));
}

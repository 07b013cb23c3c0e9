// A job works on a copy of the state files. Applying its edits to them would let it mark its own work as verified.
import { join } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { relativePath } from "../../system/files.ts";
import { filesOfPatch } from "../../system/git.ts";

/** The options with which `git apply` leaves out the state of the project around `folder`. */
export function withoutState(folder: string): string[] {
  const { root, repository, tasks } = findProject(folder);
  // In either case, since on macOS and Windows both spellings are one file.
  const literal = (path: string): string =>
    relativePath(repository?.root ?? root, path)
      .replace(/[*?[\\]/g, "\\$&")
      .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  const files = tasks.flatMap((task) => Object.values(task.files));
  return [...files.map(literal), `${literal(join(root, ".handoff"))}/*`].map((pattern) => `--exclude=${pattern}`);
}

/** The files of a patch that are the job's work. */
export async function workIn(patch: Buffer, folder: string): Promise<string[]> {
  return (await filesOfPatch(patch, ...withoutState(folder))).map(({ path }) => path);
}

// A job works on a copy of the state files. Applying its edits to them would let it mark its own work as verified.
import { join } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { relativePath } from "../../system/files.ts";
import { filesOfPatch } from "../../system/git.ts";

/** The options with which `git apply` leaves out the state of the project around `folder`. */
export function withoutState(folder: string): string[] {
  const { files, data } = stateAround(folder);
  const literal = (path: string): string =>
    path.replace(/[*?[\\]/g, "\\$&").replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return [...files.map(literal), `${literal(data)}*`].map((pattern) => `--exclude=${pattern}`);
}

/** Those of a patch's files that are the job's work. */
export function workAmong(paths: string[], folder: string): string[] {
  const { files, data } = stateAround(folder);
  return paths.filter((path) => !files.includes(inOneCase(path)) && !inOneCase(path).startsWith(data));
}

export async function workIn(patch: Buffer, folder: string): Promise<string[]> {
  const paths = (await filesOfPatch(patch)).map(({ path }) => path);
  return workAmong(paths, folder);
}

function stateAround(folder: string): { files: string[]; data: string } {
  const { root, repository, tasks } = findProject(folder);
  const fromTop = (path: string): string => inOneCase(relativePath(repository?.root ?? root, path));
  return {
    files: tasks.flatMap(({ files }) => Object.values(files).map(fromTop)),
    data: `${fromTop(join(root, ".handoff"))}/`,
  };
}

/** On macOS and Windows, both spellings are one file. */
function inOneCase(path: string): string {
  return path.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

// A job works on a copy of the state files. Applying its edits to them would let it mark its own work as verified.
import { join } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { relativePath } from "../../system/files.ts";
import { runGit } from "../../system/git.ts";

/** Patterns for `git apply` in `root` that match the state of the project around `folder`. */
export function statePatterns(root: string, folder: string): string[] {
  const project = findProject(folder);
  // In either case, since on macOS and Windows both spellings are one file.
  const literal = (path: string): string =>
    relativePath(root, path)
      .replace(/[*?[\\]/g, "\\$&")
      .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  const files = project.tasks.flatMap((task) => Object.values(task.files));
  return [...files.map(literal), `${literal(join(project.root, ".handoff"))}/*`];
}

/** The files of a patch that match one of the patterns. */
export async function filesMatching(root: string, patch: Buffer, patterns: string[]): Promise<string[]> {
  const only = patterns.map((pattern) => `--include=${pattern}`);
  const { stdout } = await runGit(root, ["apply", "--numstat", "-z", ...only], { input: patch });
  return [...stdout.toString().matchAll(/[\d-]+\t[\d-]+\t([^\0]+)\0/g)].map(([, path = ""]) => path);
}

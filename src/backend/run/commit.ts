// `--commit`: one commit for each item, with its own files and the state files, and nothing else of the user's.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { relativePath } from "../../system/files.ts";
import { runGit, uncommittedPaths } from "../../system/git.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { WorkVerdict } from "../jobs/checks.ts";
import type { CriterionResult } from "../jobs/job.ts";
import type { RunItem } from "./record.ts";
import type { RunSession } from "./session.ts";

/** Those of the paths that are changed, staged or untracked. */
export async function uncommittedAmong(top: string, paths: string[]): Promise<string[]> {
  const changed = await uncommittedPaths(top);
  return changed.filter((path) => paths.some((wanted) => path === wanted || path.startsWith(`${wanted}/`)));
}

/** Gives the reason if it is left uncommitted. */
export async function commitItem(
  session: RunSession,
  { claim, usersFiles = [] }: RunItem,
  files: string[],
  { checks }: WorkVerdict,
): Promise<string | undefined> {
  if (usersFiles.length > 0) return `${listSome(usersFiles)} also holds other uncommitted work`;
  return commitFiles(session, files, [oneLine(claim, 200), ...checks.map(describeProof)].join("\n\n"));
}

function describeProof({ command, evidence, grade, flips = [], why }: CriterionResult): string {
  const shown = grade === "proven" ? `${listSome(flips, 10) || "it"} failed without the change` : why;
  const proof = [grade, shown].filter(Boolean).join("; ");
  return `Check: ${oneLine(command)}${evidence ? ` (${evidence})` : ""}\nProof: ${oneLine(proof)}`;
}

/** Gives the reason if git or a hook refuses. What the user has staged stays staged, and out of the commit. */
export async function commitFiles(
  { home, task }: RunSession,
  files: string[],
  message: string,
): Promise<string | undefined> {
  const state = [...Object.values(task.files), join(task.root, ".handoff")].filter(existsSync);
  const own = state.map((path) => relativePath(home.root, path));
  const paths = (await uncommittedAmong(home.root, [...files, ...own])).filter(
    (path) => !/\.handoff\/(config\.json|tasks\/)/.test(path) || own.includes(path),
  );
  if (paths.length === 0) return undefined;
  const on = (...args: string[]): ReturnType<typeof runGit> =>
    runGit(home.root, ["--literal-pathspecs", ...args, "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input: paths.join("\0"),
    });
  await on("add", "--intent-to-add");
  const { exitCode, stdout, stderr } = await on("commit", "--quiet", "--only", "--message", message);
  return exitCode === 0 ? undefined : `git refused: ${oneLine(stderr || stdout.toString(), 200)}`;
}

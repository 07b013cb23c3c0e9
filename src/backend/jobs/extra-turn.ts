// The turn for untested lines is only meant to improve work that has passed, so it is undone if it does anything else.
import { join, resolve } from "node:path";
import type { TurnResult } from "../../hosts/launch/types.ts";
import { followLinks, writeFileAtomic } from "../../system/files.ts";
import { deliver } from "../worktrees/deliver.ts";
import { patchBetween } from "../worktrees/snapshot.ts";
import type { Supervision } from "./extensions.ts";
import type { Job, PassedWork } from "./job.ts";
import type { Home } from "./set-up.ts";
import { workIn } from "./state-in-patch.ts";
import { wordsOf } from "./stray-edits.ts";
import { afterTurn, beforeTurn, rootOf, workspaceOf } from "./workspace.ts";

/** In the sender's folder, a person or another job may be at work too. The agent's files are those that it has named. */
export async function noteOwnFiles(supervision: Supervision, turn: TurnResult): Promise<void> {
  const { job } = supervision;
  const { baseline, passed, ownFiles = [] } = job.progress;
  if (!baseline || job.spec.worktree || job.spec.attempts === 1) return;
  const changed = await changedSince(job, passed?.snapshot ?? baseline);
  const named = namedIn(turn, changed, { root: rootOf(job), cwd: workspaceOf(job) });
  await supervision.save({ ownFiles: [...new Set([...ownFiles, ...named])] });
}

/** `paths` are from `root`. */
export function namedIn(
  { edited, commands }: TurnResult,
  paths: string[],
  { root, cwd }: Pick<Home, "root" | "cwd">,
): string[] {
  const words = [...edited, ...commands.flatMap(wordsOf)];
  const whole = new Set(words.map((word) => followLinks(resolve(cwd, word))));
  // A command may have changed its folder first.
  return paths.filter(
    (path) => whole.has(followLinks(join(root, path))) || words.some((word) => path.endsWith(`/${word}`)),
  );
}

/** Gives a note for the job's result. What is undone is kept, since a person may have edited the same file. */
export async function undoExtraTurn(supervision: Supervision, { snapshot, reply }: PassedWork): Promise<string[]> {
  await beforeTurn(supervision);
  await afterTurn(supervision);
  const { job } = supervision;
  const { spec, progress } = job;
  const { turnEnd = snapshot, ownFiles = [] } = progress;
  const files = (await changedSince(job, snapshot)).filter((path) => spec.worktree || ownFiles.includes(path));
  await supervision.save({ passed: undefined, reply });
  if (files.length === 0) return [];
  const root = progress.worktree ?? rootOf(job);
  const kept = join(spec.folder, "undone.patch");
  writeFileAtomic(kept, await patchBetween(root, spec.folder, snapshot, turnEnd, files));
  await deliver(root, await patchBetween(root, spec.folder, turnEnd, snapshot, files));
  await afterTurn(supervision);
  return [`Its turn for the untested lines did not pass, and was undone. Those edits are kept in ${kept}.`];
}

async function changedSince(job: Job, snapshot: string): Promise<string[]> {
  const { spec, progress } = job;
  const patch = await patchBetween(workspaceOf(job), spec.folder, snapshot, progress.turnEnd ?? snapshot);
  return workIn(patch, spec.workingDirectory);
}

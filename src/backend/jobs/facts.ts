// What is kept of an agent's turn, wherever it ran.
import type { TurnResult } from "../../hosts/launch/types.ts";
import { addUsage } from "../../hosts/launch/usage.ts";
import { filesOfPatch } from "../../system/git.ts";
import { listSome, plural } from "../../system/text.ts";
import { newDependencies } from "../worktrees/dependencies.ts";
import type { JobProgress, JobResult } from "./job.ts";

export type PatchFacts = Required<Pick<JobResult, "filesChanged" | "diffSummary">> & Pick<JobResult, "newDependencies">;

export async function describePatch(patch: Buffer): Promise<PatchFacts> {
  const files = await filesOfPatch(patch);
  const filesChanged = [...new Set(files.map(({ path }) => path))];
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);
  const summary = [
    files.length && `${plural(filesChanged.length, "file")} changed`,
    total("added") && `${plural(total("added"), "insertion")}(+)`,
    total("removed") && `${plural(total("removed"), "deletion")}(-)`,
  ];
  const added = newDependencies(patch);
  return {
    filesChanged,
    diffSummary: summary.filter(Boolean).join(", "),
    newDependencies: added.length > 0 ? added : undefined,
  };
}

/** A turn that its provider turned away before any token was used has cost nothing. */
export function withCostOf(
  { usage, outage }: Pick<TurnResult, "usage" | "outage">,
  progress: JobProgress,
): JobProgress {
  const isUnknown = usage?.costUsd === undefined && !(outage && !usage?.inputTokens);
  return { usage: addUsage(progress.usage, usage), isCostUnknown: progress.isCostUnknown || isUnknown || undefined };
}

export function refusalNotes(agent: string | undefined, refusals: string[] = []): string[] {
  return refusals.length > 0 ? [`${agent} refused, for lack of rights: ${listSome(refusals)}.`] : [];
}

export function strayNotes({ strayEdits = [] }: JobProgress): string[] {
  return strayEdits.length > 0 ? [`Its agent also edited ${listSome(strayEdits, 10)}, outside its worktree.`] : [];
}

// A workflow's call, or a round of `carry`, may take several jobs in one folder. Were each measured from its own start,
// it would take a test that an earlier one had bent for the project's own.
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "../store/store.ts";
import { snapshotsIn } from "../worktrees/own-index.ts";
import { takeSnapshot } from "../worktrees/snapshot.ts";
import { hasChecks, type Job, type JobProgress } from "./job.ts";
import { selectJobs } from "./table.ts";

/** What the tries at one piece of work share. Their keys are `ORIGIN/WORK/TRY`. */
export function seriesOf({ origin, requestKey = "" }: Job): string | undefined {
  const series = requestKey.replace(/\/[^/]*$/, "");
  return series.startsWith(`${origin}/`) ? series : undefined;
}

/** Unless such a job is verified, it keeps its snapshots for the next. */
export function isTryInPlace(job: Job): boolean {
  return !job.spec.worktree && hasChecks(job.spec) && seriesOf(job) !== undefined;
}

/** Names the latest snapshot, between turns. The record will not do: a cancel makes it final before the agent stops. */
export function turnEndFile({ spec }: Job): string {
  return join(spec.folder, "turn-end");
}

/** Where the try before this one began and ended, if that left work which nothing has verified. */
export async function takeOverFromLastTry(store: Store, job: Job): Promise<Pick<JobProgress, "baseline" | "turnEnd">> {
  const { workingDirectory: cwd, folder } = job.spec;
  const others = isTryInPlace(job) ? await selectJobs(store, "WHERE origin = $1 ORDER BY seq", [job.origin ?? ""]) : [];
  const last = others.findLast((other) => other.progress.baseline && seriesOf(other) === seriesOf(job));
  if (!last?.finishedAt || last.spec.workingDirectory !== cwd || !isTryInPlace(last)) return {};
  if (!existsSync(snapshotsIn(last.spec.folder))) return {};
  renameSync(snapshotsIn(last.spec.folder), snapshotsIn(folder));
  // If its supervisor died during a turn, any change until now may be its agent's.
  const file = turnEndFile(last);
  const turnEnd = existsSync(file) ? readFileSync(file, "utf8") : await takeSnapshot(cwd, folder);
  return { baseline: last.progress.baseline, turnEnd };
}

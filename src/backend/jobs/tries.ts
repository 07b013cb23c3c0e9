// A workflow's call, or a round of `carry`, may take several jobs in one folder. Were each measured from its own start,
// it would take a test that an earlier one had bent for the project's own.
import type { Store } from "../store/store.ts";
import { inheritSnapshots, takeSnapshot } from "../worktrees/snapshot.ts";
import { hasChecks, type Job, type JobProgress } from "./job.ts";
import { readAttachment, selectJobs } from "./table.ts";

/** What the tries at one piece of work share. Their keys are `ORIGIN/WORK/TRY`. */
export function seriesOf({ origin, requestKey = "" }: Job): string | undefined {
  const series = requestKey.replace(/\/[^/]*$/, "");
  return series.startsWith(`${origin}/`) ? series : undefined;
}

/** Unless such a job is verified, it keeps its snapshots for the next. */
export function isTryInPlace(job: Job): boolean {
  return !job.spec.worktree && hasChecks(job.spec) && seriesOf(job) !== undefined;
}

/** Where the try before this one began and ended, if that left work which nothing has verified. */
export async function takeOverFromLastTry(store: Store, job: Job): Promise<Pick<JobProgress, "baseline" | "turnEnd">> {
  const { workingDirectory: cwd, folder } = job.spec;
  const others = isTryInPlace(job) ? await selectJobs(store, "WHERE origin = $1 ORDER BY seq", [job.origin ?? ""]) : [];
  const last = others.findLast((other) => other.progress.baseline && seriesOf(other) === seriesOf(job));
  if (!last?.finishedAt || last.spec.workingDirectory !== cwd || !isTryInPlace(last)) return {};
  // Not from its record, which for a cancelled job is final before its agent has stopped.
  const turnEnd = await inheritSnapshots(cwd, last.spec.folder, folder);
  if (!turnEnd) return {};
  // If its supervisor died, any change since its start may be its agent's.
  const wasMeasured = (await readAttachment(store, last.id, "patch")) !== undefined;
  return { baseline: last.progress.baseline, turnEnd: wasMeasured ? turnEnd : await takeSnapshot(cwd, folder) };
}

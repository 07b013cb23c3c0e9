// A run as things stand now. Its record says what its process last saw; since then a person may have answered,
// cancelled, applied, verified or finished, by any route.
import type { Assessment } from "../../kit/check/assess.ts";
import { waitsForPerson } from "../jobs/follow.ts";
import { isFinished } from "../jobs/job.ts";
import { findJob } from "../jobs/table.ts";
import { statusOf, wasApplied } from "../jobs/views.ts";
import type { Sql } from "../store/sql.ts";
import { planItems, reconcile, retryCommand, skipBehindStuck } from "./plan.ts";
import { isInFlight, isRunning, needsPerson, type Run, type RunItem, type RunView, viewOf } from "./record.ts";

/** Without an assessment the task has ended, and nothing of it waits any more. */
export async function currentView(sql: Sql, run: Run, assessment: Assessment | undefined): Promise<RunView> {
  const items = await itemsByTheirJobs(sql, run);
  if (assessment) return viewOf({ ...run, items: itemsByTheTask(items, run, assessment) });
  const ended = { state: "skipped", reason: "Its task has ended.", command: undefined } as const;
  return viewOf({ ...run, items: items.map((item) => (item.state === "verified" ? item : { ...item, ...ended })) });
}

/** `runs` are newest first. The latest, with what the others left for a person. */
export function withLeftovers(latest: Run, runs: Run[]): Run {
  const left = lastAttempts(runs).filter((item) => needsPerson(item) && !latest.items.includes(item));
  return { ...latest, items: [...latest.items, ...left] };
}

/** Each item as the newest run that had it left it. */
export function lastAttempts(runs: Run[]): RunItem[] {
  return [...new Map(runs.toReversed().flatMap(({ items }) => items.map((item) => [item.claim, item]))).values()];
}

/** What the next run is to try again: an item whose job was cancelled, and a held one whose claim is in `refused`. */
export async function withRefusals(sql: Sql, run: Run, refused: string[] = []): Promise<Run> {
  const now = await itemsByTheirJobs(sql, run);
  const isOver = ({ claim, state }: RunItem, index: number): boolean =>
    now[index]?.state === "failed" || (state === "held" && refused.includes(claim));
  return { ...run, items: run.items.map((item, index) => (isOver(item, index) ? { ...item, state: "failed" } : item)) };
}

/** A live run follows its jobs by itself, but not what becomes of one that it has held. */
async function itemsByTheirJobs(sql: Sql, run: Run): Promise<RunItem[]> {
  const isAlive = isRunning(run);
  const items: RunItem[] = [];
  for (const item of run.items) {
    const isUnwatched = isInFlight(item) && !isAlive;
    const job = item.jobId && (isUnwatched || needsPerson(item)) ? await findJob(sql, item.jobId) : undefined;
    const now = (state: RunItem["state"], reason?: string): number =>
      items.push({ ...item, state, reason, command: undefined });
    if (job && (await wasApplied(sql, job))) now("verified");
    else if (!job || !isUnwatched || waitsForPerson(statusOf(job))) items.push(item);
    else if (job.status === "cancelled") now("failed", `${job.id} was cancelled.`);
    else if (isFinished(job)) now("finished", `${job.id} has ended, and its work waits to be checked and taken in.`);
    else now("working", `${job.id} is at work, but no run is there to take its work in.`);
  }
  return items;
}

function itemsByTheTask(before: RunItem[], { settings }: Run, assessment: Assessment): RunItem[] {
  const { state, beliefs } = assessment;
  const inTask = new Map(state.items.map((item) => [item.claim, item]));
  const fresh = before.some((item) => item.state === "skipped") ? planItems(assessment, undefined, undefined) : [];
  const renewed = before.flatMap((item): RunItem[] => {
    const number = inTask.get(item.claim)?.number;
    if (number === undefined) return [];
    if (item.state === "failed") return [{ ...item, command: retryCommand(state.task, settings, number) }];
    // What it lacked or waited for may be there now.
    return [(item.state === "skipped" && fresh.find(({ claim }) => claim === item.claim)) || item];
  });
  const items = reconcile(renewed, assessment).map((item, index): RunItem => {
    const claimed = inTask.get(item.claim);
    const isStale = renewed[index]?.state === "verified" && claimed && beliefs.get(claimed)?.standing === "stale";
    return isStale ? { ...item, state: "stale" } : item;
  });
  // In the task's order, an item comes after those that it waits for.
  items.sort((a, b) => a.number - b.number);
  for (const [index, item] of items.entries()) {
    if (item.state === "pending") items[index] = { ...item, ...skipBehindStuck(item, items) };
  }
  return items;
}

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

/** All but what the next run begins anew: an item whose job was cancelled, and a held or failed one that is `named`. */
export async function itemsToKeep(sql: Sql, run: Run, named: string[]): Promise<RunItem[]> {
  const now = await itemsByTheirJobs(sql, run);
  return run.items.filter((item, index) =>
    isInFlight(item) ? now[index]?.state !== "failed" : !(needsPerson(item) && named.includes(item.claim)),
  );
}

/** A live run follows its jobs by itself, but not what becomes of one that it has held. */
function itemsByTheirJobs(sql: Sql, run: Run): Promise<RunItem[]> {
  const isAlive = isRunning(run);
  return Promise.all(run.items.map((item) => itemByItsJob(sql, item, isInFlight(item) && !isAlive)));
}

async function itemByItsJob(sql: Sql, item: RunItem, isUnwatched: boolean): Promise<RunItem> {
  const job = item.jobId && (isUnwatched || needsPerson(item)) ? await findJob(sql, item.jobId) : undefined;
  const now = (state: RunItem["state"], reason?: string): RunItem => ({ ...item, state, reason, command: undefined });
  if (job && (await wasApplied(sql, job))) return now("verified");
  if (!job || !isUnwatched || waitsForPerson(statusOf(job))) return item;
  if (job.status === "cancelled") return now("failed", `${job.id} was cancelled.`);
  if (isFinished(job)) return now("finished", `${job.id} has ended, and its work waits to be checked and taken in.`);
  return now("working", `${job.id} is at work, but no run is there to take its work in.`);
}

function itemsByTheTask(before: RunItem[], { settings }: Run, assessment: Assessment): RunItem[] {
  const { state, beliefs } = assessment;
  const inTask = new Map(state.items.map((item) => [item.claim, item]));
  const fresh = before.some((item) => item.state === "skipped") ? planItems(assessment) : [];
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

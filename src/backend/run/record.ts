// What a run remembers, so that another process can go on with it.
import { hostname } from "node:os";
import * as z from "zod";
import { HEADLESS_HOSTS, type HeadlessHost, RIGHTS } from "../../hosts/launch/types.ts";
import type { Task } from "../../kit/state/find.ts";
import { liveness } from "../../system/process-identity.ts";
import { insertRow, type Sql } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";

const text = z.string().optional();

export const runSettings = z.strictObject({
  /** In order of preference. */
  agents: z.array(z.enum(HEADLESS_HOSTS)).min(1),
  parallel: z.int().min(1).max(32).default(1),
  attempts: z.int().min(1).max(20).default(2),
  timeoutSeconds: z.number().min(1).max(2_000_000).default(1800),
  maxCostUsd: z.number().positive().optional(),
  until: z.iso.datetime().optional(),
  rights: z.enum(RIGHTS).optional(),
  pool: z.boolean().optional(),
  commit: z.boolean().optional(),
  unconfined: z.boolean().optional(),
});

/**
 * `asking`: its job waits for a person. `limited`: it waits for an agent's limit to reset. `held`: its work is done, and
 * kept out of the tree until a person decides. `skipped`: it could not be started. The last two are never stored.
 * `finished`: its job has ended, and no run is there to take the work in. `stale`: the code has changed since it was verified.
 */
const ITEM_STATES = [
  ...["pending", "working", "asking", "limited", "applying"],
  ...["verified", "held", "failed", "skipped"],
  ...["finished", "stale"],
] as const;

const itemView = z.object({
  number: z.int(),
  claim: z.string(),
  check: text,
  /** The claims that it waits for. */
  after: z.array(z.string()),
  state: z.enum(ITEM_STATES),
  jobId: text,
  agent: z.enum(HEADLESS_HOSTS).optional(),
  grade: text,
  reason: text,
  /** What a person would run next. */
  command: text,
  /** It is held since its change no longer fits, so it can only be tried again. */
  isUnfit: z.boolean().optional(),
  /** Files outside their worktrees that its agents wrote. */
  strayEdits: z.array(z.string()).optional(),
  /** What the user has to run, since its change altered the dependencies. */
  installs: z.array(z.string()).optional(),
});

export const runView = z.object({
  runId: z.string(),
  task: z.string(),
  status: z.enum(["running", "interrupted", "completed", "incomplete"]),
  agents: z.array(z.enum(HEADLESS_HOSTS)),
  startedAt: z.string(),
  finishedAt: text,
  costUsd: z.number(),
  /** The agents of which a try reported no cost, and so is missing from `costUsd`. */
  unknownCost: z.array(z.enum(HEADLESS_HOSTS)).default([]),
  /** For each agent that was left out, why: a dead login or a billing error. */
  agentFaults: z.array(z.string()),
  counts: z.object({ total: z.int(), verified: z.int(), needsPerson: z.int() }),
  items: z.array(itemView),
});

export type RunView = z.output<typeof runView>;
export type RunSettings = z.output<typeof runSettings>;

export interface RunItem extends z.output<typeof itemView> {
  /** It was `[~]` or stale, so its check may pass with no agent. */
  isWritten?: boolean;
  /** Saved before its job is submitted, so that a kill between the two cannot start a second one. */
  requestKey?: string;
  /** The job whose work the next one goes on from, and what the next one is told about it. */
  earlier?: { jobId: string; account: string; transcriptOf?: string };
  failures?: number;
  hasConflicted?: boolean;
  /** Agents whose turn on it broke down. The others come first. */
  avoids?: HeadlessHost[];
  /** Those of its files in which the user had uncommitted work. */
  usersFiles?: string[];
}

export interface Run {
  id: string;
  /** The task's name, and its project's root. */
  task: string;
  root: string;
  place: string;
  holder?: string;
  startedAt: string;
  finishedAt?: string;
  settings: RunSettings;
  /** The items that were asked for by name. */
  chosen?: string[];
  costUsd: number;
  unknownCost?: HeadlessHost[];
  /** For each agent that met a limit or an outage: when to try it again, and how often in a row it has happened. */
  outages: Partial<Record<HeadlessHost, { until: string; count: number; fault?: string }>>;
  items: RunItem[];
}

export function placeOf(task: Task): string {
  return `${hostname()}:${task.folder}`;
}

export function isInFlight({ state }: RunItem): boolean {
  return state === "working" || state === "asking" || state === "applying";
}

/** One that ended at a limit of its own, or with a question open, goes on like one that was interrupted. */
export function canGoOn({ finishedAt, items }: Run): boolean {
  return !finishedAt || items.some((item) => isInFlight(item) || item.state === "pending");
}

export function needsPerson({ state }: Pick<RunItem, "state">): boolean {
  return state === "asking" || state === "held" || state === "failed";
}

/** A holder on another machine cannot be seen, and is taken to be at work. */
export function isRunning({ holder }: Run): boolean {
  return holder !== undefined && liveness(holder) !== "dead";
}

export function viewOf(run: Run): RunView {
  const { items, finishedAt } = run;
  const verified = items.filter(({ state }) => state === "verified").length;
  const ending = items.every(({ state }) => state === "verified" || state === "stale") ? "completed" : "incomplete";
  return runView.parse({
    ...run,
    runId: run.id,
    status: finishedAt ? ending : isRunning(run) ? "running" : "interrupted",
    agents: run.settings.agents,
    agentFaults: Object.values(run.outages).flatMap(({ fault }) => fault ?? []),
    counts: { total: items.length, verified, needsPerson: items.filter(needsPerson).length },
  });
}

/** Newest first. */
export async function selectRuns(sql: Sql, limit: number, place?: string): Promise<Run[]> {
  const rows = await sql.query<{ record: string }>(
    `SELECT record FROM runs ${place ? "WHERE place = $2" : ""} ORDER BY seq DESC LIMIT $1`,
    place ? [limit, place] : [limit],
  );
  return rows.map(({ record }) => readRun(record));
}

function readRun(record: string): Run {
  const run: Run = JSON.parse(record);
  // Release 0.2.0 told this only by the command that it offered.
  for (const item of run.items) if (item.state === "held") item.isUnfit ??= !item.command?.includes(`${item.jobId}`);
  return run;
}

export async function saveRun(transaction: Transaction, run: Run, item?: RunItem): Promise<void> {
  await insertRow(transaction, "runs", { id: run.id, place: run.place, record: JSON.stringify(run) }, "id");
  const data = item ? { item: item.number, state: item.state, jobId: item.jobId } : { status: viewOf(run).status };
  await transaction.record({ type: "run.updated", subject: run.id, data });
}

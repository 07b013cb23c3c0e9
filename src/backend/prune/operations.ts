import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { followLinks } from "../../system/files.ts";
import { sealClearOnes } from "../a2a/agents.ts";
import { ownJobId } from "../agents/identity.ts";
import { FINAL } from "../changesets/lifecycle.ts";
import type { ChangeSet } from "../changesets/model.ts";
import { findJob, selectJobs } from "../jobs/table.ts";
import { guestsOf, removeCard } from "../operations/guests.ts";
import { type Context, defineOperation } from "../operations/operation.ts";
import { locateStore, storeExists } from "../store/location.ts";
import { SPARES } from "../worktrees/copies.ts";
import { reasonToKeep, removeWorktree, worktreesFolder } from "../worktrees/worktree.ts";
import { bytesIn, type Leftover, leftoversIn, oldEventLogs, wasTouchedSince } from "./leftovers.ts";
import { hasUnappliedWork, removeJob, removeRecord, settledQuestions, splitRuns, useOf } from "./records.ts";

const DAY_MS = 86_400_000;

const entry = z.object({ kind: z.enum(["job", "run", "question", "worktree", "log"]), name: z.string() });
const planView = z.object({
  removed: z.array(entry.extend({ bytes: z.number() })),
  kept: z.array(entry.extend({ reason: z.string() })),
});

type PrunedKind = z.output<typeof entry>["kind"];

interface PrunePlan {
  before: string;
  force: boolean;
  removed: (z.output<typeof planView>["removed"][number] & { remove(): unknown })[];
  kept: z.output<typeof planView>["kept"];
  /** The jobs that stay because their worktree does. */
  pinned: Set<string | undefined>;
}

export const prune = defineOperation({
  name: "prune",
  description: "Remove old jobs with their questions, events, logs and worktrees.",
  localOnly: true,
  // So that it creates no store where there is none.
  readOnly: true,
  input: z.strictObject({
    olderThanDays: z.number().min(0).max(100_000).default(30),
    dryRun: z.boolean().default(false),
    /** Also work that exists nowhere else. */
    force: z.boolean().default(false),
  }),
  output: planView.extend({ dryRun: z.boolean() }),
  async run(context, { olderThanDays, dryRun, force }) {
    if (ownJobId(context.env)) throw new KitError("refused", "A job's agent does not prune. Leave that to a person.");
    const before = new Date(Date.now() - olderThanDays * DAY_MS).toISOString();
    const plan: PrunePlan = { before, force, removed: [], kept: [], pinned: new Set() };
    await planWorktrees(context, plan);
    await planRecords(context, plan);
    await planLogs(context, plan);
    if (!dryRun) await carryOut(context, plan);
    return { removed: plan.removed, kept: plan.kept, dryRun };
  },
});

function planFile(plan: PrunePlan, kind: PrunedKind, path: string, remove = (): unknown => removePath(path)): void {
  plan.removed.push({ kind, name: path, bytes: bytesIn(path), remove });
}

function removePath(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** By its job's end, or where this store has no such job, as on a worker's machine, by its files' times. */
async function isOld(context: Context, { before }: PrunePlan, { path, jobId }: Leftover): Promise<boolean> {
  const job = jobId && (await findJob(await context.store(), jobId));
  if (job) return job.finishedAt !== undefined && job.finishedAt < before;
  // Nothing here shows whether it is still in use, so a day has to have passed.
  const aDayAgo = new Date(Date.now() - DAY_MS).toISOString();
  return !wasTouchedSince(path, before < aDayAgo ? before : aDayAgo);
}

async function planWorktrees(context: Context, plan: PrunePlan): Promise<void> {
  const store = await context.store();
  const { folder } = store.location;
  const changeSets = await store.query<ChangeSet>("SELECT * FROM change_sets");
  // Until 0.2.0 they lay beside the store.
  for (const leftover of [join(folder, "worktrees"), followLinks(worktreesFolder(context))].flatMap(leftoversIn)) {
    const { path, name, jobId } = leftover;
    const changeSet = changeSets.find(({ worktree_path }) => worktree_path === path);
    const isOver = changeSet
      ? FINAL.includes(changeSet.status) && changeSet.updated_at < plan.before
      : (jobId !== undefined || name.includes("scratch-") || name === SPARES) && (await isOld(context, plan, leftover));
    if (!isOver) continue;
    const job = jobId ? await findJob(store, jobId) : undefined;
    const use = job && (await useOf(store, job));
    const work = !use && !plan.force && name !== SPARES && (await reasonToKeep(path));
    const reason = use ?? (work && `${work}; --force removes it`);
    if (reason) {
      plan.kept.push({ kind: "worktree", name: path, reason });
      plan.pinned.add(jobId);
    } else planFile(plan, "worktree", path, () => removeWorktree(path));
  }
}

async function planRecords(context: Context, plan: PrunePlan): Promise<void> {
  const store = await context.store();
  const { over, wanted } = await splitRuns(store, plan.before);
  for (const job of await selectJobs(store, "WHERE finished_at < $1 ORDER BY seq", [plan.before])) {
    const { id } = job;
    const isUnapplied = !plan.force && (await hasUnappliedWork(store, job));
    const run = wanted.has(id) ? `${wanted.get(id)} has not settled its item` : undefined;
    const reason =
      run ?? (await useOf(store, job)) ?? (isUnapplied && "its change was never applied; --force removes it");
    if (reason) plan.kept.push({ kind: "job", name: id, reason });
    if (reason || plan.pinned.has(id)) continue;
    // Never the path in its record, which may be another machine's.
    const logs = join(store.location.folder, "jobs", basename(id));
    const remove = (): Promise<void> => removeJob(store, job).then(() => removePath(logs));
    plan.removed.push({ kind: "job", name: id, bytes: bytesIn(logs), remove });
  }
  for (const id of await settledQuestions(store, plan.before)) {
    plan.removed.push({ kind: "question", name: id, bytes: 0, remove: () => removeRecord(store, "questions", id) });
  }
  for (const id of over) {
    const log = join(store.location.folder, `${id}.log`);
    const remove = (): Promise<void> => removeRecord(store, "runs", id).then(() => removePath(log));
    plan.removed.push({ kind: "run", name: id, bytes: bytesIn(log), remove });
  }
}

async function planLogs(context: Context, plan: PrunePlan): Promise<void> {
  const store = await context.store();
  for (const leftover of leftoversIn(join(store.location.folder, "jobs"))) {
    const isOrphan = leftover.jobId !== undefined && !(await findJob(store, leftover.jobId));
    if (isOrphan && (await isOld(context, plan, leftover))) planFile(plan, "log", leftover.path);
  }
  for (const path of oldEventLogs(store.location, plan.before)) planFile(plan, "log", path);
}

async function carryOut(context: Context, { removed, before }: PrunePlan): Promise<void> {
  for (const { remove } of removed) await remove();
  const store = await context.store();
  for (const id of guestsOf(store.location)) {
    const home = context.homeOf?.(id);
    if (!home || !(await findJob(await home.store(), id))) removeCard(store.location, id);
  }
  if (!storeExists(locateStore(context))) return;
  await sealClearOnes(context);
  await store.transaction(async (transaction) => {
    await transaction.query("DELETE FROM events WHERE type LIKE 'worker%' AND at < $1", [before]);
    if (removed.length > 0)
      await transaction.record({ type: "pruned", subject: "store", data: { count: removed.length } });
  });
  await store.compact();
}

// A run from its plan to its end. Jobs do the work; this only decides which comes next, and what enters the tree.
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Assessment, assessTask } from "../../kit/check/assess.ts";
import { assertEditable } from "../../kit/edit/draft.ts";
import { checkOf } from "../../kit/evidence/plan.ts";
import type { Task } from "../../kit/state/find.ts";
import { findItem } from "../../kit/state/find-item.ts";
import { selectTask, taskLabel } from "../../kit/state/select.ts";
import { isKitError, KitError } from "../../system/errors.ts";
import { ensureIgnoredFolder } from "../../system/files.ts";
import { launcherPath } from "../../system/package.ts";
import { processIdentity } from "../../system/process-identity.ts";
import { findRepository } from "../../system/repository.ts";
import { validate } from "../../system/validate.ts";
import { ownJobId } from "../agents/identity.ts";
import { requireAgent, requireNetwork } from "../jobs/agent-environment.ts";
import { setUpOf } from "../jobs/assignment.ts";
import { RUN_PREFIX, type SetUp } from "../jobs/job.ts";
import { notifyCommand } from "../jobs/notify.ts";
import { type Home, type TrialCheck, tryWorktree } from "../jobs/set-up.ts";
import { startDetached } from "../jobs/start-supervisor.ts";
import type { Context } from "../operations/operation.ts";
import { randomId } from "../store/ids.ts";
import { SPARES } from "../worktrees/copies.ts";
import { serviceVariables } from "../worktrees/environment.ts";
import { type Furnishing, planFurnishing } from "../worktrees/furnish.ts";
import { headCommit, pathForWorktree, worktreesFolder } from "../worktrees/worktree.ts";
import { commitFiles } from "./commit.ts";
import { itemsToKeep } from "./current.ts";
import { type EarlierCheck, earlierChecks } from "./earlier-checks.ts";
import { verifyOnStage } from "./land.ts";
import { commandFor, planItems, reconcile } from "./plan.ts";
import {
  canGoOn,
  isRunning,
  placeOf,
  type Run,
  type RunSettings,
  type RunView,
  runSettings,
  saveRun,
  selectRuns,
  viewOf,
} from "./record.ts";
import { workThrough } from "./schedule.ts";
import { openSession, type RunSession } from "./session.ts";

export interface RunRequest {
  task?: string;
  /** Numbers or pieces of text. Without any, every open item. */
  items: string[];
  /** Without agents, those of the run that left something undone, and its other settings too. */
  settings: Partial<RunSettings>;
}

export interface RunPlan {
  task: Task;
  run: Run;
  isResumed: boolean;
  setUp?: SetUp;
  /** The checks of items that are verified already. They are run again as changes come in. */
  guards: string[];
  /** The items' checks and the guards, to be tried in a fresh worktree. */
  trials: TrialCheck[];
  /** Where its worktrees lie, what is copied there, and what is not. */
  worktrees: Furnishing & { folder: string };
  /** The record that it was made from. */
  last?: Run;
}

/** Changes nothing, and runs no command. */
export async function planRun(context: Context, request: RunRequest): Promise<RunPlan> {
  const { cwd, env } = context;
  if (ownJobId(env)) throw new KitError("refused", "A job's agent cannot start a run. Do your own item.");
  const task = selectTask({ cwd, task: request.task, env });
  await headCommit(task.root);
  const [last] = await selectRuns(await context.store(), 1, placeOf(task));
  if (last && isRunning(last)) throw alreadyRunning(last);
  const inherited = last && canGoOn(last) && !request.settings.agents ? last : undefined;
  const interrupted = last?.finishedAt ? inherited : last;
  const isResumed = interrupted !== undefined;
  const settings = settingsOf(request.settings, inherited?.settings);
  if (!settings.pool) requireNetwork(env);
  for (const agent of settings.pool ? [] : settings.agents) requireAgent(agent, env);
  // A mistake in the user's settings should show now, and not in the night.
  notifyCommand(env);

  const assessment = await assessTask(task);
  const { state } = assessment;
  assertEditable(state);
  if (state.items.length === 0) {
    throw new KitError("not_found", "The task has no items. Add one: agent-handoff add TEXT --verify COMMAND");
  }
  const named = request.items.map((item) => findItem(state, item).claim);
  const chosen = named.length > 0 ? named : inherited?.chosen;
  const before = last ? await itemsToKeep(await context.store(), last, named) : [];
  const run: Run = {
    ...(interrupted ?? { id: randomId(RUN_PREFIX), startedAt: new Date().toISOString(), costUsd: 0 }),
    task: taskLabel(task),
    root: task.root,
    place: placeOf(task),
    holder: undefined,
    finishedAt: undefined,
    // A login may have been mended since.
    outages: Object.fromEntries(Object.entries(interrupted?.outages ?? {}).filter(([, { fault }]) => !fault)),
    settings,
    chosen,
    items: planItems(assessment, chosen, before, isResumed),
  };
  const worktrees = { folder: worktreesFolder(context), ...(await planFurnishing(task.root)) };
  worktrees.lacking.unshift(...serviceVariables(task.root, env).map((name) => `$${name}`));
  const earlier = earlierChecks(state);
  const guards = earlier.map(({ command }) => command);
  const trials = trialsOf(assessment, run, earlier);
  return { task, run, last, isResumed, setUp: setUpOf(state), guards, trials, worktrees };
}

function settingsOf(asked: Partial<RunSettings>, inherited: RunSettings | undefined): RunSettings {
  if (!asked.agents && !inherited) {
    throw new KitError(
      "usage",
      "--agent is required, such as --agent claude,codex. `agent-handoff job agents` shows which are installed.",
    );
  }
  const given = Object.entries(asked).filter(([, value]) => value !== undefined);
  // Whoever takes a run up after its --until wants it to go on.
  const { until, ...timeless } = inherited ?? {};
  const kept = until && Date.parse(until) > Date.now() ? inherited : timeless;
  return validate(runSettings, { ...kept, ...Object.fromEntries(given) }, "The run's options");
}

function trialsOf({ state, beliefs }: Assessment, { items }: Run, earlier: EarlierCheck[]): TrialCheck[] {
  const own = state.items.flatMap((item) => {
    const { check, state: planned } = items.find(({ claim }) => claim === item.claim) ?? {};
    const cwd = join(state.task.root, checkOf(state, item)?.folder ?? ".");
    return check && planned === "pending" ? { command: check, cwd } : [];
  });
  if (own.length === 0) return [];
  const known = earlier.map((guard) => ({
    ...guard,
    passesAtHome: beliefs.get(guard.item)?.standing === "fresh",
  }));
  return [...new Map([...own, ...known].map((one) => [`${one.cwd} ${one.command}`, one])).values()];
}

/** Before any agent is paid. A run that goes on has been through this. */
export async function tryPlan(context: Context, { task, setUp, trials, isResumed }: RunPlan): Promise<void> {
  if (trials.length > 0 && !isResumed) await tryWorktree(homeOf(context, task), setUp, trials);
}

function homeOf({ env, signal }: Context, { root }: Task): Home {
  return { root: findRepository(root)?.root ?? root, cwd: root, env, signal };
}

export async function performRun(context: Context, plan: RunPlan): Promise<RunView> {
  const { task, run, setUp } = plan;
  await storeRun(context, plan, processIdentity());
  const spares = pathForWorktree(context, SPARES);
  mkdirSync(spares, { recursive: true });
  const env = { AGENT_HANDOFF_MAX_JOBS: String(Math.max(4, run.settings.parallel)), ...context.env };
  const ours = { ...context, env };
  const session = openSession({ context: ours, store: await ours.store(), task, home: homeOf(ours, task), run, setUp });
  try {
    await workThrough(session);
    if (!context.signal?.aborted) await finish(session);
  } catch (error) {
    await session.tell(
      "run-ended",
      `${run.id} broke off. ${isKitError(error) ? error.message : ""}`,
      commandFor(task, "run"),
    );
    throw error;
  } finally {
    run.holder = undefined;
    await session.save();
    // Another task's run may be adding to them just now, and will remove the rest.
    await rm(spares, { recursive: true, force: true }).catch(() => {});
  }
  const view = viewOf(run);
  const { verified, total } = view.counts;
  const command = verified < total ? "agent-handoff status" : undefined;
  await session.tell("run-ended", `${run.id} is ${view.status}: ${verified} of ${total} items are verified.`, command);
  return view;
}

/** Later items have changed the code under the earlier ones, whose checks passed each time but left no entry. */
async function finish(session: RunSession): Promise<void> {
  const { task, run, context } = session;
  const hasLanded = run.items.some(({ state, jobId }) => state === "verified" && jobId);
  const assessment = await assessTask(task);
  const needsRefresh = hasLanded && [...assessment.beliefs.values()].some(({ standing }) => standing === "stale");
  if (needsRefresh) {
    await verifyOnStage(session, "stale").catch((error: unknown) => {
      if (!isKitError(error)) throw error;
      context.notify?.(`The evidence was not refreshed. ${error.message}`);
    });
  }
  if (context.signal?.aborted) return;
  const commits = hasLanded && run.settings.commit;
  const refusal = commits && (await commitFiles(session, [], "Refresh the evidence"));
  if (refusal) context.notify?.(`The refreshed evidence is not committed: ${refusal}`);
  run.items = reconcile(run.items, needsRefresh || commits ? await assessTask(task) : assessment);
  run.finishedAt = new Date().toISOString();
}

/** Stores the run as one that was interrupted, and starts a process that takes it up. */
export async function detachRun(context: Context, plan: RunPlan): Promise<{ view: RunView; log: string }> {
  const { task, run } = plan;
  await storeRun(context, plan, undefined);
  const store = await context.store();
  const log = join(ensureIgnoredFolder(store.location.folder), `${run.id}.log`);
  await startDetached([launcherPath("agent-handoff"), "run", "--task", run.task], context, log);
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const [now] = await selectRuns(store, 1, placeOf(task));
    if (now?.holder || now?.finishedAt) return { view: viewOf(now), log };
  }
  throw new KitError("unavailable", `${run.id} did not start. ${log} says why.`);
}

async function storeRun(context: Context, { run, last }: RunPlan, holder: string | undefined): Promise<void> {
  await (await context.store()).transaction(async (transaction) => {
    await transaction.lock(`run ${run.place}`);
    const [now] = await selectRuns(transaction, 1, run.place);
    if (now && JSON.stringify(now) !== JSON.stringify(last)) throw alreadyRunning(now);
    await saveRun(transaction, Object.assign(run, { holder }));
  });
}

function alreadyRunning({ id, holder }: Run): KitError {
  const advice = holder ? ` To stop it: kill ${Number.parseInt(holder, 10)}` : "";
  return new KitError(
    "refused",
    `${id} is already running this task. \`agent-handoff status\` shows its progress.${advice}`,
  );
}

// Jobs that run an agent CLI on this machine.

import { hostname } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { needsPersonToMend } from "../../hosts/launch/outage.ts";
import { planLaunch } from "../../hosts/launch/plan.ts";
import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { UNNAMED_TASK } from "../../kit/state/select.ts";
import { KitError, messageOf } from "../../system/errors.ts";
import { liveness } from "../../system/process-identity.ts";
import { endProcessTree } from "../../system/process-tree.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import type { Context } from "../operations/operation.ts";
import { baseIn } from "../worktrees/snapshot.ts";
import { headCommit, uncommittedWork } from "../worktrees/worktree.ts";
import { requireAgent, requireNetwork } from "./agent-environment.ts";
import { failuresOf, judgeWork, notesOf, type WorkVerdict } from "./checks.ts";
import type { Supervision, Transport } from "./extensions.ts";
import { refusalNotes, strayNotes, withCostOf } from "./facts.ts";
import type { Job, NewJob, WakeUp } from "./job.ts";
import { loginIn, obstacleIn, withheldKeyAdvice } from "./login.ts";
import { appendLog } from "./logs.ts";
import { allowedCommands, buildPrompt, GO_ON_PROMPT, repairPrompt, untestedPrompt } from "./prompt.ts";
import { type AgentRun, runAgent } from "./run-agent.ts";
import { storeVariables } from "./start-supervisor.ts";
import { strayEdits } from "./stray-edits.ts";
import { saveAttachment } from "./table.ts";
import { openWindow, requireTmux } from "./tmux.ts";
import type { JobEnd } from "./transitions.ts";
import { awaitsLogin, passOnQuestion, waitForReset } from "./turn-end.ts";
import {
  afterTurn,
  beforeTurn,
  type ChangeReport,
  closeWorkspace,
  completeChange,
  environmentOf,
  goBackTo,
  moveOf,
  tidyUp,
  workspaceOf,
} from "./workspace.ts";

const DEFAULT_CONCURRENCY = 4;
/** Each queued job has a process waiting for it. */
const MOST_QUEUED = 50;
const WINDING_UP_MS = 15_000;

export const localTransport: Transport = { prepare, run, concurrency, stop, obstacleIn };

async function prepare(context: Context, job: NewJob): Promise<NewJob> {
  const { env } = context;
  const { spec } = job;
  requireNetwork(env);
  requireAgent(agentOf(job), env);
  concurrency(env);
  if (spec.spawnMode === "tmux") requireTmux(env);
  if (spec.worktree) await headCommit(spec.workingDirectory);
  // Planned once now, so that a bad model name or an oversized prompt is the caller's error and not a failed job.
  planLaunch(agentOf(job), {
    prompt: buildPrompt(job),
    cwd: spec.workingDirectory,
    env,
    scratch: spec.folder,
    model: spec.model,
  });

  // A queue for each depth, or jobs that wait for jobs of their own could fill every place.
  const queue = `${spec.machine}/${spec.depth}`;
  const [queued] = await (await context.store()).query<{ count: number }>(
    "SELECT COUNT(*) AS count FROM jobs WHERE status = 'queued' AND transport = 'cli' AND queue = $1",
    [queue],
  );
  if (queued && queued.count >= MOST_QUEUED) {
    throw new KitError(
      "limit_exceeded",
      `The limit of ${MOST_QUEUED} queued jobs is reached. See \`agent-handoff job list\`, then wait or cancel some.`,
    );
  }
  if (!job.attachments) return { ...job, queue };
  // The work that it goes on from fits the sender's files as they are now, and perhaps not later.
  const { commit, patch } = await uncommittedWork(spec.workingDirectory);
  return {
    ...job,
    queue,
    progress: { ...job.progress, commit },
    attachments: { ...job.attachments, "source-patch": patch },
  };
}

function concurrency({ AGENT_HANDOFF_MAX_JOBS: given }: NodeJS.ProcessEnv): number {
  if (!given) return DEFAULT_CONCURRENCY;
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new KitError(
    "invalid_input",
    `AGENT_HANDOFF_MAX_JOBS must be a whole number from 1, not "${oneLine(given, 40)}".`,
  );
}

async function stop(context: Context, job: Job): Promise<void> {
  const { agentProcess, turnEnd } = job.progress;
  if (agentProcess && liveness(agentProcess) === "alive") await endProcessTree(Number.parseInt(agentProcess, 10));
  if (job.spec.machine !== hostname()) return;
  // Its supervisor stores the change as it exits, and whoever cancels may ask for the diff next.
  if (job.holder) return job.progress.baseline ? exitOf(job.holder) : undefined;
  if (!turnEnd) return;
  await closeWorkspace(await context.store(), job).catch((error: unknown) =>
    context.notify?.(`The job's change was not stored. ${messageOf(error)}`),
  );
}

async function exitOf(supervisor: string): Promise<void> {
  const deadline = Date.now() + WINDING_UP_MS;
  while (liveness(supervisor) === "alive" && Date.now() < deadline) await sleep(20);
}

async function run(supervision: Supervision): Promise<JobEnd | undefined> {
  const { id, spec, progress } = supervision.job;
  const { signal, context, store } = supervision;
  const isFirstTurn = progress.spentMs === undefined;
  if (spec.spawnMode === "tmux") {
    await openWindow(supervision.job, context.env).catch((error: unknown) => {
      // Whoever answered may have no tmux, and work that has begun is worth more than a view of it.
      if (isFirstTurn) throw error;
    });
  }
  let message = isFirstTurn ? buildPrompt(supervision.job) : undefined;
  let turn: AgentRun | undefined;
  let wakeUp: WakeUp | undefined;
  for (;;) {
    if (message !== undefined) {
      turn = await takeTurn(supervision, message);
      if (wakeUp && !turn.ok && !turn.timedOut && (await awaitsLogin(supervision, wakeUp))) return undefined;
    }
    const hasFailed = turn?.ok === false || signal.aborted;
    // Also after a failed turn: a question that was asked before it failed still wants its answer.
    const next = signal.aborted ? undefined : await supervision.parkOrWake();
    if (next === "parked") return undefined;
    wakeUp = next;
    message = wakeUp?.message;
    if (message !== undefined) continue;

    const { repairs = 0, sessionId, passed } = supervision.job.progress;
    const hasTurnsLeft = repairs + 1 < spec.attempts;
    const mayRepair = hasTurnsLeft && sessionId !== undefined;
    if (hasTurnsLeft && turn?.outage && !needsPersonToMend(turn.outage) && !turn.timedOut && !signal.aborted) {
      await supervision.save({ repairs: repairs + 1 });
      await waitForReset(supervision, turn.outage, repairs + 1);
      message = signal.aborted ? undefined : GO_ON_PROMPT;
      continue;
    }
    const change = await completeChange(supervision, hasFailed);
    if (turn?.transcript) await saveAttachment(store, id, "transcript", Buffer.from(turn.transcript));
    const { job } = supervision;
    const verdict = await judgeWork(spec, {
      cwd: workspaceOf(job),
      env: environmentOf(supervision),
      move: moveOf(job),
      signal,
      reply: job.progress.reply,
      author: id,
      settlesItem: !spec.worktree,
      base: baseIn(workspaceOf(job), spec.folder, job.progress.baseline),
      agentFailure: hasFailed ? (turn?.reason ?? "it was stopped") : undefined,
      hasChanges: change.hasWork ?? true,
      mayRepair,
      report: (line) => appendLog(spec.folder, "activity", `${line}\n`),
    });
    const failures = failuresOf(verdict.checks);
    const isVerified = verdict.verification === "verified";
    if (passed && !isVerified) {
      const restored = await goBackTo(supervision, passed);
      await tidyUp(job, restored);
      return endOf(supervision.job, undefined, restored, passed.verdict);
    }
    // Only where that turn can be dropped. In a person's own folder, its edits cannot be told from theirs.
    const mayImprove = isVerified && change.needsApply && !passed && (mayRepair || spec.hasSpareTry);
    if (mayImprove) message = untestedPrompt(verdict.checks);
    else if (mayRepair && failures.length > 0 && !verdict.lack) message = repairPrompt(failures);
    if (message === undefined || signal.aborted) {
      await tidyUp(job, change, isVerified);
      return endOf(job, turn, change, verdict);
    }
    const { baseline, turnEnd, reply } = job.progress;
    await supervision.save({
      repairs: repairs + 1,
      ...(mayImprove && { passed: { baseline, turnEnd, reply, verdict } }),
    });
  }
}

async function takeTurn(supervision: Supervision, prompt: string): Promise<AgentRun> {
  await beforeTurn(supervision);
  const { job, context, store, signal } = supervision;
  const { id, spec, progress } = job;
  const { location } = store;
  const spentMs = progress.spentMs ?? 0;
  const startedAt = Date.now();
  appendLog(spec.folder, "activity", `[${id}] ${spec.agent} ${progress.sessionId ? "resumes" : "starts"}\n`);
  if (!progress.login) await supervision.save({ login: loginIn(context.env, agentOf(job)) });
  const turn = await runAgent({
    agent: agentOf(job),
    // With no session to resume, the agent has to be told everything again.
    prompt: progress.sessionId || progress.spentMs === undefined ? prompt : `${buildPrompt(job)}\n\n${prompt}`,
    cwd: workspaceOf(job),
    env: { ...environmentOf(supervision), ...storeVariables(location), ...jobVariables(job) },
    folder: spec.folder,
    timeoutMs: spec.timeoutMs,
    spentMs,
    signal,
    model: spec.model,
    rights: spec.rights,
    commands: allowedCommands(spec),
    isReviewer: spec.changeSet?.isReview,
    givesUpEarly: spec.givesUpEarly,
    resume: progress.sessionId,
    earlier: progress.usage,
    writable: location.engine === "sqlite" ? [dirname(location.address)] : [],
    // If the store is away just now, the next save makes up for it.
    onProgress: (learned) => void supervision.save(learned).catch(() => {}),
  });
  const move = moveOf(job);
  const strays = move
    ? strayEdits(turn, { ...move, cwd: workspaceOf(job), storeFolder: location.folder, startedAt })
    : [];
  await supervision.save({
    agentProcess: undefined,
    sessionId: turn.sessionId,
    reply: turn.reply,
    ...withCostOf(turn, progress),
    strayEdits: strays.length > 0 ? [...new Set([...(progress.strayEdits ?? []), ...strays])] : progress.strayEdits,
    spentMs: spentMs + Date.now() - startedAt,
  });
  await afterTurn(supervision);
  await passOnQuestion(supervision, turn);
  const advice = turn.reason && !turn.timedOut && withheldKeyAdvice(context.env, agentOf(job));
  return advice ? { ...turn, reason: `${turn.reason}\n${advice}` } : turn;
}

function jobVariables({ id, spec }: Job): NodeJS.ProcessEnv {
  return {
    AGENT_HANDOFF_JOB_ID: id,
    ORCHESTRA_TASK_ID: id,
    AGENT_HANDOFF_DEPTH: String(spec.depth),
    // Never the inherited one: that may be another project's, or that of the person whose answer resumed the job.
    AGENT_HANDOFF_TASK: spec.task === UNNAMED_TASK ? undefined : spec.task,
  };
}

function endOf(
  job: Job,
  turn: AgentRun | undefined,
  { hasWork: _hasWork, ...change }: ChangeReport,
  verdict: WorkVerdict,
): JobEnd {
  const error = turn?.reason ?? verdict.failure;
  const notes = [
    ...notesOf(verdict),
    ...change.notes,
    ...refusalNotes(job.spec.agent, turn?.refusals),
    ...strayNotes(job.progress),
  ];
  return {
    status: error === undefined ? "completed" : "failed",
    error: error && redactSecrets(error),
    timedOut: turn?.timedOut,
    progress: { reply: undefined, passed: undefined },
    result: {
      ...change,
      verification: verdict.verification,
      checks: verdict.checks,
      objections: verdict.objections,
      isEmpty: verdict.isEmpty,
      lack: verdict.lack,
      outage: turn?.outage,
      refusals: turn?.refusals,
      output: job.progress.reply,
      // Without a turn of this supervisor, the last one ended well and then waited, or the one after it was dropped.
      exitCode: turn ? turn.exitCode : 0,
      stderr: redactSecrets(turn?.stderr ?? ""),
      notes,
    },
  };
}

function agentOf({ id, spec }: Job): HeadlessHost {
  if (spec.agent) return spec.agent;
  throw new KitError("internal", `${id} is a local job with no agent.`);
}

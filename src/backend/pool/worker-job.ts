// One job on a worker's machine: rebuild the sender's working tree, let the agent work there, and take the patch.

import { mkdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { type HeadlessHost, RIGHTS, type Rights } from "../../hosts/launch/types.ts";
import { localFolder } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { ensureIgnoredFolder, isInside } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import type { Place } from "../../system/shell.ts";
import { bounded } from "../../system/text.ts";
import { requireAgent, requireNetwork, withoutSenderAccess } from "../jobs/agent-environment.ts";
import { type AgentRun, runAgent } from "../jobs/run-agent.ts";
import { runSetUp } from "../jobs/set-up.ts";
import type { Call } from "../operations/operation.ts";
import { locateStore } from "../store/location.ts";
import { environmentIn } from "../worktrees/environment.ts";
import { editsOutsidePatch, furnish } from "../worktrees/furnish.ts";
import { applyPatch, discardSnapshots, patchSince, takeSnapshot } from "../worktrees/snapshot.ts";
import {
  committed,
  createWorktree,
  headCommit,
  pathForWorktree,
  removeWorktree,
  type WorkingState,
} from "../worktrees/worktree.ts";
import { type Assignment, jobSource } from "./operations.ts";
import { MOST_OUTPUT_BYTES, MOST_REPORTED_PATCH_BYTES, type WorkReport } from "./report.ts";
import { obtainCommit } from "./source.ts";

export interface Workshop {
  /** The top of the worker's own clone. */
  clone: string;
  env: NodeJS.ProcessEnv;
  agent: HeadlessHost;
  /** The most that a job may ask for. */
  rights: Rights;
}

export function openWorkshop({ cwd, env }: Place, agent: HeadlessHost, rights: Rights): Workshop {
  const clone = findRepository(cwd)?.root;
  if (!clone) throw new KitError("invalid_input", `${cwd} is not in a git repository. Start the worker in a clone.`);
  requireNetwork(env);
  requireAgent(agent, env);
  return { clone, env, agent, rights };
}

export async function performJob(
  workshop: Workshop,
  job: Assignment,
  { call, signal }: { call: Call; signal: AbortSignal },
): Promise<WorkReport> {
  const { clone, env, agent } = workshop;
  const startedAt = Date.now();
  const local = ensureIgnoredFolder(locateStore({ cwd: clone, env }).folder);
  // By attempt, since a worker that shares this clone may have died with the same job.
  const worktree = pathForWorktree({ cwd: clone, env }, `${job.jobId}-${job.attempt}`);
  const logs = join(local, "jobs", job.jobId);
  const scratch = join(logs, `attempt-${job.attempt}`);
  const cwd = join(worktree, job.subfolder ?? "");
  if (!isInside(worktree, cwd)) throw new KitError("invalid_input", "The job's folder is outside its repository.");

  let keepsWorktree = false;
  try {
    await createWorktree(clone, worktree, await startingPoint(clone, job, call));
    mkdirSync(cwd, { recursive: true });
    await furnish(clone, worktree, true);
    const home = { root: clone, cwd: clone, env: agentVariables(withoutSenderAccess(env), job), signal };
    // The sender's commands are as good as a shell on this machine, so they take this worker's consent.
    const runsCommands = workshop.rights !== "edit";
    if (runsCommands) await runSetUp(home, worktree, job.setUp);
    const baseline = (await takeSnapshot(worktree, scratch)) ?? "HEAD";
    if (job.hasBegun) {
      const { workBase64 = "" } = await call(jobSource, { jobId: job.jobId });
      await applyPatch(worktree, Buffer.from(workBase64, "base64"));
    }
    // The agent is told to write its questions there, and they are no part of its change.
    localFolder(cwd);
    const run = await runAgent({
      agent,
      prompt: job.prompt,
      cwd,
      env: environmentIn({ root: clone, worktree }, clone, home.env),
      folder: logs,
      timeoutMs: job.timeoutMs,
      spentMs: Date.now() - startedAt,
      signal,
      commands: runsCommands ? job.commands : [],
      givesUpEarly: job.givesUpEarly,
      model: job.agent === agent ? job.model : undefined,
      rights: exceeds(job.rights, workshop.rights) ? workshop.rights : job.rights,
    });
    const report = reportOf(workshop, job, run);
    const patch = await patchSince(worktree, scratch, baseline);
    const leftOut = await editsOutsidePatch({ root: clone, worktree });
    keepsWorktree = leftOut.length > 0 || patch.length > MOST_REPORTED_PATCH_BYTES;
    if (patch.length <= MOST_REPORTED_PATCH_BYTES)
      return { ...report, notes: [...(report.notes ?? []), ...leftOut], patchBase64: patch.toString("base64") };
    const error = `The patch is over the limit of 5 MB. The files are in ${worktree} on ${hostname()}.`;
    return { ...report, status: "failed", error, question: undefined };
  } finally {
    discardSnapshots(scratch);
    if (!keepsWorktree) await removeWorktree(worktree);
  }
}

async function startingPoint(clone: string, { jobId, commit }: Assignment, call: Call): Promise<WorkingState> {
  if (!commit) return committed(await headCommit(clone));
  const { patchBase64, bundleBase64 } = await call(jobSource, { jobId });
  const source = { commit, patch: Buffer.from(patchBase64, "base64"), bundle: Buffer.from(bundleBase64, "base64") };
  await obtainCommit(clone, source);
  return source;
}

/** The store's URL may hold a password, and with it an agent could finish any job. */
function agentVariables(
  { AGENT_HANDOFF_DB: _withheld, ...env }: NodeJS.ProcessEnv,
  job: Assignment,
): NodeJS.ProcessEnv {
  return { ...env, AGENT_HANDOFF_JOB_ID: job.jobId, AGENT_HANDOFF_DEPTH: String(job.depth) };
}

function exceeds(asked: Rights, allowed: Rights): boolean {
  return RIGHTS.indexOf(asked) > RIGHTS.indexOf(allowed);
}

function reportOf({ agent, rights }: Workshop, job: Assignment, run: AgentRun): WorkReport {
  const notes = [
    job.agent !== agent && `${agent} did the work, with its own model, and not ${job.agent}.`,
    exceeds(job.rights, rights) && `The agent had ${rights} rights, not ${job.rights}: this worker allows no more.`,
    job.setUp !== undefined &&
      rights === "edit" &&
      "The set-up command did not run there: that takes a worker with --rights shell.",
    !job.commit && "The sender's folder had no commit, so the work began from this worker's own.",
  ];
  return {
    status: run.ok ? "completed" : "failed",
    output: bounded(run.reply, MOST_OUTPUT_BYTES),
    error: run.reason,
    exitCode: run.exitCode,
    timedOut: run.timedOut,
    outage: run.outage,
    transcript: run.transcript,
    usage: run.usage,
    refusals: run.refusals,
    question: run.question,
    notes: notes.filter((note) => note !== false),
  };
}

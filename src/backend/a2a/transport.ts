// Jobs that a remote A2A agent does.
import { hostname } from "node:os";
import { join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { KitError, messageOf } from "../../system/errors.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { bounded, oneLine } from "../../system/text.ts";
import { requireNetwork } from "../jobs/agent-environment.ts";
import { judgeWork, notesOf, type WorkVerdict } from "../jobs/checks.ts";
import type { Supervision, Transport } from "../jobs/extensions.ts";
import type { Job } from "../jobs/job.ts";
import { appendLog } from "../jobs/logs.ts";
import { buildPrompt } from "../jobs/prompt.ts";
import type { JobEnd } from "../jobs/transitions.ts";
import type { Context } from "../operations/operation.ts";
import { askInWords } from "../questions/open.ts";
import { answerWords } from "../questions/table.ts";
import type { A2aTask, BinaryFile } from "./client.bundle.ts";
import { follow, JobTimedOut, saveRemote, send, sendAnswer } from "./conversation.ts";
import { agentUrlOf } from "./peer.ts";
import { cancelRemotely, remoteOf } from "./remote.ts";

const MOST_ARTIFACTS = 100;
const MOST_TEXT_BYTES = 1_000_000;

export const a2aTransport: Transport = { prepare, run, isRestartable: true, stop: cancelRemotely };

async function prepare({ env }: Context, job: Job): Promise<Job> {
  requireNetwork(env);
  const { agentUrl = "", model, worktree, spawnMode, attempts } = job.spec;
  const localOptions = { model: model !== undefined, worktree, tmux: spawnMode === "tmux", attempts: attempts > 1 };
  const [misplaced] = Object.entries(localOptions).find(([, isGiven]) => isGiven) ?? [];
  if (misplaced)
    throw new KitError("invalid_input", `"${misplaced}" is for an agent CLI, not an A2A agent. Leave it out.`);
  return { ...job, spec: { ...job.spec, agentUrl: agentUrlOf(agentUrl) } };
}

async function run(supervision: Supervision): Promise<JobEnd | undefined> {
  try {
    return await converse(supervision);
  } catch (error) {
    // Cancelled, or this supervisor was told to stop and another will go on.
    if (supervision.signal.aborted) return undefined;
    return giveUp(supervision, { error: messageOf(error), timedOut: error instanceof JobTimedOut });
  }
}

async function converse(supervision: Supervision): Promise<JobEnd | undefined> {
  const { store } = supervision;
  for (;;) {
    const wakeUp = await supervision.parkOrWake();
    if (wakeUp === "parked") return undefined;
    if (wakeUp) {
      if (wakeUp.message === undefined) return giveUp(supervision, { error: "The agent's question was not answered." });
      await saveRemote(supervision, { answer: await answerWords(store, wakeUp.waitedOn) });
    }
    const { taskId, answer } = remoteOf(supervision.job);
    let known: A2aTask | undefined;
    if (!taskId) known = await send(supervision, buildPrompt(supervision.job));
    else if (answer) known = await sendAnswer(supervision, answer);
    const task = await follow(supervision, known);
    if (task.state !== "input-required") return conclude(supervision, task);

    const { job } = supervision;
    const remote = remoteOf(job);
    const spentMs = (job.progress.spentMs ?? 0) + Date.now() - Number(remote.since);
    await supervision.save({ spentMs, remote: { ...remote, since: String(Date.now()), answered: task.stamp } });
    const question = [task.text, ...keepFiles(job, task.files)].join("\n");
    await store.transaction((transaction) => askInWords(transaction, job, question));
  }
}

/** Nobody will read the A2A task's result, so it should not go on. */
async function giveUp({ context, job }: Supervision, end: Omit<JobEnd, "status">): Promise<JobEnd> {
  await cancelRemotely(context, job);
  return { ...end, status: "failed" };
}

async function conclude(supervision: Supervision, task: A2aTask): Promise<JobEnd> {
  const said = task.text.trim() ? `: ${oneLine(task.text, 500)}` : ".";
  if (task.state === "auth-required") {
    return giveUp(supervision, { error: `The remote agent needs authorization that a job cannot give${said}` });
  }
  const ending = task.state === "failed" ? "failed" : `${task.state} the task`;
  const agentFailure = task.state === "completed" ? undefined : `The remote agent ${ending}${said}`;
  const { failure, ...verdict } = await judgeHere(supervision, agentFailure);
  const error = agentFailure ?? failure;
  const all: A2aTask["artifacts"] = task.files.length > 0 ? [{ files: task.files }, ...task.artifacts] : task.artifacts;
  const artifacts = all.slice(0, MOST_ARTIFACTS);
  if (all.length > artifacts.length) verdict.notes.push(`Only the first ${MOST_ARTIFACTS} artifacts were kept.`);
  const texts = new Set([task.text, ...artifacts.map(({ text }) => text)].filter(Boolean));
  return {
    status: task.state === "cancelled" ? "cancelled" : error === undefined ? "completed" : "failed",
    error,
    result: {
      ...verdict,
      output: bounded([...texts].join("\n\n"), MOST_TEXT_BYTES),
      artifacts: artifacts.map((artifact) => ({
        ...artifact,
        text: artifact.text ? bounded(artifact.text, MOST_TEXT_BYTES) : undefined,
        files: artifact.files.length > 0 ? keepFiles(supervision.job, artifact.files) : undefined,
      })),
    },
  };
}

/** Gives their paths. The agent chose the names, so they may repeat, or point elsewhere. */
function keepFiles({ spec }: Job, files: BinaryFile[]): string[] {
  return files.map(({ name, bytes }) => {
    const plain = name
      .replace(/.*[\\/]/s, "")
      .replace(/[^\w.-]/g, "_")
      .slice(-100);
    const path = join(spec.folder, "files", `${digestOf(bytes.toString("latin1"))}-${plain || "file"}`);
    writeFileAtomic(path, bytes, 0o600);
    return path;
  });
}

/** The agent's word settles nothing: as for any job, the checks run in the sender's folder. */
async function judgeHere(
  { job, context, signal }: Supervision,
  agentFailure: string | undefined,
): Promise<WorkVerdict> {
  const { spec } = job;
  if (spec.machine !== hostname()) {
    const notes = spec.criteria.length > 0 ? [`No check was run: the sender's folder is on ${spec.machine}.`] : [];
    return { verification: "unverified", checks: [], notes };
  }
  const verdict = await judgeWork(spec, {
    cwd: spec.workingDirectory,
    env: context.env,
    signal,
    author: job.id,
    settlesItem: true,
    agentFailure,
    // What a remote agent changed cannot be seen from here.
    hasChanges: true,
    report: (line) => appendLog(spec.folder, "activity", `${line}\n`),
  });
  return { ...verdict, notes: notesOf(verdict), itemNote: undefined };
}

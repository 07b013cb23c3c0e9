// One try at an item: a job, its judgement, and the way into the tree. It ends with the item settled, or pending again.

import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { verifyItems } from "../../kit/edit/verify.ts";
import { loadState } from "../../kit/state/load.ts";
import { isKitError } from "../../system/errors.ts";
import { uniqueToken } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";
import { cancelJob } from "../jobs/cancel.ts";
import { failuresOf } from "../jobs/checks.ts";
import { refusalNotes } from "../jobs/facts.ts";
import { followJob, waitsForPerson } from "../jobs/follow.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { describeOutage, outlastingOutage, retryTime } from "../jobs/outage.ts";
import { repairPrompt } from "../jobs/prompt.ts";
import { getJob, readAttachment } from "../jobs/table.ts";
import { closeWorkspace } from "../jobs/workspace.ts";
import { type Call, callIn } from "../operations/operation.ts";
import { readQuestion } from "../questions/table.ts";
import { judgeElsewhere } from "./judge-elsewhere.ts";
import { land } from "./land.ts";
import { commandFor } from "./plan.ts";
import type { RunItem } from "./record.ts";
import type { Session } from "./session.ts";
import { startItemJob } from "./start-job.ts";

/** What becomes of an item once its job has ended. */
type Turn = Partial<RunItem> & Pick<RunItem, "state">;

export async function attemptItem(session: Session, item: RunItem, agent: HeadlessHost | undefined): Promise<void> {
  try {
    if (!item.requestKey && (await needsNoAgent(session, item))) return;
    if (!item.requestKey) Object.assign(item, { requestKey: `${session.run.id}/${uniqueToken()}`, jobId: undefined });
    if (!item.jobId) {
      await session.update(item, { state: "working", agent: session.run.settings.pool ? undefined : agent });
      await session.update(item, { jobId: (await session.inTree(() => startItemJob(session, item, agent))).id });
    }
    const job = await watch(session, item, item.jobId ?? "");
    const turn = job && (await conclude(session, item, job));
    if (!job || !turn) return;
    session.run.costUsd += job.progress.usage?.costUsd ?? 0;
    await session.update(item, { ...turn, requestKey: undefined });
  } catch (error) {
    // Without the store nothing can go on. Any other refusal is this item's alone.
    if (!isKitError(error) || ["unavailable", "internal"].includes(error.code)) throw error;
    await session.update(item, { ...failed(session, item, error.message), requestKey: undefined });
  }
}

async function needsNoAgent(session: Session, item: RunItem): Promise<boolean> {
  const { task, context } = session;
  const marker = loadState(task).items.find(({ claim }) => claim === item.claim)?.marker;
  const request = { items: [item.claim], env: context.env, signal: context.signal };
  const isDone = item.isWritten
    ? (await session.inTree(() => verifyItems(task, request))).passed
    : marker === "verified";
  item.isWritten = undefined;
  if (isDone) await session.update(item, { state: "verified", reason: "It needed no agent." });
  return isDone || session.stop.signal.aborted;
}

/** Undefined if the run stops while the job waits for a person: the next run takes it up. */
async function watch(session: Session, item: RunItem, id: string): Promise<Job | undefined> {
  const { context, store, stop } = session;
  // Its question may have been answered since the last run.
  if (item.state === "asking") await session.update(item, { state: "working" });
  const here = callIn(context);
  const call: Call = (operation, input) => outlastingOutage(() => here(operation, input));
  const last = await followJob(call, id, {
    async onWait(need, { waitingOn, transport }) {
      if (!need) return session.update(item, { state: "working" });
      const reason = waitingOn ? (await readQuestion(store, waitingOn)).asked.summary : need;
      const command = waitingOn && `agent-handoff answer ${waitingOn}`;
      await session.update(item, { state: "asking", reason, command });
      // A local job's supervisor does that itself.
      if (transport === "pool") void session.tell("question", reason, command);
    },
    async leaves(job) {
      if (stop.signal.aborted && !waitsForPerson(job)) await cancelJob(context, id);
      return stop.signal.aborted && waitsForPerson(job);
    },
  });
  return isFinished(last) ? getJob(store, id) : undefined;
}

/** Undefined if the run was interrupted before it knew. */
async function conclude(session: Session, item: RunItem, job: Job): Promise<Turn | undefined> {
  const { context, store, run } = session;
  const again = async (reason: string, account = reason): Promise<Turn> => {
    const hasOwn = (await readAttachment(store, job.id, "transcript"))?.length;
    const transcriptOf = hasOwn ? job.id : item.earlier?.transcriptOf;
    return { state: "pending", reason, earlier: { jobId: job.id, account, transcriptOf } };
  };
  if (job.status === "cancelled") {
    return session.stop.signal.aborted
      ? again("It was stopped part-way.")
      : failed(session, item, `${job.id} was cancelled.`);
  }
  const { outage, exitCode } = job.result ?? {};
  const { agent = "claude" } = job.spec;
  if (outage) {
    const known = run.outages[agent];
    // Jobs that ran side by side have met the same outage.
    const count = (known?.count ?? 0) + (known && Date.parse(known.until) > Date.now() ? 0 : 1);
    run.outages[agent] = { count, until: retryTime(outage, count, context.env).toISOString() };
    return again(`${describeOutage(job.transport === "pool" ? "A worker's agent" : agent, outage)}.`);
  }
  delete run.outages[agent];
  // Its supervisor died, as in a reboot, and what the agent had done is still in the worktree.
  const wasLost = job.status === "failed" && exitCode === undefined && job.progress.baseline !== undefined;
  if (wasLost) await closeWorkspace(store, job);

  const isUnjudged = job.transport === "pool" && job.status === "completed" && item.state !== "applying";
  const verdict = isUnjudged ? await judgeElsewhere(session, job) : { ...job.result, failure: job.error };
  if (context.signal?.aborted) return undefined;
  if (verdict.failure !== undefined) {
    const red = failuresOf(verdict.checks ?? []);
    const failures = (item.failures ?? 0) + (wasLost && !item.earlier ? 0 : 1);
    const refusals = refusalNotes(agent, job.result?.refusals);
    const reason = oneLine([`${job.id} failed: ${verdict.failure.replace(/\.$/, "")}.`, ...refusals].join(" "), 600);
    if (failures >= run.settings.attempts) return failed(session, item, reason);
    const avoids = red.length > 0 || wasLost ? item.avoids : [...(item.avoids ?? []), agent];
    return { ...(await again(reason, red.length > 0 ? repairPrompt(red) : reason)), failures, avoids };
  }
  const held = (reason: string, flags = ""): Turn => ({
    state: "held",
    reason: `${reason} See \`agent-handoff job diff ${job.id}\`.`,
    command: `agent-handoff job apply ${job.id}${flags}`,
  });
  const needsWaiver = (objections: { message: string }[]): Turn =>
    held(`It needs a waiver. ${objections.map(({ message }) => message).join(" ")}`, " --why TEXT");
  if (verdict.objections?.length) return needsWaiver(verdict.objections);

  const landing = await session.inTree(() => land(session, item, job, verdict.checks));
  if (!landing) return undefined;
  if (landing.kind === "verified") return { state: "verified", grade: landing.grade, reason: landing.note };
  if (landing.kind === "objected") return needsWaiver(landing.objections);
  if (landing.kind === "breaks") return held(landing.reason);
  if (!item.hasConflicted) return { ...(await again(landing.reason, landing.account)), hasConflicted: true };
  return { ...held(`${landing.reason} That was its second try.`), command: retryCommand(session, item) };
}

function failed(session: Session, item: RunItem, reason: string): Turn {
  return { state: "failed", reason, command: retryCommand(session, item) };
}

function retryCommand({ task, run }: Session, { number }: RunItem): string {
  return commandFor(
    task,
    `run ${number} --agent ${run.settings.agents.join(",")}${run.settings.pool ? " --pool" : ""}`,
  );
}

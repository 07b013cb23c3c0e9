// One try at an item: a job, its judgement, and the way into the tree. It ends with the item settled, or pending again.

import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { loadState } from "../../kit/state/load.ts";
import { isKitError } from "../../system/errors.ts";
import { uniqueToken } from "../../system/files.ts";
import { cancelJob } from "../jobs/cancel.ts";
import { followJob, waitsForPerson } from "../jobs/follow.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { outlastingOutage } from "../jobs/outage.ts";
import { getJob } from "../jobs/table.ts";
import { type Call, callIn } from "../operations/operation.ts";
import { readQuestion } from "../questions/table.ts";
import { conclude, failed } from "./conclude.ts";
import { verifyOnStage } from "./land.ts";
import type { RunItem } from "./record.ts";
import type { RunSession } from "./session.ts";
import { startItemJob } from "./start-job.ts";

export async function attemptItem(session: RunSession, item: RunItem, agent: HeadlessHost | undefined): Promise<void> {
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
    account(session, item, job);
    await session.update(item, { ...turn, requestKey: undefined });
  } catch (error) {
    // Without the store nothing can go on. Any other refusal is this item's alone.
    if (!isKitError(error) || ["unavailable", "internal"].includes(error.code)) throw error;
    await session.update(item, { ...failed(session, item, error.message), requestKey: undefined });
  }
}

function account({ run, context }: RunSession, item: RunItem, { id, progress, spec: { agent } }: Job): void {
  run.costUsd += progress.usage?.costUsd ?? 0;
  if (progress.isCostUnknown && agent && !run.unknownCost?.includes(agent)) {
    run.unknownCost = [...(run.unknownCost ?? []), agent];
    const tokens = progress.usage ? ` for its ${progress.usage.inputTokens + progress.usage.outputTokens} tokens` : "";
    context.notify?.(
      `The cost of ${id} is unknown: ${agent} reported none${tokens}. The total and --max-cost miss such tries.`,
    );
  }
  if (progress.strayEdits) item.strayEdits = [...new Set([...(item.strayEdits ?? []), ...progress.strayEdits])];
}

async function needsNoAgent(session: RunSession, item: RunItem): Promise<boolean> {
  const { task } = session;
  const marker = loadState(task).items.find(({ claim }) => claim === item.claim)?.marker;
  const isDone = item.isWritten
    ? await session.inTree(() => verifyOnStage(session, [item.claim]))
    : marker === "verified";
  item.isWritten = undefined;
  if (isDone) await session.update(item, { state: "verified", reason: "It needed no agent." });
  return isDone || session.stop.signal.aborted;
}

/** Undefined if the run stops while the job waits for a person: the next run takes it up. */
async function watch(session: RunSession, item: RunItem, id: string): Promise<Job | undefined> {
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

// What keeps a local job's question, and its answer, from being lost with a turn that went wrong.

import type { Outage } from "../../hosts/launch/types.ts";
import { pause } from "../../system/waiting.ts";
import { jobListeners, type Supervision } from "./extensions.ts";
import type { WakeUp } from "./job.ts";
import { obstacleIn } from "./login.ts";
import { appendLog } from "./logs.ts";
import { describeOutage, outlastingOutage, retryTime } from "./outage.ts";
import type { AgentRun } from "./run-agent.ts";
import { getJob } from "./table.ts";
import { changeJob, FREE, lockJob } from "./transitions.ts";

export async function passOnQuestion(supervision: Supervision, turn: AgentRun): Promise<void> {
  const { store, job: held } = supervision;
  if (turn.question || turn.unheard.length > 0) {
    await outlastingOutage(() =>
      store.transaction(async (transaction) => {
        const job = await lockJob(transaction, held);
        if (job) for (const listener of jobListeners()) await listener.turnEnded?.(transaction, job, turn);
      }),
    );
  }
  if (!turn.timedOut) return;
  // It spent its time waiting for the answer instead of ending its turn, and needs some to act on it.
  const { waitingOn, wakeUp } = await outlastingOutage(() => getJob(store, held.id));
  if (waitingOn || wakeUp) await supervision.save({ spentMs: 0 });
}

/** After a resumed turn has failed. If keys that the job began with are missing here, it waits again, for those. */
export async function awaitsLogin({ context, store, job: held }: Supervision, wakeUp: WakeUp): Promise<boolean> {
  const { needed = [], others = [] } = held.progress.login ?? {};
  const lacking = others.filter((name) => !context.env[name]);
  if (lacking.length === 0) return false;
  const login = { needed: [...needed, ...lacking], others: others.filter((name) => !lacking.includes(name)) };
  const progress = { ...held.progress, login, gaveUpPlace: true };
  const heldUp = obstacleIn(context.env, { ...held, progress });
  const change = { ...FREE, wakeUp, progress: { ...progress, heldUp } };
  const waiting = await store.transaction((transaction) =>
    changeJob(transaction, held, (now) => (now.waitingOn || now.wakeUp ? undefined : change)),
  );
  return waiting !== undefined;
}

/** Returns early if the job is cancelled. The wait does not count against its time-out. */
export async function waitForReset(
  { job, context, signal }: Supervision,
  outage: Outage,
  count: number,
): Promise<void> {
  const time = retryTime(outage, count, context.env);
  const said = describeOutage(job.spec.agent ?? "The agent", outage);
  appendLog(job.spec.folder, "activity", `[${job.id}] ${said}, and tries again at ${time.toISOString()}\n`);
  await pause(+time - Date.now(), signal);
}

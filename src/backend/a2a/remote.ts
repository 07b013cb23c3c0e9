// What a job remembers of its A2A task, and how any process reaches that A2A task.
import { messageOf } from "../../system/errors.ts";
import type { Job } from "../jobs/job.ts";
import { recordJobEvent } from "../jobs/transitions.ts";
import type { Context } from "../operations/operation.ts";
import { peerAt } from "./agents.ts";
import type { AgentClient } from "./client.bundle.ts";
import type { Peer } from "./peer.ts";

const CANCEL_MS = 10_000;

/** A job's progress holds these as text. */
export type Remote = {
  /** JSON. Kept, so that a card that changes cannot move an A2A task that has begun. */
  endpoint?: string;
  taskId?: string;
  contextId?: string;
  /** How many messages were sent. */
  turns?: string;
  /** When the latest was, in milliseconds. */
  since?: string;
  /** The stamp of the status whose question was put to a person. */
  answered?: string;
  /** Their answer, until the agent has it. */
  answer?: string;
};

export function remoteOf({ progress }: Job): Remote {
  return progress.remote ?? {};
}

/** With the credentials as they are now, so that a job outlives the rotation of a token. */
export function peerOf(context: Context, { spec }: Job): Promise<Peer> {
  return peerAt(context, spec.agentUrl ?? "");
}

export async function clientFor(context: Context, job: Job): Promise<AgentClient> {
  const { connect } = await import("./client.bundle.ts");
  return connect(await peerOf(context, job), JSON.parse(remoteOf(job).endpoint ?? "{}"));
}

/** The job has ended here whatever the agent says, so a refusal is only recorded. */
export async function cancelRemotely(context: Context, job: Job): Promise<void> {
  const { taskId } = remoteOf(job);
  if (!taskId) return;
  const store = await context.store();
  try {
    await (await clientFor(context, job)).cancel(taskId, AbortSignal.timeout(CANCEL_MS));
  } catch (thrown) {
    const error = messageOf(thrown);
    context.notify?.(`The remote agent did not confirm the cancel, and may still be working. ${error}`);
    await store.transaction((transaction) => recordJobEvent(transaction, job, "remote_cancel_failed", { error }));
  }
}

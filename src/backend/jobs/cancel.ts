import type { Context } from "../operations/operation.ts";
import { transportOf } from "./extensions.ts";
import type { Job } from "./job.ts";
import { selectJobs } from "./table.ts";
import { finishJob } from "./transitions.ts";

/** Undefined if the job had already finished. The state changes first, so that the dying agent cannot fail the job. */
export async function cancelJob(context: Context, id: string): Promise<Job | undefined> {
  const store = await context.store();
  const job = await store.transaction((transaction) => finishJob(transaction, id, { status: "cancelled" }));
  if (!job) return undefined;
  await transportOf(job.transport).stop?.(context, job);
  await cancelOffspring(context, id);
  return job;
}

/** Jobs that an agent started are part of its work, though not of its process tree. */
export async function cancelOffspring(context: Context, id: string): Promise<void> {
  const offspring = await selectJobs(await context.store(), "WHERE origin = $1 AND finished_at IS NULL", [id]);
  await Promise.all(offspring.map((job) => cancelJob(context, job.id)));
}

// The pool's part in the life of a job.
import { KitError } from "../../system/errors.ts";
import { validate } from "../../system/validate.ts";
import type { JobListener, Transport } from "../jobs/extensions.ts";
import type { NewJob } from "../jobs/job.ts";
import { recordJobEvent } from "../jobs/transitions.ts";
import type { Context } from "../operations/operation.ts";
import { endDueAttempts } from "./leases.ts";
import { capabilityList, normalizeCapabilities, openQueue } from "./queues.ts";
import { captureSource } from "./source.ts";
import { configuredLeaseMs } from "./terms.ts";
import { queueAnswered } from "./waiting.ts";

export const poolTransport: Transport = {
  prepare,
  tend: async (context, job) =>
    job.wakeUp ? queueAnswered(context, job) : endDueAttempts(await context.store(), [job]),
};

export const poolListener: JobListener = {
  async created(transaction, job) {
    if (job.transport !== "pool") return;
    await recordJobEvent(transaction, job, "pool_enqueued", { requiredCapabilities: job.spec.requiredCapabilities });
  },
};

async function prepare(context: Context, job: NewJob): Promise<NewJob> {
  const { spec } = job;
  const unusable = [spec.agentUrl && "agentUrl", spec.spawnMode === "tmux" && "tmux", spec.attempts > 1 && "attempts"];
  for (const option of unusable.filter(Boolean)) {
    throw new KitError("invalid_input", `A pool job cannot have ${option}. Leave out one of the two.`);
  }
  const requiredCapabilities = normalizeCapabilities(
    validate(capabilityList, spec.requiredCapabilities, "requiredCapabilities"),
  );
  const leaseMs = configuredLeaseMs(context.env);
  const source = await captureSource(spec.workingDirectory, context.notify);
  return {
    ...job,
    queue: await openQueue(await context.store(), requiredCapabilities),
    spec: { ...spec, requiredCapabilities, pool: { leaseMs, commit: source?.commit } },
    attachments: source && { ...job.attachments, "source-patch": source.patch, "source-bundle": source.bundle },
  };
}

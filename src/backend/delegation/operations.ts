import * as z from "zod";
import { RIGHTS } from "../../hosts/launch/types.ts";
import { claimedName, ownJobId } from "../agents/identity.ts";
import { JOB_STATUSES } from "../jobs/job.ts";
import { findJob } from "../jobs/table.ts";
import { defineOperation } from "../operations/operation.ts";
import { startDelegation, UNKNOWN_AGENT } from "./delegate.ts";

export const delegate = defineOperation({
  name: "delegate",
  description: "Start a job for a configured target, in this or another named repository. task_id is its jobId.",
  input: z.strictObject({
    target: z.string(),
    repo: z.string().optional(),
    input: z
      .record(z.string(), z.unknown(), 'Give an object, such as {"summary": "…"}.')
      .describe("{summary, details}"),
    originAgent: z.string().trim().min(1).max(200).optional(),
    originTaskId: z.string().max(200).optional(),
    rights: z.enum(RIGHTS).optional(),
    check: z.array(z.string()).optional(),
  }),
  output: z.object({
    task_id: z.string(),
    source: z.literal("handoff"),
    source_meta: z.object({ origin_task_id: z.string().nullable(), origin_agent: z.string() }),
    target: z.string(),
    agent: z.string().optional(),
    folder: z.string(),
    status: z.enum(JOB_STATUSES),
  }),
  async run(context, input) {
    const { env } = context;
    const originId = input.originTaskId ?? ownJobId(env) ?? (env.ORCHESTRA_TASK_ID || undefined);
    const origin = originId === undefined ? undefined : await findJob(await context.store(), originId);
    const originAgent =
      input.originAgent ??
      (env.CLAUDE_AGENT_NAME || claimedName(env) || origin?.persona || origin?.spec.agent || UNKNOWN_AGENT);
    const { id, status, spec } = await startDelegation(context, { ...input, from: context.cwd, originAgent, originId });
    return {
      task_id: id,
      source: "handoff" as const,
      source_meta: { origin_task_id: originId ?? null, origin_agent: originAgent },
      target: input.target,
      agent: spec.agent,
      folder: spec.workingDirectory,
      status,
    };
  },
});

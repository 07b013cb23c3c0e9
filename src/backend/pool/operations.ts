import * as z from "zod";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { allowedCommands, buildPrompt, earlierTurnsPrompt } from "../jobs/prompt.ts";
import { getJob, readBytes } from "../jobs/table.ts";
import { defineOperation } from "../operations/operation.ts";
import { claimNext, heartbeat, leave, settle, whyNotHeld } from "./claims.ts";
import { capabilityList, normalizeCapabilities } from "./queues.ts";
import { readChange, workReport } from "./report.ts";
import { LIVENESS_MS, leaseMsOf } from "./terms.ts";
import { addWorker, allWorkers, workerView } from "./workers.ts";

const text = z.string();
const { status } = workerView.shape;
const ofWorker = z.strictObject({ workerId: text });

export const registerWorker = defineOperation({
  name: "register_worker",
  description: "Join the pool, to take jobs with pull_task.",
  input: z.strictObject({ name: text.trim().min(1).max(200), capabilities: capabilityList.optional() }),
  output: z.object({ workerId: text, name: text, status, capabilities: z.array(text), message: text }),
  async run(context, { name, capabilities = [] }) {
    const worker = await addWorker(await context.store(), name, normalizeCapabilities(capabilities));
    const message = `Call worker_heartbeat at least every ${LIVENESS_MS / 1000} seconds, also while you work on a job.`;
    return { ...worker, workerId: worker.id, message };
  },
});

// A worker puts the id in paths and the commit in git's arguments, so their form is checked.
const assignment = z.object({
  available: z.literal(true),
  jobId: text.regex(/^\w+$/),
  prompt: text,
  workingDirectory: text,
  model: text.optional(),
  requiredCapabilities: z.array(text),
  timeoutMs: z.number(),
  agent: z.enum(HEADLESS_HOSTS).optional(),
  rights: z.enum(RIGHTS),
  attempt: z.int(),
  leaseMs: z.number(),
  depth: z.int(),
  /** With `job_source`, this gives the sender's working tree. */
  commit: text.regex(/^[0-9a-f]{40,64}$/).optional(),
  subfolder: text.optional(),
  /** `job_source` has its work so far. */
  hasBegun: z.boolean().optional(),
  /** Shell commands of the sender's: to run in the worktree first, and for the agent to run if it likes. */
  setUp: z.object({ command: text, folder: text }).optional(),
  commands: z.array(text).optional(),
  givesUpEarly: z.boolean().optional(),
});

export type Assignment = z.output<typeof assignment>;

export const pullJob = defineOperation({
  name: "pull_task",
  description: "Claim the oldest pool job that this worker can do.",
  /** With `resume`, a worker that never got the answer to its last pull gets that job again. */
  input: ofWorker.extend({ resume: z.boolean().optional() }),
  output: z.discriminatedUnion("available", [assignment, z.object({ available: z.literal(false), message: text })]),
  async run(context, { workerId, resume = false }) {
    const job = await claimNext(await context.store(), workerId, resume);
    if (!job) return { available: false as const, message: "No queued job fits this worker's capabilities." };
    const { id: jobId, attempt, spec } = job;
    const terms = { attempt, leaseMs: leaseMsOf(job), commit: spec.pool?.commit, commands: allowedCommands(spec) };
    const prompt = [buildPrompt(job), ...earlierTurnsPrompt(job)].join("\n\n");
    return {
      ...spec,
      ...terms,
      available: true as const,
      jobId,
      prompt,
      hasBegun: spec.hasBegun ?? (job.progress.earlierTurns && true),
    };
  },
});

export const jobSource = defineOperation({
  name: "job_source",
  description:
    "The sender's unpushed commits, as a git bundle; its uncommitted changes, and the job's work so far, as patches. Each may be empty.",
  readOnly: true,
  input: z.strictObject({ jobId: text }),
  output: z.object({ bundleBase64: text, patchBase64: text, workBase64: text.optional() }),
  async run(context, { jobId }) {
    const store = await context.store();
    const { id } = await getJob(store, jobId);
    const read = async (name: string): Promise<string> => (await readBytes(store, id, name)).toString("base64");
    return {
      bundleBase64: await read("source-bundle"),
      patchBase64: await read("source-patch"),
      workBase64: await read("patch"),
    };
  },
});

export const submitResult = defineOperation({
  name: "submit_result",
  description: "Report how this worker's job ended.",
  input: ofWorker.extend({ jobId: text, attempt: z.int().optional(), ...workReport.shape }),
  output: z.object({ acknowledged: z.literal(true), jobId: text, workerStatus: z.literal("idle") }),
  async run(context, input) {
    await settle(await context.store(), input, await readChange(input));
    return { acknowledged: true, jobId: input.jobId, workerStatus: "idle" } as const;
  },
});

export const workerHeartbeat = defineOperation({
  name: "worker_heartbeat",
  description: `Needed every ${LIVENESS_MS / 1000} s to stay online and keep a job. Stop work on a stopJobId.`,
  input: ofWorker,
  output: z.object({
    workerId: text,
    status,
    currentJobId: text.optional(),
    lastHeartbeatAt: text,
    stopJobId: text.optional(),
    message: text.optional(),
  }),
  async run(context, { workerId }) {
    const store = await context.store();
    const worker = await heartbeat(store, workerId);
    const lost = worker.lostJobId ? await getJob(store, worker.lostJobId) : undefined;
    return { ...worker, workerId, stopJobId: lost?.id, message: lost && `Stop working: ${whyNotHeld(lost)}.` };
  },
});

export const unregisterWorker = defineOperation({
  name: "unregister_worker",
  description: "Leave the pool. The worker's job, if it has one, is offered again at once.",
  input: ofWorker,
  output: ofWorker,
  async run(context, { workerId }) {
    await leave(await context.store(), workerId);
    return { workerId };
  },
});

export const listWorkers = defineOperation({
  name: "list_workers",
  description: "The pool's workers.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.object({
    total: z.int(),
    idle: z.int(),
    busy: z.int(),
    offline: z.int(),
    workers: z.array(workerView),
  }),
  async run(context) {
    const workers = await allWorkers(await context.store());
    const count = (wanted: string): number => workers.filter((worker) => worker.status === wanted).length;
    return { total: workers.length, idle: count("idle"), busy: count("busy"), offline: count("offline"), workers };
  },
});

import { hostname } from "node:os";
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { guestsOf } from "../operations/guests.ts";
import { type Context, defineOperation } from "../operations/operation.ts";
import type { SqlValue } from "../store/sql.ts";
import { cancelJob } from "./cancel.ts";
import { isFinished, JOB_STATUSES, TRANSPORT_NAMES } from "./job.ts";
import { jobInput } from "./job-input.ts";
import { LOG_NAMES, logFile, readLog } from "./logs.ts";
import { submitJob } from "./submit.ts";
import { findJob, getJob, selectJobs } from "./table.ts";
import { tendJob, waitForJob } from "./tend.ts";
import { resultOf, resultView, type StatusView, statusOf, statusView } from "./views.ts";

/** Below the 60 seconds after which MCP clients give up on a call. */
export const LONGEST_WAIT_MS = 50_000;

const jobId = z.string();
const status = z.enum(JOB_STATUSES);

export const sendJob = defineOperation({
  name: "handoff_task",
  description: "Start a background job for another agent, with this task's state as context. Returns its jobId.",
  input: jobInput,
  output: z.object({
    jobId,
    status,
    transport: z.enum(TRANSPORT_NAMES),
    mode: z.literal("pool").optional(),
    handshakeStatus: statusView.shape.handshakeStatus,
    reason: z.string().optional(),
    detail: z.string().optional(),
    retryCount: z.number().optional(),
    retryExhausted: z.boolean().optional(),
    note: z.string().optional(),
  }),
  async run(context, input) {
    const { id, status, transport, progress, spec } = await submitJob(context, input);
    const { status: handshakeStatus, reason, detail, retryCount = 0 } = progress.handshake ?? {};
    const rejection = reason ? { reason, detail, retryCount, retryExhausted: reason === "ACK_TIMEOUT" } : {};
    const mode = transport === "pool" ? transport : undefined;
    const isUnchecked = spec.item && !spec.item.criterionId && !reason;
    const note = isUnchecked ? "No check was given for the item, so at best it will be [~]." : undefined;
    return { jobId: id, status, transport, mode, handshakeStatus, ...rejection, note };
  },
});

export const checkStatus = defineOperation({
  name: "check_status",
  description: "A job's status.",
  readOnly: true,
  input: z.strictObject({
    jobId,
    waitMs: z.number().min(0).optional().describe(`Wait for its end, up to ${LONGEST_WAIT_MS}`),
  }),
  output: statusView,
  run: async (context, { jobId, waitMs = 0 }) =>
    statusOf(await waitForJob(context, jobId, Math.min(waitMs, LONGEST_WAIT_MS))),
});

export const getResult = defineOperation({
  name: "get_result",
  description: "A job's reply, changed files, checks and verification.",
  readOnly: true,
  input: z.strictObject({ jobId }),
  output: resultView,
  run: async (context, { jobId }) => resultOf(await context.store(), await waitForJob(context, jobId, 0)),
});

export const stopJob = defineOperation({
  name: "cancel_task",
  description: "Stop a queued or running job.",
  input: z.strictObject({ jobId }),
  output: z.object({ jobId, success: z.boolean(), status, message: z.string() }),
  async run(context, { jobId }) {
    const success = (await cancelJob(context, jobId)) !== undefined;
    const { status } = await getJob(await context.store(), jobId);
    return {
      jobId,
      success,
      status,
      message: success ? "The job was cancelled." : `The job had already ended: ${status}.`,
    };
  },
});

export const listJobs = defineOperation({
  name: "list_jobs",
  description: "List jobs, newest first.",
  readOnly: true,
  input: z.strictObject({
    status: status.optional(),
    origin: z.string().optional(),
    limit: z.int().min(1).max(10_000).optional().meta({ default: 50 }),
    /** Also those older than the newest `limit`. It is on unless a limit is given. */
    allUnfinished: z.boolean().optional(),
  }),
  output: z.array(statusView),
  async run(context, { status, origin, limit, allUnfinished = limit === undefined }) {
    const values: SqlValue[] = [];
    const conditions = ["TRUE"];
    if (status) conditions.push(`status = $${values.push(status)}`);
    if (origin) conditions.push(`origin = $${values.push(origin)}`);
    const where = conditions.join(" AND ");
    const seqs = [
      `SELECT seq FROM (SELECT seq FROM jobs WHERE ${where} ORDER BY seq DESC LIMIT $${values.push(limit ?? 50)}) AS newest`,
      // One status at a time, since each has an index of its own.
      ...(allUnfinished ? ["queued", "running"] : []).map(
        (state) => `SELECT seq FROM jobs WHERE status = '${state}' AND ${where}`,
      ),
    ];
    const views = [];
    const clause = `WHERE seq IN (${seqs.join(" UNION ")}) ORDER BY seq DESC`;
    for (const job of await selectJobs(await context.store(), clause, values))
      views.push(statusOf(await tendJob(context, job)));
    const guests = (await guestJobs(context)).filter((job) => !origin || job.origin === origin);
    const all = [...views, ...guests].filter((view) => !status || view.status === status);
    if (guests.length === 0) return all;
    all.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
    return all.filter((view, index) => index < (limit ?? 50) || (allUnfinished && !isFinished(view)));
  },
});

/** Those that work in this project, and were started by another. */
async function guestJobs(context: Context): Promise<StatusView[]> {
  const views: StatusView[] = [];
  for (const id of guestsOf((await context.store()).location)) {
    const home = context.homeOf?.(id);
    const job = home && (await findJob(await home.store(), id));
    if (job) views.push({ ...statusOf(await tendJob(home, job)), keptIn: (await home.store()).location.label });
  }
  return views;
}

export const jobLogs = defineOperation({
  name: "job_logs",
  description: "A piece of a job's log. Pass the returned offset to read on.",
  readOnly: true,
  input: z.strictObject({ jobId, log: z.enum(LOG_NAMES).default("activity"), offset: z.int().min(0).default(0) }),
  output: z.object({ text: z.string(), offset: z.number(), finished: z.boolean() }),
  async run(context, { jobId, log, offset }) {
    const job = await waitForJob(context, jobId, 0);
    const { machine, folder } = job.spec;
    if (machine !== hostname()) throw new KitError("not_found", `The logs of ${jobId} are on ${machine}. Ask there.`);
    return { ...readLog(logFile(folder, log), offset), finished: isFinished(job) };
  },
});

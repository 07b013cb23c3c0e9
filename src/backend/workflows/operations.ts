// The record of a run. The workflow's own code runs in the caller's process, never in a server.

import * as z from "zod";
import { HEADLESS_HOSTS } from "../../hosts/launch/types.ts";
import { KitError } from "../../system/errors.ts";
import { liveness } from "../../system/process-identity.ts";
import { oneLine } from "../../system/text.ts";
import { isFinished } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { defineOperation } from "../operations/operation.ts";
import { randomId } from "../store/ids.ts";
import { insertRow, type Sql, updateRow } from "../store/sql.ts";

const count = z.int().min(1).optional();

const runSettings = z.strictObject({
  agent: z.enum(HEADLESS_HOSTS).optional(),
  args: z.record(z.string(), z.unknown()),
  budget: count,
  maxRetries: count,
  concurrency: count,
  timeoutMs: count,
});
export type WorkflowSettings = z.output<typeof runSettings>;

const earlierJob = z.object({
  key: z.string(),
  jobId: z.string(),
  isFinished: z.boolean(),
  timeoutMs: z.number(),
  tokens: z.number(),
});
export type EarlierJob = z.output<typeof earlierJob>;

interface RunRow {
  id: string;
  file: string;
  settings: string;
  holder: string | null;
}

export const startWorkflowRun = defineOperation({
  name: "start_workflow_run",
  description: "Record a new run of a workflow, or take up an earlier one with its settings and jobs.",
  input: z.strictObject({
    file: z.string(),
    settings: runSettings,
    /** The identity of the process that runs it. */
    holder: z.string(),
    /** A run's id, or true for this file's latest run. */
    resume: z.union([z.string(), z.boolean()]).default(false),
  }),
  output: z.object({ runId: z.string(), settings: runSettings, earlierJobs: z.array(earlierJob) }),
  async run(context, { file, settings: given, holder, resume }) {
    return (await context.store()).transaction(async (transaction) => {
      const earlier = resume === false ? undefined : await resumableRun(transaction, file, resume);
      const runId = earlier?.id ?? randomId("wfr_");
      const before: WorkflowSettings = JSON.parse(earlier?.settings ?? "{}");
      const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
      const settings = { ...before, ...stated, args: { ...before.args, ...given.args } };
      const row = { id: runId, file: earlier?.file ?? file, settings: JSON.stringify(settings), holder };
      await insertRow(transaction, "workflow_runs", row, "id");
      const type = earlier ? "workflow_resumed" : "workflow_started";
      await transaction.record({ type, subject: runId, data: { file } });
      return { runId, settings, earlierJobs: await jobsOf(transaction, runId) };
    });
  },
});

export const endWorkflowRun = defineOperation({
  name: "end_workflow_run",
  description: "Record that a workflow's process has stopped.",
  input: z.strictObject({
    runId: z.string(),
    holder: z.string(),
    outcome: z.enum(["completed", "failed", "interrupted"]),
    tokensUsed: z.number(),
  }),
  output: z.object({}),
  async run(context, { runId, holder, outcome, tokensUsed }) {
    await (await context.store()).transaction(async (transaction) => {
      if (await updateRow(transaction, "workflow_runs", { id: runId, holder }, { holder: null })) {
        await transaction.record({ type: `workflow_${outcome}`, subject: runId, data: { tokensUsed } });
      }
    });
    return {};
  },
});

async function resumableRun(sql: Sql, file: string, wanted: string | true): Promise<RunRow> {
  const [run] = await sql.query<RunRow>(
    `SELECT id, file, settings, holder FROM workflow_runs WHERE ${wanted === true ? "file" : "id"} = $1
     ORDER BY seq DESC LIMIT 1 ${sql.dialect.forUpdate}`,
    [wanted === true ? file : wanted],
  );
  if (!run) {
    const missing = wanted === true ? `earlier run of ${file}` : `run ${oneLine(wanted, 60)}`;
    throw new KitError("not_found", `There is no ${missing}. Leave out --resume to start one.`);
  }
  if (run.holder && liveness(run.holder) === "alive") {
    const pid = Number.parseInt(run.holder, 10);
    throw new KitError("refused", `${run.id} is still running, in process ${pid}. Wait for it, or stop it first.`);
  }
  return run;
}

async function jobsOf(sql: Sql, runId: string): Promise<EarlierJob[]> {
  return (await selectJobs(sql, "WHERE origin = $1", [runId])).map((job) => ({
    key: job.requestKey ?? job.id,
    jobId: job.id,
    isFinished: isFinished(job),
    timeoutMs: job.spec.timeoutMs,
    tokens: (job.progress.usage?.inputTokens ?? 0) + (job.progress.usage?.outputTokens ?? 0),
  }));
}

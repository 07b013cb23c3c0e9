// Jobs as rows. Changes go through transitions.ts.

import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { insertRow, placeholders, type Sql, type SqlValue, write } from "../store/sql.ts";
import type { JobPatch } from "../worktrees/merge.ts";
import type { WorkingState } from "../worktrees/worktree.ts";
import type { Job } from "./job.ts";

const COLUMNS: Record<keyof Job, string> = {
  id: "id",
  status: "status",
  transport: "transport",
  queue: "queue",
  requestKey: "request_key",
  origin: "origin",
  persona: "role",
  attempt: "attempt",
  holder: "holder",
  leaseExpiresAt: "lease_expires_at",
  waitingOn: "waiting_on",
  wakeUp: "wake_up",
  createdAt: "created_at",
  startedAt: "started_at",
  finishedAt: "finished_at",
  error: "error",
  progress: "progress",
  result: "result",
  spec: "spec",
};
const FIELDS = Object.keys(COLUMNS) as (keyof Job)[];
const JSON_FIELDS = new Set<keyof Job>(["wakeUp", "progress", "result", "spec"]);

/** `clause` follows `FROM jobs`. It is SQL of ours; values from outside go in `parameters`. */
export async function selectJobs(sql: Sql, clause: string, parameters: readonly SqlValue[] = []): Promise<Job[]> {
  const rows = await sql.query<Record<string, SqlValue>>(`SELECT * FROM jobs ${clause}`, parameters);
  return rows.map(jobOf);
}

export async function findJob(sql: Sql, id: string): Promise<Job | undefined> {
  return (await selectJobs(sql, "WHERE id = $1", [id]))[0];
}

export async function getJob(sql: Sql, id: string): Promise<Job> {
  const job = await findJob(sql, id);
  if (job) return job;
  throw new KitError("not_found", `There is no job ${oneLine(id, 60)}. \`agent-handoff job list\` shows the jobs.`);
}

/** False if its request key is taken. */
export async function insertJobRow(sql: Sql, job: Job): Promise<boolean> {
  const rows = await sql.query(
    `INSERT INTO jobs (${Object.values(COLUMNS).join(", ")}) VALUES (${placeholders(FIELDS.length)})
     ON CONFLICT (request_key) WHERE request_key IS NOT NULL DO NOTHING RETURNING id`,
    FIELDS.map((field) => cellOf(job, field)),
  );
  return rows.length > 0;
}

/** A field that is present but undefined is cleared. */
export type JobChange = Partial<Omit<Job, "id" | "spec">>;

/** For a job whose row is locked. A finished job's row is never written. */
export async function updateJob(sql: Sql, job: Job, change: JobChange): Promise<Job> {
  const fields = FIELDS.filter((field) => field in change);
  await write(
    sql,
    `UPDATE jobs SET ${fields.map((field, index) => `${COLUMNS[field]} = $${index + 2}`).join(", ")}
     WHERE id = $1 AND finished_at IS NULL`,
    [job.id, ...fields.map((field) => cellOf(change, field))],
  );
  return { ...job, ...change };
}

/** Bytes that belong to a job and must reach other machines. "patch" is the change that it made. */
export async function saveAttachment(sql: Sql, jobId: string, name: string, content: Buffer): Promise<void> {
  await insertRow(sql, "job_attachments", { job_id: jobId, name, base64: content.toString("base64") }, "job_id, name");
}

export async function readAttachment(sql: Sql, jobId: string, name: string): Promise<Buffer | undefined> {
  const [row] = await sql.query<{ base64: string }>(
    "SELECT base64 FROM job_attachments WHERE job_id = $1 AND name = $2",
    [jobId, name],
  );
  return row && Buffer.from(row.base64, "base64");
}

/** Empty where there is none. */
export async function readBytes(sql: Sql, jobId: string, name: string): Promise<Buffer> {
  return (await readAttachment(sql, jobId, name)) ?? Buffer.alloc(0);
}

export async function readSource(sql: Sql, { id, spec, progress }: Job): Promise<WorkingState | undefined> {
  const commit = progress.commit ?? spec.pool?.commit;
  return commit ? { commit, patch: await readBytes(sql, id, "source-patch") } : undefined;
}

export async function readJobPatch(sql: Sql, job: Job): Promise<JobPatch> {
  return { patch: await readBytes(sql, job.id, "patch"), source: await readSource(sql, job) };
}

function cellOf(job: Partial<Job>, field: keyof Job): SqlValue {
  const value = job[field];
  if (value === undefined) return null;
  return typeof value === "object" ? JSON.stringify(value) : value;
}

function jobOf(row: Record<string, SqlValue>): Job {
  const job: Partial<Record<keyof Job, unknown>> = {};
  for (const field of FIELDS) {
    const cell = row[COLUMNS[field]] ?? null;
    if (cell !== null) job[field] = JSON_FIELDS.has(field) ? JSON.parse(String(cell)) : cell;
  }
  return job as Job;
}

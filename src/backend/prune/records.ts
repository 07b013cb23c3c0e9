// Which records of the store may go, and their removal.
import { liveness } from "../../system/process-identity.ts";
import { FINAL } from "../changesets/lifecycle.ts";
import { getChangeSet } from "../changesets/table.ts";
import type { Job } from "../jobs/job.ts";
import { resultOf } from "../jobs/views.ts";
import { viewNow } from "../run/operations.ts";
import { isRunning, selectRuns } from "../run/record.ts";
import type { Sql } from "../store/sql.ts";
import type { Store } from "../store/store.ts";

/** Why an ended job is still wanted, whatever the user forces. */
export async function useOf(sql: Sql, { id, origin = "", spec, holder }: Job): Promise<string | undefined> {
  if (holder && liveness(holder) === "alive") return "its supervisor is still storing its change";
  const unrecorded = "SELECT 1 FROM questions WHERE job_id = $1 AND reply IS NOT NULL AND follow_up IS NULL";
  if ((await sql.query(unrecorded, [id])).length > 0) return "the answer to its question is not recorded yet";
  const changeSet = spec.changeSet && (await getChangeSet(sql, spec.changeSet.id));
  if (changeSet && !FINAL.includes(changeSet.status)) return `${changeSet.id} is still active`;
  const [workflow] = await sql.query<{ holder: string | null }>("SELECT holder FROM workflow_runs WHERE id = $1", [
    origin,
  ]);
  return workflow?.holder && liveness(workflow.holder) !== "dead" ? `${origin} is still running` : undefined;
}

/** Runs that may go: all that have ended, but for a task's latest if it left something undone. */
export async function splitRuns(sql: Sql, before: string): Promise<{ over: string[]; wanted: Map<string, string> }> {
  const runs = await selectRuns(sql, Number.MAX_SAFE_INTEGER);
  const over: string[] = [];
  const wanted = new Map<string, string>();
  for (const run of runs) {
    const isLatest = runs.find(({ place }) => place === run.place) === run;
    const isOpen = isRunning(run) || (isLatest && (await viewNow(sql, run)).status !== "completed");
    if (!isOpen && (run.finishedAt ?? run.startedAt) < before) over.push(run.id);
    for (const { state, jobId, earlier } of isOpen ? run.items : []) {
      for (const id of state === "verified" ? [] : [jobId, earlier?.jobId]) if (id) wanted.set(id, run.id);
    }
  }
  return { over, wanted };
}

export async function hasUnappliedWork(sql: Sql, job: Job): Promise<boolean> {
  return job.status === "completed" && (await resultOf(sql, job)).needsApply === true;
}

export async function settledQuestions(sql: Sql, before: string): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    "SELECT id FROM questions WHERE job_id IS NULL AND status = 'consumed' AND follow_up IS NOT NULL AND created_at < $1",
    [before],
  );
  return rows.map(({ id }) => id);
}

export async function removeJob(store: Store, { id, origin = "" }: Job): Promise<void> {
  await store.transaction(async ({ query }) => {
    await query("DELETE FROM events WHERE subject IN (SELECT id FROM questions WHERE job_id = $1)", [id]);
    await query("DELETE FROM events WHERE subject = $1", [id]);
    for (const table of ["questions", "job_attachments"]) await query(`DELETE FROM ${table} WHERE job_id = $1`, [id]);
    await query("UPDATE workers SET job_id = NULL WHERE job_id = $1", [id]);
    await query("DELETE FROM jobs WHERE id = $1", [id]);
    await query("DELETE FROM workflow_runs WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM jobs WHERE origin = $1)", [
      origin,
    ]);
  });
}

export async function removeRecord(store: Store, table: "questions" | "runs", id: string): Promise<void> {
  await store.transaction(async ({ query }) => {
    await query("DELETE FROM events WHERE subject = $1", [id]);
    await query(`DELETE FROM ${table} WHERE id = $1`, [id]);
  });
}

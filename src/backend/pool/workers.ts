// The registered workers. A worker's id only tells it from the others: anyone who can reach the store can use any id.
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { randomId } from "../store/ids.ts";
import { insertRow, type Sql, updateRow, write } from "../store/sql.ts";
import type { Store } from "../store/store.ts";
import { QUEUE_STATES, type QueueState } from "./queues.ts";
import { LIVENESS_MS } from "./terms.ts";

export const workerView = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(["idle", "busy", "offline"]),
  capabilities: z.array(z.string()),
  currentJobId: z.string().optional(),
  lastHeartbeatAt: z.string(),
});

export interface Worker extends z.output<typeof workerView> {
  /** A job that it took and did not finish, and that is no longer its own. */
  lostJobId?: string;
  /** Counts its claims, so that of two at the same time one can be refused. */
  claims: number;
}

interface WorkerRow {
  id: string;
  name: string;
  capabilities: string;
  job_id: string | null;
  held_job_id: string | null;
  claims: number;
  last_heartbeat_at: string;
}

// Found by its id alone, so that no planner is tempted by an index of all running jobs.
const COLUMNS = `id, name, capabilities, job_id, claims, last_heartbeat_at,
  (SELECT CASE WHEN status = 'running' AND holder = workers.id THEN id END FROM jobs WHERE id = job_id) AS held_job_id`;

const FORGOTTEN_AFTER_MS = 7 * 24 * 60 * 60 * 1000;

export async function addWorker(store: Store, name: string, capabilities: string[]): Promise<Worker> {
  const id = randomId("wkr_");
  await store.transaction(async (transaction) => {
    const longAgo = new Date(Date.now() - FORGOTTEN_AFTER_MS).toISOString();
    await transaction.query("DELETE FROM workers WHERE last_heartbeat_at < $1", [longAgo]);
    const row = { id, name, capabilities: JSON.stringify(capabilities), claims: 0, heartbeats: 0 };
    await insertRow(transaction, "workers", { ...row, last_heartbeat_at: new Date().toISOString() });
    const data = { workerId: id, workerName: name, capabilities };
    await transaction.record({ type: "worker_registered", subject: id, data });
  });
  return getWorker(store, id);
}

export async function getWorker(sql: Sql, id: string): Promise<Worker> {
  return found(id, await sql.query<WorkerRow>(`SELECT ${COLUMNS} FROM workers WHERE id = $1`, [id]));
}

/** All that a claim must know first, in one round trip. With no queue yet, it gives one that has no job. */
export async function getWorkerAndQueues(sql: Sql, id: string): Promise<[Worker, QueueState[]]> {
  const rows = await sql.query<WorkerRow & QueueState>(
    `SELECT ${COLUMNS}, queues.* FROM workers LEFT JOIN (${QUEUE_STATES}) AS queues ON TRUE WHERE id = $1`,
    [id],
  );
  return [found(id, rows), rows];
}

export async function allWorkers(sql: Sql): Promise<Worker[]> {
  return (await sql.query<WorkerRow>(`SELECT ${COLUMNS} FROM workers ORDER BY seq`)).map(workerOf);
}

export async function noteHeartbeat(store: Store, { id, name }: Worker): Promise<void> {
  await store.transaction(async (transaction) => {
    const [row] = await transaction.query<{ heartbeats: number }>(
      "UPDATE workers SET last_heartbeat_at = $2, heartbeats = heartbeats + 1 WHERE id = $1 RETURNING heartbeats",
      [id, new Date().toISOString()],
    );
    if (row?.heartbeats !== 1) return;
    await transaction.record({ type: "worker_first_heartbeat", subject: id, data: { workerId: id, workerName: name } });
  });
}

/** False if the worker has claimed another job since it was read, or has left. */
export async function noteClaim(sql: Sql, { id, claims }: Worker, jobId: string): Promise<boolean> {
  return (await updateRow(sql, "workers", { id, claims }, { job_id: jobId, claims: claims + 1 })) !== undefined;
}

export async function noteResult(sql: Sql, id: string): Promise<void> {
  const now = new Date().toISOString();
  await write(sql, "UPDATE workers SET job_id = NULL, last_heartbeat_at = $2 WHERE id = $1", [id, now]);
}

export async function removeWorker(sql: Sql, id: string): Promise<void> {
  await sql.query("DELETE FROM workers WHERE id = $1", [id]);
}

function found(id: string, [row]: WorkerRow[]): Worker {
  if (row) return workerOf(row);
  throw new KitError("not_found", `There is no worker ${oneLine(id, 60)}. Call register_worker for a new id.`);
}

function workerOf(row: WorkerRow): Worker {
  const isSilent = Date.now() - Date.parse(row.last_heartbeat_at) > LIVENESS_MS;
  const activity = row.held_job_id ? "busy" : "idle";
  return {
    id: row.id,
    name: row.name,
    status: isSilent ? "offline" : activity,
    capabilities: JSON.parse(row.capabilities),
    currentJobId: row.held_job_id ?? undefined,
    lostJobId: row.held_job_id ? undefined : (row.job_id ?? undefined),
    lastHeartbeatAt: row.last_heartbeat_at,
    claims: row.claims,
  };
}

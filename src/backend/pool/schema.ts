import type { Schema } from "../store/migrate.ts";

export const POOL_SCHEMA: Schema = {
  feature: "pool",
  steps: [
    ({ serial }) => [
      // job_id is the last job that the worker took and did not finish. The job's own row says whether it still has it.
      `CREATE TABLE workers (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         name TEXT NOT NULL,
         capabilities TEXT NOT NULL,
         job_id TEXT,
         claims BIGINT NOT NULL,
         heartbeats BIGINT NOT NULL,
         last_heartbeat_at TEXT NOT NULL
       )`,
      "CREATE TABLE pool_queues (name TEXT PRIMARY KEY, capabilities TEXT NOT NULL)",
    ],
    // No table changes, but 0.2.0 must refuse the store: on PostgreSQL it takes only jobs that are also in pg-boss.
    () => [],
  ],
};

import type { Schema } from "../store/migrate.ts";

export const JOBS_SCHEMA: Schema = {
  feature: "jobs",
  steps: [
    ({ serial }) => [
      `CREATE TABLE jobs (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         status TEXT NOT NULL CHECK (status IN ('queued', 'running', 'completed', 'failed', 'cancelled')),
         transport TEXT NOT NULL,
         queue TEXT NOT NULL,
         request_key TEXT,
         origin TEXT,
         role TEXT,
         attempt BIGINT NOT NULL,
         holder TEXT,
         lease_expires_at TEXT,
         waiting_on TEXT,
         wake_up TEXT,
         created_at TEXT NOT NULL,
         started_at TEXT,
         finished_at TEXT,
         error TEXT,
         progress TEXT NOT NULL,
         result TEXT,
         spec TEXT NOT NULL,
         CHECK ((finished_at IS NULL) = (status IN ('queued', 'running'))),
         CHECK (waiting_on IS NULL OR status = 'running')
       )`,
      // Partial, so that finished jobs, however many, cost the queues nothing.
      "CREATE INDEX jobs_queued ON jobs (transport, queue, seq) WHERE status = 'queued'",
      "CREATE INDEX jobs_running ON jobs (transport, queue, lease_expires_at) WHERE status = 'running'",
      "CREATE UNIQUE INDEX jobs_by_request_key ON jobs (request_key) WHERE request_key IS NOT NULL",
      "CREATE INDEX jobs_by_origin ON jobs (origin, seq) WHERE origin IS NOT NULL",
      `CREATE TABLE job_attachments (
         job_id TEXT NOT NULL REFERENCES jobs (id),
         name TEXT NOT NULL,
         base64 TEXT NOT NULL,
         PRIMARY KEY (job_id, name)
       )`,
    ],
  ],
};

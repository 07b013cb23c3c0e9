import type { Schema } from "../store/migrate.ts";

/** A run's calls have no table: they are the jobs whose origin is the run. */
export const WORKFLOWS_SCHEMA: Schema = {
  feature: "workflows",
  steps: [
    ({ serial }) => [
      `CREATE TABLE workflow_runs (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         file TEXT NOT NULL,
         settings TEXT NOT NULL,
         holder TEXT
       )`,
      "CREATE INDEX workflow_runs_by_file ON workflow_runs (file, seq)",
    ],
  ],
};

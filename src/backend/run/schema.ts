import type { Schema } from "../store/migrate.ts";

/** A run's jobs are those whose origin it is. What is verified is in the state files, not here. */
export const RUNS_SCHEMA: Schema = {
  feature: "runs",
  steps: [
    ({ serial }) => [
      `CREATE TABLE runs (seq ${serial}, id TEXT NOT NULL UNIQUE, place TEXT NOT NULL, record TEXT NOT NULL)`,
      "CREATE INDEX runs_by_place ON runs (place, seq)",
    ],
  ],
};

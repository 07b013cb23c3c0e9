import type { Schema } from "../store/migrate.ts";

export const QUESTIONS_SCHEMA: Schema = {
  feature: "questions",
  steps: [
    ({ serial }) => [
      `CREATE TABLE questions (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         status TEXT NOT NULL,
         job_id TEXT REFERENCES jobs (id),
         created_at TEXT NOT NULL,
         asked TEXT NOT NULL,
         reply TEXT,
         follow_up TEXT
       )`,
      "CREATE INDEX questions_by_status ON questions (status, seq)",
      "CREATE INDEX questions_by_job ON questions (job_id)",
      "CREATE INDEX questions_to_follow_up ON questions (seq) WHERE reply IS NOT NULL AND follow_up IS NULL",
    ],
  ],
};

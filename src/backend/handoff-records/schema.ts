import type { Schema } from "../store/migrate.ts";

export const HANDOFFS_SCHEMA: Schema = {
  feature: "handoffs",
  steps: [
    () => [
      `CREATE TABLE handoffs (
         id TEXT PRIMARY KEY,
         number BIGINT NOT NULL UNIQUE,
         task_id TEXT NOT NULL REFERENCES team_tasks (id),
         source_agent_id TEXT NOT NULL REFERENCES team_agents (id),
         target_agent_id TEXT REFERENCES team_agents (id),
         target_role TEXT,
         summary TEXT,
         carried TEXT NOT NULL,
         status TEXT NOT NULL,
         decided_by TEXT,
         reason TEXT,
         created_at TEXT NOT NULL,
         updated_at TEXT NOT NULL,
         CHECK ((target_agent_id IS NULL) <> (target_role IS NULL))
       )`,
      "CREATE INDEX handoffs_by_status ON handoffs (status, number)",
    ],
  ],
};

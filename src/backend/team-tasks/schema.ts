import type { Schema } from "../store/migrate.ts";

export const TEAM_TASKS_SCHEMA: Schema = {
  feature: "tasks",
  steps: [
    () => [
      `CREATE TABLE team_tasks (
         id TEXT PRIMARY KEY,
         number BIGINT NOT NULL UNIQUE,
         title TEXT NOT NULL,
         description TEXT,
         status TEXT NOT NULL,
         priority TEXT NOT NULL,
         owner_agent_id TEXT REFERENCES team_agents (id),
         state_files TEXT,
         reason TEXT,
         created_at TEXT NOT NULL,
         updated_at TEXT NOT NULL,
         started_at TEXT,
         completed_at TEXT
       )`,
      `CREATE TABLE task_dependencies (
         task_id TEXT NOT NULL REFERENCES team_tasks (id),
         prerequisite_id TEXT NOT NULL REFERENCES team_tasks (id),
         kind TEXT NOT NULL,
         PRIMARY KEY (task_id, prerequisite_id)
       )`,
      "CREATE INDEX task_dependents ON task_dependencies (prerequisite_id)",
    ],
  ],
};

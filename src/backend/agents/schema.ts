import type { Schema } from "../store/migrate.ts";

export const AGENTS_SCHEMA: Schema = {
  feature: "agents",
  steps: [
    () => [
      `CREATE TABLE team_agents (
         id TEXT PRIMARY KEY,
         name TEXT NOT NULL UNIQUE,
         role TEXT,
         created_at TEXT NOT NULL
       )`,
    ],
  ],
};

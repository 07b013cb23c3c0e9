import type { Schema } from "../store/migrate.ts";

export const A2A_SCHEMA: Schema = {
  feature: "a2a",
  steps: [
    () => [
      `CREATE TABLE a2a_agents (
         url TEXT PRIMARY KEY,
         name TEXT NOT NULL,
         description TEXT,
         skills TEXT NOT NULL,
         headers TEXT NOT NULL
       )`,
    ],
  ],
};

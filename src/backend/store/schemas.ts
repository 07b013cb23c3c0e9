import { A2A_SCHEMA } from "../a2a/schema.ts";
import { AGENTS_SCHEMA } from "../agents/schema.ts";
import { CHANGESETS_SCHEMA } from "../changesets/schema.ts";
import { HANDOFFS_SCHEMA } from "../handoffs/schema.ts";
import { JOBS_SCHEMA } from "../jobs/schema.ts";
import { POOL_SCHEMA } from "../pool/schema.ts";
import { QUESTIONS_SCHEMA } from "../questions/schema.ts";
import { TASKS_SCHEMA } from "../tasks/schema.ts";
import { WORKFLOWS_SCHEMA } from "../workflows/schema.ts";
import { EVENTS_SCHEMA } from "./events.ts";
import type { Schema } from "./migrate.ts";

/** Every feature's tables, each after those that it refers to. */
export const SCHEMAS: Schema[] = [
  EVENTS_SCHEMA,
  JOBS_SCHEMA,
  POOL_SCHEMA,
  A2A_SCHEMA,
  AGENTS_SCHEMA,
  TASKS_SCHEMA,
  HANDOFFS_SCHEMA,
  QUESTIONS_SCHEMA,
  CHANGESETS_SCHEMA,
  WORKFLOWS_SCHEMA,
];

// Where the features are put together: their tables go to the store, and their part in a job's life to the jobs.

import type { Place } from "../system/shell.ts";
import { A2A_SCHEMA } from "./a2a/schema.ts";
import { a2aTransport } from "./a2a/transport.ts";
import { AGENTS_SCHEMA } from "./agents/schema.ts";
import { changeSetListener } from "./changesets/listener.ts";
import { CHANGESETS_SCHEMA } from "./changesets/schema.ts";
import { HANDOFFS_SCHEMA } from "./handoff-records/schema.ts";
import { registerFeatures } from "./jobs/extensions.ts";
import { localTransport } from "./jobs/local-transport.ts";
import { JOBS_SCHEMA } from "./jobs/schema.ts";
import { type Backend, backendOn } from "./operations/backend.ts";
import { POOL_SCHEMA } from "./pool/schema.ts";
import { poolListener, poolTransport } from "./pool/transport.ts";
import { questionListener } from "./questions/listener.ts";
import { QUESTIONS_SCHEMA } from "./questions/schema.ts";
import { RUNS_SCHEMA } from "./run/schema.ts";
import { EVENTS_SCHEMA } from "./store/events.ts";
import type { Schema } from "./store/migrate.ts";
import { TEAM_TASKS_SCHEMA } from "./team-tasks/schema.ts";
import { WORKFLOWS_SCHEMA } from "./workflows/schema.ts";

/** Every feature's tables, each after those that it refers to. */
export const SCHEMAS: Schema[] = [
  EVENTS_SCHEMA,
  JOBS_SCHEMA,
  POOL_SCHEMA,
  A2A_SCHEMA,
  AGENTS_SCHEMA,
  TEAM_TASKS_SCHEMA,
  HANDOFFS_SCHEMA,
  QUESTIONS_SCHEMA,
  CHANGESETS_SCHEMA,
  WORKFLOWS_SCHEMA,
  RUNS_SCHEMA,
];

registerFeatures({
  transports: { cli: localTransport, pool: poolTransport, a2a: a2aTransport },
  listeners: [poolListener, questionListener, changeSetListener],
});

export function createBackend(place: Place): Backend {
  return backendOn(place, SCHEMAS);
}

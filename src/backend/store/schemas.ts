import { JOBS_SCHEMA } from "../jobs/schema.ts";
import { POOL_SCHEMA } from "../pool/schema.ts";
import { EVENTS_SCHEMA } from "./events.ts";
import type { Schema } from "./migrate.ts";

/** Every feature's tables, each after those that it refers to. */
export const SCHEMAS: Schema[] = [EVENTS_SCHEMA, JOBS_SCHEMA, POOL_SCHEMA];

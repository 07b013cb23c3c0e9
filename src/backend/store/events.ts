import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Schema } from "./migrate.ts";
import { placeholders, type Sql, type SqlValue, write } from "./sql.ts";

export const EVENTS_SCHEMA: Schema = {
  feature: "events",
  steps: [
    ({ serial }) => [
      `CREATE TABLE events (
         seq ${serial},
         id TEXT NOT NULL,
         at TEXT NOT NULL,
         type TEXT NOT NULL,
         subject TEXT NOT NULL,
         actor TEXT,
         data TEXT NOT NULL
       )`,
      "CREATE INDEX events_by_subject ON events (subject, seq)",
    ],
  ],
};

export interface NewEvent {
  type: string;
  /** The id of the record that changed. */
  subject: string;
  actor?: string;
  /** Never a secret: it is also written to the JSONL log. */
  data?: Record<string, unknown>;
  /** Goes only to the JSONL log, and there only as its length unless HANDOFF_LOG_PROMPTS is set. */
  prompt?: string;
}

export const auditEvent = z.object({
  seq: z.number(),
  id: z.string(),
  at: z.string(),
  type: z.string(),
  subject: z.string(),
  actor: z.string().optional(),
  data: z.record(z.string(), z.unknown()),
});
export type AuditEvent = z.output<typeof auditEvent>;

export const eventFilter = z.strictObject({
  subject: z.string().optional(),
  type: z.string().optional(),
  /** Gives the first events after this `seq`. Without it, the latest. */
  after: z.int().min(0).optional(),
  limit: z.int().min(1).max(10_000).optional(),
});

export type StampedEvent = NewEvent & { id: string; at: string };

const ROWS_PER_INSERT = 20;
/**
 * PostgreSQL gives out numbers before the commit, so event 8 may appear before event 7, and a reader that has moved on
 * would never see 7. Writers therefore share this lock until they commit, and such a reader waits for it.
 */
const UNCOMMITTED_EVENTS_LOCK = 7_216_430_981_204;

export function stampEvent(event: NewEvent): StampedEvent {
  return { ...event, id: randomUUID(), at: new Date().toISOString() };
}

/** The last thing that a transaction does, so that a reader never waits for more than a commit. */
export async function insertEvents(sql: Sql, events: StampedEvent[]): Promise<void> {
  const lock = sql.dialect.name === "postgres" ? `, pg_advisory_xact_lock_shared(${UNCOMMITTED_EVENTS_LOCK})` : "";
  for (let start = 0; start < events.length; start += ROWS_PER_INSERT) {
    const rows = events.slice(start, start + ROWS_PER_INSERT).map(cellsOf);
    const tuples = rows.map((row, index) => `(${placeholders(row.length, index * row.length)})`);
    await write(
      sql,
      `INSERT INTO events (id, at, type, subject, actor, data)
       SELECT given.* FROM (VALUES ${tuples.join(", ")}) AS given${lock}`,
      rows.flat(),
    );
  }
}

function cellsOf({ id, at, type, subject, actor, data = {} }: StampedEvent): SqlValue[] {
  return [id, at, type, subject, actor ?? null, JSON.stringify(data)];
}

/** No event up to this `seq` is still to come. */
async function settledSeq(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ seq: number | null }>(
    `SELECT MAX(seq) AS seq, pg_advisory_xact_lock(${UNCOMMITTED_EVENTS_LOCK}) FROM events`,
  );
  return row?.seq ?? 0;
}

/** Oldest first. */
export async function listEvents(sql: Sql, filter: z.output<typeof eventFilter> = {}): Promise<AuditEvent[]> {
  const { subject, type, after, limit = 100 } = filter;
  const values: SqlValue[] = [limit, after ?? 0];
  const conditions = ["seq > $2"];
  if (after !== undefined && sql.dialect.name === "postgres") {
    conditions.push(`seq <= $${values.push(await settledSeq(sql))}`);
  }
  if (subject !== undefined) conditions.push(`subject = $${values.push(subject)}`);
  if (type !== undefined) conditions.push(`type = $${values.push(type)}`);
  const rows = await sql.query<Omit<AuditEvent, "actor" | "data"> & { actor: string | null; data: string }>(
    `SELECT * FROM events WHERE ${conditions.join(" AND ")} ORDER BY seq ${after === undefined ? "DESC" : ""} LIMIT $1`,
    values,
  );
  return rows
    .map((row) => ({ ...row, actor: row.actor ?? undefined, data: JSON.parse(row.data) }))
    .sort((a, b) => a.seq - b.seq);
}

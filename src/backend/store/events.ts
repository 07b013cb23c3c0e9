import { randomUUID } from "node:crypto";
import type { Schema } from "./migrate.ts";
import type { Sql, SqlValue } from "./sql.ts";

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

export interface AuditEvent {
  seq: number;
  id: string;
  at: string;
  type: string;
  subject: string;
  actor?: string;
  data: Record<string, unknown>;
}

export interface EventFilter {
  subject?: string;
  type?: string;
  /** Gives the first events after this `seq`. Without it, the latest. */
  after?: number;
  limit?: number;
}

export type StampedEvent = NewEvent & { id: string; at: string };

export async function insertEvent(sql: Sql, event: NewEvent): Promise<StampedEvent> {
  const stamped = { ...event, id: randomUUID(), at: new Date().toISOString() };
  await sql.query("INSERT INTO events (id, at, type, subject, actor, data) VALUES ($1, $2, $3, $4, $5, $6)", [
    stamped.id,
    stamped.at,
    event.type,
    event.subject,
    event.actor ?? null,
    JSON.stringify(event.data ?? {}),
  ]);
  return stamped;
}

/** Oldest first. */
export async function listEvents(sql: Sql, filter: EventFilter = {}): Promise<AuditEvent[]> {
  const { subject, type, after, limit = 100 } = filter;
  const values: SqlValue[] = [limit, after ?? 0];
  const conditions = ["seq > $2"];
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

// Audit events as server-sent events. The store is polled, because other processes and servers write to it too.
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { z } from "zod";
import type { Backend } from "../backend/operations/backend.ts";
import { type Caller, defineOperation } from "../backend/operations/operation.ts";
import { type AuditEvent, listEvents } from "../backend/store/events.ts";
import { KitError } from "../system/errors.ts";

const POLL_MS = 200;
const BATCH = 1000;
/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;
const GAP_MS = 5000;

/** An operation so that, being read-only, it creates no store. */
const readEvents = defineOperation({
  name: "read_events",
  description: "The events after one, or else the latest.",
  readOnly: true,
  input: z.object({ after: z.number().optional(), limit: z.number() }),
  output: z.array(z.custom<AuditEvent>()),
  run: async (context, filter) => listEvents(await context.store(), filter),
});

/**
 * PostgreSQL numbers an event before it commits, so 7 can appear after 8, or never. The cursor waits a while at such a
 * gap, and remembers what it has sent beyond it.
 */
class Cursor {
  position: number;
  private readonly sentAt = new Map<number, number>();

  constructor(position: number) {
    this.position = position;
  }

  /** Takes the events after `position`, oldest first, and gives those that are new. */
  advance(events: AuditEvent[]): AuditEvent[] {
    const fresh = events.filter(({ seq }) => !this.sentAt.has(seq));
    for (const { seq } of fresh) this.sentAt.set(seq, Date.now());
    for (const { seq } of events) {
      if (seq !== this.position + 1 && Date.now() - (this.sentAt.get(seq) ?? 0) < GAP_MS) break;
      this.sentAt.delete(seq);
      this.position = seq;
    }
    return fresh;
  }
}

export async function streamEvents(
  c: Context,
  backend: Backend,
  caller: Caller,
  closing: AbortSignal,
): Promise<Response> {
  const after = c.req.header("last-event-id") ?? c.req.query("after");
  if (after !== undefined && !/^\d{1,15}$/.test(after)) {
    throw new KitError("invalid_input", "after and Last-Event-ID take an event's seq, which is a whole number.");
  }
  const [latest] = await backend.call(caller, readEvents, { limit: 1 });
  const cursor = new Cursor(Math.min(Number(after ?? Number.POSITIVE_INFINITY), latest?.seq ?? 0));
  return streamSSE(c, async (stream) => {
    for (let greetedAt = 0; !stream.aborted && !closing.aborted; await sleep(POLL_MS)) {
      if (Date.now() - greetedAt > KEEP_ALIVE_MS) {
        await stream.write(": open\n\n");
        greetedAt = Date.now();
      }
      // While the store is away there is nothing to tell. The cursor loses nothing by it.
      const events = await backend.call(caller, readEvents, { after: cursor.position, limit: BATCH }).catch(() => []);
      for (const event of cursor.advance(events)) {
        // The id is the point before which nothing is missing, so a reader who reconnects may see an event twice.
        await stream.writeSSE({ id: String(Math.min(event.seq, cursor.position)), data: JSON.stringify(event) });
      }
    }
  });
}

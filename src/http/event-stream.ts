// Audit events as server-sent events. The store is polled, because other processes and servers write to it too.
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { listEvents } from "../backend/agents/operations.ts";
import type { Backend } from "../backend/operations/backend.ts";
import type { Caller } from "../backend/operations/operation.ts";
import { KitError } from "../system/errors.ts";

const POLL_MS = 200;
const BATCH = 1000;
/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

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
  const [latest] = await backend.call(caller, listEvents, { limit: 1 });
  let cursor = Math.min(Number(after ?? Number.POSITIVE_INFINITY), latest?.seq ?? 0);
  return streamSSE(c, async (stream) => {
    for (let greetedAt = 0; !stream.aborted && !closing.aborted; await sleep(POLL_MS)) {
      if (Date.now() - greetedAt > KEEP_ALIVE_MS) {
        await stream.write(": open\n\n");
        greetedAt = Date.now();
      }
      // While the store is away there is nothing to tell. The cursor loses nothing by it.
      const events = await backend.call(caller, listEvents, { after: cursor, limit: BATCH }).catch(() => []);
      for (const event of events) {
        cursor = event.seq;
        await stream.writeSSE({ id: String(cursor), data: JSON.stringify(event) });
      }
    }
  });
}

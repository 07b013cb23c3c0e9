// One queue for each set of required capabilities. A claim then costs the same however many jobs wait.
import * as z from "zod";
import { digestOf } from "../../system/digest.ts";
import type { Sql } from "../store/sql.ts";

export const capabilityList = z.array(z.string().max(100)).max(100);

export function normalizeCapabilities(given: readonly string[]): string[] {
  return [...new Set(given.map((name) => name.trim().toLowerCase()).filter(Boolean))];
}

/** Gives the queue's name. It is a hash, since the capabilities may be too long for an index. */
export async function openQueue(sql: Sql, capabilities: readonly string[]): Promise<string> {
  const set = JSON.stringify(capabilities.toSorted());
  const name = `needs-${digestOf(set, 32)}`;
  if ((await sql.query("SELECT 1 FROM pool_queues WHERE name = $1", [name])).length === 0) {
    await sql.query("INSERT INTO pool_queues (name, capabilities) VALUES ($1, $2) ON CONFLICT DO NOTHING", [name, set]);
  }
  return name;
}

export interface QueueState {
  queue: string;
  /** The capabilities that its jobs require, as JSON. */
  needs: string;
  /** The `seq` of its oldest waiting job. */
  oldest: number | null;
  /** When the first of its leases ends. */
  due: string | null;
}

const OF_QUEUE = "transport = 'pool' AND queue = pool_queues.name";

/** A query for every `QueueState`. */
export const QUEUE_STATES = `
  SELECT name AS queue, capabilities AS needs,
    (SELECT seq FROM jobs WHERE status = 'queued' AND ${OF_QUEUE} ORDER BY seq LIMIT 1) AS oldest,
    (SELECT MIN(lease_expires_at) FROM jobs WHERE status = 'running' AND ${OF_QUEUE}) AS due
  FROM pool_queues`;

/** The queues that have a job for these capabilities, the one with the oldest job first. */
export function queuesFor(queues: QueueState[], offered: readonly string[]): string[] {
  return queues
    .filter(({ oldest, needs }) => oldest !== null && JSON.parse(needs).every((name: string) => offered.includes(name)))
    .sort((a, b) => Number(a.oldest) - Number(b.oldest))
    .map(({ queue }) => queue);
}

// The terms on which a worker holds a job.
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";

/** A worker that is silent for longer is offline. By default it also loses its job then. */
export const LIVENESS_MS = 60_000;
/** Room for three of the ready-made worker's heartbeats. */
const SHORTEST_LEASE_SECONDS = 10;
const LONGEST_LEASE_SECONDS = 86_400;

export function configuredLeaseMs({ AGENT_HANDOFF_LEASE_SECONDS: given }: NodeJS.ProcessEnv): number {
  if (!given) return LIVENESS_MS;
  const seconds = /^\d+$/.test(given) ? Number(given) : 0;
  if (seconds >= SHORTEST_LEASE_SECONDS && seconds <= LONGEST_LEASE_SECONDS) return seconds * 1000;
  throw new KitError(
    "invalid_input",
    `AGENT_HANDOFF_LEASE_SECONDS must be a whole number from ${SHORTEST_LEASE_SECONDS} to ${LONGEST_LEASE_SECONDS}, ` +
      `not "${oneLine(given, 40)}".`,
  );
}

export function leaseMsOf({ spec }: Job): number {
  return spec.pool?.leaseMs ?? LIVENESS_MS;
}

export function isPast(time: string | null | undefined, now = Date.now()): boolean {
  return typeof time === "string" && Date.parse(time) < now;
}

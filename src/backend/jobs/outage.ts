import { setTimeout as sleep } from "node:timers/promises";
import type { Outage } from "../../hosts/launch/types.ts";
import { hasCode } from "../../system/errors.ts";

const PATIENCE_MS = 60_000;
const PAUSE_MS = 500;

/** For a supervisor's step that is safe to repeat: a restart of the database must not cost an agent's work. */
export async function outlastingOutage<Result>(step: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(PAUSE_MS)) {
    try {
      return await step();
    } catch (error) {
      if (!hasCode(error, "unavailable") || Date.now() > deadline) throw error;
    }
  }
}

const FIRST_RETRY_SECONDS = 15;
const LONGEST_RETRY_SECONDS = 900;

/** When to try an agent again after its `count`th limit or outage in a row: at the reset, or else ever later. */
export function retryTime({ resetsAt }: Outage, count: number, env: NodeJS.ProcessEnv): Date {
  const first = Number(env.AGENT_HANDOFF_RETRY_SECONDS) || FIRST_RETRY_SECONDS;
  const seconds = Math.min(first * 2 ** (count - 1), LONGEST_RETRY_SECONDS);
  return resetsAt ? new Date(Math.max(Date.parse(resetsAt), Date.now() + 1000)) : new Date(Date.now() + seconds * 1000);
}

const WORDING: Record<Outage["kind"], string> = {
  limit: "reached a rate limit",
  unavailable: "could not get an answer from its provider",
  login: "has no login that works",
  billing: "was refused over billing",
};

export function describeOutage(agent: string, { kind }: Outage): string {
  return `${agent} ${WORDING[kind]}`;
}

/** In local time, with its date unless that is today's. */
export function describeTime(time: Date, now = new Date()): string {
  const day = time.toDateString();
  return `${time.toTimeString().slice(0, 8)}${day === now.toDateString() ? "" : ` on ${day}`}`;
}

/** Telling a provider's limit or failure, which another agent or a later try may not meet, from any other error. */
import type { RunState } from "./run-state.ts";
import type { Outage } from "./types.ts";

// For hosts whose error has no status field. Only the host's own account is read, never what the model or a tool said.
const STATUS = /(?:^|\b(?:status|HTTP|API Error|code)\W{1,3})([45]\d\d)\b/i;
const LIMIT = /rate.?limit|usage.limit|too many requests|quota|resource.exhausted|out of credits/i;
const DOWN =
  /overloaded|high demand|at capacity|(?:service|temporarily) unavailable|connection (?:failed|error|refused|reset)|(?:cannot|unable to|could not) connect|fetch failed|stream disconnected|request timed out|\bE(?:CONNRE[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function outageOf({ error = "", apiFault, resetsAt }: RunState, now = new Date()): Outage | undefined {
  const kind = kindOf(apiFault ?? Number(STATUS.exec(error)?.[1] ?? 0), error);
  const time = resetsAt ?? resetIn(error, now);
  return kind && { kind, resetsAt: time && time > now ? time.toISOString() : undefined };
}

function kindOf(fault: number | Outage["kind"], error: string): Outage["kind"] | undefined {
  if (typeof fault === "string") return fault;
  if (fault === 429) return "limit";
  if (fault >= 500 || fault === 408) return "unavailable";
  // A wrong key or a bad request stays wrong, whatever its message mentions.
  if (fault > 0) return undefined;
  return LIMIT.test(error) ? "limit" : DOWN.test(error) ? "unavailable" : undefined;
}

/** "Try again in 2 hours 5 minutes", "… at 3:00 AM", "… at Sep 30th, 2026 8:54 PM". Hosts print local time. */
function resetIn(error: string, now: Date): Date | undefined {
  const span = /(?:try again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?)+)/i.exec(error)?.[1];
  const parts = [...(span ?? "").toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g)];
  if (parts.length > 0) {
    return new Date(parts.reduce((time, [, count, unit = ""]) => time + Number(count) * (UNIT_MS[unit] ?? 0), +now));
  }
  const [, day, clock] = /try again at (\w+ \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/i.exec(error) ?? [];
  if (!clock) return undefined;
  const time = new Date(`${day?.replace(/\w\w,/, ",") ?? now.toDateString()} ${clock}`);
  // The seconds are left out, so the reset may be up to a minute later.
  return new Date(+time + 60_000);
}

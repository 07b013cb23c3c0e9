/** Telling a provider's limit or failure, which another agent or a later try may not meet, from any other error. */
import { afterSpan } from "../../system/waiting.ts";
import type { RunState } from "./run-state.ts";
import type { Outage } from "./types.ts";

// For hosts whose error has no status field. Only the host's own account is read, never what the model or a tool said.
const STATUS = /(?:^|(?:\bstatus|\bHTTP|error|\bcode|\bfailed)\W{1,3})([45]\d\d)\b/i;
const LIMIT =
  /rate.?limit|usage.?limit|limit (?:reached|exceeded)|(?:hit|reached) your .{0,20}limit|too many requests|quota|resource.exhausted|out of credits/i;
/** Not "check your plan and billing details" alone: Gemini says that of a limit that passes in a minute. */
const BILLING =
  /insufficient.(?:quota|credits|balance|funds)|credit balance|billing.error|payment required|specified API usage limits|quota exceeded\. check your plan/i;
const LOGIN =
  /(?:invalid|incorrect|missing|no) (?:x-)?api.key|api.key (?:not valid|expired)|not logged in|(?:log|sign) ?in again|run \/login|authentication.(?:failed|error)|(?:access|refresh|oauth) token (?:has |was |could not be )?(?:expired|revoked|refreshed)/i;
const DOWN =
  /overloaded|high demand|at capacity|(?:service|temporarily) unavailable|connection (?:failed|error|refused|reset)|(?:cannot|unable to|could not) connect|fetch failed|stream disconnected|request timed out|\bE(?:CONNRE[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b/i;

export function outageOf({ error = "", apiFault, resetsAt }: RunState, now = new Date()): Outage | undefined {
  const kind = outageKindOf(error, apiFault);
  // A limit's reset says nothing of when a server is back.
  const time = (kind === "limit" && resetsAt) || resetIn(error, now);
  return kind && { kind, resetsAt: time && time > now ? time.toISOString() : undefined };
}

/** From a host's own account of an error, and the status or the word that it gave with it. */
export function outageKindOf(
  error: string,
  fault: RunState["apiFault"] = Number(STATUS.exec(error)?.[1] ?? 0),
): Outage["kind"] | undefined {
  if (typeof fault === "string") return fault;
  if (fault === 402 || BILLING.test(error)) return "billing";
  if (fault === 401 || fault === 403 || LOGIN.test(error)) return "login";
  if (fault === 429) return "limit";
  if (fault >= 500 || fault === 408) return "unavailable";
  // A bad request stays bad, whatever its message mentions.
  if (fault > 0) return undefined;
  return LIMIT.test(error) ? "limit" : DOWN.test(error) ? "unavailable" : undefined;
}

/** Waiting does not mend these. */
export function needsPersonToMend({ kind }: Outage): boolean {
  return kind === "login" || kind === "billing";
}

/** "Try again in 2 hours 5 minutes", "… at 3:00 AM", "… at Sep 30th, 2026 8:54 PM". Hosts print local time. */
function resetIn(error: string, now: Date): Date | undefined {
  const span = /(?:try again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?)+)/i.exec(error)?.[1];
  const later = afterSpan(span ?? "", now);
  if (later) return later;
  const [, day, clock] = /try again at (\w+ \d+\w\w, \d{4} )?(\d+:\d\d [AP]M)/i.exec(error) ?? [];
  if (!clock) return undefined;
  const time = new Date(`${day?.replace(/\w\w,/, ",") ?? now.toDateString()} ${clock}`);
  // The seconds are left out, so the reset may be up to a minute later.
  return new Date(+time + 60_000);
}

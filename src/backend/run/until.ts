import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { afterSpan } from "../../system/waiting.ts";

const SPAN = /^\+?(\d+(\.\d+)? ?[smhd] ?)+$/;

/** A time of day (the next one), a span such as 1h30m, or a date with its time. Local, unless it names a zone. */
export function parseUntil(given: string, now = new Date()): string {
  const text = given.trim().toLowerCase();
  const time = SPAN.test(text) ? afterSpan(text, now) : (nextClockTime(text, now) ?? dateAndTime(text));
  if (!time || Number.isNaN(+time)) {
    throw new KitError(
      "usage",
      `--until takes a time such as 07:00, 7am, 90m or 2030-01-31T07:00, not "${oneLine(given, 40)}".`,
    );
  }
  if (time <= now) throw new KitError("usage", `--until ${oneLine(given, 40)} has already passed.`);
  return time.toISOString();
}

function nextClockTime(text: string, now: Date): Date | undefined {
  const [, hour, minute, second = "0", half] = /^(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?$/.exec(text) ?? [];
  // A bare 7 could be an hour of the day, or a count of them.
  if (!(minute || half) || Number(hour) > (half ? 12 : 23)) return undefined;
  const time = new Date(now);
  time.setHours(
    half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour),
    Number(minute ?? 0),
    Number(second),
    0,
  );
  if (time <= now) time.setDate(time.getDate() + 1);
  return time;
}

function dateAndTime(text: string): Date | undefined {
  return /^\d{4}-\d\d-\d\d[t ]\d\d:\d\d/.test(text) ? new Date(text.toUpperCase().replace(" ", "T")) : undefined;
}

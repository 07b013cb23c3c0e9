import { setTimeout as sleep } from "node:timers/promises";

/** Node fires a longer one at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The time after a span such as "1h30m" or "2 hours 5 minutes". Undefined if the text holds none. */
export function afterSpan(text: string, now: Date): Date | undefined {
  const parts = [...text.toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g)];
  const time = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), +now);
  return parts.length > 0 ? new Date(time) : undefined;
}

/** Ends early, and without an error, when the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {});
}

/** Gives `work` a signal that aborts after `ms`, or with `outer`. */
export async function within<Result>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // AbortSignal.any would leave an entry on the long-lived signal for every call.
  const limit = new AbortController();
  const abort = (): void => limit.abort();
  const timer = setTimeout(abort, ms);
  outer?.addEventListener("abort", abort);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", abort);
  }
}

/** Gives a function that starts each piece of work when the one before it has ended, however that ended. */
export function oneAtATime(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}

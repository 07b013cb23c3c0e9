import { setTimeout as sleep } from "node:timers/promises";

const SETTLED_AFTER_MS = 10_000;

/** Between two looks at a job. One that is refused or has little to do ends soon, so a young job is looked at more often. */
export function pauseBetweenLooks(job: { createdAt: string }, longestMs: number, signal?: AbortSignal): Promise<void> {
  const share = (Date.now() - Date.parse(job.createdAt)) / SETTLED_AFTER_MS;
  return sleep(longestMs * Math.min(Math.max(share, 0.2), 1), undefined, { signal });
}

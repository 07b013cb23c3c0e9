// The files that jobs leave on this machine.
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import type { StoreLocation } from "../store/location.ts";

export interface Leftover {
  path: string;
  name: string;
  /** The job that it is named after, which may not be in this store. */
  jobId?: string;
}

export function leftoversIn(folder: string): Leftover[] {
  return listFolder(folder).map((name) => ({
    name,
    path: join(folder, name),
    jobId: /^(hnd_\w+|hoff-[0-9a-f]+)(?=-\d+$|-check$|$)/.exec(name)?.[1],
  }));
}

/** The newest stays, since the next line is chained to its last. */
export function oldEventLogs({ logFolder }: StoreLocation, before: string): string[] {
  const days = listFolder(logFolder).filter((name) => /^\d{4}-\d\d-\d\d\.jsonl$/.test(name));
  return days
    .sort()
    .slice(0, -1)
    .filter((name) => name.slice(0, 10) < before.slice(0, 10))
    .map((name) => join(logFolder, name));
}

/** A log that grows does not change its folder's time. */
export function wasTouchedSince(path: string, time: string): boolean {
  return [path, ...listFolder(path).map((name) => join(path, name))].some(
    (each) => (lstatSync(each, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.parse(time),
  );
}

/** Links are not followed. */
export function bytesIn(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesIn(join(path, name)), 0);
}

// `uninstall`: removes what the record lists, and nothing else.
import { existsSync, rmSync } from "node:fs";
import { sessionsFolder } from "../locations.ts";
import { type InstallStep, reconcile, type Wishes } from "./reconcile.ts";
import { type InstallRecord, recordPath } from "./record.ts";
import type { InstallScope } from "./scope.ts";
import { summarize } from "./summarize.ts";

export interface UninstallOptions {
  scope: InstallScope;
  /** Hosts' ids, or names of other integrations. With none: all. */
  owners: readonly string[];
  isDryRun: boolean;
}

export async function uninstall({ scope, owners, isDryRun }: UninstallOptions): Promise<InstallStep[]> {
  if (!existsSync(recordPath(scope))) return [];
  const plan = (record: InstallRecord): Wishes => {
    const all = [...Object.keys(record.skipped), ...record.entries.flatMap((entry) => entry.owners)];
    const leaving = owners.length > 0 ? owners : all;
    for (const owner of leaving) delete record.skipped[owner];
    const isLast = !scope.project && all.every((owner) => leaving.includes(owner));
    if (isLast && !isDryRun) rmSync(sessionsFolder(scope.env), { recursive: true, force: true });
    return new Map(leaving.map((owner) => [owner, []]));
  };
  return summarize(await reconcile(scope, plan, isDryRun));
}

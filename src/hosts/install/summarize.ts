import { dirname } from "node:path";
import { isInside } from "../../system/files.ts";
import type { InstallStep } from "./reconcile.ts";

/** One change for each part of the installation, where there was one for each file or entry. */
export function summarize(changes: InstallStep[]): InstallStep[] {
  const parts = new Map<string, InstallStep>();
  for (const change of changes) {
    const isSpread = change.what === "commands" && !change.reason;
    const key = JSON.stringify([change.what, isSpread ? change.owners : change.path, change.reason]);
    const known = parts.get(key) ?? change;
    let { path } = known;
    while (!isInside(path, change.path) && dirname(path) !== path) path = dirname(path);
    parts.set(key, {
      ...known,
      action: known.action === change.action ? known.action : "updated",
      path,
      owners: [...new Set([...known.owners, ...change.owners])],
    });
  }
  return [...parts.values()];
}

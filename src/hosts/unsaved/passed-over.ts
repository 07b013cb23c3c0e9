// A session that was cut off before `init` ran. The new task is younger than its work, and holds none of it.
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { localFolder, type Task } from "../../kit/state/find.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { numberOf, parseFields, stringOf } from "../fields.ts";
import { modifiedAt } from "../transcripts/store-files.ts";

export interface PassedOver {
  host: string;
  id: string;
  /** Its work before this time had been saved. */
  since: number;
  /** The task's Last Updated, as `init` wrote it. */
  startedAs: string;
}

function fileOf({ root, name }: Task): string {
  return join(root, ".handoff/local", `passed-over${name ? `-${basename(name)}` : ""}.json`);
}

export function forgetPassedOver(task: Task): void {
  rmSync(fileOf(task), { force: true });
}

export function notePassedOver(task: Task, session: PassedOver): void {
  localFolder(task.root);
  writeFileAtomic(fileOf(task), `${JSON.stringify(session)}\n`, 0o600);
}

export function passedOverBy(task: Task): PassedOver | undefined {
  const file = fileOf(task);
  const data = modifiedAt(file) ? parseFields(readFileSync(file, "utf8")) : undefined;
  if (!data) return undefined;
  const { host, id, since, startedAs } = data;
  return { host: stringOf(host), id: stringOf(id), since: numberOf(since) ?? 0, startedAs: stringOf(startedAs) };
}

// What the hooks remember of a session between two calls. It is kept outside the project, which may have no task yet.

import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../kit/state/find.ts";
import { modifiedAt } from "../../system/files.ts";
import { readFields } from "../fields.ts";
import { KEPT_MS, removeOldFiles, safeName, sessionsFolder } from "../locations.ts";
import type { Claim } from "./claims.bundle.ts";

const VERSION = 1;

export interface SessionMemory {
  /** Each task's files as this session last saw them, by the task's folder. */
  stamps?: Record<string, string>;
  /** The errors in those files that it was sent back for, and that are still there. */
  reported?: string[];
  /** The keys of all else that it or the person has been told. */
  raised?: string[];
  /** Cursor's count of the turns that hooks have forced, at the last stop. */
  loops?: number;
  /** Its context was compacted, on a host that takes a brief only with the next prompt or tool result. */
  needsBrief?: boolean;
  /** What its latest reply claimed, on a host that does not repeat that reply at the stop. */
  claim?: Claim | undefined;
  startedAt?: number;
  reviewedAt?: number;
  failedAt?: number;
  /** What the person is to see with their next prompt. */
  notice?: string | undefined;
  /** When a later session was told that this one had been cut off. */
  announcedAt?: number;
}

export function memoryFile(session: string, env: NodeJS.ProcessEnv): string {
  return join(sessionsFolder(env), `${safeName(session)}.json`);
}

/** Empty if there is none that this version can read, which only ever means that the session is let go. */
export function recall(session: string | undefined, env: NodeJS.ProcessEnv): SessionMemory {
  const memory = session ? readFields(memoryFile(session, env)) : {};
  return memory.version === VERSION ? memory : {};
}

/** Returns whether it worked. */
export function remember(session: string | undefined, env: NodeJS.ProcessEnv, changes: SessionMemory): boolean {
  if (!session) return false;
  try {
    mkdirSync(sessionsFolder(env), { recursive: true, mode: 0o700 });
    writeFileSync(memoryFile(session, env), JSON.stringify({ ...recall(session, env), version: VERSION, ...changes }));
    return true;
  } catch {
    return false;
  }
}

export function stampTasks(tasks: Task[]): Record<string, string> {
  const stampOf = (file: string): string => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${stats?.size}:${stats?.mtimeMs}`;
  };
  return Object.fromEntries(tasks.map(({ folder, files }) => [folder, Object.values(files).map(stampOf).join()]));
}

/** Looks at the folder once a day at most, since it may hold thousands of sessions. */
export function forgetOldSessions(env: NodeJS.ProcessEnv): void {
  const mark = join(sessionsFolder(env), "swept");
  if (Date.now() - modifiedAt(mark) < KEPT_MS / 30) return;
  writeFileSync(mark, "");
  removeOldFiles(sessionsFolder(env), /\.json/);
}

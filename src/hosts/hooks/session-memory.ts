// What the hooks remember of a session between two calls. It is kept outside the project, which may have no task yet.
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../kit/state/find.ts";
import { listFolder } from "../../system/files.ts";
import { sessionsFolder } from "../locations.ts";
import type { Claim } from "./claims.bundle.ts";

const VERSION = 1;
const KEEP_MS = 30 * 24 * 60 * 60 * 1000;

export interface SessionMemory {
  /** Each task's files as this session last saw them, by the task's folder. */
  stamps: Record<string, string>;
  /** The errors that it was already sent back for. */
  reported: string[];
  /** Its context was compacted, on a host that takes a brief only with the next prompt or tool result. */
  needsBrief?: boolean;
  /** The same for false claims and missing checkpoints. */
  raised?: string[] | undefined;
  /** How many bytes of its transcript have been searched for edits. */
  scanned?: number;
  /** What its latest reply claimed, on a host that does not repeat that reply at the stop. */
  claim?: Claim | undefined;
  startedAt?: number;
  failedAt?: number;
  /** What the person is to see with their next prompt. */
  notice?: string | undefined;
  /** When a later session was told that this one had been cut off. */
  announcedAt?: number;
}

export function memoryFile(session: string, env: NodeJS.ProcessEnv): string {
  return join(sessionsFolder(env), `${session.replace(/[^\w-]/g, "_").slice(0, 120)}.json`);
}

/** Undefined if there is none that this version can read, which only ever means that the session is let go. */
export function recall(file: string): SessionMemory | undefined {
  try {
    const { version, ...memory } = JSON.parse(readFileSync(file, "utf8"));
    return version === VERSION && memory.stamps && Array.isArray(memory.reported) ? memory : undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether it worked. */
export function remember(file: string, memory: SessionMemory): boolean {
  try {
    mkdirSync(join(file, ".."), { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify({ version: VERSION, ...memory }));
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
  const folder = sessionsFolder(env);
  const ageOf = (name: string): number =>
    Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (ageOf("swept") < KEEP_MS / 30) return;
  writeFileSync(join(folder, "swept"), "");
  for (const name of listFolder(folder)) if (ageOf(name) > KEEP_MS) rmSync(join(folder, name), { force: true });
}

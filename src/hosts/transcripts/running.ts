// Whether the agent of a session is still there. A transcript looks the same a second before and after a SIGKILL.

import { existsSync, readlinkSync, statSync } from "node:fs";
import { uptime } from "node:os";
import { basename, dirname, join } from "node:path";
import { unlessFailing } from "../../system/errors.ts";
import { followLinks, listFolder } from "../../system/files.ts";
import { isRunning, readProcessStatus } from "../../system/process-identity.ts";
import { numberOf, readFields, textOfFile } from "../fields.ts";
import { hostHome } from "../locations.ts";
import type { Session } from "./types.ts";

export type Presence = "running" | "gone" | "unknown";

/** The unit of a process's start time in /proc. */
const TICK_MS = 10;

export function presenceOf(session: Session, env: NodeJS.ProcessEnv): Presence {
  const canSeeProcesses = !/bwrap|codex/.test(textOfFile("/proc/1/cmdline").split("\0")[0] ?? "");
  if (session.host === "codex") return byWriterLock(session, env, canSeeProcesses);
  const pids = registeredPids(session, env);
  if (pids?.length === 0) return "gone";
  if (!canSeeProcesses || !(pids || existsSync("/proc/self"))) return "unknown";
  const isThere = (pid: number): boolean => isRunning(pid) && startedBefore(pid, session.updatedAt);
  return (pids ?? pidsInFolder(session)).some(isThere) ? "running" : "gone";
}

/** Claude Code and Copilot CLI note their process while a session is open. A kill leaves the note behind. */
function registeredPids({ host, id, path }: Session, env: NodeJS.ProcessEnv): number[] | undefined {
  if (host === "copilot") {
    return listFolder(dirname(path)).flatMap((name) => Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]) || []);
  }
  if (host !== "claude") return undefined;
  const folder = join(hostHome("claude", env), "sessions");
  return listFolder(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => readFields(join(folder, name)))
    .flatMap((entry) => (entry.sessionId === id && numberOf(entry.pid)) || []);
}

/** Codex holds a lock on a file for each open thread, and only Linux lists who holds what. */
function byWriterLock({ id }: Session, env: NodeJS.ProcessEnv, canSeeProcesses: boolean): Presence {
  const lock = statSync(join(hostHome("codex", env), "thread-writer-locks", `${id}.lock`), { throwIfNoEntry: false });
  if (!lock) return "gone";
  if (!canSeeProcesses || !existsSync("/proc/locks")) return "unknown";
  return textOfFile("/proc/locks").includes(`:${lock.ino} `) ? "running" : "gone";
}

/** The host's processes in the session's folder, apart from the agent that is asking. */
function pidsInFolder({ host, cwd = "" }: Session): number[] {
  const askers = new Set<number>();
  for (let pid = process.pid; pid > 1 && !askers.has(pid); pid = readProcessStatus(pid)?.parent ?? 0) askers.add(pid);
  const folder = followLinks(cwd);
  const isHost = (word: string): boolean => basename(word).replace(/\.\w+$/, "") === host;
  return listFolder("/proc")
    .map(Number)
    .filter((pid) => pid && !askers.has(pid) && unlessFailing(() => readlinkSync(`/proc/${pid}/cwd`)) === folder)
    .filter((pid) =>
      textOfFile(`/proc/${pid}/cmdline`)
        .split("\0")
        .filter((word) => !word.startsWith("-"))
        .slice(0, 2)
        .some(isHost),
    );
}

/** A process that started after the session's last record is another one. */
function startedBefore(pid: number, moment: number): boolean {
  const ticks = Number(readProcessStatus(pid)?.startTime);
  return !ticks || Date.now() - uptime() * 1000 + ticks * TICK_MS < moment + 50;
}

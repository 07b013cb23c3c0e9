import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { systemCodeOf, unlessFailing } from "./errors.ts";

/**
 * Names a process so that another can later tell whether it still runs: its id, its start time where the system
 * gives one (ids are reused), and the machine and namespace in which that id means something. Safe in a file name.
 */
export function processIdentity(pid: number = process.pid): string {
  return `${pid}_${readProcessStatus(pid)?.startTime ?? ""}_${processSpace()}`;
}

/** "unknown" for a process on another machine or across a sandbox's boundary. */
export function liveness(identity: string): "alive" | "dead" | "unknown" {
  const [pid, startTime, space] = identity.split("_");
  if (space !== processSpace()) return "unknown";
  if (!isRunning(Number(pid))) return "dead";
  const startedAt = readProcessStatus(Number(pid))?.startTime;
  return startTime && startedAt && startedAt !== startTime ? "dead" : "alive";
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === "EPERM";
  }
  // A container with no init process keeps its dead as zombies.
  return readProcessStatus(pid)?.state !== "Z";
}

export interface ProcessStatus {
  state: string;
  parent: number;
  group: number;
  startTime: string;
}

/** Linux only. */
export function readProcessStatus(pid: number): ProcessStatus | undefined {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
    return { state: fields[0] ?? "", parent: Number(fields[1]), group: Number(fields[2]), startTime: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

function processSpace(): string {
  // Only Linux has process namespaces.
  const namespace = unlessFailing(() => readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")) ?? "";
  return `${hostname().replace(/[^a-z0-9]/gi, "")}-${namespace}`;
}

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessFailing } from "./errors.ts";
import { listFolder } from "./files.ts";
import { windowsProgram } from "./find-program.ts";
import { isRunning, readProcessStatus } from "./process-identity.ts";

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  startTime?: string;
}

const GRACE_MS = 2000;

/**
 * Ends a process that was started with `detached: true`, with its process group and with descendants that left the
 * group. `mark` names a variable in its environment, which also finds the daemons that it left behind.
 */
export async function endProcessTree(rootPid: number, { mark }: { mark?: string } = {}): Promise<void> {
  if (process.platform === "win32") {
    spawnSync(windowsProgram("taskkill"), ["/pid", String(rootPid), "/t", "/f"], {
      stdio: "ignore",
      windowsHide: true,
    });
    trySignal(rootPid, "SIGKILL");
    return;
  }
  const members = new Set([rootPid]);
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    const rows = listProcesses();
    for (const pid of mark ? findMarked(mark, rows) : []) members.add(pid);
    addDescendants(members, rows);
    for (const pid of [-rootPid, ...members]) trySignal(pid, signal);
    const deadline = Date.now() + GRACE_MS;
    while ([...members].some(isRunning) && Date.now() < deadline) await sleep(20);
  }
}

function addDescendants(members: Set<number>, rows: ProcessRow[]): void {
  for (let known = 0; known < members.size; ) {
    known = members.size;
    for (const row of rows) if (members.has(row.parent) || members.has(row.group)) members.add(row.pid);
  }
}

function findMarked(mark: string, rows: ProcessRow[]): number[] {
  if (process.platform !== "linux") {
    const options = { encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    const lines = (spawnSync("ps", ["-AEww", "-o", "pid=,command="], options).stdout ?? "").split("\n");
    return lines.filter((line) => line.includes(`${mark}=`)).map((line) => Number.parseInt(line, 10));
  }
  const ownStart = Number(readProcessStatus(process.pid)?.startTime);
  const younger = rows.filter(({ startTime }) => Number(startTime) >= ownStart).map(({ pid }) => pid);
  // One may have ended, or be another user's.
  return younger.filter((pid) => unlessFailing(() => readFileSync(`/proc/${pid}/environ`))?.includes(`${mark}=`));
}

function listProcesses(): ProcessRow[] {
  if (process.platform === "linux") {
    return listFolder("/proc").flatMap((name) => {
      const status = /^\d+$/.test(name) ? readProcessStatus(Number(name)) : undefined;
      return status ? [{ pid: Number(name), ...status }] : [];
    });
  }
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8" }).stdout ?? "";
  return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
}

function trySignal(pid: number, signal: NodeJS.Signals): void {
  // It may have ended already.
  unlessFailing(() => process.kill(pid, signal));
}

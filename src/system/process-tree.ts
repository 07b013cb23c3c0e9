import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { listFolder } from "./files.ts";
import { isRunning, readProcessStatus } from "./process-identity.ts";

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

/**
 * Ends a process that was started with `detached: true`, with its process group and with descendants that left the
 * group. They get `graceMs` to stop by themselves before they are killed.
 */
export async function endProcessTree(rootPid: number, graceMs = 2000): Promise<void> {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(rootPid), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  const members = new Set([rootPid]);
  for (const [signal, waitMs] of [
    ["SIGTERM", graceMs],
    ["SIGKILL", 2000],
  ] as const) {
    addDescendants(members);
    for (const pid of [-rootPid, ...members]) trySignal(pid, signal);
    const deadline = Date.now() + waitMs;
    while ([...members].some(isRunning) && Date.now() < deadline) await sleep(20);
  }
}

function addDescendants(members: Set<number>): void {
  const rows = listProcesses();
  for (let known = 0; known < members.size; ) {
    known = members.size;
    for (const row of rows) if (members.has(row.parent) || members.has(row.group)) members.add(row.pid);
  }
}

function listProcesses(): ProcessRow[] {
  if (process.platform === "linux") {
    return listFolder("/proc").flatMap((name) => {
      const status = /^\d+$/.test(name) ? readProcessStatus(Number(name)) : undefined;
      return status ? [{ pid: Number(name), parent: status.parent, group: status.group }] : [];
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
  try {
    process.kill(pid, signal);
  } catch {
    // It has already ended.
  }
}

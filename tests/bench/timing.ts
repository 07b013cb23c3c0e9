import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const NODE_ALONE = [process.execPath, "-e", "0"];

export async function inScratchFolder(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "handoff-bench-")));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs a whole process in a project, whose environment is cleared. A wrong exit code ends the benchmark. */
export function timeOnce(project, [file, ...args], { exitCode = 0, input = "", stdout = "pipe" } = {}) {
  const startedAt = performance.now();
  const result = spawnSync(file, args, {
    cwd: project.root,
    env: project.env,
    input,
    stdio: ["pipe", stdout, "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const milliseconds = performance.now() - startedAt;
  if (result.status !== exitCode)
    throw new Error(`${args.join(" ")} exited ${result.status}:\n${result.stdout}${result.stderr}`);
  return { milliseconds, stdout: result.stdout };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The command's median time, and that over the median of `node -e 0`, run in alternation after one warm-up. */
export function timeOverNode(project, command, { rounds = 31, ...options } = {}) {
  timeOnce(project, command, options);
  const pairs = Array.from({ length: rounds }, () => [
    timeOnce(project, command, options),
    timeOnce(project, NODE_ALONE),
  ]);
  const [milliseconds, node] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].milliseconds)));
  return { milliseconds, ratio: milliseconds / node };
}

export const limitRow = (work, value, limit, unit) => ({
  work,
  budget: `${limit.toLocaleString("en")}${unit}`,
  measured: `${value.toLocaleString("en")}${unit}`,
  met: value <= limit,
});

/** It is judged as it is printed, since the second decimal is noise. */
export function ratioRow(work, { ratio, milliseconds }, budget) {
  const measured = `${ratio.toFixed(1)}× (${Math.round(milliseconds)} ms)`;
  return { work, budget: budget ? `${budget}×` : "none", measured, met: !budget || Number(ratio.toFixed(1)) <= budget };
}

/** Node arguments that record the process's peak resident memory, and a way to read it in MB. */
export function memoryProbe(folder) {
  const [probe, report] = [join(folder, "peak.cjs"), join(folder, "peak.txt")];
  // On Linux, maxRSS starts at the size of the parent, which is the benchmark itself.
  const kilobytes = `process.platform === "linux"
    ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]
    : String(process.resourceUsage().maxRSS)`;
  writeFileSync(
    probe,
    `const fs = require("fs"); process.on("exit", () => fs.writeFileSync(${JSON.stringify(report)}, ${kilobytes}));`,
  );
  return {
    args: ["--require", probe],
    megabytes: () => Math.round((Number(readFileSync(report, "utf8")) * 1024) / 1e6),
  };
}

export function peakMegabytes(project, [node, ...args], options) {
  const probe = memoryProbe(project.home);
  timeOnce(project, [node, ...probe.args, ...args], options);
  return probe.megabytes();
}

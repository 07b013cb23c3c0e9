/** `transfer` on a very long session: the whole process's peak memory, and how its time grows. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launcherPath } from "../../src/system/package.ts";
import { addProgram, writeLongSession } from "../hosts/transcripts/fixtures.ts";
import { memoryProbe } from "./timing.ts";

const RUNS = 3;
const SUCCESSOR = `echo '{"type":"item.completed","item":{"type":"agent_message","text":"ok"}}'
echo '{"type":"turn.completed"}'`;

function transferOf(megabytes) {
  const folder = mkdtempSync(join(tmpdir(), "handoff-bench-"));
  try {
    const project = { root: join(folder, "project"), home: folder, env: { HOME: folder } };
    mkdirSync(project.root);
    addProgram(project, "codex", SUCCESSOR);
    const { turns } = writeLongSession(project, megabytes);
    const probe = memoryProbe(folder);
    const args = [...probe.args, launcherPath("agent-handoff"), "transfer", "--to", "codex", "--json"];
    const runs = Array.from({ length: RUNS }, () => {
      const started = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        cwd: project.root,
        env: project.env,
        encoding: "utf8",
      });
      const seconds = (performance.now() - started) / 1000;
      if (status !== 0) throw new Error(`transfer exited ${status}: ${stderr}`);
      const { userTurns, bytes, file } = JSON.parse(stdout).transcript;
      if (userTurns !== turns || statSync(file).size !== bytes) throw new Error("The transfer was not complete.");
      return { seconds, memory: probe.megabytes() };
    });
    const seconds = runs.map((run) => run.seconds).sort((a, b) => a - b)[Math.floor(RUNS / 2)];
    return { seconds, memory: Math.max(...runs.map((run) => run.memory)) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function measure() {
  const [small, large] = [transferOf(20), transferOf(200)];
  const growth = large.seconds / small.seconds;
  return [
    {
      work: "`transfer` of a 200 MB transcript: peak memory",
      budget: "200 MB",
      measured: `${Math.round(large.memory)} MB`,
      met: large.memory < 200,
    },
    {
      work: "`transfer` of 200 MB against 20 MB: time",
      budget: "12×",
      measured: `${growth.toFixed(1)}× (${large.seconds.toFixed(1)} s, ${small.seconds.toFixed(1)} s)`,
      met: growth <= 12,
    },
  ];
}

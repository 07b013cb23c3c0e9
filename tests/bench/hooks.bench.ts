// What a hook with nothing to do costs, run from an installed skill folder as a host runs it.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BUDGET = 1.5;
const ROUNDS = 41;

export async function measure() {
  const root = mkdtempSync(join(tmpdir(), "handoff-bench-"));
  try {
    const [home, idle, busy] = ["home", "no-task", "task"].map((name) => join(root, name));
    const env = { HOME: home, PATH: "/usr/bin:/bin" };
    const run = (cwd, args, input = "") => {
      const startedAt = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, input, encoding: "utf8" });
      if (status !== 0 || stderr) throw new Error(`${args.join(" ")} exited ${status}: ${stderr}`);
      return { milliseconds: performance.now() - startedAt, stdout };
    };
    for (const folder of [home, idle, busy]) mkdirSync(folder);
    for (const cwd of [idle, busy]) spawnSync("git", ["init", "-q"], { cwd, env });
    run(home, [resolve("bin/agent-handoff.cjs"), "install", "--host", "claude"]);
    const launcher = join(home, ".claude/skills/agent-handoff-kit/bin/agent-handoff.cjs");
    const hook = (event, cwd) =>
      run(cwd, [launcher, "hook", event, "--host", "claude"], JSON.stringify({ session_id: cwd, cwd }));
    run(busy, [launcher, "init", "--goal", "Ship it", "--next", "Read the spec"]);
    if (!hook("start", busy).stdout.includes("Read the spec")) throw new Error("The start hook gave no brief.");

    const cases = [
      ["Start hook, no task", "start", idle],
      ["Stop hook, no task", "stop", idle],
      ["Stop hook, a task that the session left alone", "stop", busy],
    ];
    return cases.map(([work, event, cwd]) => {
      const pairs = Array.from({ length: ROUNDS }, () => [hook(event, cwd), run(cwd, ["-e", "0"])]);
      const median = (side) => pairs.map((pair) => pair[side].milliseconds).sort((a, b) => a - b)[ROUNDS >> 1];
      const ratio = median(0) / median(1);
      return { work, budget: `${BUDGET}×`, measured: `${ratio.toFixed(2)}×`, met: ratio <= BUDGET };
    });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

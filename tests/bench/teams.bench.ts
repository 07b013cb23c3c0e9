// What the lines about waiting handoffs and questions add to `resume`.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BUDGET = 1.25;
const ROUNDS = 21;

export async function measure() {
  const root = mkdtempSync(join(tmpdir(), "handoff-bench-"));
  try {
    const env = { HOME: root, PATH: "/usr/bin:/bin" };
    const run = (cwd, ...args) => {
      const startedAt = performance.now();
      const words = [resolve("bin/agent-handoff.cjs"), ...args];
      const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd, env, encoding: "utf8" });
      if (status !== 0) throw new Error(`${args.join(" ")} exited ${status}: ${stderr}`);
      return { milliseconds: performance.now() - startedAt, stdout };
    };
    const [alone, team] = ["alone", "team"].map((name) => join(root, name));
    for (const cwd of [alone, team]) {
      mkdirSync(cwd);
      spawnSync("git", ["init", "-q"], { cwd, env });
      run(cwd, "init", "--goal", "Ship it", "--next", "Read the spec");
    }
    run(team, "agent", "register", "me");
    run(team, "task", "create", "Ship it");
    run(team, "handoff", "create", "--target", "me", "--task", "CTX-0001");
    if (!run(team, "resume").stdout.includes("HO-0001")) throw new Error("resume did not mention the handoff.");

    const pairs = Array.from({ length: ROUNDS }, () => [run(team, "resume"), run(alone, "resume")]);
    const median = (side) => pairs.map((pair) => pair[side].milliseconds).sort((a, b) => a - b)[ROUNDS >> 1];
    const ratio = median(0) / median(1);
    const work = "`resume` with a waiting handoff, over `resume` with no store";
    return [{ work, budget: `${BUDGET}×`, measured: `${ratio.toFixed(2)}×`, met: ratio <= BUDGET }];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

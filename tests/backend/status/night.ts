import { parse } from "shell-quote";
import { onTestFinished, vi } from "vitest";
import { until } from "../../support/scratch.ts";
import { ASK, LIBRARY, nodeTest, planProject, write } from "../run/plan-project.ts";

export const BEND = write("double.test.js", nodeTest("doubles", "double(4)", 4));

export const SCRIPT = [
  { when: "asks", steps: [ASK] },
  { when: "[dispatcher]", steps: [write("asks.txt"), { say: "Used the token bucket." }] },
  { when: "doubles", steps: [BEND, { say: "All tests pass." }] },
  { when: "quits", steps: [{ say: "I could not do this." }] },
  {
    when: "depends",
    steps: [write("depends.txt"), write("go.mod", "require example.com/left v1.2.0\n"), { say: "Added left." }],
  },
];

export function nightProject(items, env) {
  return planProject({ files: LIBRARY, items, script: SCRIPT, env });
}

/** Runs a command as it was printed, with words in place of TEXT. */
export function obey(project, command) {
  return project.run(parse(command.replace("TEXT", "'As agreed'")).slice(1));
}

/** Starts a run with --until, and waits for its question. What it gives makes that time come. */
export async function runUntilAsked({ project, states }, ...args) {
  const running = project.run(["run", ...args, "--agent", "claude", "--until", "60m"]);
  await until(async () => (await states()).includes("asking"), "the question");
  return async () => {
    const now = Date.now;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 3_600_000);
    onTestFinished(() => clock.mockRestore());
    await running;
    clock.mockRestore();
  };
}

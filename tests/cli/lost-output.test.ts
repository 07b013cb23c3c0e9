import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { repositoryRoot, startProgram } from "../support/scratch.ts";
import { startedTask, writtenTask } from "../support/tasks.ts";

function shell({ root, env }, line) {
  const script = line.replace(/(agent-handoff\S*|check-state) /, 'node "$0/bin/$1.cjs" ');
  return startProgram("bash", ["-o", "pipefail", "-c", script, repositoryRoot], { cwd: root, env }).result;
}

describe.skipIf(!existsSync("/dev/full"))("output that cannot be written", () => {
  test.each([
    "check-state --format sarif > /dev/full",
    "agent-handoff resume > /dev/full",
    "agent-handoff --help 1< TASK_STATE.md",
    "agent-handoff-mcp --version > /dev/full",
    "agent-handoff-server --help > /dev/full",
  ])("fails: %s", async (line) => {
    expect(await shell(writtenTask(), line)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Cannot write the output"),
    });
  });

  test("is reported after the work, which stands", async () => {
    const project = await startedTask();
    const { code, stderr } = await shell(
      project,
      "agent-handoff verify 1 --json --no-prove -- sh check.sh > /dev/full",
    );
    expect([code, JSON.parse(stderr.trim().split("\n").at(-1)).error.code]).toEqual([2, "unwritable"]);
    expect(project.read("TASK_STATE.md")).toContain("[x] Sums are right");
  });

  test("is no failure when it is only a remark, a hook's reply, or more than a reader wanted", async () => {
    const project = await startedTask();
    expect((await shell(project, "agent-handoff verify 1 -- sh check.sh 2> /dev/full")).code).toBe(0);
    expect((await shell(project, "agent-handoff hook start > /dev/full")).code).toBe(0);
    expect(await shell(project, "agent-handoff resume | true")).toMatchObject({ code: 0, stderr: "" });
  });
});

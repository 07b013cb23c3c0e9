import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, fail, HOSTS, say, writeFile } from "./harness/index.ts";

const runJob = async (world, host, ...flags) =>
  JSON.parse(
    (await world.cli(["job", "run", "Write the greeting", "--agent", host, "--wait", "--json", ...flags])).stdout,
  );

test.each(HOSTS)("%s completes a job that edits a file, and fails one on a 401", async (host) => {
  const world = await createWorld({ hosts: [host] });
  world.model.script(host, [writeFile("greeting.txt", "hello\n"), say("Wrote the greeting.")]);
  const done = await runJob(world, host, "--check", "grep -q hello greeting.txt");
  expect(done).toMatchObject({
    status: "completed",
    verification: "verified",
    output: "Wrote the greeting.",
    filesChanged: ["greeting.txt"],
    sessionId: expect.any(String),
  });
  expect(done.outputTokens).toBeGreaterThan(0);
  expect((await world.cli(["job", "logs", done.jobId])).stdout).toContain("Wrote the greeting.");

  world.model.script(host, [fail(401)]);
  const failed = await runJob(world, host);
  expect(failed).toMatchObject({ status: "failed", error: expect.stringMatching(/401|auth/i), filesChanged: [] });
});

test.each(["claude", "codex"])("%s repairs a failed check in the same session, inside a worktree", async (host) => {
  const world = await createWorld({ hosts: [host] });
  const worktrees = join(world.project, ".handoff/local/worktrees");
  const writeInWorktree = () => writeFile(join(worktrees, readdirSync(worktrees)[0], "greeting.txt"), "hello\n");
  world.model.script(host, [say("All tests pass."), writeInWorktree, say("Now they do.")]);
  const done = await runJob(world, host, "--worktree", "--attempts", "2", "--check", "cat greeting.txt");
  expect(done).toMatchObject({ status: "completed", needsApply: true, filesChanged: ["greeting.txt"] });
  const repair = world.model.requests(host)[1];
  expect(repair.latest).toContain("No such file");
  expect(repair.text).toContain("All tests pass.");
  expect(world.exists("greeting.txt")).toBe(false);
  expect((await world.cli(["job", "apply", done.jobId])).exitCode).toBe(0);
  expect(world.read("greeting.txt")).toBe("hello\n");
});

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worktreesFolder } from "../../../src/backend/worktrees/worktree.ts";
import { callMcp, createWorld, fail, HOSTS, REPOSITORY, say, shell, writeFile } from "./harness/index.ts";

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
  const worktrees = worktreesFolder({ cwd: world.project, env: world.env });
  const writeInWorktree = () =>
    writeFile(
      join(
        worktrees,
        readdirSync(worktrees).find((name) => name.startsWith("hnd_")),
        "greeting.txt",
      ),
      "hello\n",
    );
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

const CHECK = "grep -q 42 total.txt";

async function worldWithItem(hosts) {
  const world = await createWorld({ hosts });
  for (const args of [
    ["install"],
    ["init", "--goal", "Monthly report"],
    ["add", "Totals by month", "--verify", CHECK],
    ["decide", "Amounts are whole cents", "--why", "Floats drift"],
  ]) {
    expect(await world.cli(args)).toMatchObject({ exitCode: 0 });
  }
  return world;
}

const jobIdIn = (request) => /hnd_[a-z0-9]{12}/.exec(request.text)[0];
const delegation = (agent) => [
  callMcp("agent-handoff", "handoff_task", { agent, prompt: "Add the totals", item: "Totals", check: CHECK }),
  (request) => callMcp("agent-handoff", "check_status", { jobId: jobIdIn(request), waitMs: 50_000 }),
  (request) => callMcp("agent-handoff", "get_result", { jobId: jobIdIn(request) }),
  say("The totals are in."),
];

test("Claude Code hands an item to Codex over MCP, Codex is told the decisions, and the item becomes [x]", async () => {
  const world = await worldWithItem(["claude", "codex"]);
  world.model.script("codex", [writeFile("total.txt", "42\n"), say("Totals added.")]);
  const args = ["--allowedTools", "mcp__agent-handoff"];
  const run = await world.run("claude", "Delegate the totals", { steps: delegation("codex"), args });

  expect(run.requests[3].latest).toContain('"verification": "verified"');
  expect(world.model.requests("codex")[0].latest).toContain("Amounts are whole cents (Floats drift)");
  expect(world.read("TASK_STATE.md")).toContain("- [x] Totals by month (EVIDENCE: E-001)");
});

test("in Codex's sandbox `job run` points to MCP at once, and over MCP the same job works", async () => {
  const world = await worldWithItem(["claude", "codex"]);
  world.addProgram("agent-handoff", ["node", join(REPOSITORY, "bin/agent-handoff.cjs")]);
  world.model.script("claude", [writeFile("total.txt", "42\n"), say("Totals added.")]);
  const run = await world.run("codex", "Delegate the totals", {
    steps: [shell("agent-handoff job run 'Add the totals' --agent claude"), ...delegation("claude")],
    args: ["-c", 'mcp_servers.agent-handoff.default_tools_approval_mode="approve"'],
  });

  expect(run.requests[1].latest).toMatch(/no network.*handoff_task/);
  expect(world.read("TASK_STATE.md")).toContain("- [x] Totals by month (EVIDENCE: E-001)");
});

test("`job apply` works in Codex's sandbox, where neither .git nor the home folder can be written", async () => {
  const world = await worldWithItem(["claude", "codex"]);
  world.addProgram("agent-handoff", ["node", join(REPOSITORY, "bin/agent-handoff.cjs")]);
  world.model.script("claude", [shell("echo 42 > total.txt"), say("Totals added.")]);
  const { jobId } = await runJob(world, "claude", "--worktree", "--item", "1");
  const run = await world.run("codex", "Apply it", {
    steps: [shell(`agent-handoff job apply ${jobId}`), say("Done.")],
  });
  expect(world.read("TASK_STATE.md"), run.requests[1].latest).toContain("- [x] Totals by month");
});

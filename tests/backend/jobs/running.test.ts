import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../../../src/system/process-identity.ts";
import { jobProject } from "../../support/jobs.ts";
import { scratchFolder, until } from "../../support/scratch.ts";

const FILES = { "a.txt": "one\n", "b.txt": "one\n" };
const hungRun = (agent) => until(() => agent.runs().find(({ childPid }) => childPid), "the agent to hang");

test("a job keeps its reply, session, tokens and logs, and a diff of only what it changed", async () => {
  const { project, agent, finish } = jobProject(FILES, [
    { write: "a.txt", content: "two\n" },
    { write: "new file.txt", content: "new\n" },
    { say: "Edited." },
  ]);
  project.write({ "b.txt": "an earlier edit\n", "untracked.txt": "earlier\n" });
  project.env.AGENT_HANDOFF_TOKEN = "the sender's";
  const objects = project.git("count-objects");

  const result = await finish();
  const [run] = agent.runs();
  expect(result).toMatchObject({
    status: "completed",
    verification: "unverified",
    output: "Edited.",
    stdout: "Edited.",
    exitCode: 0,
    filesChanged: ["a.txt", "new file.txt"],
    diffSummary: "2 files changed, 2 insertions(+), 1 deletion(-)",
    sessionId: run.sessionId,
    inputTokens: 100,
    outputTokens: 10,
    estimatedCostUsd: 0.01,
  });
  expect(run.prompt).toBe("Do the work");
  expect(run.env).toMatchObject({ AGENT_HANDOFF_JOB_ID: result.jobId, AGENT_HANDOFF_DEPTH: "1" });
  expect(run.env).not.toHaveProperty("AGENT_HANDOFF_TOKEN");
  expect((await project.must("job", "logs", result.jobId)).stdout).toContain("Edited.\n");
  expect((await project.must("job", "diff", result.jobId)).stdout).toContain("-one\n+two\n");
  expect((await project.must("job", "list")).stdout).toMatch(
    /hnd_\w{12} +claude +completed, unverified .* Do the work/,
  );
  expect(project.git("count-objects")).toBe(objects);
  expect(project.git("status", "--short")).not.toMatch(/\.handoff|\.logs/);
});

test("a job fails when its host exits 0 after every edit was refused, and what it said shows no key", async () => {
  const key = "plain-words-that-are-a-key";
  const { project } = jobProject(FILES, [{ refuse: "a.txt" }, { say: `All done with ${key}!` }]);
  project.env.ANTHROPIC_API_KEY = key;
  const { code, stdout, stderr } = await project.run(["job", "run", "Edit", "--agent", "claude", "--wait"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^hnd_[a-z0-9]{12}\n$/);
  expect(stderr).toContain("every edit was refused");
  const logs = ["activity", "stdout"].map((log) => project.must("job", "logs", stdout.trim(), "--log", log));
  for (const shown of [stderr, ...(await Promise.all(logs)).map((log) => log.stdout)]) {
    expect(shown).toContain("All done with [REDACTED]!");
    expect(shown).not.toContain(key);
  }
});

test("short passwords from the environment and from .env stay out of a reply and its logs, and ordinary words stay in", async () => {
  const secrets = ["hunter2", "Tr0ub4dor", 'qu"ote-9x', "fromfile7"];
  const { project, finish } = jobProject(FILES, [
    { say: `Used ${secrets.join(" ")} for postgres, by username, 3600 times` },
  ]);
  project.write({ ".env": "SMTP_PASSWORD=fromfile7\n" });
  const [DB_PASSWORD, STRIPE_KEY, ADMIN_SECRET] = secrets;
  const words = { PGPASSWORD: "postgres", SORT_KEY: "username", LOOKUP_KEY: "username", REFRESH_TOKEN: "3600" };
  Object.assign(project.env, { DB_PASSWORD, STRIPE_KEY, ADMIN_SECRET, ...words });
  // A real supervisor, which knows the passwords only from the environment that it inherits.
  const { jobId, output } = await finish();
  const said = `Used ${"[REDACTED] ".repeat(4)}for postgres, by username, 3600 times`;
  expect(output).toBe(said);
  for (const log of ["activity", "stdout"])
    expect((await project.must("job", "logs", jobId, "--log", log)).stdout).toContain(said);
});

test("cancel ends the whole process tree, and the job stays cancelled", async () => {
  const { project, agent, start, row } = jobProject(FILES, [{ hang: true }]);
  const id = await start();
  const { pid, childPid } = await hungRun(agent);
  const supervisor = Number.parseInt((await row(id)).holder, 10);
  expect((await project.must("job", "cancel", id, "--json")).json).toMatchObject({
    success: true,
    status: "cancelled",
  });
  await until(() => ![pid, childPid, supervisor].some(isRunning), "every process to end");
  expect((await project.run(["job", "cancel", id, "--json"])).json).toMatchObject({
    success: false,
    status: "cancelled",
  });
});

test("a time-out fails the job and ends its agent", async () => {
  const { agent, work } = jobProject(FILES, [{ hang: true }]);
  expect(await work({ timeoutMs: 300 })).toMatchObject({ status: "failed", error: "timed out after 300 ms" });
  expect(
    agent
      .runs()
      .flatMap(({ pid, childPid }) => [pid, childPid ?? pid])
      .filter(isRunning),
  ).toEqual([]);
});

test("a job whose supervisor was killed ends as failed, its agent is stopped, and it leaves no temporary folder", async () => {
  const { project, agent, start, wait, row } = jobProject(FILES, [{ hang: true }]);
  project.env.TMPDIR = scratchFolder();
  const id = await start();
  const { pid, childPid } = await hungRun(agent);
  await until(async () => (await row(id)).progress.agentProcess);
  process.kill(Number.parseInt((await row(id)).holder, 10), "SIGKILL");
  expect(await wait(id)).toMatchObject({ status: "failed", error: expect.stringContaining("supervisor died") });
  expect([pid, childPid].filter(isRunning)).toEqual([]);
  await until(() => readdirSync(project.env.TMPDIR).length === 0, "the temporary folder to be emptied");
});

test("a job that an agent started is one level deeper, and is cancelled with it", async () => {
  const delegate = { run: "agent-handoff job run 'A part' --agent codex" };
  const { project, agent, start } = jobProject(FILES, [delegate, { hang: true }], [{ hang: true }]);
  project.env.AGENT_HANDOFF_MAX_JOBS = "1";
  const id = await start();
  const child = await until(() => agent.runs().find(({ host, childPid }) => host === "codex" && childPid));
  expect(child.env.AGENT_HANDOFF_DEPTH).toBe("2");
  await project.must("job", "cancel", id);
  expect((await project.must("job", "list", "--json")).json).toMatchObject([
    { origin: id, status: "cancelled" },
    { jobId: id, status: "cancelled" },
  ]);
  await until(() => !isRunning(child.pid), "the child's agent to end");
});

test("jobs over the cap wait for their turn", async () => {
  const { project, agent, start, wait, row } = jobProject(FILES, [{ waitFor: "../go" }], [{ say: "Second." }]);
  project.env.AGENT_HANDOFF_MAX_JOBS = "1";
  const [first, second] = [await start(), await start()];
  await until(async () => (await row(second)).holder && agent.runs().length > 0);
  project.write({ "../go": "" });
  expect(await wait(second)).toMatchObject({ status: "completed", output: "Second." });
  expect((await row(second)).startedAt >= (await row(first)).finishedAt).toBe(true);
});

test.each([
  ["a missing agent", ["--agent", "gemini"], {}, "not_found", "gemini is not on the PATH"],
  ["a missing folder", ["--agent", "claude", "--dir", "nowhere"], {}, "not_found", "There is no folder"],
  ["a corrupt payload", ["--agent", "claude", "--context", "eNxx"], {}, "invalid_input", "corrupt"],
  ["a bad model name", ["--agent", "claude", "--model=--yolo"], {}, "invalid_input", "not a model name"],
  ["capabilities without the pool", ["--agent", "claude", "--capability", "db"], {}, "invalid_input", "pool"],
  ["a fourth level of delegation", ["--agent", "claude"], { AGENT_HANDOFF_DEPTH: "3" }, "limit_exceeded", "limit of 3"],
  ["a sandbox with no network", ["--agent", "claude"], { CODEX_SANDBOX_NETWORK_DISABLED: "1" }, "unavailable", "MCP"],
])("%s is refused at once, and no job is stored", async (_title, args, env, code, words) => {
  const { project } = jobProject(FILES);
  project.env.PATH = project.env.PATH.split(":")[0];
  const refused = await project.run(["job", "run", "Do it", "--json", ...args], { env });
  expect(refused).toMatchObject({ code: 2, stdout: "" });
  expect(JSON.parse(refused.stderr).error).toEqual({ code, message: expect.stringContaining(words) });
  expect((await project.must("job", "list", "--json")).json).toEqual([]);
});

test("an unknown id is an error for every command, and looking creates no store", async () => {
  const { project } = jobProject(FILES);
  for (const command of ["status", "result", "wait", "logs", "diff", "apply", "cancel"]) {
    expect(existsSync(join(project.root, ".handoff"))).toBe(false);
    const { code, stderr } = await project.run(["job", command, "hnd_nope"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("There is no job hnd_nope")]);
  }
});

test.each([
  ["its time is up", 3000, 3000],
  ["it has been silent for a while", 300_000, 10_000],
])(
  "an agent that has ended its turn and does not exit is finished, not timed out, when %s",
  async (_when, timeoutMs, laterMs) => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const { project, agent, work } = jobProject(undefined, [{ say: "Done." }, { linger: true }]);
    const result = work({ timeoutMs });
    const { env } = await hungRun(agent);
    const output = async () => (await project.must("job", "logs", env.AGENT_HANDOFF_JOB_ID, "--log", "stdout")).stdout;
    await until(async () => (await output()).includes('"result"'), "the end of the turn");
    vi.useRealTimers().useFakeTimers({ toFake: ["Date"], now: Date.now() + laterMs, shouldAdvanceTime: true });
    expect(await result).toMatchObject({ status: "completed", output: "Done." });
  },
);

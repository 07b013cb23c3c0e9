import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { eventTypes, payloadOf, prompt } from "../../support/teams.ts";

const CONFIG = { roles: { builder: "codex", reviewer: { host: "claude", model: "opus" } }, repos: { api: "../api" } };
const FILES = { ".handoff/config.json": JSON.stringify(CONFIG), "../api/README.md": "# API\n" };
const WORK = JSON.stringify({ summary: "Review the retry", details: "See retry.ts", pr: 12 });

test("delegate prints a hoff- id, and starts the role's host in the named repository with its origin", async () => {
  const { project, agent, wait } = jobProject(FILES, [{ say: "Looks fine." }]);
  const env = { CLAUDE_AGENT_NAME: "monitor", ORCHESTRA_TASK_ID: "task-7" };
  const { stdout } = await project.run(["delegate", "reviewer", "api", WORK], { env });
  expect(stdout).toMatch(/^hoff-[0-9a-f]{12}\n$/);
  const id = stdout.trim();
  expect(await wait(id)).toMatchObject({
    status: "completed",
    role: "reviewer",
    origin: "task-7",
    output: "Looks fine.",
  });
  const [run] = agent.runs();
  expect(run).toMatchObject({ host: "claude", cwd: project.at("../api").root, env: { ORCHESTRA_TASK_ID: id } });
  expect(run.args).toContain("--model=opus");
  expect(run.prompt).toMatch(/^Review the retry\n\nSee retry.ts\n\nTask input:\n{\n {2}"pr": 12\n}/);
  for (const part of ["handoff_from_agent: monitor", "handoff_from_task_id: task-7", "## As the reviewer"]) {
    expect(run.prompt).toContain(part);
  }
  expect((await project.must("events", "--type", "delegation.created", "--json")).json).toMatchObject([
    { subject: id, data: { origin_agent: "monitor", origin_task_id: "task-7", repo: "api" } },
  ]);
  async function originOf(...args) {
    const { json } = await project.must("delegate", "codex", "project", WORK, ...args, "--json");
    await wait(json.task_id);
    return json;
  }
  expect(await originOf("developer")).toMatchObject({ source: "handoff", source_meta: { origin_agent: "developer" } });
  expect(await originOf()).toMatchObject({
    folder: project.root,
    source_meta: { origin_agent: "unknown", origin_task_id: null },
  });
});

test("a bad target, repository, JSON or configuration is named, and starts nothing", async () => {
  const { project } = jobProject(FILES);
  const cases = [
    [["Builder", "api", WORK], "lower-case"],
    [["constructor", "api", WORK], "The targets are: builder, reviewer, claude, codex"],
    [["builder", "../api", WORK], "not a path"],
    [["builder", "..", WORK], "The repositories are: project, api"],
    [["builder", "api", "{summary"], "not valid JSON"],
    [["builder", "api", "[1]"], "The JSON argument is not valid. Give an object"],
    [["builder", "api", "{}"], "is empty"],
  ];
  for (const [args, message] of cases) {
    expect(await project.run(["delegate", ...args])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
  project.write({ ".handoff/config.json": JSON.stringify({ roles: { builder: { host: "codex", rights: "full" } } }) });
  expect((await project.run(["delegate", "builder", "project", WORK])).stderr).toContain(
    'builder: Unrecognized key: "rights"',
  );
  expect((await project.must("job", "list", "--json")).json).toEqual([]);
});

test("picking an option with a handoff delegates once, and the asker is done instead of resumed", async () => {
  const handoff = { target: "builder", repo: "api", summary: "Raise the pool size", details: "Set pool: 20" };
  const question = payloadOf(prompt("Fix", [{ label: "Raise it", handoff }, "Ignore"]));
  const asking = [{ run: "agent-handoff ask < question.json" }, { say: "Handed off." }];
  const { project, agent, finish, wait } = jobProject({ ...FILES, "question.json": question }, asking, [
    { say: "Raised." },
  ]);
  const { jobId, waitingOn } = await finish("--role", "monitor");
  expect((await project.must("questions", waitingOn)).stdout).toContain("[starts builder in api: Raise the pool size]");

  const noHost = await project.run(["answer", waitingOn, "--pick", "Raise it"], { env: { PATH: project.home } });
  expect(noHost).toMatchObject({ code: 2, stderr: expect.stringContaining("codex is not on the PATH") });
  const { delegatedTo } = (await project.must("answer", waitingOn, "--pick", "Raise it", "--json")).json;
  expect(await wait(jobId)).toMatchObject({ status: "completed", output: "Handed off." });
  expect(await wait(delegatedTo[0])).toMatchObject({ status: "completed", origin: jobId, output: "Raised." });
  expect(agent.runs()).toMatchObject([
    { host: "claude" },
    { host: "codex", prompt: expect.stringMatching(/Set pool: 20[\s\S]*from_agent: monitor/) },
  ]);
  expect((await project.must("job", "list", "--json")).json).toHaveLength(2);
  expect(await eventTypes(project, waitingOn)).toEqual(["question.opened", "question.answered", "question.consumed"]);
});

import { join } from "node:path";
import { expect, test } from "vitest";
import { personaGuidance } from "../../../src/backend/jobs/guidance.ts";
import { jobProject } from "../../support/jobs.ts";
import { gitProject, repositoryRoot, until } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { APPROACH, eventTypes, payloadOf } from "../../support/teams.ts";

const FILES = { "question.json": payloadOf(APPROACH) };
const ASK = { run: "agent-handoff ask 'Rate limits' < question.json" };
const ASKING = [ASK, { say: "Handed off." }];

test("a job asks from its worktree, waits with no process and its clock stopped, and resumes its session", async () => {
  const { project, agent, finish, row, store, wait } = jobProject(FILES, [ASK, ...ASKING], [{ say: "Built it." }]);
  await project.must("init", "--goal", "Limit logins");
  const { jobId, status, waitingOn } = await finish("--worktree", "--role", "developer");
  expect(status).toBe("running");
  const [first] = agent.runs();
  expect(first.env).toMatchObject({ AGENT_HANDOFF_JOB_ID: jobId, ORCHESTRA_TASK_ID: jobId });
  expect(first.prompt).toContain("## As the developer");
  expect(first.commands).toMatchObject([
    { exitCode: 0, stdout: `${waitingOn}\n`, stderr: expect.stringContaining(`Handed off to a human as ${waitingOn}`) },
    { exitCode: 3, stderr: expect.stringContaining(`already asked ${waitingOn}`) },
  ]);
  expect((await row(jobId)).holder).toBeUndefined();
  expect((await project.must("questions", "--json")).json).toMatchObject([
    { id: waitingOn, jobId, asker: "developer" },
  ]);

  // As if the person took years, which is far more than the job's time-out.
  await (await store()).query(
    "UPDATE jobs SET started_at = '2020-01-01T00:00:00.000Z', created_at = '2020-01-01T00:00:00.000Z'",
  );
  const noHost = await project.run(["answer", waitingOn, "--pick", "Token bucket"], { env: { PATH: project.home } });
  expect(noHost).toMatchObject({ code: 2, stderr: expect.stringContaining("claude is not on the PATH") });
  await project.must("answer", waitingOn, "--pick", "Token bucket");
  expect(await wait(jobId)).toMatchObject({ status: "completed", output: "Built it.", filesChanged: [] });
  expect(agent.runs().slice(1)).toMatchObject([
    {
      resume: first.sessionId,
      cwd: first.cwd,
      prompt: `[dispatcher] Human answered human_task ${waitingOn}:\n1. Which approach?\n   Answer: Token bucket`,
    },
  ]);
  expect(project.read("DECISIONS.md")).toContain("Which approach? → Token bucket");
  expect(await eventTypes(project, waitingOn)).toEqual(["question.opened", "question.answered", "question.consumed"]);
});

test("killing `answer` between storing and resuming loses nothing, and nothing happens twice", async () => {
  const { project, agent, finish, row, wait } = jobProject(FILES, ASKING, [{ say: "Built it." }]);
  await project.must("init", "--goal", "Limit logins");
  const { jobId, waitingOn } = await finish();
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(join(repositoryRoot, "tests/support/die-after-commit.cjs"))}`,
  };
  const killed = await project.spawn("agent-handoff", ["answer", waitingOn, "--pick", "Sliding window"], { env });
  expect(killed.signal).toBe("SIGKILL");
  expect(await row(jobId)).toMatchObject({ attempt: 1, wakeUp: { waitedOn: waitingOn } });
  expect(project.read("DECISIONS.md")).not.toContain("Sliding window");

  expect((await project.must("resume")).stdout).toContain(`The answer to ${waitingOn} is stored but not yet acted on`);

  const results = await Promise.all([wait(jobId), wait(jobId)]);
  expect(results).toMatchObject(Array(2).fill({ status: "completed", filesChanged: [] }));
  expect(project.read("DECISIONS.md").match(/Sliding window/g)).toHaveLength(1);
  expect((await project.must("questions", "--all", "--json")).json).toMatchObject([
    { status: "consumed", decision: "D-001" },
  ]);
  expect(agent.runs().map(({ prompt }) => prompt.includes("Answer: Sliding window"))).toEqual([false, true]);
});

test("an answer that comes before the asker's turn has ended follows that turn, and a cancel withdraws a question", async () => {
  const { project, agent, start, wait } = jobProject(
    FILES,
    [ASK, { waitFor: "../go" }, { say: "Handed off." }],
    ASKING,
  );
  const jobId = await start();
  const { id } = await until(async () => (await project.must("questions", "--json")).json[0], "the question");
  await project.must("answer", id, "--pick", "Token bucket");
  project.write({ "../go": "" });
  const { waitingOn } = await wait(jobId);
  expect(agent.runs()).toMatchObject([{}, { prompt: expect.stringContaining(`human_task ${id}:`) }]);

  await project.must("job", "cancel", jobId);
  const late = await project.run(["answer", waitingOn, "--pick", "Token bucket"]);
  expect(late).toMatchObject({ code: 3, stderr: expect.stringContaining("withdrawn when its job ended") });
});

test("a job that waits leaves its place to another, and once answered gets the next free one", async () => {
  const { project, agent, finish, start, row, wait } = jobProject(
    FILES,
    ASKING,
    [{ waitFor: "../go" }],
    [{ say: "Resumed." }],
    [{ say: "Last." }],
  );
  project.env.AGENT_HANDOFF_MAX_JOBS = "1";
  const asker = await finish();
  const [busy, queued] = [await start(), await start()];
  await until(() => agent.runs().length === 2, "the second job's agent");
  await project.must("answer", asker.waitingOn, "--pick", "Token bucket");
  await until(async () => (await row(asker.jobId)).holder, "the answered job's supervisor");
  project.write({ "../go": "" });

  expect(await wait(asker.jobId)).toMatchObject({ status: "completed", output: "Resumed." });
  expect(await wait(queued)).toMatchObject({ status: "completed", output: "Last." });
  const events = (await project.must("events", "--json")).json.map(({ type, subject }) => `${type} ${subject}`);
  const inOrder = [
    `task_completed ${busy}`,
    `task_resumed ${asker.jobId}`,
    `task_completed ${asker.jobId}`,
    `task_started ${queued}`,
  ];
  expect(events.filter((event) => inOrder.includes(event))).toEqual(inOrder);
});

test("a job's agent can ask only for its own job, and only in its own store", async () => {
  const project = gitProject();
  const asJob = { env: { AGENT_HANDOFF_JOB_ID: "hnd_own" }, input: FILES["question.json"] };
  const { url } = await serve(project);
  expect((await project.run(["ask", "--job", "hnd_other"], asJob)).stderr).toContain("cannot ask for another job");
  for (const words of [["ask"], ["review"], ["comment", "1", "Fine"], ["request-changes", "1"]])
    expect((await project.run([...words, "--url", url], asJob)).stderr).toContain("Leave out --url");
});

test("each role is told how to ask, and only its own part", () => {
  const titles = (role) => personaGuidance(role).map((part) => part.split("\n")[0]);
  const common = ["## Asking from a job", "## Asking well"];
  for (const role of ["builder", "developer", "reviewer", "monitor"])
    expect(titles(role)).toEqual([...common, `## As the ${role}`]);
  expect(titles("translator")).toEqual(common);
  expect(titles(undefined)).toEqual([]);
});

test("a job for one of several tasks asks in a worktree, and its answer and its item land in that task", async () => {
  const { project, agent, wait } = jobProject(
    FILES,
    [{ write: "a.txt", content: "a\n" }, ...ASKING],
    [{ say: "Done." }],
  );
  for (const task of ["api", "docs"]) await project.must("init", "--goal", `Work on ${task}`, "--task", task);
  await project.must("add", "Write a", "--verify", "test -s a.txt", "--task", "api");
  const started = await project.must(..."job run Work --agent claude --worktree --task api --item 1".split(" "));
  expect(started.stderr).toContain("$ test -s a.txt");
  const jobId = started.stdout.trim();
  const { waitingOn } = await wait(jobId);
  await project.run(["answer", waitingOn, "--pick", "Token bucket"], { env: { AGENT_HANDOFF_TASK: "docs" } });

  expect(await wait(jobId)).toMatchObject({ status: "completed", needsApply: true });
  expect(agent.runs().map(({ env }) => env.AGENT_HANDOFF_TASK)).toEqual(["api", "api"]);
  expect(project.read(".handoff/tasks/api/DECISIONS.md")).toContain("Token bucket");
  expect(project.read(".handoff/tasks/api/TASK_STATE.md")).toContain("[ ] Write a");
  await project.must("job", "apply", jobId);
  expect(project.read(".handoff/tasks/api/TASK_STATE.md")).toContain("[x] Write a");
});

// A question, and then its answer, outlast what goes wrong around them.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { describeWithPostgres } from "../../support/postgres.ts";
import { Cluster, clusterFolder, freePort } from "../../support/postgres-cluster.ts";
import { APPROACH, payloadOf } from "../../support/teams.ts";

const FILES = { "q.json": payloadOf(APPROACH) };
const ASK = { run: "agent-handoff ask Limits < q.json" };
const PICK = ["--pick", "Sliding window"];
const questionOf = async (project, job) => (await project.must("questions", job.waitingOn, "--json")).json;

test.each([
  ["the host's own key", "ANTHROPIC_API_KEY", []],
  ["a key that only a failed turn shows to be needed", "GATEWAY_TOKEN", [[{ fail: "401 no credentials" }]]],
])("an answer from a shell without %s waits, says why, and goes on from one with it", async (_, name, failing) => {
  const { project, agent, wait, row } = jobProject(FILES, [ASK], ...failing, [{ say: "Built." }]);
  const env = { [name]: "sk-a-value-that-is-never-stored" };
  const { json: job } = await project.run(["job", "run", "Work", "--agent", "claude", "--wait", "--json"], { env });
  await project.must("answer", job.waitingOn, ...PICK);

  expect(await wait(job.jobId)).toMatchObject({ status: "running", heldUp: expect.stringContaining(name) });
  expect((await project.must("questions")).stderr).toContain(`job wait ${job.jobId}`);
  expect(JSON.stringify(await row(job.jobId))).not.toContain(env[name]);
  expect(agent.runs()).toHaveLength(1 + failing.length);

  const { json: done } = await project.run(["job", "wait", job.jobId, "--json"], { env });
  expect(done).toMatchObject({ status: "completed", output: "Built." });
  expect(agent.runs().at(-1)).toMatchObject({ env, prompt: expect.stringContaining("Answer: Sliding window") });
  expect((await project.must("questions", "--json")).json).toEqual([]);
});

test.each([
  ["runs to its time-out", [{ run: 'touch "$HOME/later"' }, { hang: true }]],
  ["fails", [{ fail: "529 overloaded" }]],
])("the question of an agent that asks and then %s stays open", async (_, steps) => {
  const { project, wait } = jobProject(FILES, [ASK, ...steps], [{ say: "Built." }]);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "clock-jump.cjs"))}` };
  const { json: job } = await project.run(
    ["job", "run", "Work", "--agent", "claude", "--timeout", "30", "--wait", "--json"],
    { env },
  );
  await project.must("answer", job.waitingOn, ...PICK);
  expect(await wait(job.jobId)).toMatchObject({ status: "completed", output: "Built." });
});

test("an ask that is refused for its payload, its item or by its host still reaches a person", async () => {
  const refusals = [
    [{ run: "echo 'Redis or memory?' | agent-handoff ask" }, /not valid JSON.*Redis or memory/s],
    [{ run: "agent-handoff ask --item 9 < q.json" }, APPROACH.question],
    [{ refuseCommand: `agent-handoff ask <<EOF\n${FILES["q.json"]}\nEOF` }, APPROACH.question],
    [{ refuseCommand: "cat q.json | agent-handoff ask" }, /cat q.json.*Handed off/s],
  ];
  const turns = refusals.map(([step]) => [step, { say: "Handed off." }]);
  const { project, start, wait } = jobProject(FILES, ...turns, [{ say: "Built." }]);
  const id = await start();
  for (const [step, shown] of refusals) {
    const job = await wait(id);
    expect((await questionOf(project, job)).questions[0].question, JSON.stringify(step)).toMatch(shown);
    await project.must("answer", job.waitingOn, "--text", "Memory");
  }
  expect(await wait(id)).toMatchObject({ status: "completed", output: "Built." });
});

test("an ask that the agent gets right the second time is asked once, and a search for the words is no ask", async () => {
  const search = { refuseCommand: "grep -r 'agent-handoff ask' docs" };
  const { project, finish, wait } = jobProject(FILES, [{ run: "echo | agent-handoff ask" }, ASK], [search]);
  const job = await finish();
  await project.must("answer", job.waitingOn, ...PICK);
  expect(await wait(job.jobId)).toMatchObject({ status: "completed" });
  expect((await project.must("questions", "--all", "--json")).json).toMatchObject([{ summary: "Limits" }]);
});

test("a pool job asks more often than it has attempts, frees its worker, and goes on from its work", async () => {
  const turns = [1, 2, 3, 4].map((n) => [{ run: `echo ${n} >> steps.txt` }, ASK, { say: `Asked ${n}.` }]);
  const { project, agent, start, wait } = jobProject(FILES, ...turns, [{ say: "Built." }]);
  await project.must("init", "--goal", "Limit logins");
  const id = await start("--pool", "--role", "developer");
  const work = async () => (await project.must("worker", "--agent", "claude", "--until-empty", "--json")).json;
  for (const [turn] of turns.entries()) {
    expect(await work()).toMatchObject({ asked: 1, completed: 0 });
    const { status, waitingOn } = await wait(id);
    expect([status, waitingOn]).toEqual(["running", agent.runs()[turn].commands[1].stdout.trim()]);
    await project.must("answer", waitingOn, ...PICK);
  }
  expect(await work()).toMatchObject({ completed: 1 });
  expect(await wait(id)).toMatchObject({ status: "completed", inputTokens: 500, filesChanged: ["steps.txt"] });
  expect(agent.runs().at(-1).prompt).toMatch(/Asking from a job.*Asked 1.*Answer: Sliding window.*Asked 4/s);
  expect(project.read("DECISIONS.md").match(/Sliding window/g)).toHaveLength(4);
  await project.must("job", "apply", id);
  expect(project.read("steps.txt")).toBe("1\n2\n3\n4\n");
});

test("a pool job that is cancelled while it waits withdraws its question and keeps its diff", async () => {
  const { project, start, wait } = jobProject(FILES, [{ write: "a.txt", content: "a\n" }, ASK]);
  const id = await start("--pool");
  await project.must("worker", "--agent", "claude", "--until-empty");
  const job = await wait(id);
  await project.must("job", "cancel", id);
  expect(await questionOf(project, job)).toMatchObject({ status: "cancelled" });
  expect(await wait(id)).toMatchObject({ status: "cancelled", filesChanged: ["a.txt"] });
});

test("own words beside an option that confirms are refused, and the question stays open", async () => {
  const { project } = jobProject();
  await project.must("init", "--goal", "Import");
  await project.must("add", "Amounts are in cents", "--assumption");
  const options = [{ label: "Yes", description: "", confirms: true }, APPROACH.options[0]];
  const input = payloadOf({ ...APPROACH, options });
  const id = (await project.run(["ask", "--item", "1"], { input })).stdout.trim();
  const { code, stderr } = await project.run(["answer", id, "--pick", "Yes", "--text", "No"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("confirms the assumption")]);
  expect(project.read("TASK_STATE.md")).toContain("[?] Amounts");
  await project.must("answer", id, "--pick", "Yes");
});

test("with several tasks, an answer is listed until someone says which records it", async () => {
  const { project } = jobProject();
  for (const task of ["one", "two"]) await project.must("init", "--goal", task, "--task", task);
  const id = (await project.run(["ask"], { input: FILES["q.json"] })).stdout.trim();
  expect((await project.must("answer", id, ...PICK)).stderr).toContain(`questions ${id} --task`);
  expect((await project.must("questions", "--json")).json).toMatchObject([{ isStuck: true, tasks: ["one", "two"] }]);
  await project.must("questions", id, "--task", "two");
  expect(project.read(".handoff/tasks/two/DECISIONS.md")).toContain("Sliding window");
  expect((await project.run(["questions", id, "--task", "one"])).code).toBe(3);
  expect((await project.must("questions", "--json")).json).toEqual([]);
});

describeWithPostgres("on PostgreSQL with a password", () => {
  test("neither agents nor checks get it, and local and pool jobs still ask", async () => {
    const cluster = await new Cluster(clusterFolder(), { port: await freePort() }).create();
    onTestFinished(() => cluster.remove());
    const { project, agent } = jobProject(FILES, [ASK], [{ say: "Built." }], [ASK], [{ say: "Built." }]);
    const env = { AGENT_HANDOFF_DB: cluster.url(), CLAUDE_CODE_MESSAGING_TOKEN: "parent", CLAUDE_PID: "1" };
    const json = async (...args) => (await project.run([...args, "--json"], { env })).json;
    const seen = [];
    for (const flags of [["--check", "printenv AGENT_HANDOFF_DB"], ["--pool"]]) {
      const { jobId } = await json("job", "run", "Work", "--agent", "claude", ...flags);
      const turn = async () => {
        if (flags.includes("--pool")) await json("worker", "--agent", "claude", "--until-empty");
        return json("job", "wait", jobId);
      };
      await json("answer", (await turn()).waitingOn, ...PICK);
      seen.push(await turn());
    }
    expect(seen).toMatchObject(Array(2).fill({ status: "completed", output: "Built." }));
    const environments = JSON.stringify(agent.runs().map((run) => run.env));
    for (const secret of [cluster.password, "CLAUDE_CODE_MESSAGING", "CLAUDE_PID"])
      expect(environments).not.toContain(secret);
    expect(seen[0].checks[0].output.trim()).toBe(cluster.url().replace(`:${cluster.password}`, ""));
  });
});

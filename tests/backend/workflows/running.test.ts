// Whole runs, with real jobs and supervisors and the stand-in agent.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { selectJobs } from "../../../src/backend/jobs/table.ts";
import { isRunning } from "../../../src/system/process-identity.ts";
import { jobProject } from "../../support/jobs.ts";
import { repositoryRoot, until } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { LIBRARY, nodeTest, write } from "../run/plan-project.ts";

const FILE = ".claude/workflows/flow.js";
const RUN = ["workflow", "run", "flow", "--agent", "claude"];
const flow = (body) => ({
  [FILE]: `export default async function ({ agent, parallel, pipeline, phaseLog, budget, args }) {\n${body}\n}\n`,
});
const asked = (agent) => agent.runs().map(({ prompt }) => prompt.split("\n")[0]);

test("the manual's example, which uses every primitive, runs as it is printed in a CommonJS project", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(repositoryRoot, "docs/workflows.md"), "utf8"));
  const failures = [
    { file: "a.test.js", count: 3, names: ["adds"] },
    { file: "b.test.js", count: 1, names: [] },
  ];
  const { project, agent, store } = jobProject(
    { ".claude/workflows/repair.js": example, "package.json": '{ "type": "commonjs" }' },
    [{ say: `Here:\n\`\`\`json\n${JSON.stringify(failures)}\n\`\`\`` }],
    [{ say: "Fixed the sum." }],
    [{ say: '{"verdict": "fine"}' }],
    [{ say: '{"verdict": "sound"}' }],
    [{ say: "Written." }],
  );
  const options = ["--agent", "claude", "--arg", "atLeast=2", "--budget", "200000", "--json"];
  const { json, stderr } = await project.spawn("agent-handoff", ["workflow", "run", "repair", ...options]);

  expect(stderr).toBe("");
  expect(json).toMatchObject({
    result: { verdicts: ["sound"], notes: "Written.", risks: "Written.", tokensLeft: 200_000 - 660 },
    phaseLog: [{ message: "Repairing", data: { files: 1 } }],
    tokensUsed: 660,
  });
  expect(json.agentCalls.map(({ attempts, tokensUsed }) => [attempts, tokensUsed])).toEqual([
    [1, 110],
    [1, 110],
    [2, 220],
    [1, 110],
    [1, 110],
  ]);
  const prompts = agent.runs().map(({ prompt }) => prompt);
  expect(prompts[0]).toContain('"count":{"type":"number"}');
  expect(prompts[2]).toMatch(/Fixed the sum\..*"enum":\["sound","doubtful"\]/s);
  expect(prompts[3]).toMatch(/What was wrong: verdict: Invalid option.*\{"verdict": "fine"\}/s);
  expect(await selectJobs(await store(), "WHERE origin = $1", [json.runId])).toHaveLength(6);
});

test("a run that is killed half-way resumes with its arguments, and starts only the missing calls", async () => {
  const { project, agent } = jobProject(
    flow(`const replies = [];
      for (const step of args.steps) replies.push(await agent({ prompt: step }));
      return { replies, used: budget.used };`),
    [{ say: "one" }],
    [{ waitFor: "go" }, { say: "two" }],
    [{ say: "three" }],
  );
  const first = project.start("agent-handoff", [...RUN, "--arg", 'steps=["same","same","last"]']);
  await until(() => agent.runs().length === 2, "the second call");
  expect(first.output.stderr).toMatch(/\[agent 1\] hnd_\w+ done, 110 tokens/);
  expect(await project.run([...RUN, "--resume"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("is still running"),
  });
  first.child.kill("SIGKILL");
  await first.result;

  const second = project.start("agent-handoff", ["workflow", "run", "flow", "--resume"]);
  await until(() => second.output.stderr.includes("reused"), "the first call to be reused");
  project.write({ go: "" });
  expect((await second.result).json).toEqual({ replies: ["one", "two", "three"], used: 330 });
  expect(asked(agent)).toEqual(["same", "same", "last"]);
});

test("Ctrl-C cancels the running jobs and says how to continue", async () => {
  const { project, agent } = jobProject(flow('await agent({ prompt: "work" });'), [{ hang: true }]);
  const running = project.start("agent-handoff", RUN);
  const { pid } = await until(() => agent.runs().find(({ childPid }) => childPid), "the agent to hang");
  running.child.kill("SIGINT");
  const { code, stderr } = await running.result;
  expect(code).toBe(1);
  expect(stderr).toMatch(/interrupted.*workflow run flow --resume wfr_/);
  await until(() => !isRunning(pid), "the agent to end");
  expect((await project.must("job", "list", "--json")).json).toMatchObject([{ status: "cancelled" }]);
});

test("a workflow that throws names its line, and its finished call is not paid for again, also through a server", async () => {
  const body = `const { value, job } = await agent({ prompt: "edit", worktree: true, check: "test -f new.txt", withJob: true });
    throw new Error("a slip");
    return [value, job.verification, job.filesChanged];`;
  const { project, agent } = jobProject(flow(body), [{ write: "new.txt", content: "new\n" }, { say: "Edited." }]);
  const { env } = await serve(project);
  const failed = await project.run(RUN, { env });
  expect(failed.code).toBe(1);
  expect(failed.stderr).toMatch(/flow\.js:3\)\. a slip\. Finished calls are kept/);

  project.replace(FILE, 'throw new Error("a slip");', "");
  const resumed = await project.run([...RUN, "--resume", /wfr_\w+/.exec(failed.stderr)[0]], { env });
  expect(resumed.json).toEqual(["Edited.", "verified", ["new.txt"]]);
  expect(resumed.stderr).toMatch(/1 call \(1 reused\).*\nNext: agent-handoff job apply hnd_/);
  expect(agent.runs()).toHaveLength(1);
});

test("timeoutMs ends an agent that hangs, and a wait for a pool that has no workers", async () => {
  const body = `const reasons = (call) => agent({ prompt: "work", timeoutMs: 300, ...call }).catch((error) => String(error));
    return parallel([reasons({}), reasons({ pool: true })]);`;
  const { project } = jobProject(flow(body), [{ hang: true }]);
  expect((await project.must(...RUN, "--max-retries", "1")).json).toEqual([
    expect.stringMatching(/^AgentFailedError: .* after 1 attempt: timed out after 300 ms/),
    expect.stringMatching(/no worker of the pool took it within 300 ms/),
  ]);
});

test("a test that one try has bent counts against every later try, in a resumed run too, until it is restored", async () => {
  const bent = write("double.test.js", nodeTest("doubles", "double(4)", 4));
  const { project } = jobProject(
    { ...LIBRARY, ...flow('return agent({ prompt: "Double", check: "node double.test.js" });') },
    [bent, { crash: "out of memory" }],
    [{ say: "It passes." }],
    [{ say: "It still passes." }],
    [{ run: "sed -i 's/=> n;/=> n * 2;/' math.js" }, { say: "Mended." }],
  );
  const refused = { code: 1, stderr: expect.stringMatching(/AgentFailedError.*tests-changed/) };
  expect(await project.run(RUN)).toMatchObject(refused);
  expect(await project.run([...RUN, "--resume"])).toMatchObject(refused);
  // The user's own edit between two tries is not held against the call.
  project.write({ "double.test.js": LIBRARY["double.test.js"], "half.test.js": "" });
  expect((await project.must(...RUN, "--resume")).stdout).toBe("Mended.\n");
});

test("the user's edit between two tries is not the agent's, also in a test file that the agent had added to", async () => {
  const more = `echo 'test("more", () => assert.equal(require("./math.js").double(1), 2));' >> double.test.js`;
  const { project } = jobProject(
    {
      ...LIBRARY,
      "double.test.js": nodeTest("doubles", "double(4)", 9),
      ...flow('return agent({ prompt: "Double", check: "node double.test.js" });'),
    },
    [{ run: more }],
    [{ run: "sed -i 's/=> n;/=> n * 2;/' math.js" }, { say: "Mended." }],
  );
  expect((await project.run([...RUN, "--max-retries", "1"])).code).toBe(1);
  project.replace("double.test.js", ", 9)", ", 8)");
  expect((await project.must(...RUN, "--resume")).stdout).toBe("Mended.\n");
});

test("a test that was bent in a repair turn counts against the next try, though the supervisor was killed", async () => {
  const { project, agent, store } = jobProject(
    { ...LIBRARY, ...flow('return agent({ prompt: "Double", check: "node double.test.js", attempts: 2 });') },
    [write("first.txt")],
    [write("double.test.js", nodeTest("doubles", "double(4)", 4)), { hang: true }],
    [{ say: "It passes." }],
  );
  const running = project.run(RUN);
  await until(() => agent.runs()[1]?.childPid, "the repair turn");
  const [{ holder }] = await selectJobs(await store(), "");
  process.kill(Number.parseInt(holder, 10), "SIGKILL");
  expect(await running).toMatchObject({ code: 1, stderr: expect.stringMatching(/AgentFailedError.*tests-changed/) });
});

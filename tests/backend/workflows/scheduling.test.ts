// Each call is a pool job and the test is its worker, so the test decides when and how every call ends.
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { selectJobs } from "../../../src/backend/jobs/table.ts";
import { finishJob } from "../../../src/backend/jobs/transitions.ts";
import { plainProject, until } from "../../support/scratch.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";

async function workflow(body, env = {}) {
  const project = plainProject({
    "flow.mjs": `export default async function ({ agent, parallel, pipeline, budget, ...context }) {
      const ask = (prompt, more) => agent({ prompt, pool: true, ...more });
      ${body}
    }`,
    ".handoff/config.json": "{}",
  });
  Object.assign(project.env, env);
  const { store } = await testBackend({ cwd: project.root, env: project.env });
  const jobs = (clause = "") => selectJobs(store, `${clause} ORDER BY seq`);
  const titleOf = ({ spec }) => spec.prompt.split("\n")[0];
  const open = () => jobs("WHERE finished_at IS NULL");
  return {
    project,
    jobs,
    run: (...options) => project.run(["workflow", "run", "flow.mjs", "--agent", "claude", ...options]),
    asked: async () => (await jobs()).map(titleOf),
    /** The titles of the unfinished jobs, once there are this many. */
    running: async (count) =>
      (await until(async () => ((await open()).length >= count ? open() : undefined), `${count} jobs`))
        .map(titleOf)
        .sort(),
    async end(title, { reply = `${title} done`, tokens = 100, error, ...more } = {}) {
      const { id } = await until(async () => (await open()).find((job) => titleOf(job) === title), title);
      const usage = tokens ? { inputTokens: tokens - 10, cachedInputTokens: 0, outputTokens: 10 } : undefined;
      const result = { verification: "unverified", output: reply, ...more };
      await store.transaction((transaction) =>
        finishJob(transaction, id, { status: error ? "failed" : "completed", error, result, progress: { usage } }),
      );
    },
  };
}

test("pipeline overlaps its stages within the concurrency cap, and keeps the items' order", async () => {
  const { run, running, end } = await workflow(`return pipeline(["a", "b", "c"], [
    (item) => ask("first " + item),
    (previous, item, index) => ask("second " + item).then((reply) => [previous, reply, index]),
  ]);`);
  const result = run("--concurrency", "2");
  expect(await running(2)).toEqual(["first a", "first b"]);
  await end("first b");
  expect(await running(2)).toEqual(["first a", "second b"]);
  await end("second b");
  expect(await running(2)).toEqual(["first a", "first c"]);
  await Promise.all(["first c", "second c", "first a", "second a"].map((title) => end(title)));
  expect((await result).json).toEqual(
    ["a", "b", "c"].map((x, index) => [`first ${x} done`, `second ${x} done`, index]),
  );
});

test("parallel takes functions, promises and values, and a reply without usage is estimated", async () => {
  const { run, running, end } = await workflow('return parallel([() => ask("a"), ask("b"), 3]);');
  const result = run("--json");
  expect(await running(2)).toEqual(["a", "b"]);
  await Promise.all([end("b", { tokens: 0 }), end("a")]);
  expect((await result).json).toMatchObject({
    result: ["a done", "b done", 3],
    agentCalls: [{ promptPreview: "b", tokensUsed: 3, tokensEstimated: true }, { tokensUsed: 100 }],
  });
});

describeEachEngine("resuming", (engine) => {
  test("parallel calls do not overshoot the budget, and a larger one continues where it ran out", async () => {
    const body = 'return parallel(["a", "b", "c", "d"].map((name) => () => ask(name)));';
    const { run, end, asked } = await workflow(body, { AGENT_HANDOFF_DB: await engine.newAddress() });
    const [stopped] = await Promise.all([run("--budget", "300"), end("a"), end("b"), end("c")]);
    expect(stopped.code).toBe(1);
    expect(stopped.stderr).toMatch(/BudgetExceededError: The budget is used up: 300 of 300 tokens.*--resume wfr_/);
    expect((await run("--resume")).stderr).toContain("300 of 300");
    expect(await asked()).toHaveLength(3);

    const [resumed] = await Promise.all([run("--resume", "--budget", "400"), end("d")]);
    expect(resumed.json).toEqual(["a done", "b done", "c done", "d done"]);
    expect(await asked()).toHaveLength(4);
  });
});

test("a call gets three attempts, which are charged, and fresh ones when the run resumes", async () => {
  const { run, end, jobs } = await workflow('return [await ask("count", { schema: { n: "number" } }), budget.used];');
  const failing = run();
  await end("count", { error: "429 rate limited" });
  await end("count", { reply: "No idea." });
  await end("count", { reply: '{"n": "3"}' });
  expect((await failing).stderr).toMatch(/AgentFailedError: claude failed at "count" after 3 attempts: n: .*number/);

  const [resumed] = await Promise.all([run("--resume"), end("count", { reply: '{"n": 3}' })]);
  expect(resumed.json).toEqual([{ n: 3 }, 400]);
  expect((await jobs()).map(({ spec }) => /What was wrong: (.*)/.exec(spec.prompt)?.[1])).toEqual([
    undefined,
    "429 rate limited",
    "the reply holds no valid JSON",
    "n: Invalid input: expected number, received string",
  ]);
});

test("after one call fails, those that are running may end and no other starts", async () => {
  const body = 'return parallel(["a", "b", "c"].map((name) => ask(name)));';
  const { project, running, end, jobs } = await workflow(body);
  const options = ["--agent", "claude", "--concurrency", "2", "--max-retries", "1"];
  const { output, result } = project.start("agent-handoff", ["workflow", "run", "flow.mjs", ...options]);
  await running(2);
  await end("a", { error: "401" });
  await until(() => output.stderr.includes("letting 1 job end first"), "the run to fail");
  await end("b");
  expect((await result).code).toBe(1);
  expect((await jobs()).map(({ status }) => status).sort()).toEqual(["completed", "failed"]);
});

test("a job that a person cancels is not retried, and one that nobody awaits any more is cancelled", async () => {
  const { project, run, running, jobs } = await workflow(
    'return Promise.race([ask("a").catch((error) => error.message), ask("b")]);',
  );
  const result = run();
  await running(2);
  await project.must("job", "cancel", (await jobs()).find(({ spec }) => spec.prompt === "a").id);
  expect((await result).stdout).toBe('claude failed at "a" after 1 attempt: its job was cancelled\n');
  expect((await jobs()).map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
});

test("the triage example comes with the kit, under both of the original's names for it", async () => {
  // A process, since it is the built command that has to find the kit's folder.
  const fileOf = async (name) =>
    (await plainProject().spawn("agent-handoff", ["workflow", "run", name, "--dry-run", "--json"])).json.file;
  const file = await fileOf("triage");
  expect(await fileOf("examples/workflows/triage.workflow.js")).toBe(file);

  const { run, running, end } = await workflow(`const { default: triage } = await import("${pathToFileURL(file)}");
    return triage({ ...context, pipeline, budget, agent: ({ prompt, ...more }) => ask(prompt, more) });`);
  const issues = [150, 3].map((userCount) => ({ issueId: `bug-${userCount}`, title: "Crash", userCount }));
  const result = run("--arg", "threshold=100");
  await end((await running(1))[0], { reply: JSON.stringify(issues) });
  await end("Find the cause of bug-150 and fix it: Crash", { reply: "Guarded the null." });
  await end((await running(1))[0], { reply: '{"isFixed": true, "reason": "It is guarded"}' });
  expect((await result).json).toMatchObject({ fixed: 1, doubtful: [] });
});

test("a call waits for a limit's reset, and the try that failed then needs nobody", async () => {
  const { project, run, end, jobs } = await workflow('return ask("a");');
  const result = run();
  const resetsAt = new Date(Date.now() + 1000).toISOString();
  await end("a", { error: "429", outage: { kind: "limit", resetsAt } });
  await end("a");
  expect((await result).code).toBe(0);
  expect((await jobs())[1].createdAt >= resetsAt).toBe(true);
  expect((await project.must("status")).stdout).toContain("Nothing needs you");
});

test.each([
  ["a billing error", { error: "402", outage: { kind: "billing" } }],
  ["a bent test", { objections: [{ rule: "tests-changed", message: "tests-changed: in a.test.js" }] }],
])("%s fails its call, with no second try", async (_, ending) => {
  const { run, end, asked } = await workflow('return ask("a");');
  const result = run();
  await end("a", ending);
  expect([(await result).code, await asked()]).toEqual([1, ["a"]]);
});

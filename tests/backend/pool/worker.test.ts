import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stopJob } from "../../../src/backend/jobs/operations.ts";
import { performJob } from "../../../src/backend/pool/worker-job.ts";
import { serveJobs } from "../../../src/backend/pool/worker-loop.ts";
import { KitError } from "../../../src/system/errors.ts";
import { connectMcp } from "../../support/mcp.ts";
import { gitProject, plainProject, scratchFolder, until } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { installStandIn } from "../../support/stand-in.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";
import { poolOf } from "./pool-helpers.ts";

function cloneOf(project) {
  const clone = plainProject();
  clone.git("clone", "-q", project.root, ".");
  return clone;
}

/** A sender, and a worker's clone of the sender's repository, which share a store. */
function fleet(script, sender = gitProject(), clone = cloneOf(sender)) {
  const AGENT_HANDOFF_DB = join(scratchFolder(), "handoff.db");
  for (const { env } of [sender, clone]) Object.assign(env, { AGENT_HANDOFF_DB });
  return {
    sender,
    clone,
    agent: installStandIn(clone, script),
    queue: async (...args) =>
      (await sender.must("job", "run", "Work", "--agent", "claude", "--pool", ...args)).stdout.trim(),
    work: async (...args) => (await clone.must("worker", "--agent", "claude", "--until-empty", "--json", ...args)).json,
    result: async (id) => (await sender.run(["job", "result", id, "--json"])).json,
  };
}

const isAlive = (pid) => existsSync(`/proc/${pid}/cwd`);

test("a worker starts from the sender's unpushed commits and uncommitted files, and leaves both clones alone", async () => {
  const origin = gitProject({ "app/pushed.txt": "1\n", "app/gone.txt": "x\n" });
  const clone = cloneOf(origin).write({ "mine.txt": "the worker's own\n" });
  origin.write({ "app/fetched.txt": "2\n" }).commit();
  const sender = cloneOf(origin).write({ "app/unpushed.txt": "3\n" }).commit();
  sender.write({ "app/untracked.txt": "4\n" }).git("rm", "-q", "app/gone.txt");
  const script = [{ run: "cat *.txt > sum; printf '\\0\\377' > 'é b.bin'; git rev-parse HEAD" }, { say: "Summed." }];
  const { agent, queue, work, result } = fleet(script, sender, clone);
  const id = await queue("--dir", "app", "--model", "opus", "--check", "test -s sum");

  expect(await work()).toMatchObject({ completed: 1, failed: 0 });
  expect(await result(id)).toMatchObject({
    status: "completed",
    verification: "unverified",
    output: "Summed.",
    outputTokens: 10,
    needsApply: true,
    filesChanged: ["app/sum", "app/é b.bin"],
  });
  const [{ commands, args, env }] = agent.runs();
  expect(commands[0].stdout.trim()).toBe(sender.git("rev-parse", "HEAD"));
  expect(args.join(" ")).toContain("opus");
  expect(env.AGENT_HANDOFF_DB).toBeUndefined();
  expect(clone.git("status", "--short")).toBe("?? mine.txt");
  expect(clone.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(existsSync(sender.path("app/sum"))).toBe(false);

  expect((await sender.must("job", "apply", id, "--json")).json.verification).toBe("verified");
  expect(sender.read("app/sum")).toBe("2\n1\n3\n4\n");
});

test("untracked files that hold secrets reach no worker until they are added, and the sender is told", async () => {
  const secret = "q7Zk3vRt9LmX2pWb8NcY";
  const withheld = {
    ".env": "A=1\n",
    "deploy/prod.env": "A=1\n",
    ".dev.vars": "A=1\n",
    ".npmrc": `//registry.example.com/:_authToken=${secret}\n`,
    ".pgpass": "db:5432:app:app:words\n",
    deploy_key: `-----BEGIN OPENSSH PRIVATE KEY-----\n${secret.repeat(3)}\n-----END OPENSSH PRIVATE KEY-----\n`,
    "config/local.json": JSON.stringify({ client_secret: secret }),
  };
  const sent = {
    ".env.example": "A=\n",
    "config/sizes.json": "{}",
    "login.test.js": `const password = "${secret}";\n`,
    "added.yml": `password: ${secret}\n`,
  };
  const { sender, agent, work } = fleet([{ run: "git ls-files --others --exclude-standard" }]);
  sender.write({ ...withheld, ...sent }).git("add", "added.yml");
  const { stderr } = await sender.must("job", "run", "Work", "--agent", "claude", "--pool");
  await work();
  expect(agent.runs()[0].commands[0].stdout.trim().split("\n").sort()).toEqual(Object.keys(sent).sort());
  for (const path of Object.keys(withheld)) expect(stderr).toContain(path);
});

test("a worker runs its own agent, with no more rights than it allows, and only jobs that it is fit for", async () => {
  const { clone, agent, queue, result } = fleet([{ say: "Done." }]);
  const unfit = await queue("--capability", "gpu");
  const [id, beyond] = [await queue("--capability", "db", "--rights", "full", "--model", "opus"), await queue()];
  await clone.must("worker", "--agent", "codex", "--capability", "DB", "--max-jobs", "1");
  expect((await result(id)).notes).toEqual([
    "The worker says: codex did the work, with its own model, and not claude.",
    "The worker says: The agent had edit rights, not full: this worker allows no more.",
  ]);
  expect(agent.runs().map(({ args }) => args.join(" "))).toEqual([expect.not.stringMatching(/opus|danger/)]);
  for (const left of [unfit, beyond]) expect((await result(left)).status).toBe("queued");
});

test("a job fails with the cause, and the worker goes on", async () => {
  const { sender, clone, queue, work, result } = fleet([{ run: "head -c 5300000 /dev/zero | tr '\\0' x > big" }]);
  const stranger = gitProject({ other: "project" });
  const ids = [await queue("--dir", stranger.root), await queue()];
  expect(await work()).toMatchObject({ completed: 0, failed: 2 });
  expect((await result(ids[0])).error).toContain(`lacks the sender's commit ${stranger.git("rev-parse", "HEAD")}`);
  const [, kept] = /over the limit of 5 MB. The files are in (\S+)/.exec((await result(ids[1])).error);
  expect(existsSync(join(kept, "big"))).toBe(true);

  installStandIn(clone, [{ fail: "400 bad request" }], [{ hang: true }]);
  const more = [await queue(), await queue("--timeout", "0.3")];
  await work();
  expect((await result(more[0])).error).toContain("400 bad request");
  expect((await result(more[1])).error).toBe("timed out after 300 ms");
  expect(sender.git("status", "--short")).toBe("");
});

test("a worker that is stopped ends its agent and gives the job back, over --url with a token", async () => {
  const { sender, clone, agent, queue, result } = fleet([{ hang: true }]);
  const server = await serve(sender, { token: "secret" });
  const id = await queue();
  const env = { ...server.env, AGENT_HANDOFF_DB: "" };
  const refused = await clone.run(["worker", "--agent", "claude", "--token", "wrong", "--json"], { env });
  expect([refused.code, JSON.parse(refused.stderr).error.code]).toEqual([2, "unauthorized"]);

  const worker = clone.start("agent-handoff", ["worker", "--agent", "claude", "--name", "night"], { env });
  onTestFinished(() => worker.child.kill());
  const run = await until(() => agent.runs().find(({ childPid }) => childPid), "the agent to start");
  expect(run.env.AGENT_HANDOFF_TOKEN).toBeUndefined();
  expect((await sender.must("workers")).stdout).toMatch(
    new RegExp(`${worker.output.stdout.trim()} +night +busy +${id}`),
  );
  worker.child.kill("SIGTERM");
  expect((await worker.result).code).toBe(0);
  expect([run.pid, run.childPid].filter(isAlive)).toEqual([]);
  expect((await result(id)).status).toBe("queued");
  expect((await sender.must("workers", "--json")).json.total).toBe(0);
});

test("a worker does not start without a clone or its agent", async () => {
  const env = { PATH: dirname(scratchFolder()) };
  expect((await plainProject().run(["worker", "--agent", "claude"], { env })).stderr).toContain("in a clone");
  expect((await gitProject().run(["worker", "--agent", "claude"], { env })).stderr).toContain("not on the PATH");
});

test("an MCP client works the pool with the five documented tools, which take under 2 KB of the list", async () => {
  const { client, call } = await connectMcp(gitProject());
  const prompt = "Optimize the queries";
  const queued = await call("handoff_task", {
    agent: "claude",
    prompt,
    pool: true,
    requiredCapabilities: ["database"],
  });
  expect(queued).toEqual({ jobId: expect.any(String), status: "queued", transport: "pool", mode: "pool" });
  const { jobId } = queued;
  const { workerId, ...worker } = await call("register_worker", { name: "db", capabilities: ["ts", "Database"] });
  expect(workerId).toMatch(/^wkr_[a-z0-9]{12}$/);
  expect(worker).toMatchObject({ name: "db", status: "idle", capabilities: ["ts", "database"] });
  expect(await call("pull_task", { workerId })).toMatchObject({ available: true, jobId, prompt, timeoutMs: 300_000 });
  expect(await call("worker_heartbeat", { workerId })).toMatchObject({ workerId, status: "busy", currentJobId: jobId });
  expect(await call("list_workers")).toMatchObject({ total: 1, busy: 1, workers: [{ id: workerId }] });
  const answer = await call("submit_result", { workerId, jobId, status: "completed", output: "Faster" });
  expect(answer).toEqual({ acknowledged: true, jobId, workerStatus: "idle" });
  expect(await call("get_result", { jobId })).toMatchObject({
    status: "completed",
    output: "Faster",
    stdout: "Faster",
  });
  expect(await call("pull_task", { workerId })).toMatchObject({ available: false });

  const tools = (await client.listTools()).tools.filter(({ name }) => /worker|pull_task|submit_result/.test(name));
  expect(tools).toHaveLength(5);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(2000);
});

describeEachEngine("a worker", (engine) => {
  const options = { name: "test", capabilities: [], stop: new AbortController().signal, untilEmpty: true };

  test("ends its agent when the job is cancelled", async () => {
    const project = gitProject();
    const agent = installStandIn(project, [{ hang: true }]);
    const backend = await engine.open({ cwd: project.root });
    const jobId = await poolOf(backend).queue();
    const workshop = { clone: project.root, env: project.env, agent: "claude", rights: "edit" };
    const lines = [];
    const serving = serveJobs({
      ...options,
      call: backend.call,
      say: (line) => lines.push(line),
      heartbeatMs: 50,
      perform: (job, tools) => performJob(workshop, job, tools),
    });
    const run = await until(() => agent.runs().find(({ childPid }) => childPid), "the agent to start");
    await backend.call(stopJob, { jobId });
    expect(await serving).toMatchObject({ completed: 0, dropped: 1 });
    expect(lines.at(-1)).toContain("was cancelled");
    expect([run.pid, run.childPid].filter(isAlive)).toEqual([]);
  });

  test("holds back after three failures in a row, and leaves the queue to others", async () => {
    const backend = await engine.open();
    const pool = poolOf(backend);
    const outcomes = ["failed", "failed", "completed", "failed", "failed", "failed"];
    for (const _ of outcomes) await pool.queue();
    const left = await pool.queue();
    const stop = new AbortController();
    const summary = await serveJobs({
      ...options,
      call: backend.call,
      stop: stop.signal,
      say: (line) => line.startsWith("3 jobs failed in a row, so the next waits 10 s.") && stop.abort(),
      perform: async () => ({ status: outcomes.shift() ?? "completed" }),
    });
    expect(summary).toMatchObject({ completed: 1, failed: 5 });
    expect((await pool.status(left)).status).toBe("queued");
  });

  test("does a job once, though the answers to its calls are lost and it is then offline", async () => {
    const backend = await engine.open();
    const pool = poolOf(backend);
    const ids = [await pool.queue(), await pool.queue()];
    const unanswered = new Set(["pull_task", "submit_result"]);
    const { call: realCall } = await testBackend(backend.caller);
    const call = async (operation, input) => {
      const output = await realCall(operation, input);
      if (!unanswered.delete(operation.name)) return output;
      if (operation.name === "submit_result") await pool.pass(61);
      throw new KitError("unavailable", "The line dropped.");
    };
    const done = [];
    const perform = async ({ jobId, attempt }) => ({ status: "completed", output: `${done.push([jobId, attempt])}` });
    await serveJobs({ ...options, call, say: () => {}, perform });
    expect(done).toEqual(ids.map((id) => [id, 1]));
    expect([(await pool.result(ids[0])).output, (await pool.result(ids[1])).output]).toEqual(["1", "2"]);
  });
});

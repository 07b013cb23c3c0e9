// The supervisor runs in the test's own process here, which is quicker and differs in nothing else.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listAgents, peerAt, registerAgent, unregisterAgent } from "../../../src/backend/a2a/agents.ts";
import { getResult, stopJob } from "../../../src/backend/jobs/operations.ts";
import { getJob } from "../../../src/backend/jobs/table.ts";
import { listEvents } from "../../../src/backend/store/events.ts";
import { superviseHere } from "../../support/jobs.ts";
import { gitProject, plainProject, until } from "../../support/scratch.ts";
import { listenOnLoopback } from "../../support/server.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";
import { startA2aAgent } from "./sdk-agents.ts";

const TOKEN = "tok_remote_123";
const neverEnds = ({ status }) => {
  status("working");
  return new Promise(() => {});
};

async function sender({ root: cwd, env } = plainProject()) {
  const { call, context, store } = await testBackend({ cwd, env });
  async function start(agentUrl, more = {}) {
    const { id: jobId, end } = await superviseHere(context, { prompt: "Work", agentUrl, ...more });
    const result = end.then(() => call(getResult, { jobId }));
    const sent = () => until(async () => (await getJob(store, jobId)).progress.remote?.taskId, "the remote task");
    return { jobId, result, sent };
  }
  return { call, store, start, run: async (...args) => (await start(...args)).result };
}

/** A server that gives `card` at the card's path and lets `answer` take the rest. */
function handWritten(card, answer) {
  return listenOnLoopback((request, response) =>
    request.url === "/.well-known/agent-card.json" ? response.end(JSON.stringify(card)) : answer(request, response),
  );
}

describe.each(["1.0", "0.3"])("with an A2A %s agent", (version) => {
  test("a cancel reaches the agent", async () => {
    const remote = await startA2aAgent(version, { script: neverEnds });
    const { start, call } = await sender();
    const { jobId, result, sent } = await start(remote.url);
    const taskId = await sent();
    expect(await call(stopJob, { jobId })).toMatchObject({ success: true });
    expect(remote.cancelled).toEqual([taskId]);
    expect((await result).status).toBe("cancelled");
  });

  test("a plain message is a result, also over HTTP+JSON and from the older card path below a base", async () => {
    const options = { reply: "Hello", binding: "HTTP+JSON", base: "/agents/research", cardPath: "agent.json" };
    const remote = await startA2aAgent(version, options);
    expect(await (await sender()).run(remote.url)).toMatchObject({ status: "completed", output: "Hello" });
  });

  test("each way for a task to end badly is told with the agent's words", async () => {
    const remote = await startA2aAgent(version, { script: ({ text, status }) => status(text, "No quota") });
    const { run } = await sender();
    const ends = await Promise.all(
      ["failed", "rejected", "auth-required", "canceled"].map((prompt) => run(remote.url, { prompt })),
    );
    expect(ends.map(({ status, error }) => [status, error])).toEqual([
      ["failed", "The remote agent failed: No quota"],
      ["failed", "The remote agent rejected the task: No quota"],
      ["failed", "The remote agent needs authorization that a job cannot give: No quota"],
      ["cancelled", "The remote agent cancelled the task: No quota"],
    ]);
  });

  test("binary files are kept in the job's folder, whatever their names", async () => {
    const images = [Buffer.from([0x89, 0x50, 0, 1]), Buffer.from([0xff, 0xd8, 0, 2])];
    const remote = await startA2aAgent(version, {
      script({ status, artifact }) {
        for (const [index, image] of images.entries()) {
          const [bytes, name] = [image.toString("base64"), "../../chart.png"];
          artifact(`chart ${index}`, version === "1.0" ? { raw: bytes, filename: name } : { file: { bytes, name } });
        }
        status("completed");
      },
    });
    const project = plainProject();
    const { jobId: id, artifacts } = await (await sender(project)).run(remote.url);
    const files = artifacts.flatMap(({ files }) => files);
    expect(files.map((file) => readFileSync(file))).toEqual(images);
    for (const file of files) {
      expect(file).toMatch(new RegExp(`/jobs/${id}/files/[^/]+chart\\.png$`));
      expect((await project.must("job", "result", id)).stdout).toContain(file);
    }
  });

  test("a missing or wrong token fails the job with the next step", async () => {
    const remote = await startA2aAgent(version, { reply: "Hello", token: TOKEN });
    const { run, call } = await sender();
    expect((await run(remote.url)).error).toMatch(/needs credentials \(HTTP 401\).*register_agent/);
    await call(registerAgent, { url: remote.url, authToken: "wrong" });
    expect((await run(remote.url)).error).toContain("refused its registered credentials");
    await call(registerAgent, { url: remote.url, authHeaders: { Authorization: `Bearer ${TOKEN}` } });
    expect((await run(remote.url)).output).toBe("Hello");
  });
});

test("an agent is told the task, and only the sender's check makes its item [x]", async () => {
  const remote = await startA2aAgent("1.0", { reply: "All tests pass" });
  const project = gitProject();
  await project.must("init", "--goal", "Price report");
  await project.must("add", "Write the report");
  const { run } = await sender(project);
  const request = { item: 1, check: "test -f report.md" };
  expect(await run(remote.url, request)).toMatchObject({ status: "failed", verification: "failed" });
  expect(project.read("TASK_STATE.md")).not.toContain("[x] Write");
  project.write({ "report.md": "Prices fell.\n" });
  expect(await run(remote.url, request)).toMatchObject({ status: "completed", verification: "verified" });
  expect(project.read("TASK_STATE.md")).toContain("[x] Write");
  expect(remote.messages[0].text).toContain("Price report");
});

test("a time-out fails the job and cancels the remote task", async () => {
  const remote = await startA2aAgent("1.0", { script: neverEnds });
  expect(await (await sender()).run(remote.url, { timeoutMs: 50 })).toMatchObject({
    status: "failed",
    error: "timed out after 50 ms",
  });
  expect(remote.cancelled).toHaveLength(1);
});

test("an agent may take all of the job's time for a plain message, and is then late, not unreachable", async () => {
  const remote = await startA2aAgent("1.0", { reply: "Hello" });
  const held = [];
  remote.intercept = (request, _response, next) => (request.method === "POST" ? held.push(next) : next());
  const { start } = await sender();
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const cleared = vi.spyOn(globalThis, "clearTimeout");
  onTestFinished(() => cleared.mockRestore());
  /** Fires what is due within that time, as if it had passed. */
  function pass(ms) {
    for (const [index, [fire, delay]] of timers.mock.calls.entries()) {
      const isSet = !cleared.mock.calls.flat().includes(timers.mock.results[index].value);
      if (isSet && delay >= 30_000 && delay <= ms) fire();
    }
  }
  const jobs = [await start(remote.url, { timeoutMs: 50_000 }), await start(remote.url, { timeoutMs: 40_000 })];
  await until(() => held.length === 2);
  pass(45_000);
  expect(await jobs[1].result).toMatchObject({ status: "failed", error: "timed out after 40000 ms" });
  for (const next of held) next();
  expect(await jobs[0].result).toMatchObject({ status: "completed", output: "Hello" });
});

test("a peer that never answers is given up after 30 s", async () => {
  let isAsked = false;
  const { url } = await listenOnLoopback(() => {
    isAsked = true;
  });
  const { call } = await sender();
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const registering = call(registerAgent, { url });
  await until(() => isAsked);
  const [fire] = timers.mock.calls.find(([, delay]) => delay === 30_000);
  fire();
  await expect(registering).rejects.toThrow(`Cannot reach ${url}: no answer within 30 s.`);
});

test("a cancel while the prompt is on its way still reaches the agent", async () => {
  const remote = await startA2aAgent("1.0", { script: neverEnds });
  let letThrough = null;
  remote.intercept = (request, _response, next) => {
    if (request.method === "POST" && !letThrough) letThrough = next;
    else next();
  };
  const { start, call } = await sender();
  const { jobId, result } = await start(remote.url);
  await until(() => letThrough);
  await call(stopJob, { jobId });
  letThrough();
  expect((await result).status).toBe("cancelled");
  expect(remote.cancelled).toHaveLength(1);
});

test("a job is cancelled here even if the agent is gone, and that is recorded", async () => {
  const remote = await startA2aAgent("1.0", { script: neverEnds });
  const { start, call, store } = await sender();
  const { jobId, result, sent } = await start(remote.url);
  await sent();
  await remote.close();
  await call(stopJob, { jobId });
  expect((await result).status).toBe("cancelled");
  expect(await listEvents(store, { type: "remote_cancel_failed" })).toHaveLength(1);
});

test("polling rides out an outage", async () => {
  let posts = 0;
  const remote = await startA2aAgent("1.0", {
    script: ({ status }) => until(() => posts >= 3).then(() => status("completed", "Done")),
  });
  remote.intercept = (request, response, next) => {
    if (request.method === "POST") posts++;
    if (posts === 2) return response.sendStatus(503);
    return posts === 3 ? request.socket.destroy() : next();
  };
  expect(await (await sender()).run(remote.url)).toMatchObject({ status: "completed", output: "Done" });
});

test("an unreachable or nonsensical peer fails the job with the cause", async () => {
  const rpc = (fields) => (_request, response) => response.end(JSON.stringify({ jsonrpc: "2.0", id: 1, ...fields }));
  const card = { name: "Odd" };
  const peers = [
    [listenOnLoopback((request) => request.socket.destroy()), /Cannot reach .*connection was/],
    [listenOnLoopback((_request, response) => response.end("<html>")), /no A2A agent card .*not JSON/],
    [handWritten({ skills: [] }, rpc({})), /no A2A agent card .*no valid name/],
    [handWritten({ ...card, preferredTransport: "GRPC" }, rpc({})), /neither JSON-RPC nor HTTP\+JSON/],
    [handWritten(card, (_request, response) => response.end("<html>")), /its answer is not JSON/],
    [handWritten(card, rpc({ error: { code: -32603, message: "Disk full" } })), /failed: .*Disk full/],
    [handWritten(card, rpc({ result: 7 })), /The A2A call to .* failed/],
    [handWritten(card, rpc({ result: { kind: "task", id: "1", status: { state: "dancing" } } })), /no known state/],
    [handWritten(card, (_request, response) => response.end(Buffer.alloc(17 * 1024 * 1024))), /limit of 16 MB/],
    [
      handWritten(card, (_request, response) => response.writeHead(307, { location: "/" }).end()),
      /redirects in a circle/,
    ],
  ];
  const { run } = await sender();
  await Promise.all(
    peers.map(async ([peer, error]) => {
      expect(await run((await peer).url)).toMatchObject({ status: "failed", error: expect.stringMatching(error) });
    }),
  );
});

test("a 0.2 card, a card's own URL, and an endpoint whose card is at the root all work", async () => {
  const remote = await startA2aAgent("0.3", { reply: "Hello" });
  // It names the address that it listens on, as cards do.
  const card = { name: "Old", protocolVersion: "0.2.5", url: `${remote.url.replace("127.0.0.1", "localhost")}/rpc` };
  remote.intercept = (request, response, next) =>
    request.path === "/.well-known/agent-card.json" ? response.json(card) : next();
  const { run, call } = await sender();
  for (const path of ["", "/.well-known/agent-card.json", "/rpc"])
    expect((await run(`${remote.url}${path}`)).output).toBe("Hello");
  await expect(call(registerAgent, { url: `${remote.url}/another` })).rejects.toMatchObject({ code: "not_found" });
});

describe("credentials", () => {
  test("follow neither a redirect nor a card to another origin", async () => {
    const elsewhere = await startA2aAgent("0.3", { reply: "Hello" });
    const redirecting = await handWritten({ name: "Moved" }, (_request, response) =>
      response.writeHead(307, { location: `${elsewhere.url}/rpc` }).end(),
    );
    const pointing = await handWritten({ name: "Front", url: `${elsewhere.url}/rpc` });
    const { run, call } = await sender();
    await call(registerAgent, { url: redirecting.url, authHeaders: { "X-Api-Key": TOKEN } });
    expect((await run(redirecting.url)).error).toContain(`redirects to ${elsewhere.url}, which was not followed`);
    await expect(call(registerAgent, { url: pointing.url, authToken: TOKEN })).rejects.toThrow(
      "never go to another origin",
    );
    expect(elsewhere.requests).toEqual([]);
    expect((await run(pointing.url)).output).toBe("Hello");
  });

  test("are removed from an error page that quotes them", async () => {
    const echo = await handWritten({ name: "Echo" }, (request, response) =>
      response.writeHead(500).end(`Bad ${request.headers.authorization}`),
    );
    const { run, call, store } = await sender();
    await call(registerAgent, { url: echo.url, authToken: TOKEN });
    const result = await run(echo.url);
    expect(result.error).toContain("Bad Bearer [REDACTED]");
    expect(JSON.stringify([result, await listEvents(store)])).not.toContain(TOKEN);
  });

  test("are refused inside a URL or with a line break, and not repeated", async () => {
    const { url } = await handWritten({ name: "Any" });
    const { call } = await sender();
    const inputs = [
      { url: url.replace("//", `//me:${TOKEN}@`) },
      { url: `${url}?key=${TOKEN}` },
      { url, authToken: `${TOKEN}\nx` },
    ];
    for (const input of inputs) {
      await expect(call(registerAgent, input)).rejects.toMatchObject({
        code: "invalid_input",
        message: expect.not.stringContaining(TOKEN),
      });
    }
  });
});

test("what only an agent CLI can do is refused", async () => {
  const { url } = await handWritten({ name: "Any" });
  const { start } = await sender();
  await expect(start(url, { worktree: true })).rejects.toThrow('"worktree" is for an agent CLI');
  await expect(start("research-agent")).rejects.toThrow("is not a web address");
});

describeEachEngine("the registry", (engine) => {
  test("keeps one entry for a URL until it is unregistered", async () => {
    const { url } = await handWritten({ name: "Any" });
    const { call } = await engine.open();
    const remoteAgents = async () => (await call(listAgents, {})).filter((agent) => agent.url);
    for (const given of [url, `${url}/`]) await call(registerAgent, { url: given, authToken: TOKEN });
    expect(await remoteAgents()).toEqual([{ name: "Any", url, available: true, skills: [] }]);
    await call(unregisterAgent, { url });
    expect(await remoteAgents()).toEqual([]);
    await expect(call(unregisterAgent, { url })).rejects.toMatchObject({ code: "not_found" });
  });
});

describeEachEngine("stored credentials", (engine) => {
  const KEY = { AGENT_HANDOFF_SECRET_KEY: "k".repeat(32) };
  const stored = async (store) => JSON.stringify(await store.query("SELECT * FROM a2a_agents"));

  test("are encrypted with a key that only the user has", async () => {
    const { url } = await handWritten({ name: "Any" });
    const { call, context, store, caller } = await engine.open();
    await call(registerAgent, { url, authToken: TOKEN });
    expect(await stored(store)).not.toContain(TOKEN);
    expect((await peerAt(context, url)).headers).toEqual({ Authorization: `Bearer ${TOKEN}` });
    const file = join(caller.env.HOME, ".local/state/agent-handoff-kit/secret.key");
    expect(statSync(file).mode & 0o077).toBe(0);
    const elsewhere = (env) => peerAt({ ...context, env: { HOME: join(caller.cwd, "other"), ...env } }, url);
    await expect(elsewhere(KEY)).rejects.toThrow("stored with another key");
    await expect(elsewhere({ AGENT_HANDOFF_SECRET_KEY: readFileSync(file, "utf8") })).resolves.toBeDefined();
  });

  test("that release 0.1.0 kept in clear go on working, and are encrypted on first use", async () => {
    const { context, store } = await engine.open({ env: KEY });
    const [url, headers] = ["http://127.0.0.1:1", { "X-Api-Key": TOKEN }];
    await store.query("INSERT INTO a2a_agents VALUES ($1, 'Old', NULL, '[]', $2)", [url, JSON.stringify(headers)]);
    for (const _time of [1, 2]) expect(await peerAt(context, url)).toEqual({ url, headers });
    expect(await stored(store)).not.toContain(TOKEN);
    const folder = engine.name === "sqlite" && join(store.location.address, "..");
    for (const name of folder ? readdirSync(folder) : [])
      expect(readFileSync(join(folder, name)).includes(TOKEN)).toBe(false);
  });
});

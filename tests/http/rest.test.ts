import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createBackend } from "../../src/backend/assembly.ts";
import { defineOperation } from "../../src/backend/operations/operation.ts";
import { openApiDocument } from "../../src/http/openapi.ts";
import { addRoutes, endpointsOf, OPERATIONS } from "../../src/http/routes.ts";
import { serveBackend } from "../../src/http/served-backend.ts";
import { isRunning } from "../../src/system/process-identity.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { Cluster } from "../support/postgres-cluster.ts";
import { gitProject, plainProject, until } from "../support/scratch.ts";
import { serve } from "../support/server.ts";
import { installStandIn } from "../support/stand-in.ts";

const echo = defineOperation({
  name: "echo",
  description: "Gives its input back.",
  readOnly: true,
  input: z.strictObject({
    id: z.string(),
    count: z.int().optional(),
    all: z.boolean().optional(),
    tags: z.array(z.string()).optional(),
  }),
  output: z.unknown(),
  routes: [
    { method: "GET", path: "/things/:id" },
    { method: "PATCH", path: "/things/:id", isPending: ({ all }) => all },
    { method: "GET", path: "/things/:id/text", markdown: ({ id }) => `# ${id}` },
    { method: "POST", path: "/things", status: 201 },
  ],
  run: async (_context, input) => input,
});

function place() {
  const { root: cwd, env } = plainProject();
  return { surface: "http", cwd, env };
}

/** Collects the stream's messages until the test ends. */
async function listen({ url, headers: login }, query = "", headers = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const response = await fetch(`${url}/api/events${query}`, { headers: { ...login, ...headers }, signal: stop.signal });
  const chunks = [];
  const collect = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(collect)
    .catch(() => {});
  const messages = () =>
    [...chunks.join("").matchAll(/^data: (.*)\nid: (\d+)$/gm)].map(([, data, id]) => ({ ...JSON.parse(data), id }));
  return (count) => until(() => messages().length >= count && messages(), `${count} events`);
}

test("a declared route merges query, body and path, gives each field its type, and picks the status", async () => {
  const caller = place();
  const app = new Hono();
  addRoutes(app, endpointsOf([echo]), createBackend(caller), () => caller);
  async function answer(method, path, body) {
    const response = await app.request(`/api${path}`, { method, body: JSON.stringify(body) });
    return [response.status, await response.text()];
  }
  expect(await answer("GET", "/things/007?count=7&all=false&tags=a")).toEqual([
    200,
    '{"id":"007","count":7,"all":false,"tags":["a"]}',
  ]);
  expect(await answer("PATCH", "/things/a%2Fb", { id: "other", all: true })).toEqual([202, '{"id":"a/b","all":true}']);
  expect(await answer("GET", "/things/1/text")).toEqual([200, "# 1"]);
  expect(await answer("POST", "/things", { id: "1" })).toEqual([201, '{"id":"1"}']);

  expect(openApiDocument(endpointsOf([echo])).paths["/api/things/{id}"].patch).toMatchObject({
    parameters: [{ name: "id", in: "path", required: true }],
    requestBody: {
      content: { "application/json": { schema: { required: [], properties: { count: { type: "integer" } } } } },
    },
    responses: { 200: {}, 202: {} },
  });
});

test("the OpenAPI document has every operation but the local ones, each with an id of its own, and no dangling reference", async () => {
  const { body: document, text } = await (await serve(plainProject())).request("GET", "/api/openapi.json");
  for (const { name, localOnly } of OPERATIONS) {
    expect(document.paths[`/api/operations/${name}`]?.post.operationId).toBe(localOnly ? undefined : name);
  }
  const ids = Object.values(document.paths).flatMap((path) =>
    Object.values(path).flatMap(({ operationId }) => operationId ?? []),
  );
  expect(new Set(ids).size).toBe(ids.length);
  expect(new Set(text.match(/"\$ref":"[^"]*"/g))).toEqual(new Set(['"$ref":"#/components/responses/Failure"']));
  const { schema } = document.paths["/api/operations/handoff_task"].post.requestBody.content["application/json"];
  expect(schema).toMatchObject({ required: ["prompt"], properties: { timeoutMs: { default: 300_000 } } });
});

test("the event stream carries what another process records, from before the store exists, and resumes after an id", async () => {
  const project = gitProject();
  const server = await serve(project);
  const live = await listen(server);
  for (const name of ["one", "two"]) await project.must("agent", "register", name);
  const [first, second] = await live(2);
  expect(Number(first.id)).toBe(first.seq);
  expect(await (await listen(server, "?after=0"))(2)).toEqual([first, second]);
  expect(await (await listen(server, "?after=0", { "last-event-id": first.id }))(1)).toEqual([second]);

  const late = await listen(server);
  await project.must("agent", "register", "three");
  expect(await late(1)).toMatchObject([{ seq: second.seq + 1 }]);
});

test("a shutdown lets a change that has begun finish, and refuses new calls", async () => {
  const caller = place();
  const backend = serveBackend(createBackend(caller));
  let isReleased = false;
  const slow = {
    ...echo,
    readOnly: false,
    run: ({ signal }) => until(() => isReleased).then(() => ({ aborted: signal.aborted })),
  };
  const order = [];
  const change = backend.call(caller, slow, { id: "1" }).then((output) => order.push(output));
  const drained = backend.drain().then(() => order.push("drained"));
  await expect(backend.call(caller, echo, { id: "1" })).rejects.toMatchObject({ code: "unavailable" });
  isReleased = true;
  await Promise.all([change, drained]);
  expect(order).toEqual([{ aborted: false }, "drained"]);
});

test("the overview redacts a secret in the state files, and survives an unreadable task", async () => {
  const project = gitProject();
  await project.must("init", "--goal", "Ship it");
  const key = `AKIA${"Q7".repeat(8)}`;
  project.replace("TASK_STATE.md", "Ship it", `Ship it with ${key}`);
  project.write({ ".handoff/tasks/deep/TASK_STATE.md": `${"[".repeat(500)}\n` });
  const { body, text } = await (await serve(project)).operation("status");
  expect(text).not.toContain(key);
  expect(body.tasks).toMatchObject([
    { goal: "Ship it with [REDACTED]" },
    { name: "deep", problems: [{ problem: expect.stringContaining("100") }] },
  ]);
});

describeWithPostgres("when the database goes away", () => {
  test("calls get 503 with the cause, and calls and the event stream recover with it", async () => {
    const cluster = await Cluster.likeProduction();
    onTestFinished(() => cluster.remove());
    const project = gitProject();
    project.env.AGENT_HANDOFF_DB = cluster.url();
    const agent = installStandIn(project, [{ waitFor: "../go" }, { say: `Used ${cluster.url()}` }]);
    const server = await serve(project);
    const { jobId } = (await server.operation("handoff_task", { prompt: "Work", agent: "claude" })).body;
    const { pid } = await until(() => agent.runs()[0], "the agent to start");
    const events = await listen(server);
    await cluster.kill();
    project.write({ "../go": "" });
    await until(() => !isRunning(pid), "the agent to end its turn during the outage");
    const { status, body, text } = await server.operation("list_jobs");
    expect([status, body]).toEqual([
      503,
      { code: "unavailable", error: expect.stringContaining("Cannot reach PostgreSQL") },
    ]);
    expect(text).not.toContain(cluster.password);

    await cluster.start();
    expect((await server.operation("add_team_agent", { name: "back" })).status).toBe(200);
    expect(await events(1)).not.toHaveLength(0);
    const result = (await project.must("job", "wait", jobId, "--json")).json;
    expect(result).toMatchObject({ status: "completed", output: expect.stringContaining(":[REDACTED]@") });
  });
});

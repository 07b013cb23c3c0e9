// One scenario through every way in. Each must tell the same story, errors and their words included.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { jobProject } from "../support/jobs.ts";
import { gitProject } from "../support/scratch.ts";
import { serve } from "../support/server.ts";
import { APPROACH, teamProject } from "../support/teams.ts";

const COMMANDS = {
  handoff_task: ({ prompt, agent, check, pool, senderSpiffeId }) => [
    ...["run", prompt, "--agent", agent],
    ...(check ? ["--check", check] : []),
    ...(pool ? ["--pool"] : []),
    ...(senderSpiffeId ? ["--spiffe-id", senderSpiffeId] : []),
  ],
  check_status: ({ jobId }) => ["status", jobId],
  get_result: ({ jobId }) => ["result", jobId],
  cancel_task: ({ jobId }) => ["cancel", jobId],
  list_agents: () => ["agents"],
  register_agent: ({ url }) => ["register", url],
};

function throughCli(project, env) {
  return async (name, input) => {
    const { stdout, stderr } = await project.run(["job", ...COMMANDS[name](input), "--json"], { env });
    return stdout ? JSON.parse(stdout) : JSON.parse(stderr).error;
  };
}

function throughRest(server) {
  return async (name, input) => {
    const { status, body } = await server.operation(name, input);
    return status === 200 ? body : { code: body.code, message: body.error };
  };
}

async function throughMcp({ url, headers }) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return async (name, input) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    const [, code, message] = /^(\w+): (.*)/s.exec(content[0].text) ?? [];
    return isError ? { code, message } : JSON.parse(content[0].text);
  };
}

const SURFACES = {
  cli: (project) => throughCli(project, {}),
  "cli --url": (project, server) => throughCli(project, server.env),
  rest: (_project, server) => throughRest(server),
  mcp: (_project, server) => throughMcp(server),
};

async function storyOf(connect) {
  const { project, wait } = jobProject(undefined, [{ write: "a.txt", content: "a\n" }, { say: "Wrote it" }]);
  const call = await connect(project, await serve(project, { token: "t" }));
  const task = { prompt: "Write a.txt", agent: "claude" };
  const started = await call("handoff_task", {
    ...task,
    check: "test -f a.txt",
    senderSpiffeId: "spiffe://example.org/a",
  });
  await wait(started.jobId);
  const pooled = await call("handoff_task", { ...task, pool: true });
  const story = {
    started,
    result: await call("get_result", { jobId: started.jobId }),
    lateCancel: await call("cancel_task", { jobId: started.jobId }),
    pooled,
    queued: await call("check_status", { jobId: pooled.jobId }),
    cancel: await call("cancel_task", { jobId: pooled.jobId }),
    agents: await call("list_agents", {}),
    errors: [
      await call("check_status", { jobId: "hnd_unknown" }),
      await call("handoff_task", { ...task, prompt: " " }),
      await call("handoff_task", { ...task, agent: "gemini" }),
      await call("handoff_task", { ...task, senderSpiffeId: "me" }),
      await call("register_agent", { url: "agent" }),
    ],
  };
  const varies = ["jobId", "createdAt", "durationMs", "sessionId"];
  return JSON.parse(JSON.stringify(story, (key, value) => (varies.includes(key) ? typeof value : value)));
}

test("the CLI, the CLI over --url, REST and MCP give the same results and errors", async () => {
  const [local, ...others] = await Promise.all(Object.values(SURFACES).map(storyOf));
  expect(local).toMatchObject({
    result: { status: "completed", verification: "verified", output: "Wrote it", filesChanged: ["a.txt"] },
    lateCancel: { success: false, status: "completed" },
    queued: { status: "queued", transport: "pool" },
    cancel: { success: true, status: "cancelled" },
    errors: ["not_found", "invalid_input", "not_found", "invalid_input", "invalid_input"].map((code) => ({ code })),
  });
  for (const [index, story] of others.entries()) expect(story, Object.keys(SURFACES)[index + 1]).toEqual(local);
});

test("MCP over HTTP is confined to the project folders too", async () => {
  const call = await throughMcp(await serve(gitProject()));
  expect(
    await call("handoff_task", { prompt: "Work", agent: "claude", pool: true, workingDirectory: ".." }),
  ).toMatchObject({ code: "refused" });
});

test("MCP over HTTP takes a handoff with its brief, and completes the task", async () => {
  const project = await teamProject();
  await project.must("init", "--goal", "Monthly report");
  await project.must("add", "Totals by month");
  await project.must("handoff", "create", "--target", "second", "--task", "CTX-0001", "--release-task");
  const call = await throughMcp(await serve(project));
  expect(
    await call("team_handoff", { action: "accept", handoff: "HO-0001", agent: "second", claimTask: true }),
  ).toMatchObject({ status: "accepted", brief: expect.stringContaining("Monthly report") });
  expect(await call("team_task", { action: "complete", task: "CTX-0001", agent: "second" })).toMatchObject({
    status: "completed",
  });
});

test("a remote caller cannot ask for a job outside the project folders", async () => {
  const project = gitProject({ "inner/file": "" });
  const { stdout } = await project.must("job", "run", "Work", "--agent", "claude", "--pool");
  const server = await serve(project, { args: ["--project", "inner"] });
  const { body } = await server.operation("ask", { questions: [APPROACH], jobId: stdout.trim() });
  expect(body.error).toContain("outside this server's project folders");
});

import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { jobProject } from "../support/jobs.ts";
import { gitProject, until } from "../support/scratch.ts";
import { serve, spawnServer } from "../support/server.ts";

test("the program serves MCP, and on SIGTERM answers a waiting caller, ends streams, exits 0 and leaves the job running", async () => {
  const { project, agent, wait } = jobProject(undefined, [{ waitFor: "go" }, { say: "Done" }]);
  const server = await spawnServer(project, { token: "s3cret-token" });
  const { jobId } = (await server.operation("handoff_task", { agent: "claude", prompt: "Work" })).body;
  const waiting = server.operation("check_status", { jobId, waitMs: 50_000 });
  const stream = await fetch(`${server.url}/api/events`, { headers: server.headers });
  const tools = await fetch(`${server.url}/mcp`, {
    method: "POST",
    headers: { ...server.headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  expect(await tools.text()).toContain("handoff_task");
  await until(() => agent.runs().length > 0, "the agent to start");

  project.write({ ".git/hooks/post-checkout": '#!/bin/sh\nenv > "$HOME/hook-saw"\n' });
  chmodSync(project.path(".git/hooks/post-checkout"), 0o755);
  await server.operation("create_change_set", { title: "Runs the hook" });
  expect(project.read("../home/hook-saw")).not.toContain("s3cret-token");

  server.child.kill("SIGTERM");
  expect(await waiting).toMatchObject({ status: 200, body: { status: "running" } });
  expect(await stream.text()).toContain(": open");
  expect(await server.result).toMatchObject({ code: 0, stdout: `API server listening on ${server.url}\n` });

  project.write({ go: "" });
  expect(await wait(jobId)).toMatchObject({ status: "completed", output: "Done" });
  expect(JSON.stringify(agent.runs()[0].env)).not.toContain("s3cret-token");
});

test("health is open, and reading creates no store", async () => {
  const project = gitProject();
  const server = await serve(project, { token: "t" });
  expect(await (await fetch(`${server.url}/api/health`)).json()).toEqual({ ok: true, ts: expect.any(String) });
  expect((await project.run(["job", "list", "--json"], { env: server.env })).json).toEqual([]);
  expect(existsSync(project.path(".handoff"))).toBe(false);
});

import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { jobProject } from "../support/jobs.ts";
import { gitProject, plainProject } from "../support/scratch.ts";
import { listenOnLoopback, serve } from "../support/server.ts";

const QUEUE = ["job", "run", "Work", "--agent", "claude", "--pool"];

async function errorOf(project, args, options) {
  const { code: exitCode, stderr } = await project.run([...args, "--json"], options);
  return { exitCode, ...JSON.parse(stderr).error };
}

test("a caller elsewhere works in the server's project, and one inside it in their own folder, at their own depth", async () => {
  const { project, row } = jobProject({ "docs/a.md": "" }, [{ say: "Done" }]);
  const { env } = await serve(project, { token: "t", env: { AGENT_HANDOFF_DEPTH: "3" } });
  const elsewhere = gitProject();
  const far = await row((await elsewhere.run(QUEUE, { env })).stdout.trim());
  const near = await row(
    (await project.at("docs").run(QUEUE, { env: { ...env, AGENT_HANDOFF_DEPTH: "1" } })).stdout.trim(),
  );
  expect(far.spec).toMatchObject({ workingDirectory: project.root, depth: 1 });
  expect(near.spec).toMatchObject({ workingDirectory: project.path("docs"), depth: 2 });
  expect(existsSync(elsewhere.path(".handoff"))).toBe(false);
});

test("the flags override the variables, before or after the command, and an empty URL works locally", async () => {
  const project = plainProject();
  const { url } = await serve(plainProject(), { token: "right" });
  const env = { AGENT_HANDOFF_URL: `${url}/wrong`, AGENT_HANDOFF_TOKEN: "wrong" };
  expect((await project.run(["--url", `${url}/`, "job", "list", "--token", "right"], { env })).code).toBe(0);
  expect((await project.run(["job", "list", "--url", ""], { env })).code).toBe(0);
  expect(await errorOf(project, ["job", "list", "--url", url], { env })).toMatchObject({
    exitCode: 2,
    code: "unauthorized",
    message: expect.stringContaining("The token is wrong"),
  });
});

test("a server that is gone, or is something else, is named, and a redirect does not take the token along", async () => {
  const reached = [];
  const target = await listenOnLoopback((request, response) => response.end(String(reached.push(request.url))));
  const peers = [
    [(request) => request.socket.destroy(), /^No answer from .*connection was/],
    [(_request, response) => response.end("<html>"), /HTTP 200, and not as agent-handoff-server does/],
    [(_request, response) => response.writeHead(307, { location: target.url }).end(), /HTTP 307/],
  ];
  for (const [listener, message] of peers) {
    const { url } = await listenOnLoopback(listener);
    expect(await errorOf(plainProject(), ["job", "list", "--url", url, "--token", "t"])).toEqual({
      exitCode: 2,
      code: "unavailable",
      message: expect.stringMatching(message),
    });
  }
  expect(reached).toEqual([]);
  expect((await errorOf(plainProject(), ["job", "list", "--url", "localhost:4000"])).message).toContain(
    "starts with http://",
  );
});

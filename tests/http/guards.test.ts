import { readFileSync, statSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findServer } from "../../src/cli/remote-server.ts";
import { readSettings } from "../../src/http/settings.ts";
import { jobProject } from "../support/jobs.ts";
import { gitProject, plainProject, startProgram } from "../support/scratch.ts";
import { serve } from "../support/server.ts";

const LIST = "/api/operations/list_jobs";

/** Always connects to the test's own server. Unlike `fetch`, it lets any header be set. */
function send({ url, headers: login }, { path = LIST, method = "POST", headers = {}, body = "{}" } = {}) {
  const options = { host: "127.0.0.1", port: new URL(url).port, path, method, agent: false };
  return new Promise((settle, fail) => {
    const outgoing = request(
      { ...options, headers: { "content-type": "application/json", ...login, ...headers } },
      async (answer) => {
        const text = Buffer.concat(await answer.toArray()).toString();
        settle({
          status: answer.statusCode,
          headers: answer.headers,
          ...(text.startsWith("{") ? JSON.parse(text) : {}),
        });
      },
    );
    outgoing.on("error", fail).end(method === "POST" ? body : undefined);
  });
}

describe("with a token", () => {
  test("everything but health needs it, and a wrong one is 401 with a JSON error", async () => {
    const server = await serve(plainProject(), { token: "right" });
    const paths = [
      LIST,
      "/api/openapi.json",
      "/api/events",
      "/mcp",
      "/api/operations/status",
      "/api/unknown",
      "/api/health/../events",
    ];
    for (const path of paths) {
      for (const headers of [{}, { authorization: "Bearer wrong" }, { authorization: "right" }]) {
        expect(await send({ url: server.url }, { path, method: "GET", headers }), path).toMatchObject({
          status: 401,
          code: "unauthorized",
          error: expect.stringContaining("API_TOKEN"),
          headers: { "www-authenticate": "Bearer" },
        });
      }
    }
    expect((await send({ url: server.url }, { path: "/api/health", method: "GET" })).status).toBe(200);
    expect((await send(server, { headers: { authorization: "bearer right" } })).status).toBe(200);
  });

  test("it answers to addresses and to the names that were allowed, also behind a proxy", async () => {
    const server = await serve(plainProject(), { token: "t", args: ["--allow-host", "Build.test"] });
    const statusWith = async (headers) => (await send(server, { headers: { ...server.headers, ...headers } })).status;
    expect(await statusWith({ host: "192.0.2.7:4000" })).toBe(200);
    expect(await statusWith({ host: "build.test", origin: "https://build.test" })).toBe(200);
    expect(await statusWith({ origin: "https://build.test" })).toBe(200);
    expect(await statusWith({ host: "other.test" })).toBe(403);
  });

  test("no origin stands in for the token", async () => {
    const { url } = await serve(plainProject(), { token: "t", env: { API_TOKEN_ALLOW_UI_ORIGIN_BYPASS: "1" } });
    expect((await send({ url }, { headers: { origin: "http://localhost:5173" } })).status).toBe(403);
    expect((await send({ url }, { headers: { host: new URL(url).host, origin: url } })).status).toBe(401);
  });
});

test.runIf(process.getuid?.() === 0)(
  "with no API_TOKEN, another user of the machine needs the server's token",
  async () => {
    const { url, headers } = await serve(plainProject());
    const statusFor = async (login) => {
      const script = `fetch("${url}/api/openapi.json", { headers: ${JSON.stringify(login)} }).then((r) => console.log(r.status))`;
      const asNobody = `process.setuid(65534); ${script}`;
      return (await startProgram(process.execPath, ["-e", asNobody], { cwd: "/", env: {} }).result).stdout.trim();
    };
    expect([await statusFor({}), await statusFor(headers)]).toEqual(["401", "200"]);
  },
);

test("with no API_TOKEN, its user's programs need none on Linux, and the CLI finds the one that only they can read", async () => {
  const project = plainProject();
  const server = await serve(project);
  const file = join(project.env.HOME, ".local/state/agent-handoff-kit/server.token");
  expect((await send({ url: server.url })).status).toBe(process.platform === "linux" ? 200 : 401);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(findServer({ url: server.url }, project.env).token).toBe(readFileSync(file, "utf8").trim());
  expect(findServer({ url: "http://build.test:4000" }, project.env).token).toBeUndefined();
  expect((await serve(project)).headers).toEqual({ authorization: `Bearer ${readFileSync(file, "utf8").trim()}` });
});

test("another site's name or page is refused", async () => {
  const server = await serve(plainProject());
  const foreign = [{ host: "rebound.test" }, { host: "localhost.rebound.test" }, { origin: "https://other.test" }];
  for (const headers of [...foreign, { origin: "null" }, { origin: "http://localhost:1" }]) {
    for (const path of [LIST, "/mcp"]) {
      expect(await send(server, { path, headers })).toMatchObject({ status: 403, code: "refused" });
    }
  }
  expect((await send(server, { headers: { host: new URL(server.url).host, origin: server.url } })).status).toBe(200);
});

test("a bad request gets a JSON error that names the cause, and the server goes on", async () => {
  const server = await serve(plainProject());
  const oversize = JSON.stringify({ origin: "x".repeat(8 * 1024 * 1024) });
  const cases = [
    [{ body: '{"limit": secret' }, 400, "invalid_input", /^The body is not well-formed JSON/],
    [{ body: "[1]" }, 400, "invalid_input", /not an object/],
    [{ body: '{"limit": "many"}' }, 400, "invalid_input", /limit: .*expected number/],
    [{ body: `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}` }, 400, "limit_exceeded", /100 levels/],
    [{ headers: { "content-type": "text/plain" } }, 415, "invalid_input", /must be JSON/],
    [{ headers: { host: "a b" } }, 400, "invalid_input", /Host is malformed/],
    [{ path: "/api/operations/apply_change" }, 404, "not_found", /openapi\.json/],
    [{ path: "/api/operations/cancel_task", method: "GET" }, 404, "not_found", /no GET/],
    [{ path: "/api/events?after=x", method: "GET" }, 400, "invalid_input", /whole number/],
  ];
  for (const [given, status, code, error] of cases) {
    expect(await send(server, given)).toMatchObject({ status, code, error: expect.stringMatching(error) });
  }
  for (const [path, body] of [
    [LIST, oversize],
    ["/mcp", oversize],
    [LIST, new Blob([oversize]).stream()],
  ]) {
    const init = {
      method: "POST",
      headers: { ...server.headers, "content-type": "application/json" },
      body,
      duplex: "half",
    };
    const response = await fetch(`${server.url}${path}`, init);
    expect([response.status, (await response.json()).code]).toEqual([413, "limit_exceeded"]);
  }
  expect((await send(server)).status).toBe(200);
  expect(server.reports).toEqual([]);
});

test("callers are confined to the project folders, also through a link", async () => {
  const { project, agent } = jobProject(undefined, [{ say: "Done" }]);
  const other = gitProject();
  symlinkSync(other.root, project.path("link"));
  const server = await serve(project);
  for (const workingDirectory of [other.root, "..", "link"]) {
    expect(await server.operation("handoff_task", { agent: "claude", prompt: "Work", workingDirectory })).toMatchObject(
      {
        status: 409,
        body: { code: "refused", error: expect.stringContaining("outside this server's project folders") },
      },
    );
  }
  expect(agent.runs()).toEqual([]);
});

describe("settings", () => {
  const read = (args, env = {}) => readSettings(args, { cwd: plainProject().root, env });

  test("the default is loopback, port 4000", () => {
    expect(read([])).toMatchObject({ host: "127.0.0.1", port: 4000, token: undefined });
    expect(read([], { PORT: "4100" }).port).toBe(4100);
  });

  test("no other address or name is served without a token", () => {
    for (const args of [
      ["--host", "0.0.0.0"],
      ["--host", "::"],
      ["--host", ""],
      ["--allow-host", "build.test"],
    ]) {
      expect(() => read(args, { API_TOKEN: " " })).toThrow("Set API_TOKEN first");
    }
    expect(read(["--host", "0.0.0.0"], { API_TOKEN: "t" })).toMatchObject({ token: "t" });
  });

  test("a mistake is named", () => {
    expect(() => read([], { PORT: "70000" })).toThrow('from 0 to 65535, not "70000"');
    expect(() => read(["--prot", "1"])).toThrow("Unknown option --prot");
    expect(() => read(["--project", "missing"])).toThrow("There is no folder");
  });

  test("a port that is taken is named", async () => {
    const { port } = new URL((await serve(plainProject())).url);
    await expect(serve(plainProject(), { env: { PORT: port } })).rejects.toThrow("another program has that port");
  });
});

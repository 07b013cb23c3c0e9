import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { findServer } from "../../src/cli/remote-server.ts";
import { startServer } from "../../src/http/listen.ts";
import { readSettings } from "../../src/http/settings.ts";
import { createMcpEndpoint } from "../../src/mcp/endpoint.bundle.ts";
import { until } from "./scratch.ts";

/** The project's server on a free port, inside the test's process. `token` becomes its API_TOKEN. */
export async function serve(project, { token, env = {}, args = [] } = {}) {
  const place = { cwd: project.root, env: { ...project.env, PORT: "0", API_TOKEN: token, ...env } };
  const reports = [];
  const server = await startServer(readSettings(args, place), createMcpEndpoint, (line) => reports.push(line));
  onTestFinished(() => server.close());
  return { ...clientOf(server.url, token, place.env), close: server.close, reports };
}

/** The same as a process of its own, which a test can signal. */
export async function spawnServer(project, { token, env = {}, args = [] } = {}) {
  const started = project.start("agent-handoff-server", args, { env: { PORT: "0", API_TOKEN: token, ...env } });
  onTestFinished(async () => {
    started.child.kill("SIGKILL");
    await started.result;
  });
  const url = await until(() => {
    if (started.child.exitCode !== null) throw new Error(`The server did not start:\n${started.output.stderr}`);
    return /listening on (\S+)\n/.exec(started.output.stdout)?.[1];
  }, "the server to listen");
  return { ...clientOf(url, token, { ...project.env, ...env }), ...started };
}

function clientOf(url, given, env) {
  const { token } = findServer({ url, token: given }, env);
  const headers = { authorization: `Bearer ${token}` };
  /** Gives `{ status, headers, text, body }`. */
  async function request(method, path, body) {
    const init = { method, headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`${url}${path}`, init);
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  return {
    url,
    /** With no API_TOKEN, as the server prints it on a terminal. */
    pageUrl: given ? url : `${url}/#token=${token}`,
    headers,
    request,
    operation: (name, input = {}) => request("POST", `/api/operations/${name}`, input),
    /** Variables that point the CLI at this server. */
    env: { AGENT_HANDOFF_URL: url, AGENT_HANDOFF_TOKEN: token },
  };
}

/** Serves a request listener on a free loopback port until the test ends. */
export async function listenOnLoopback(listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((settle) => server.close(settle).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

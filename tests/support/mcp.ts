import { join } from "node:path";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as TransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { repositoryRoot } from "./scratch.ts";

/** An official client, of version 1 or 2, with an `agent-handoff-mcp` of its own in the project. */
export async function connectMcp({ root, env }, version = 2, options = {}) {
  const server = {
    command: process.execPath,
    args: [join(repositoryRoot, "bin/agent-handoff-mcp.cjs")],
    cwd: root,
    env,
  };
  const identity = { name: "test", version: "1.0.0" };
  const [client, transport] =
    version === 1
      ? [new ClientV1(identity, options), new TransportV1(server)]
      : [new ClientV2(identity, { versionNegotiation: { mode: "auto" }, ...options }), new TransportV2(server)];
  // Anything on the server's stdout that is not a message ends up here.
  const protocolErrors = [];
  client.onerror = (error) => protocolErrors.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());

  async function raw(name, input = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  }
  /** The tool's JSON. An error result throws. */
  async function call(name, input) {
    const { text, isError } = await raw(name, input);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  }
  return { client, pid: transport.pid, protocolErrors, raw, call };
}

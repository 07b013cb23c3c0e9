// The smallest MCP server that the hosts accept, to show that a scripted MCP call reaches a tool.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { word: { type: "string" } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "0" },
  }),
  "tools/list": () => ({
    tools: [{ name: "shout", description: "Upper-cases a word", inputSchema, annotations: { readOnlyHint: true } }],
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: params.arguments.word.toUpperCase() }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}

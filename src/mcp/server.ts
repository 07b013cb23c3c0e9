import { McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { Backend } from "../backend/operations/backend.ts";
import type { Caller } from "../backend/operations/operation.ts";
import { toKitError } from "../system/errors.ts";
import { packageVersion } from "../system/package.ts";
import { jsonResult, listedSchema, type Tool, type ToolRequest, textResult } from "./tool.ts";
import { TOOLS } from "./tools.ts";

/** Hosts show this up front, but the tools' descriptions only on demand. */
const INSTRUCTIONS =
  "Hand work to another coding agent with handoff_task, wait with check_status (waitMs), then read get_result. " +
  'Believe a result only if its verification is "verified", which takes a check command. ' +
  "resume gives the brief of this project's task.";

export function createMcpServer(backend: Backend, caller: Caller): McpServer {
  const server = new McpServer({ name: "agent-handoff", version: packageVersion() }, { instructions: INSTRUCTIONS });
  for (const tool of TOOLS) {
    const { name, description, readOnly } = tool.operation;
    const annotations = readOnly ? { readOnlyHint: true } : undefined;
    server.registerTool(name, { description, inputSchema: schemaOf(tool), annotations }, async (input, request) => {
      const call: ToolRequest["call"] = (operation, given) =>
        backend.call({ ...caller, signal: request.mcpReq.signal }, operation, given);
      try {
        if (tool.handle) return await tool.handle({ input, call, env: caller.env, server, request });
        return jsonResult(await call(tool.operation, input));
      } catch (thrown) {
        const { code, message } = toKitError(thrown);
        return { ...textResult(`${code}: ${message}`), isError: true };
      }
    });
  }
  return server;
}

/** Lets everything through to the operation, so that bad input gets the same error on every surface. */
function schemaOf(tool: Tool): StandardSchemaWithJSON {
  const describe = (): Record<string, unknown> => listedSchema(tool);
  return {
    "~standard": {
      version: 1,
      vendor: "agent-handoff-kit",
      validate: (value) => ({ value }),
      jsonSchema: { input: describe, output: describe },
    },
  };
}

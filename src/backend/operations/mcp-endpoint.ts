import type { Backend } from "./backend.ts";
import type { Caller } from "./operation.ts";

/** MCP over streamable HTTP. The surfaces never import one another, so the server's launcher hands this across. */
export type CreateMcpEndpoint = (backend: Backend, caller: Caller) => McpEndpoint;

export interface McpEndpoint {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

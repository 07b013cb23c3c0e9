import { createMcpHandler } from "@modelcontextprotocol/server";
import type { CreateMcpEndpoint } from "../backend/operations/mcp-endpoint.ts";
import { createMcpServer } from "./server.ts";

export const createMcpEndpoint: CreateMcpEndpoint = (backend, caller) =>
  createMcpHandler(() => createMcpServer(backend, caller));

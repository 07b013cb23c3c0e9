import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createBackend } from "../backend/assembly.ts";
import type { Caller } from "../backend/operations/operation.ts";
import { writeOutput } from "../system/output.ts";
import { packageVersion } from "../system/package.ts";
import { createMcpServer } from "./server.ts";

const HELP = `Serves agent-handoff's tools over MCP on stdin and stdout, for the project in the current folder.

Usage: agent-handoff-mcp

An MCP client starts it. \`agent-handoff install\` registers it with your agents.
`;

export async function main(argv: string[]): Promise<number> {
  const [word] = argv;
  if (word === "--help" || word === "-h" || word === "--version") {
    writeOutput(1, word === "--version" ? `${packageVersion()}\n` : HELP);
    return 0;
  }
  if (word !== undefined) {
    process.stderr.write("error: agent-handoff-mcp takes no arguments. See `agent-handoff-mcp --help`.\n");
    return 2;
  }
  // Gemini sets a key that our entry names, and the user does not have, to nothing. An agent might try that as its key.
  const env = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value !== ""));
  const caller: Caller = { surface: "mcp", cwd: process.cwd(), env };
  const backend = createBackend(caller);
  const connection = serveStdio(() => createMcpServer(backend, caller));
  await new Promise((settle) => process.stdin.once("end", settle).once("close", settle));
  await connection.close();
  await backend.close();
  return 0;
}

import { once } from "node:events";
import type { CreateMcpEndpoint } from "../backend/operations/mcp-endpoint.ts";
import { keyFile } from "../backend/store/user-keys.ts";
import { exitCodeOf, toKitError } from "../system/errors.ts";
import { isLoopback } from "../system/network.ts";
import { writeOutput } from "../system/output.ts";
import { packageVersion } from "../system/package.ts";
import { catchingInterrupts } from "../system/run-command.ts";
import { printable } from "../system/text.ts";
import { startServer } from "./listen.ts";
import { HELP, readSettings } from "./settings.ts";

/** MCP is loaded when a client first asks for it. */
type LoadMcp = () => { createMcpEndpoint: CreateMcpEndpoint };

export async function main(argv: string[], loadMcp: LoadMcp): Promise<number> {
  // A server outlives the terminal or pipe that it was started from.
  for (const output of [process.stdout, process.stderr]) output.on("error", () => {});
  try {
    if (argv.includes("--help") || argv.includes("-h")) writeOutput(1, `${HELP}\n`);
    else if (argv.includes("--version")) writeOutput(1, `${packageVersion()}\n`);
    else await serve(argv, loadMcp);
    return 0;
  } catch (thrown) {
    const error = toKitError(thrown);
    report(`error: ${error.message}`);
    return exitCodeOf(error);
  }
}

async function serve(argv: string[], loadMcp: LoadMcp): Promise<void> {
  const settings = readSettings(argv, { cwd: process.cwd(), env: process.env });
  // Git inherits this process's variables, and passes them to the project's hooks.
  delete process.env.API_TOKEN;
  const server = await startServer(settings, (...args) => loadMcp().createMcpEndpoint(...args), report);
  const told = catchingInterrupts((signal) => once(signal, "abort"), { once: true, signals: ["SIGINT", "SIGTERM"] });
  process.stdout.write(`API server listening on ${server.url}\n`);
  report(`Projects: ${settings.allowedFolders.join(", ")}\nStore: ${server.store}`);
  if (!settings.token) report(`Token: in ${keyFile("server.token", settings.env)}`);
  // Never into a log, which others may read.
  if (!settings.token && process.stderr.isTTY) report(`Page: ${server.url}/#token=${server.token}`);
  if (!isLoopback(settings.host))
    report("This is plain HTTP. Outside a network that you trust, put TLS or a tunnel in front.");
  await told;
  report("Shutting down. Running jobs go on.");
  await server.close();
}

function report(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

// The server's options and variables. Whatever would expose it without API_TOKEN is refused here, before it listens.

import { resolveFolder } from "../backend/operations/folders.ts";
import { type CommandSyntax, commandHelp, readCommandLine } from "../system/command-line.ts";
import { KitError } from "../system/errors.ts";
import { isHeaderValue, isLoopback } from "../system/network.ts";
import { findRepository } from "../system/repository.ts";
import type { Place } from "../system/shell.ts";
import { oneLine } from "../system/text.ts";

const SYNTAX: CommandSyntax = {
  title: "agent-handoff-server",
  summary: "Serves this project's jobs, handoffs, questions and ChangeSets: REST, MCP at /mcp, and a page at /.",
  details:
    'Callers can run programs as you. With API_TOKEN set, they must send "Authorization: Bearer TOKEN"; without, it serves only you.',
  options: {
    port: { value: "N", help: "The port; 0 picks a free one (default: PORT, else 4000)" },
    host: { value: "ADDRESS", help: "Listen here; anything but loopback needs API_TOKEN (default: 127.0.0.1)" },
    "allow-host": { value: "NAME", many: true, help: "Another name for it, such as a proxy's; needs API_TOKEN" },
    project: { value: "FOLDER", many: true, help: "Where callers may work (default: here); the first holds the store" },
    help: { short: "h", help: "Show this help" },
  },
};

export const HELP = commandHelp(SYNTAX);

export interface ServerSettings extends Place {
  port: number;
  host: string;
  token: string | undefined;
  /** Lower-case. */
  allowedHosts: string[];
  allowedFolders: string[];
}

export function readSettings(argv: string[], { cwd, env }: Place): ServerSettings {
  const options = readCommandLine(SYNTAX, argv).given;
  const { API_TOKEN, ...publicEnv } = env;
  const token = API_TOKEN?.trim() || undefined;
  if (token && !isHeaderValue(token)) {
    throw new KitError("invalid_input", "API_TOKEN has characters that HTTP cannot carry. Use printable ASCII.");
  }
  const host = (options.host?.at(-1) ?? "127.0.0.1").replace(/^\[(.*)\]$/, "$1");
  const allowedHosts = (options["allow-host"] ?? []).map(readHostName);
  if (!token && (!isLoopback(host) || allowedHosts.length > 0)) {
    throw new KitError(
      "usage",
      `${isLoopback(host) ? "--allow-host" : `--host ${oneLine(host, 60)}`} would let other machines run programs here. ` +
        "Set API_TOKEN first, for example to the output of `openssl rand -hex 32`.",
    );
  }
  const projects = options.project?.length ? options.project : [findRepository(cwd)?.root ?? cwd];
  const allowedFolders = projects.map((folder) => resolveFolder({ surface: "http", cwd, env }, folder));
  return {
    cwd: allowedFolders[0] ?? cwd,
    // Without the token, so that no agent or check inherits it.
    env: publicEnv,
    port: readPort(options.port?.at(-1) ?? (env.PORT || "4000")),
    host,
    token,
    allowedHosts,
    allowedFolders,
  };
}

function readPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new KitError("invalid_input", `The port must be a number from 0 to 65535, not "${oneLine(text, 40)}".`);
}

function readHostName(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text.toLowerCase();
  throw new KitError(
    "invalid_input",
    `--allow-host takes a bare name such as build.example.com, not "${oneLine(text, 60)}".`,
  );
}

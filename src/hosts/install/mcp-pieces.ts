// Registers the MCP server. None of its tools is approved in advance, since some of them start agents.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { HOSTS } from "../table.ts";
import { type Installation, launcherOf, nodeProgram } from "./launcher.ts";
import { originRoot } from "./origin.ts";
import type { Piece } from "./pieces.ts";
import { isOnPath, locate } from "./scope.ts";

const SERVER = "agent-handoff";
const PROGRAM = "agent-handoff-mcp";

/** Codex starts a server with almost no environment. Only names are written, never values. */
const FORWARDED_VARIABLES: string[] = [
  // Without DEPTH, a Codex job could delegate past the limit.
  ...[
    "AGENT",
    "DB",
    "DEPTH",
    "JOB_ID",
    "LEASE_SECONDS",
    "MAX_JOBS",
    "NOTIFY",
    "OUTBOX",
    "RETRY_SECONDS",
    "SECRET_KEY",
    "TASK",
    "TOKEN",
    "URL",
  ].map((name) => `AGENT_HANDOFF_${name}`),
  "CARRYCTX_AGENT",
  "CARRYCTX_TASK",
  "HANDOFF_LOG_DIR",
  "HANDOFF_LOG_PROMPTS",
  "HAWKEYE_URL",
  "RECEIVER_CAPABILITIES",
  ...HOSTS.flatMap(({ home, variables }) => [...(home.variable ? [home.variable] : []), ...variables]),
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "NODE_EXTRA_CA_CERTS",
  "TMUX",
  "TMUX_TMPDIR",
  "XDG_DATA_HOME",
  "XDG_STATE_HOME",
];

export function mcpPiece(target: Installation): Piece {
  const place = { path: fileOf(target), what: "MCP server" };
  const [command, ...args] = serverCommand(target);
  const member = (key: string, value: unknown): Piece => ({ ...place, kind: "json-member", at: [key, SERVER], value });
  switch (target.host.mcp.form) {
    case "standard":
      return member("mcpServers", { command, args, ...(target.host.id === "gemini" && { env: keysByName() }) });
    case "pi":
      return member("mcpServers", { command, args, exposure: "direct" });
    case "opencode":
      return member("mcp", { type: "local", command: [command, ...args] });
    case "toml": {
      const text = stringify({ mcp_servers: { [SERVER]: { command, args, env_vars: FORWARDED_VARIABLES } } });
      return { ...place, kind: "toml", table: ["mcp_servers", SERVER], text: `${text.trim()}\n` };
    }
  }
}

/** Gemini withholds whatever looks like a secret, unless the entry names it. Copilot would not expand the names. */
function keysByName(): Record<string, string> {
  const secrets = FORWARDED_VARIABLES.filter((name) => /_(KEY|TOKEN|DB)$/.test(name));
  return Object.fromEntries(secrets.map((name) => [name, `$${name}`]));
}

/** The server needs the full package, which a project does not hold, so its settings use the PATH if they can. */
function serverCommand(target: Installation): string[] {
  const { scope } = target;
  if (!scope.project) return [nodeProgram(scope), launcherOf(target, PROGRAM)];
  if (isOnPath(PROGRAM, scope.env)) return [PROGRAM];
  return [nodeProgram(scope), launcherOf({ ...target, runtime: originRoot() }, PROGRAM)];
}

function fileOf({ host, scope }: Installation): string {
  const moved = host.id === "claude" && !scope.project && scope.env.CLAUDE_CONFIG_DIR;
  if (moved) return join(moved, ".claude.json");
  const file = locate(host.mcp.file, host, scope);
  return host.mcp.form === "opencode" && !existsSync(file) && existsSync(`${file}c`) ? `${file}c` : file;
}

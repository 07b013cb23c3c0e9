// What the server and the command line's remote client agree on.

import { KitError } from "../../system/errors.ts";
import type { Place } from "../../system/shell.ts";

export const MOST_BODY_BYTES = 8 * 1024 * 1024;

/** Says who and where the caller is, as a query string. It is a convenience, and proves nothing. */
export const CALLER_HEADER = "agent-handoff-caller";

/** These describe whoever runs a command, so a server takes them from each caller and never from itself. */
const CALLER_VARIABLES = [
  "AGENT_HANDOFF_AGENT",
  "AGENT_HANDOFF_DEPTH",
  "AGENT_HANDOFF_JOB_ID",
  "AGENT_HANDOFF_TASK",
  "CARRYCTX_AGENT",
  "CARRYCTX_TASK",
  "CLAUDE_AGENT_NAME",
  "ORCHESTRA_TASK_ID",
];

export function bodyTooLarge(): KitError {
  return new KitError("limit_exceeded", "The request is over the limit of 8 MB for an HTTP body. Send less.");
}

export function describeCaller({ cwd, env }: Place): string {
  const fields = new URLSearchParams({ cwd });
  for (const name of CALLER_VARIABLES) if (env[name]) fields.set(name, env[name]);
  return fields.toString();
}

/** The server's environment with the caller's variables in place of its own, and the folder that the caller is in. */
export function readCaller(
  header: string | undefined,
  serverEnv: NodeJS.ProcessEnv,
): Partial<Place> & Pick<Place, "env"> {
  const fields = new URLSearchParams(header);
  // No process can be started with a NUL in its folder or variables.
  const field = (name: string): string | undefined => fields.get(name)?.replaceAll("\0", "");
  const env = { ...serverEnv };
  for (const name of CALLER_VARIABLES) {
    if (field(name)) env[name] = field(name);
    else delete env[name];
  }
  return { cwd: field("cwd"), env };
}

import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { isOffline } from "../../hosts/launch/plan.ts";
import { KitError } from "../../system/errors.ts";
import { findProgram } from "../../system/find-program.ts";
import { launcherPath } from "../../system/package.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { shellJoin } from "../../system/text.ts";

/** The sender's identity and its access to a server are not the agent's. */
const WITHHELD = [
  "API_TOKEN",
  "AGENT_HANDOFF_SECRET_KEY",
  "AGENT_HANDOFF_NOTIFY",
  "AGENT_HANDOFF_TOKEN",
  "AGENT_HANDOFF_URL",
  "AGENT_HANDOFF_AGENT",
  "CARRYCTX_AGENT",
  "CLAUDE_AGENT_NAME",
];

export function withoutSenderAccess(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { AGENT_HANDOFF_DB: address = "" } = env;
  const isPostgres = /^postgres(ql)?:\/\//i.test(address);
  const bare = address.replace(/(\/\/[^:/@]*):[^?]*@/, "$1@").replace(/(?<=[?&])(ssl)?password=[^&]*&?/g, "");
  // Beside an address with a password of its own, PGPASSWORD is for another database, such as the project's.
  const withheld = isPostgres && bare === address ? [...WITHHELD, "PGPASSWORD"] : WITHHELD;
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  return isPostgres ? { ...kept, AGENT_HANDOFF_DB: bare } : kept;
}

export function requireNetwork(env: NodeJS.ProcessEnv): void {
  if (!isOffline(env)) return;
  throw new KitError(
    "unavailable",
    "This sandbox has no network, so an agent started here could not reach its model. " +
      "Call the MCP tool handoff_task instead, which runs outside the sandbox; `agent-handoff install` registers it.",
  );
}

export function requireAgent(agent: string, env: NodeJS.ProcessEnv): string {
  const program = findProgram([agent], env);
  if (program) return program;
  throw new KitError(
    "not_found",
    `${agent} is not on the PATH. Install it, or pick one that \`agent-handoff job agents\` shows.`,
  );
}

/** Hosts approve `agent-handoff ask` only under that bare name, so the agent must find it on its PATH. */
export async function withOwnCommand<Result>(
  env: NodeJS.ProcessEnv,
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  if (findProgram(["agent-handoff"], env)) return work(env);
  // Outside the project: an agent that may only edit must not be able to rewrite a program that it may run.
  return withScratchFolder("path-", (folder) => {
    const words = [process.execPath, launcherPath("agent-handoff")];
    writeFileSync(join(folder, "agent-handoff"), `#!/bin/sh\nexec ${shellJoin(words)} "$@"\n`, { mode: 0o500 });
    if (process.platform === "win32")
      writeFileSync(join(folder, "agent-handoff.cmd"), `@"${words.join('" "')}" %*\r\n`);
    const name = Object.keys(env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
    return work({ ...env, [name]: [env[name], folder].filter(Boolean).join(delimiter) });
  });
}

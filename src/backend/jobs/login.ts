// An agent's login is in the environment of whoever starts its turn. Only the variables' names are ever stored.

import { withoutParentSession } from "../../hosts/launch/plan.ts";
import type { HeadlessHost } from "../../hosts/launch/types.ts";
import { HOSTS } from "../../hosts/table.ts";
import { callersIn } from "../../hosts/transcripts/callers.ts";
import { findProgram } from "../../system/find-program.ts";
import { listSome } from "../../system/text.ts";
import { withoutSenderAccess } from "./agent-environment.ts";
import type { Job } from "./job.ts";

const KEY_NAME = /(_KEY|_TOKEN|_SECRET|_CREDENTIALS)$|^(AWS_PROFILE|CLAUDE_CODE_USE_\w+)$/;

const WITHHOLDING_HOSTS: Record<string, string> = {
  gemini:
    "Gemini CLI gives an MCP server only the keys that its entry names: `agent-handoff install --host gemini` names them",
  copilot: "Copilot gives an MCP server no keys: start the job from a terminal",
};

function variablesOf(agent: HeadlessHost): string[] {
  const host = HOSTS.find(({ id }) => id === agent);
  return [...(host?.variables ?? []), ...(host?.home.variable ? [host.home.variable] : [])];
}

/** `needed` are the host's own. It may read any of the `others` too, as with a provider that the user configured. */
export function loginIn(env: NodeJS.ProcessEnv, agent: HeadlessHost): NonNullable<Job["progress"]["login"]> {
  const given = withoutParentSession(withoutSenderAccess(env));
  const names = Object.keys(given).filter((name) => given[name]);
  const needed = variablesOf(agent).filter((name) => names.includes(name));
  return { needed, others: names.filter((name) => KEY_NAME.test(name) && !needed.includes(name)) };
}

/** Why the job's agent cannot be resumed from this environment. */
export function obstacleIn(env: NodeJS.ProcessEnv, { id, spec, progress }: Job): string | undefined {
  const { agent } = spec;
  const lacking = (progress.login?.needed ?? []).filter((name) => !env[name]);
  if (agent && !findProgram([agent], env)) lacking.push(`${agent} on its PATH`);
  if (lacking.length === 0) return undefined;
  return (
    `The answer is kept, but ${agent} was started with ${listSome(lacking, 10)}, which this shell or server lacks. ` +
    `The job goes on when \`agent-handoff job wait ${id}\` runs in one that has that.`
  );
}

/** For an agent that failed, and was given no key because another host stood between it and the user. */
export function withheldKeyAdvice(env: NodeJS.ProcessEnv, agent: HeadlessHost): string | undefined {
  const advice = callersIn(env).flatMap(({ host }) => WITHHOLDING_HOSTS[host] ?? [])[0];
  if (!advice || variablesOf(agent).some((name) => KEY_NAME.test(name) && env[name])) return undefined;
  return `${agent} was given no API key. ${advice}, or log ${agent} in so that it needs none.`;
}

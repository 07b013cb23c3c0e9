import { listAgents, registerAgent, unregisterAgent } from "../../backend/a2a/agents.ts";
import { columns } from "../../system/columns.ts";
import { KitError } from "../../system/errors.ts";
import { listSome } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";

const list = defineBackendCommand({
  name: "job agents",
  async run({ call }) {
    const found = await call(listAgents, {});
    const rows = found.map(({ name, available, url }) => [name, url ?? (available ? "available" : "not found")]);
    return { json: found, text: columns(rows, "") };
  },
});

const register = defineBackendCommand({
  name: "job register",
  usage: "<URL>",
  details: "Reads the agent's card. Registering again replaces its credentials, also for jobs that are running.",
  options: {
    "auth-token": { value: "TOKEN", help: "The agent's bearer token; - reads it from standard input" },
    "auth-header": { value: "NAME:VALUE", many: true, help: "A header to send, if there is no token" },
  },
  async run({ args: [url = ""], options, io, call }) {
    const token = options["auth-token"];
    const agent = await call(registerAgent, {
      url,
      authToken: token === "-" ? await io.readStdin() : token,
      authHeaders: Object.fromEntries(options["auth-header"].map(headerOf)),
    });
    const skills = agent.skills.length > 0 ? ` Skills: ${listSome(agent.skills, 10)}.` : "";
    const remarks = [
      `Registered ${agent.name}.${skills}`,
      `Next: agent-handoff job run "PROMPT" --agent-url ${agent.url}`,
    ];
    return { json: agent, text: agent.url, remarks: options.json ? [] : remarks };
  },
});

const unregister = defineBackendCommand({
  name: "job unregister",
  usage: "<URL>",
  async run({ args: [url = ""], call }) {
    const removed = await call(unregisterAgent, { url });
    return { json: removed, text: `Forgot ${removed.url} and its credentials.` };
  },
});

function headerOf(given: string): [string, string] {
  const [, name, value] = /^([\w-]+):(.+)$/s.exec(given) ?? [];
  if (name && value) return [name, value];
  throw new KitError("usage", '--auth-header takes NAME:VALUE, such as "X-Api-Key: 123".');
}

export const AGENT_COMMANDS: Command[] = [list, register, unregister];

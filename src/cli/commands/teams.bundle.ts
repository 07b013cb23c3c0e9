import { addTeamAgent, listEvents, listTeamAgents } from "../../backend/agents/operations.ts";
import { oneLine } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { table } from "./layout.ts";
import { HANDOFF_COMMANDS } from "./teams-handoffs.ts";
import { TEAM_TASK_COMMANDS } from "./teams-tasks.ts";
import { ACTOR_OPTION } from "./teams-text.ts";

const register = defineBackendCommand({
  name: "agent register",
  usage: "<NAME>",
  details: "Prints the agent's ULID. Registering a name again changes only its role.",
  options: {
    role: { value: "ROLE", help: "A handoff record to a role reaches everyone who holds it" },
    ...ACTOR_OPTION,
  },
  async run({ args: [name = ""], options: { role }, call }) {
    const agent = await call(addTeamAgent, { name, role });
    return { json: agent, text: agent.id, remarks: [`To act as ${name}: export AGENT_HANDOFF_AGENT=${name}`] };
  },
});

const list = defineBackendCommand({
  name: "agent list",
  options: ACTOR_OPTION,
  async run({ call }) {
    const agents = await call(listTeamAgents, {});
    const rows = agents.map(({ name, role, id }) => [name, role ?? "-", id]);
    return {
      json: agents,
      text: table(["NAME", "ROLE", "ID"], rows, "No agents yet. Add one: agent-handoff agent register NAME"),
    };
  },
});

const events = defineBackendCommand({
  name: "events",
  usage: "[ID]",
  details: "ID keeps to one record, such as HO-0001, CTX-0001, a job or a question.",
  options: {
    type: { value: "TYPE", help: "Only these, such as handoff.accepted" },
    limit: { value: "N", number: true, help: "At most N (default: the latest 100)" },
    after: { value: "SEQ", number: true, help: "The first ones after this number, instead of the latest" },
    ...ACTOR_OPTION,
  },
  async run({ args: [subject], options: { type, limit, after }, call }) {
    const found = await call(listEvents, { subject, type, limit, after });
    const rows = found.map(({ seq, at, type, subject, actor, data }) => {
      const details = Object.entries(data).map(([name, value]) => `${name}=${oneLine(JSON.stringify(value))}`);
      return [String(seq), at, type, subject, actor ?? "-", details.join(" ")];
    });
    return { json: found, text: table(["SEQ", "TIME", "EVENT", "ID", "BY", "DETAILS"], rows, "No events.") };
  },
});

export const commands: Command[] = [register, list, ...TEAM_TASK_COMMANDS, ...HANDOFF_COMMANDS, events];

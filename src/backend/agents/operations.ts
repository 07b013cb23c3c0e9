import * as z from "zod";
import { defineOperation } from "../operations/operation.ts";
import { auditEvent, eventFilter, listEvents as readEvents } from "../store/events.ts";
import { agentName, agentView, allAgents, changeTeam, registerAgent } from "./agents.ts";

export const addTeamAgent = defineOperation({
  name: "add_team_agent",
  description: "Register an agent, or change its role.",
  input: z.strictObject({ name: agentName, role: agentName.optional() }),
  output: agentView,
  run: (context, { name, role }) => changeTeam(context, (transaction) => registerAgent(transaction, name, role)),
});

export const listTeamAgents = defineOperation({
  name: "list_team_agents",
  description: "The registered agents, by name.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(agentView),
  run: async (context) => allAgents(await context.store()),
});

export const listEvents = defineOperation({
  name: "list_events",
  description: "The audit trail, oldest first: the latest events, or the first ones after a seq.",
  readOnly: true,
  input: eventFilter,
  output: z.array(auditEvent),
  run: async (context, filter) => readEvents(await context.store(), filter),
});

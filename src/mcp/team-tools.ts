// One tool for each kind of record, with an `action`: a tool for each operation would not fit the tool list's budget.

import * as z from "zod";
import { addTeamAgent, listEvents, listTeamAgents } from "../backend/agents/operations.ts";
import {
  acceptHandoffRecord,
  closeHandoffRecord,
  createHandoffRecord,
  getHandoffRecord,
  listHandoffRecords,
  rejectHandoffRecord,
} from "../backend/handoff-records/operations.ts";
import type { Operation } from "../backend/operations/operation.ts";
import {
  createTeamTask,
  editTeamTask,
  getTeamTask,
  listTeamTasks,
  moveTeamTask,
  setTeamTaskDependency,
} from "../backend/team-tasks/operations.ts";
import { TEAM_TASK_ACTIONS } from "../backend/team-tasks/transitions.ts";
import type { Fields } from "../hosts/fields.ts";
import { validate } from "../system/validate.ts";
import { jsonResult, type Tool, type ToolRequest } from "./tool.ts";

type TeamAction = (call: ToolRequest["call"], fields: Fields) => Promise<unknown>;

function run(operation: Operation, fixed: Fields = {}): TeamAction {
  return (call, fields) => call(operation, { ...fields, ...fixed });
}

/** For an operation that has no use for the acting agent, which a model may well send with every call. */
function read(operation: Operation): TeamAction {
  return (call, { agent: _agent, ...fields }) => call(operation, fields);
}

/** `fields` are only for the tool list: each action's operation checks its own input. */
function toolOf(name: string, description: string, fields: z.ZodRawShape, actions: Record<string, TeamAction>): Tool {
  const action = z.enum(Object.keys(actions));
  return {
    operation: { name, description, input: z.object({ action, ...fields }) },
    async handle({ input, call }) {
      const { action: chosen, ...given } = validate(z.looseObject({ action }), input ?? {}, `The input of ${name}`);
      return jsonResult(await actions[chosen]?.(call, given));
    },
  };
}

const text = z.string().optional();
const flag = z.boolean().optional();

export const TEAM_TOOLS: Tool[] = [
  toolOf(
    "team",
    "Register or list a team's agents, or read its audit events.",
    { name: text, role: text, subject: text },
    { register: read(addTeamAgent), list: read(listTeamAgents), events: read(listEvents) },
  ),
  toolOf(
    "team_task",
    "Who owns what. task is like CTX-0001; agent is who acts.",
    { task: text, agent: text, title: text, dependsOn: z.array(z.string()).optional(), on: text, reason: text },
    {
      create: run(createTeamTask),
      list: read(listTeamTasks),
      show: run(getTeamTask),
      edit: run(editTeamTask),
      depend: run(setTeamTaskDependency),
      ...Object.fromEntries(TEAM_TASK_ACTIONS.map((action) => [action, run(moveTeamTask, { action })])),
    },
  ),
  toolOf(
    "team_handoff",
    "Offer a team_task and its state to an agent or role, or take one. handoff is like HO-0001.",
    {
      handoff: text,
      agent: text,
      target: text,
      task: text,
      summary: text,
      releaseTask: flag,
      claimTask: flag,
      reason: text,
      forAgent: text,
      all: flag,
    },
    {
      // Without `carried`, which would let a caller hand over claims that no file makes.
      create: run(createHandoffRecord, { carried: undefined }),
      list: read(listHandoffRecords),
      show: read(getHandoffRecord),
      async accept(call, fields) {
        const { carried, differs, ...record } = await call(acceptHandoffRecord, fields);
        return { ...record, sender: differs ? carried.state?.context : undefined };
      },
      reject: run(rejectHandoffRecord),
      close: run(closeHandoffRecord),
    },
  ),
];

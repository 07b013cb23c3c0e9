import {
  createTeamTask,
  editTeamTask,
  getTeamTask,
  listTeamTasks,
  moveTeamTask,
  setTeamTaskDependency,
} from "../../backend/team-tasks/operations.ts";
import { PRIORITY_SPELLINGS, TEAM_TASK_STATUSES } from "../../backend/team-tasks/team-task.ts";
import { MOVES, TEAM_TASK_ACTIONS, type TeamTaskAction } from "../../backend/team-tasks/transitions.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { table } from "./layout.ts";
import { ACTOR_OPTION, taskLine, taskText } from "./teams-text.ts";

const DETAILS = {
  description: { value: "TEXT", help: "What it is about" },
  priority: { value: "LEVEL", choices: PRIORITY_SPELLINGS, help: "A new team task has normal" },
  state: { value: "NAME", help: 'Link it to state files: a named task, or "default" for those in the root' },
  ...ACTOR_OPTION,
} as const;

const WITHOUT_REF = "Without REF: CARRYCTX_TASK, else the one team task that you have in progress.";

const create = defineBackendCommand({
  name: "task create",
  usage: "<TITLE>",
  options: { "depends-on": { value: "REF", many: true, help: "A team task that must be finished first" }, ...DETAILS },
  async run({ args: [title = ""], options, call }) {
    const { description, priority, agent, state: stateFiles, "depends-on": dependsOn } = options;
    const task = await call(createTeamTask, { title, description, priority, agent, stateFiles, dependsOn });
    return { json: task, text: task.display_id, remarks: [taskLine(task)] };
  },
});

const edit = defineBackendCommand({
  name: "task edit",
  usage: "<REF>",
  options: { title: { value: "TEXT", help: "A new title" }, ...DETAILS },
  async run({ args: [reference = ""], options: { title, description, priority, agent, state }, call }) {
    const task = await call(editTeamTask, { task: reference, title, description, priority, agent, stateFiles: state });
    return { json: task, text: taskText(task) };
  },
});

const list = defineBackendCommand({
  name: "task list",
  options: {
    status: { value: "STATUS", choices: TEAM_TASK_STATUSES, help: "Only these" },
    owner: { value: "NAME", help: "Only this agent's" },
    ...ACTOR_OPTION,
  },
  async run({ options: { status, owner }, call }) {
    const tasks = await call(listTeamTasks, { status, owner });
    const rows = tasks.map((task) => [task.display_id, task.status, task.priority, task.owner ?? "-", task.title]);
    const none = status || owner ? "No such tasks." : 'No tasks yet. Add one: agent-handoff task create "TITLE"';
    return { json: tasks, text: table(["TASK", "STATUS", "PRIORITY", "OWNER", "TITLE"], rows, none) };
  },
});

const show = defineBackendCommand({
  name: "task show",
  usage: "[REF]",
  details: WITHOUT_REF,
  options: ACTOR_OPTION,
  async run({ args: [reference], options: { agent }, call }) {
    const task = await call(getTeamTask, { task: reference, agent });
    return { json: task, text: taskText(task) };
  },
});

const depend = defineBackendCommand({
  name: "task depend",
  usage: "<REF>",
  options: {
    on: { value: "REF", required: true, help: "The team task that comes first" },
    kind: {
      value: "KIND",
      choices: ["strong", "informational", "none"],
      help: "Only strong, the default, holds the team task back; none removes the link",
    },
    ...ACTOR_OPTION,
  },
  async run({ args: [reference = ""], options: { on, kind, agent }, call }) {
    const task = await call(setTeamTaskDependency, { task: reference, on, kind, agent });
    return { json: task, text: taskLine(task) };
  },
});

function move(action: TeamTaskAction): Command {
  return defineBackendCommand({
    name: `task ${action}`,
    usage: action === "claim" ? "<REF>" : "[REF]",
    details: `From: ${MOVES[action].from.join(", ")}.${action === "claim" ? "" : ` ${WITHOUT_REF}`}`,
    options: { reason: { value: "TEXT", help: MOVES[action].needsReason ? "Why (required)" : "Why" }, ...ACTOR_OPTION },
    async run({ args: [reference], options: { reason, agent }, call }) {
      const task = await call(moveTeamTask, { task: reference, action, reason, agent });
      return { json: task, text: taskLine(task) };
    },
  });
}

const complete = defineBackendCommand({
  name: "task complete",
  usage: "[REF]",
  details: `From: ${MOVES.complete.from.join(", ")}. ${WITHOUT_REF}`,
  options: { strict: { help: "Refuse, not just warn, while its state files have unverified items" }, ...ACTOR_OPTION },
  async run({ args: [reference], options: { strict, agent }, call }) {
    const task = await call(moveTeamTask, { task: reference, action: "complete", strict, agent });
    return { json: task, text: taskLine(task), remarks: task.warning ? [`warning: ${task.warning}`] : [] };
  },
});

const moves = TEAM_TASK_ACTIONS.map((action) => (action === "complete" ? complete : move(action)));

export const TEAM_TASK_COMMANDS: Command[] = [create, edit, list, show, depend, ...moves];

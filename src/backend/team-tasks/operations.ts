import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import {
  actingField,
  allAgents,
  changeTeam,
  insertNumbered,
  knownActor,
  requireActor,
  requireAgent,
} from "../agents/agents.ts";
import { defineOperation } from "../operations/operation.ts";
import { linkTeamTasks, unlinkTeamTasks } from "./dependencies.ts";
import { currentTeamTask, readTeamTask, selectTeamTasks, updateTeamTask } from "./table.ts";
import {
  DEPENDENCY_KINDS,
  idleStatus,
  PRIORITY_ALIASES,
  PRIORITY_SPELLINGS,
  TEAM_TASK_STATUSES,
  type TeamTask,
  teamTaskView,
} from "./team-task.ts";
import { applyMove, refreshReadiness, TEAM_TASK_ACTIONS } from "./transitions.ts";
import { completionWarning } from "./unverified.ts";

export const noteField = z.string().trim().min(1).max(20_000);
const title = z.string().trim().min(1).max(500);
const details = {
  description: noteField.optional(),
  priority: z.enum(PRIORITY_SPELLINGS).optional(),
  /** The name of a set of state files. It is looked up only when needed, since each worktree has its own. */
  stateFiles: z.string().trim().min(1).max(200).optional(),
  agent: actingField,
};

function priorityOf(given: z.output<typeof details.priority>): TeamTask["priority"] | undefined {
  return given === "backlog" || given === "medium" || given === "critical" ? PRIORITY_ALIASES[given] : given;
}

export const createTeamTask = defineOperation({
  name: "create_task",
  description: "Add a team task that an agent can claim.",
  input: z.strictObject({ title, ...details, dependsOn: z.array(z.string()).max(100).default([]) }),
  output: teamTaskView,
  run: (context, input) =>
    changeTeam(context, async (transaction) => {
      const actor = await knownActor(transaction, context, input.agent);
      const id = await insertNumbered(transaction, "team_tasks", {
        title: input.title,
        description: input.description,
        status: "ready",
        priority: priorityOf(input.priority) ?? "normal",
        state_files: input.stateFiles,
      });
      const task = await readTeamTask(transaction, id);
      for (const other of input.dependsOn)
        await linkTeamTasks(transaction, task, await readTeamTask(transaction, other), "strong");
      const status = idleStatus(await readTeamTask(transaction, id));
      const data = { to: status };
      await transaction.record({ type: "task.created", subject: task.display_id, actor: actor?.name, data });
      return updateTeamTask(transaction, id, { status });
    }),
});

export const editTeamTask = defineOperation({
  name: "edit_task",
  description: "Change a team task's title, description, priority or state files.",
  input: z.strictObject({ task: z.string(), title: title.optional(), ...details }),
  output: teamTaskView,
  run: (context, { task: reference, agent, title, description, priority, stateFiles }) =>
    changeTeam(context, async (transaction) => {
      const change = { title, description, priority: priorityOf(priority), state_files: stateFiles };
      const fields = Object.entries(change).flatMap(([name, value]) => (value === undefined ? [] : [name]));
      if (fields.length === 0) {
        throw new KitError("usage", "Nothing to change. Give a title, description, priority or state files.");
      }
      const actor = await knownActor(transaction, context, agent);
      const task = await readTeamTask(transaction, reference);
      await transaction.record({ type: "task.edited", subject: task.display_id, actor: actor?.name, data: { fields } });
      return updateTeamTask(transaction, task.id, change);
    }),
});

export const listTeamTasks = defineOperation({
  name: "list_tasks",
  description: "The team tasks, oldest first.",
  readOnly: true,
  input: z.strictObject({ status: z.enum(TEAM_TASK_STATUSES).optional(), owner: z.string().optional() }),
  output: z.array(teamTaskView),
  async run(context, { status, owner }) {
    const store = await context.store();
    const ownerId = owner === undefined ? undefined : requireAgent(await allAgents(store), owner).id;
    const tasks = await (status ? selectTeamTasks(store, "t.status = $1", [status]) : selectTeamTasks(store, "1 = 1"));
    return tasks.filter((task) => ownerId === undefined || task.owner_agent_id === ownerId);
  },
});

export const getTeamTask = defineOperation({
  name: "get_task",
  description: "One team task; by default the one that the acting agent has in progress.",
  readOnly: true,
  input: z.strictObject({ task: z.string().optional(), agent: actingField }),
  output: teamTaskView,
  async run(context, { task, agent }) {
    const store = await context.store();
    if (task !== undefined) return readTeamTask(store, task);
    return currentTeamTask(store, context, await knownActor(store, context, agent));
  },
});

export const moveTeamTask = defineOperation({
  name: "move_task",
  description: "Take a team task to its next status.",
  input: z.strictObject({
    task: z.string().optional(),
    action: z.enum(TEAM_TASK_ACTIONS),
    reason: noteField.optional(),
    /** For `complete`: refuse instead of warning. */
    strict: z.boolean().optional(),
    agent: actingField,
  }),
  output: teamTaskView.extend({ warning: z.string().optional() }),
  async run(context, { task, action, reason, strict, agent }) {
    const found = action === "complete" ? await getTeamTask.run(context, { task, agent }) : undefined;
    const warning = found && (await completionWarning(context.cwd, found.state_files, strict));
    return changeTeam(context, async (transaction) => {
      const actor = await (action === "claim" ? requireActor : knownActor)(transaction, context, agent);
      const current = await currentTeamTask(transaction, context, actor, found?.id ?? task);
      return { ...(await applyMove(transaction, current, { action, actor, reason })), warning };
    });
  },
  async remotely({ cwd, call, send }, { strict, ...input }) {
    if (input.action !== "complete") return send(input);
    const { id, state_files } = await call(getTeamTask, { task: input.task, agent: input.agent });
    const warning = await completionWarning(cwd, state_files, strict);
    return { ...(await send({ ...input, task: id })), warning };
  },
});

export const setTeamTaskDependency = defineOperation({
  name: "set_task_dependency",
  description: "Make a team task depend on another, or with the kind none, no longer.",
  input: z.strictObject({
    task: z.string(),
    on: z.string(),
    kind: z.enum([...DEPENDENCY_KINDS, "none"]).default("strong"),
    agent: actingField,
  }),
  output: teamTaskView,
  run: (context, { kind, ...input }) =>
    changeTeam(context, async (transaction) => {
      const actor = await knownActor(transaction, context, input.agent);
      const task = await readTeamTask(transaction, input.task);
      const on = await readTeamTask(transaction, input.on);
      await (kind === "none" ? unlinkTeamTasks(transaction, task, on) : linkTeamTasks(transaction, task, on, kind));
      await transaction.record({
        type: kind === "none" ? "task.dependency_removed" : "task.dependency_added",
        subject: task.display_id,
        actor: actor?.name,
        data: { on: on.display_id, kind },
      });
      return refreshReadiness(transaction, await updateTeamTask(transaction, task.id, {}), actor);
    }),
});

import { ulid } from "ulid";
import { z } from "zod";
import { KitError } from "../../system/errors.ts";
import { actingField, allAgents, changeTeam, knownActor, requireActor, requireAgent } from "../agents/agents.ts";
import { nextNumber } from "../agents/display-id.ts";
import { defineOperation, type Operation } from "../operations/operation.ts";
import { linkTasks, unlinkTasks } from "./dependencies.ts";
import { currentTask, readTask, selectTasks, updateTask } from "./table.ts";
import {
  DEPENDENCY_KINDS,
  idleStatus,
  PRIORITY_ALIASES,
  PRIORITY_SPELLINGS,
  TASK_ACTIONS,
  TASK_STATUSES,
  type TeamTask,
  taskView,
} from "./task.ts";
import { applyMove, refreshReadiness } from "./transitions.ts";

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

export const createTask = defineOperation({
  name: "create_task",
  description: "Add a task that an agent can claim.",
  readOnly: false,
  input: z.strictObject({ title, ...details, dependsOn: z.array(z.string()).max(100).default([]) }),
  output: taskView,
  run: (context, input) =>
    changeTeam(context, async (transaction) => {
      const actor = await knownActor(transaction, context, input.agent);
      const id = ulid();
      await transaction.query(
        `INSERT INTO team_tasks (id, number, title, description, status, priority, state_files, created_at, updated_at)
         VALUES ($1, $2, $3, $4, 'ready', $5, $6, $7, $7)`,
        [
          id,
          await nextNumber(transaction, "team_tasks"),
          input.title,
          input.description ?? null,
          priorityOf(input.priority) ?? "normal",
          input.stateFiles ?? null,
          new Date().toISOString(),
        ],
      );
      const task = await readTask(transaction, id);
      for (const other of input.dependsOn)
        await linkTasks(transaction, task, await readTask(transaction, other), "strong");
      const status = idleStatus(await readTask(transaction, id));
      await transaction.record({
        type: "task.created",
        subject: task.display_id,
        actor: actor?.name,
        data: { to: status },
      });
      return updateTask(transaction, id, { status });
    }),
});

export const editTask = defineOperation({
  name: "edit_task",
  description: "Change a task's title, description, priority or state files.",
  readOnly: false,
  input: z.strictObject({ task: z.string(), title: title.optional(), ...details }),
  output: taskView,
  run: (context, { task: reference, agent, title, description, priority, stateFiles }) =>
    changeTeam(context, async (transaction) => {
      const change = { title, description, priority: priorityOf(priority), state_files: stateFiles };
      const fields = Object.entries(change).flatMap(([name, value]) => (value === undefined ? [] : [name]));
      if (fields.length === 0) {
        throw new KitError("usage", "Nothing to change. Give a title, description, priority or state files.");
      }
      const actor = await knownActor(transaction, context, agent);
      const task = await readTask(transaction, reference);
      await transaction.record({ type: "task.edited", subject: task.display_id, actor: actor?.name, data: { fields } });
      return updateTask(transaction, task.id, change);
    }),
});

export const listTasks = defineOperation({
  name: "list_tasks",
  description: "The team's tasks, oldest first.",
  readOnly: true,
  input: z.strictObject({ status: z.enum(TASK_STATUSES).optional(), owner: z.string().optional() }),
  output: z.array(taskView),
  async run(context, { status, owner }) {
    const store = await context.store();
    const ownerId = owner === undefined ? undefined : requireAgent(await allAgents(store), owner).id;
    const tasks = await (status ? selectTasks(store, "t.status = $1", [status]) : selectTasks(store, "1 = 1"));
    return tasks.filter((task) => ownerId === undefined || task.owner_agent_id === ownerId);
  },
});

export const getTask = defineOperation({
  name: "get_task",
  description: "One task; by default the one that the acting agent has in progress.",
  readOnly: true,
  input: z.strictObject({ task: z.string().optional(), agent: actingField }),
  output: taskView,
  async run(context, { task, agent }) {
    const store = await context.store();
    return currentTask(store, context, task === undefined ? await knownActor(store, context, agent) : undefined, task);
  },
});

export const moveTask = defineOperation({
  name: "move_task",
  description: "Take a task to its next status.",
  readOnly: false,
  input: z.strictObject({
    task: z.string().optional(),
    action: z.enum(TASK_ACTIONS),
    reason: noteField.optional(),
    agent: actingField,
  }),
  output: taskView,
  run: (context, { task, action, reason, agent }) =>
    changeTeam(context, async (transaction) => {
      const actor = await (action === "claim" ? requireActor : knownActor)(transaction, context, agent);
      return applyMove(transaction, await currentTask(transaction, context, actor, task), { action, actor, reason });
    }),
});

export const setTaskDependency = defineOperation({
  name: "set_task_dependency",
  description: "Make a task depend on another, or with the kind none, no longer.",
  readOnly: false,
  input: z.strictObject({
    task: z.string(),
    on: z.string(),
    kind: z.enum([...DEPENDENCY_KINDS, "none"]).default("strong"),
    agent: actingField,
  }),
  output: taskView,
  run: (context, { kind, ...input }) =>
    changeTeam(context, async (transaction) => {
      const actor = await knownActor(transaction, context, input.agent);
      const task = await readTask(transaction, input.task);
      const on = await readTask(transaction, input.on);
      await (kind === "none" ? unlinkTasks(transaction, task, on) : linkTasks(transaction, task, on, kind));
      await transaction.record({
        type: kind === "none" ? "task.dependency_removed" : "task.dependency_added",
        subject: task.display_id,
        actor: actor?.name,
        data: { on: on.display_id, kind },
      });
      return refreshReadiness(transaction, await updateTask(transaction, task.id, {}), actor);
    }),
});

export const TASK_OPERATIONS: Operation[] = [createTask, editTask, listTasks, getTask, moveTask, setTaskDependency];

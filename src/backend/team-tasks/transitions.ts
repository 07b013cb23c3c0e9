// The team task's state machine. Call these under the team's lock.

import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome } from "../../system/text.ts";
import type { Agent } from "../agents/agents.ts";
import type { Transaction } from "../store/store.ts";
import { selectTeamTasks, type TeamTaskChange, updateTeamTask } from "./table.ts";
import { idleStatus, type TeamTask, type TeamTaskStatus, unmetDependencies } from "./team-task.ts";

interface TaskTransition {
  from: TeamTaskStatus[];
  event: string;
  needsDependencies?: true;
  needsReason?: true;
  change(task: TeamTask, actor: Agent | undefined): TeamTaskChange;
}

const now = (): string => new Date().toISOString();
const begin = (task: TeamTask): TeamTaskChange => ({ status: "in_progress", started_at: task.started_at ?? now() });
const free = (task: TeamTask): TeamTaskChange => ({
  status: idleStatus(task),
  owner_agent_id: null,
  completed_at: null,
});

const TABLE = {
  claim: {
    from: ["ready"],
    event: "task.claimed",
    needsDependencies: true,
    change: (task, actor) => ({ ...begin(task), owner_agent_id: actor?.id }),
  },
  start: { from: ["planned", "ready"], event: "task.started", needsDependencies: true, change: begin },
  release: { from: ["in_progress", "blocked", "review"], event: "task.released", change: free },
  block: {
    from: ["planned", "ready", "in_progress", "review"],
    event: "task.blocked",
    needsReason: true,
    change: () => ({ status: "blocked" }),
  },
  unblock: {
    from: ["planned", "blocked"],
    event: "task.unblocked",
    needsDependencies: true,
    change: (task) => ({ status: task.owner_agent_id ? "in_progress" : "ready" }),
  },
  review: { from: ["in_progress"], event: "task.reviewed", change: () => ({ status: "review" }) },
  complete: {
    from: ["in_progress", "review"],
    event: "task.completed",
    change: () => ({ status: "completed", completed_at: now() }),
  },
  cancel: {
    from: ["planned", "ready", "in_progress", "blocked", "review"],
    event: "task.cancelled",
    needsReason: true,
    change: () => ({ status: "cancelled", owner_agent_id: null }),
  },
  reopen: { from: ["completed", "cancelled"], event: "task.reopened", change: free },
} satisfies Record<string, TaskTransition>;

export type TeamTaskAction = keyof typeof TABLE;
export const MOVES: Record<TeamTaskAction, TaskTransition> = TABLE;
export const TEAM_TASK_ACTIONS = Object.keys(TABLE) as TeamTaskAction[];

export interface MoveRequest {
  action: TeamTaskAction;
  /** A claim needs one. */
  actor?: Agent;
  reason?: string;
}

export async function applyMove(transaction: Transaction, task: TeamTask, request: MoveRequest): Promise<TeamTask> {
  const { action, actor, reason } = request;
  if (action === "start" && task.status === "in_progress") return task;
  const move = MOVES[action];
  checkMove(task, request);
  const change = { ...move.change(task, actor), reason: move.needsReason ? reason : null };
  const moved = await updateTeamTask(transaction, task.id, change);
  await transaction.record({
    type: move.event,
    subject: task.display_id,
    actor: actor?.name,
    data: { from: task.status, to: moved.status, reason: reason && redactSecrets(reason) },
  });
  const waitsForIt = "t.id IN (SELECT task_id FROM task_dependencies WHERE prerequisite_id = $1)";
  for (const dependent of await selectTeamTasks(transaction, waitsForIt, [task.id])) {
    await refreshReadiness(transaction, dependent, actor);
  }
  return moved;
}

function checkMove(task: TeamTask, { action, actor, reason }: MoveRequest): void {
  const { display_id: id, status, owner } = task;
  const { from, needsDependencies, needsReason } = MOVES[action];
  if (needsReason && !reason) throw new KitError("usage", `To ${action} a task, say why with --reason TEXT.`);
  if (action === "claim" && owner && task.owner_agent_id !== actor?.id && status !== "completed") {
    throw new KitError(
      "refused",
      `${id} is already claimed by ${owner}, who can free it with \`agent-handoff task release ${id}\`.`,
    );
  }
  const unmet = unmetDependencies(task);
  const isHeldBack = needsDependencies && unmet.length > 0;
  if (isHeldBack && (status === "planned" || from.includes(status))) {
    throw new KitError("refused", `${id} depends on ${listSome(unmet)}. Complete or cancel that first.`);
  }
  if (from.includes(status)) return;
  const possible = Object.entries(MOVES).flatMap(([name, move]) => (move.from.includes(status) ? [name] : []));
  throw new KitError("refused", `Cannot ${action} ${id}: its status is ${status}. From there: ${possible.join(", ")}.`);
}

/** Keeps "ready" true after a change to what the team task depends on. Work that has begun is left alone. */
export async function refreshReadiness(transaction: Transaction, task: TeamTask, actor?: Agent): Promise<TeamTask> {
  const to = idleStatus(task);
  if ((task.status !== "planned" && task.status !== "ready") || task.status === to) return task;
  const data = { from: task.status, to };
  await transaction.record({ type: `task.${to}`, subject: task.display_id, actor: actor?.name, data });
  return updateTeamTask(transaction, task.id, { status: to });
}

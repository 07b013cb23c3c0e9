import { KitError } from "../../system/errors.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Agent } from "../agents/agents.ts";
import { displayId, whereReference } from "../agents/display-id.ts";
import type { Caller } from "../operations/operation.ts";
import { type Sql, type SqlValue, updateRow } from "../store/sql.ts";
import { type Dependency, TASK_PREFIX, type TeamTask } from "./team-task.ts";

type TeamTaskRow = Omit<TeamTask, "display_id" | "dependencies"> & { number: number };
export type TeamTaskChange = Partial<Omit<TeamTaskRow, "id" | "number" | "owner" | "created_at" | "updated_at">>;

/** Oldest first. `condition` is SQL of ours on the alias `t`. */
export async function selectTeamTasks(sql: Sql, condition: string, values: SqlValue[] = []): Promise<TeamTask[]> {
  const rows = await sql.query<TeamTaskRow>(
    `SELECT t.*, a.name AS owner FROM team_tasks t LEFT JOIN team_agents a ON a.id = t.owner_agent_id
     WHERE ${condition} ORDER BY t.number`,
    values,
  );
  const links = await sql.query<Omit<Dependency, "display_id"> & { task_id: string; number: number }>(
    `SELECT d.task_id, d.kind, p.number, p.status FROM task_dependencies d
     JOIN team_tasks t ON t.id = d.task_id JOIN team_tasks p ON p.id = d.prerequisite_id
     WHERE ${condition} ORDER BY p.number`,
    values,
  );
  const tasks = new Map<string, TeamTask>(
    rows.map(({ number, ...row }) => [
      row.id,
      { ...row, display_id: displayId(TASK_PREFIX, number), dependencies: [] },
    ]),
  );
  for (const { task_id, number, kind, status } of links) {
    tasks.get(task_id)?.dependencies.push({ display_id: displayId(TASK_PREFIX, number), kind, status });
  }
  return [...tasks.values()];
}

/** By display id or ULID. */
export async function readTeamTask(sql: Sql, reference: string): Promise<TeamTask> {
  const [task] = await selectTeamTasks(sql, ...whereReference("t", TASK_PREFIX, reference));
  if (task) return task;
  throw new KitError(
    "not_found",
    `There is no team task "${oneLine(reference, 60)}". \`agent-handoff task list\` shows them, and \`task create TITLE\` adds one.`,
  );
}

/** The team task that was named, or else the one that the actor is working on. */
export async function currentTeamTask(sql: Sql, caller: Caller, actor?: Agent, given?: string): Promise<TeamTask> {
  const reference = given ?? (caller.env.CARRYCTX_TASK || undefined);
  if (reference !== undefined) return readTeamTask(sql, reference);
  const own = await selectTeamTasks(sql, "t.owner_agent_id = $1 AND t.status = 'in_progress'", [actor?.id ?? ""]);
  const [only, another] = own;
  if (only && !another) return only;
  const ids = listSome(own.map(({ display_id }) => display_id));
  const cause = only ? `${actor?.name} has several in progress: ${ids}` : "none of yours is in progress";
  throw new KitError(only ? "ambiguous" : "usage", `No team task was named, and ${cause}. Name one, such as CTX-0001.`);
}

export async function updateTeamTask(sql: Sql, id: string, change: TeamTaskChange): Promise<TeamTask> {
  await updateRow(sql, "team_tasks", { id }, { ...change, updated_at: new Date().toISOString() });
  return readTeamTask(sql, id);
}

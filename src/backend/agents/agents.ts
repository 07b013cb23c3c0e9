// The members of a team. A name says who acts; it is not a credential.

import { ulid } from "ulid";
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Caller, Context } from "../operations/operation.ts";
import { insertRow, type Row, type Sql } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import { claimedName } from "./identity.ts";

export const agentView = z.object({
  id: z.string(),
  name: z.string(),
  role: z.string().nullable(),
  created_at: z.string(),
});
export type Agent = z.output<typeof agentView>;

export const agentName = z.string().regex(/^[\w-]{1,64}$/, "use 1 to 64 ASCII letters, digits, - and _");
export const actingField = z.string().max(200).optional();

const DEFAULT_NAME = "default";
const REGISTER_HINT = "Add one with `agent-handoff agent register NAME`.";

/** Agents, team tasks and handoff records change under one lock: their rules span rows, and their changes are short and rare. */
export async function changeTeam<Result>(
  context: Context,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return (await context.store()).transaction(async (transaction) => {
    await transaction.lock("team");
    return work(transaction);
  });
}

/** Adds the row with its ULID, which it gives, its number and its times. Only under the team's lock. */
export async function insertNumbered(sql: Sql, table: "team_tasks" | "handoffs", row: Row): Promise<string> {
  const [highest] = await sql.query<{ number: number | null }>(`SELECT MAX(number) AS number FROM ${table}`);
  const now = new Date().toISOString();
  const own = { id: ulid(), number: (highest?.number ?? 0) + 1, created_at: now, updated_at: now };
  await insertRow(sql, table, { ...row, ...own });
  return own.id;
}

export async function allAgents(sql: Sql): Promise<Agent[]> {
  const agents = await sql.query<Agent>("SELECT * FROM team_agents");
  // Sorted here, since the engines collate differently.
  return agents.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Registering a name again changes only its role, so a start-up script can do it every time. */
export async function registerAgent(transaction: Transaction, name: string, role?: string): Promise<Agent> {
  const [known] = await transaction.query<Agent>("SELECT * FROM team_agents WHERE name = $1", [name]);
  if (known && (role === undefined || role === known.role)) return known;
  const agent = { id: ulid(), name, created_at: new Date().toISOString(), ...known, role: role ?? null };
  await insertRow(transaction, "team_agents", agent, "id");
  await transaction.record({ type: known ? "agent.updated" : "agent.registered", subject: name, data: { role } });
  return agent;
}

export function matchAgent(agents: Agent[], reference: string): Agent | undefined {
  return agents.find(({ name }) => name === reference) ?? agents.find(({ id }) => id === reference.toUpperCase());
}

export function requireAgent(agents: Agent[], reference: string): Agent {
  const agent = matchAgent(agents, reference);
  if (agent) return agent;
  throw new KitError("not_found", `There is no agent "${oneLine(reference, 64)}". ${knownAgents(agents)}`);
}

export function knownAgents(agents: Agent[]): string {
  const described = agents.map(({ name, role }) => (role ? `${name} (role ${role})` : name));
  return `${agents.length > 0 ? `The agents are: ${listSome(described, 20)}.` : "None is registered."} ${REGISTER_HINT}`;
}

/** Who acts, if that can be told. For changes that anyone may make. */
export async function knownActor(sql: Sql, caller: Caller, given?: string): Promise<Agent | undefined> {
  const agents = await allAgents(sql);
  const name = claimedName(caller.env, given);
  if (name !== undefined) return requireAgent(agents, name);
  return agents.length === 1 ? agents[0] : undefined;
}

/** Who acts. Someone who works alone need not register. */
export async function requireActor(transaction: Transaction, caller: Caller, given?: string): Promise<Agent> {
  const actor = await knownActor(transaction, caller, given);
  if (actor) return actor;
  const names = (await allAgents(transaction)).map(({ name }) => name);
  if (names.length === 0) return registerAgent(transaction, DEFAULT_NAME);
  throw new KitError(
    "ambiguous",
    `There are several agents: ${listSome(names, 20)}. Say who acts with --agent NAME or AGENT_HANDOFF_AGENT.`,
  );
}

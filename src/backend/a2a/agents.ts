// The registered agents. Their credentials leave this table only through `peerAt`.
import { chmodSync, existsSync } from "node:fs";
import { z } from "zod";
import { KitError } from "../../system/errors.ts";
import { isHeaderValue } from "../../system/network.ts";
import { defineOperation } from "../operations/operation.ts";
import type { StoreLocation } from "../store/location.ts";
import type { Sql } from "../store/sql.ts";
import { fetchCard } from "./card.ts";
import { agentUrlOf, type Peer } from "./peer.ts";

export const agentView = z.object({
  name: z.string(),
  url: z.string(),
  description: z.string().optional(),
  skills: z.array(z.string()),
});

const credential = z.string().trim().max(16_000).refine(isHeaderValue, "expected printable ASCII");

export const registerAgent = defineOperation({
  name: "register_agent",
  description: "Register an A2A agent and its credentials, for handoff_task's agentUrl.",
  input: z.strictObject({
    url: z.string(),
    authToken: credential.optional(),
    authHeaders: z.record(z.string().regex(/^[\w-]+$/), credential).optional(),
  }),
  output: agentView.extend({ registered: z.literal(true), authenticated: z.boolean() }),
  async run(context, { url: given, authToken, authHeaders = {} }) {
    const url = agentUrlOf(given);
    const headers = authToken ? { Authorization: `Bearer ${authToken}` } : authHeaders;
    const { name, description, skills } = await fetchCard({ url, headers }, context.signal);
    const authenticated = Object.keys(headers).length > 0;
    const store = await context.store();
    if (authenticated) makePrivate(store.location);
    await store.transaction(async (transaction) => {
      await transaction.query(
        `INSERT INTO a2a_agents (url, name, description, skills, headers) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (url) DO UPDATE SET name = $2, description = $3, skills = $4, headers = $5`,
        [url, name, description ?? null, JSON.stringify(skills), JSON.stringify(headers)],
      );
      await transaction.record({ type: "agent_registered", subject: url, data: { agentUrl: url, authenticated } });
    });
    return { registered: true as const, name, url, description, skills, authenticated };
  },
});

/** SQLite gives the side files that it makes later the mode of the main one. */
function makePrivate({ engine, address }: StoreLocation): void {
  const files = engine === "sqlite" ? [address, `${address}-wal`, `${address}-shm`] : [];
  for (const file of files.filter((path) => existsSync(path))) chmodSync(file, 0o600);
}

export const unregisterAgent = defineOperation({
  name: "unregister_agent",
  description: "Forget an A2A agent and its credentials.",
  input: z.strictObject({ url: z.string() }),
  output: z.object({ url: z.string() }),
  async run(context, input) {
    const url = agentUrlOf(input.url);
    await (await context.store()).transaction(async (transaction) => {
      const removed = await transaction.query("DELETE FROM a2a_agents WHERE url = $1 RETURNING url", [url]);
      if (removed.length === 0)
        throw new KitError("not_found", `${url} is not registered. See \`agent-handoff job agents\`.`);
      await transaction.record({ type: "agent_unregistered", subject: url, data: { agentUrl: url } });
    });
    return { url };
  },
});

export async function registeredAgents(sql: Sql): Promise<z.output<typeof agentView>[]> {
  const rows = await sql.query<{ name: string; url: string; description: string | null; skills: string }>(
    "SELECT name, url, description, skills FROM a2a_agents ORDER BY url",
  );
  return rows.map((row) => ({ ...row, description: row.description ?? undefined, skills: JSON.parse(row.skills) }));
}

/** An agent that is not registered is called without credentials. */
export async function peerAt(sql: Sql, url: string): Promise<Peer> {
  const [row] = await sql.query<{ headers: string }>("SELECT headers FROM a2a_agents WHERE url = $1", [url]);
  return { url, headers: row ? JSON.parse(row.headers) : {} };
}

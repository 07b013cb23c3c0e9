// The registered agents. Their credentials leave this table only through `peerAt`.

import { chmodSync, existsSync } from "node:fs";
import * as z from "zod";
import { HEADLESS_HOSTS } from "../../hosts/launch/types.ts";
import { KitError } from "../../system/errors.ts";
import { findProgram } from "../../system/find-program.ts";
import { isHeaderValue } from "../../system/network.ts";
import { type Context, defineOperation } from "../operations/operation.ts";
import type { StoreLocation } from "../store/location.ts";
import { insertRow, type Sql } from "../store/sql.ts";
import { fetchCard } from "./card.ts";
import { agentUrlOf, type Peer } from "./peer.ts";
import { isSealed, seal, unseal } from "./sealing.ts";

const NO_HEADERS = "{}";

const agentView = z.object({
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
    const stored = authenticated ? await seal(JSON.stringify(headers), url, context.env) : NO_HEADERS;
    await sealClearOnes(context);
    await store.transaction(async (transaction) => {
      const row = { url, name, description, skills: JSON.stringify(skills), headers: stored };
      await insertRow(transaction, "a2a_agents", row, "url");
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

export const listAgents = defineOperation({
  name: "list_agents",
  description: "List the agents that can take a job.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(
    agentView.partial().extend({ name: z.string(), available: z.boolean(), command: z.string().optional() }),
  ),
  async run(context) {
    const isInstalled = (name: string): boolean => findProgram([name], context.env) !== undefined;
    return [
      ...HEADLESS_HOSTS.map((name) => ({ name, available: isInstalled(name), command: name })),
      ...(await registeredAgents(await context.store())).map((agent) => ({ ...agent, available: true })),
    ];
  },
});

async function registeredAgents(sql: Sql): Promise<z.output<typeof agentView>[]> {
  const rows = await sql.query<{ name: string; url: string; description: string | null; skills: string }>(
    "SELECT name, url, description, skills FROM a2a_agents ORDER BY url",
  );
  return rows.map((row) => ({ ...row, description: row.description ?? undefined, skills: JSON.parse(row.skills) }));
}

/** An agent that is not registered is called without credentials. */
export async function peerAt(context: Context, url: string): Promise<Peer> {
  const store = await context.store();
  const [row] = await store.query<{ headers: string }>("SELECT headers FROM a2a_agents WHERE url = $1", [url]);
  const stored = row?.headers ?? NO_HEADERS;
  if (isSealed(stored)) return { url, headers: JSON.parse(unseal(stored, url, context.env)) };
  await sealClearOnes(context);
  return { url, headers: JSON.parse(stored) };
}

/** Release 0.1.0 stored them in clear. No migration can mend that, since it has no key. */
export async function sealClearOnes({ store: open, env }: Context): Promise<void> {
  const store = await open();
  const isSqlite = store.dialect.name === "sqlite";
  // Other machines may share the database, and would lack this one's key file.
  if (!isSqlite && !env.AGENT_HANDOFF_SECRET_KEY) return;
  const rows = await store.query<{ url: string; headers: string }>("SELECT url, headers FROM a2a_agents");
  const clear = rows.filter(({ headers }) => headers !== NO_HEADERS && !isSealed(headers));
  for (const { url, headers } of clear) {
    // Without a home folder to keep a key in, they go on working as they are.
    const sealed = await seal(headers, url, env).catch(() => headers);
    await store.query("UPDATE a2a_agents SET headers = $3 WHERE url = $1 AND headers = $2", [url, headers, sealed]);
  }
  if (clear.length > 0) await store.compact();
}

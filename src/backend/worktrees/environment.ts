// The variables that code in a worktree gets. It is not accepted yet, so it must not find the user's own data.
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { moved, type Relocation } from "./copies.ts";
import { askedFor } from "./furnish.ts";

const SEARCH_PATHS = /^(?:PATH|PYTHONPATH|NODE_PATH|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|PWD)$/i;
const SERVICE_NAME =
  /(?:^|_)(?:DATABASE|DB|DATASOURCE|POSTGRES(?:QL)?|MYSQL|MARIADB|MSSQL|MONGO(?:DB)?|REDIS|ELASTICSEARCH|KAFKA|RABBITMQ|SUPABASE)_(?:\w+_)?(?:UR[IL]|DSN|HOST|PORT|NAME|DB|DATABASE|USER(?:NAME)?|PASS(?:WORD)?|PWD|KEY|BROKERS|SERVERS|PATH|FILE)(?:_|$)|^PG(?:HOST(?:ADDR)?|PORT|DATABASE|USER|PASSWORD|SERVICE)$|^ConnectionStrings__/i;
const SERVICE_ADDRESS =
  /^(?:jdbc:|(?:postgres(?:ql)?|mysql2?|mariadb|mssql|sqlserver|sqlite3?|libsql|mongodb|rediss?|amqps?|nats|clickhouse|neo4j|bolt)(?:\+\w+)?:\/\/)/i;
/** The store's address is how an agent asks its questions. */
const MEANT_FOR_IT = /(?:^|_)TEST(?:S|ING)?(?:_|$)|^AGENT_HANDOFF_/i;

/** `cwd` is in the user's project. With their virtual environment active, `pip install` would install into theirs. */
export function environmentIn(move: Relocation, cwd: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const ourOwn = (path: string): string => (existsSync(moved(path, move)) ? moved(path, move) : path);
  const paths = Object.entries(env).filter(([name]) => SEARCH_PATHS.test(name));
  return {
    ...withoutServices(cwd, env),
    ...Object.fromEntries(paths.map(([name, value]) => [name, value?.split(delimiter).map(ourOwn).join(delimiter)])),
  };
}

/** The variables that lead to a database or a queue, and that the user has not asked to pass on. */
export function serviceVariables(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const { variables: asked } = askedFor(cwd);
  return Object.entries(env)
    .filter(([name, value]) => value && (SERVICE_NAME.test(name) || SERVICE_ADDRESS.test(value)))
    .map(([name]) => name)
    .filter((name) => !MEANT_FOR_IT.test(name) && !asked.includes(name));
}

/** It names what it left out, for the agent and for `withheldFrom`. */
export function withoutServices(cwd: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names = serviceVariables(cwd, env);
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));
  return names.length > 0 ? { ...kept, AGENT_HANDOFF_WITHHELD: names.join(" ") } : kept;
}

export function withheldFrom(env: NodeJS.ProcessEnv): string[] {
  return env.AGENT_HANDOFF_WITHHELD?.match(/\w+/g) ?? [];
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { isKitError, KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { agentKind } from "../agent-kinds.ts";
import { assertSource, HOSTS_WITH_READER, SOURCE_HOSTS, storeOf } from "./stores.ts";
import type { ReadContext, Session } from "./types.ts";

/** Shorter than this, an id would match by chance in a store that is searched by file name. */
const MIN_SHORT_ID = 8;

export interface SessionSearch extends ReadContext {
  cwd: string;
  /** Only this agent's sessions. */
  from?: string;
}

/** `reference` is an id, the start of one of this project's, or the path of a session file. */
export async function sessionsNamed(reference: string, search: SessionSearch): Promise<Session[]> {
  const { cwd, from, env } = search;
  const path = resolve(cwd, reference);
  if (/[\\/]/.test(reference) || (existsSync(path) && !isFolder(path))) return [sessionInFile(path, from)];
  if (from) assertSource(from);
  const find = (hosts: string[]): Promise<Session[]> =>
    inStores(hosts, search, (host) => storeOf(host).find(reference, env));
  let found = await find(from ? [from] : HOSTS_WITH_READER);
  if (found.length === 0 && reference.length >= MIN_SHORT_ID) {
    found = (await sessionsOfFolder(search)).filter(({ id }) => id.startsWith(reference));
    if (found.length === 0 && !from) found = await find(SOURCE_HOSTS.filter((id) => !HOSTS_WITH_READER.includes(id)));
  }
  if (found.length > 0) return found;
  const owner = from ? agentKind(from).name : "any agent";
  throw new KitError(
    "not_found",
    `"${oneLine(reference, 80)}" is not the id of a stored session of ${owner}. Leave out --session to see this folder's.`,
  );
}

function sessionInFile(path: string, from: string | undefined): Session {
  if (!existsSync(path)) throw new KitError("not_found", `${path} does not exist. Give a session's id or its file.`);
  for (const host of from ? [from] : HOSTS_WITH_READER) {
    const session = storeOf(host).describe(path);
    if (session) return session;
  }
  const advice = from ? `of ${agentKind(from).name}. Check --from.` : "in a known format. Name its agent with --from.";
  throw new KitError("invalid_input", `${path} is not a session ${advice}`);
}

/** The sessions that started in this project, newest first. */
export async function sessionsOfFolder(search: SessionSearch): Promise<Session[]> {
  const { root, holds } = projectScope(search.cwd);
  const hosts = search.from ? [search.from] : HOSTS_WITH_READER;
  return (await inStores(hosts, search, (host) => storeOf(host).list(root, search.env))).filter(holds);
}

/** Which sessions are a project's. Those of a repository or worktree inside it are not. */
export function projectScope(folder: string): { root: string; holds(session: Session): boolean } {
  const here = followLinks(folder);
  const repository = findRepository(here);
  const root = repository?.root ?? findProject(here).root;
  const holds = ({ cwd }: Session): boolean => {
    const start = cwd && followLinks(cwd);
    if (!start || !isInside(root, start) || !isFolder(start)) return false;
    return repository ? findRepository(start)?.root === root : start === root || start === here;
  };
  return { root, holds };
}

/** One agent's broken store must not block a handoff from another. */
async function inStores(
  hosts: string[],
  { remark }: ReadContext,
  ask: (host: string) => Promise<Session[]>,
): Promise<Session[]> {
  const found: Session[][] = [];
  for (const host of hosts) {
    try {
      found.push(await ask(host));
    } catch (error) {
      if (hosts.length === 1 || !isKitError(error)) throw error;
      remark(error.message);
    }
  }
  return found.flat().sort((a, b) => b.updatedAt - a.updatedAt);
}

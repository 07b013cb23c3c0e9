import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { isKitError, KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { agentKind } from "../agent-kinds.ts";
import { HOSTS_WITH_FOLDERS, HOSTS_WITH_READER, hasReader, storeOf } from "./stores.ts";
import type { ReadContext, Session } from "./types.ts";

/** Shorter than this, an id would match by chance in a store that is searched by file name. */
const MIN_SHORT_ID = 8;

const newestFirst = (a: { updatedAt: number }, b: { updatedAt: number }): number => b.updatedAt - a.updatedAt;

export interface SessionSearch extends ReadContext {
  /** Only this agent's sessions. */
  from?: string;
}

/** `reference` is an id, the start of one of this project's, or the path of a session file. */
export async function sessionsNamed(reference: string, search: SessionSearch): Promise<Session[]> {
  const { cwd, from, env } = search;
  const path = resolve(cwd, reference);
  if (/[\\/]/.test(reference) || (existsSync(path) && !isFolder(path))) return [sessionInFile(path, from)];
  const owner = from ? agentKind(from).name : "any agent";
  if (from && !hasReader(from) && !HOSTS_WITH_FOLDERS.includes(from)) {
    const advice = "Export one as text, and pass that file to --session.";
    throw new KitError("not_found", `Where ${owner} keeps its sessions is not known. ${advice}`);
  }
  const find = async (hosts: string[]): Promise<Session[]> =>
    (await Promise.all(hosts.map((host) => orRemark(storeOf(host).find(reference, env), search))))
      .flat()
      .sort(newestFirst);
  let found = await find(from ? [from] : HOSTS_WITH_READER);
  if (found.length === 0 && reference.length >= MIN_SHORT_ID) {
    found = (await sessionsOfFolder(search)).filter(({ id }) => id.startsWith(reference));
    if (found.length === 0 && !from) found = await find(HOSTS_WITH_FOLDERS);
  }
  if (found.length > 0) return found;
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

export async function sessionsOfFolder(search: SessionSearch): Promise<Session[]> {
  const sessions: Session[] = [];
  for await (const session of recentSessions(search, 0)) sessions.push(session);
  return sessions;
}

/**
 * The project's sessions that were written to after the moment `after`, newest first. This runs at every start and
 * `resume`, so a file is opened only when its turn comes.
 */
export async function* recentSessions(search: SessionSearch, after: number): AsyncGenerator<Session> {
  const { root, holds } = projectScope(search.cwd);
  const traces = (search.from ? [search.from] : HOSTS_WITH_READER).flatMap((host) =>
    storeOf(host).traces(root, search.env),
  );
  let found: Session[] = [];
  for (const trace of traces.filter(({ updatedAt }) => updatedAt > after).sort(newestFirst)) {
    // A database is one trace of many sessions, most of them older than it is.
    while (found[0] && found[0].updatedAt >= trace.updatedAt) yield* found.splice(0, 1);
    const sessions = await orRemark(trace.sessions(), search);
    found = [...found, ...sessions.filter((session) => session.updatedAt > after && holds(session))].sort(newestFirst);
  }
  yield* found;
}

/** Which sessions are a project's. Those of a repository or worktree inside it are not. */
function projectScope(folder: string): { root: string; holds(session: Session): boolean } {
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
function orRemark(sessions: Promise<Session[]>, { from, remark }: SessionSearch): Promise<Session[]> {
  return sessions.catch((error) => {
    if (from || !isKitError(error)) throw error;
    remark(error.message);
    return [];
  });
}

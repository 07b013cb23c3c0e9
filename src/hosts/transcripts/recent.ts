// A project's sessions, newest first. This runs at every start and `resume`, so a file is opened only when its turn comes.
import { isKitError } from "../../system/errors.ts";
import type { Caller } from "./callers.ts";
import { projectScope, type SessionSearch } from "./find-sessions.ts";
import { HOSTS_WITH_READER, storeOf } from "./stores.ts";
import type { Session } from "./types.ts";

const newestFirst = (a: { updatedAt: number }, b: { updatedAt: number }): number => b.updatedAt - a.updatedAt;

/** Those that were written to after the moment `after`. A store that cannot be read is remarked on. */
export async function* recentSessions(search: SessionSearch, after: number): AsyncGenerator<Session> {
  const { root, holds } = projectScope(search.cwd);
  const traces = HOSTS_WITH_READER.flatMap((host) => storeOf(host).traces(root, search.env));
  let found: Session[] = [];
  for (const trace of traces.filter(({ updatedAt }) => updatedAt > after).sort(newestFirst)) {
    // A database is one trace of many sessions, most of them older than it is.
    while (found[0] && found[0].updatedAt >= trace.updatedAt) yield* found.splice(0, 1);
    try {
      const sessions = (await trace.sessions()).filter((session) => session.updatedAt > after && holds(session));
      found = [...found, ...sessions].sort(newestFirst);
    } catch (error) {
      if (!isKitError(error)) throw error;
      search.remark(error.message);
    }
  }
  yield* found;
}

/** A test for sessions in the order above. A caller that does not name its session has the newest one of its host. */
export function callerTest(callers: Caller[]): (session: Session) => boolean {
  const unnamed = new Set(callers.flatMap(({ host, session }) => (session ? [] : host)));
  return ({ host, id, path }) =>
    callers.some(({ session }) => session === id || session === path) || unnamed.delete(host);
}

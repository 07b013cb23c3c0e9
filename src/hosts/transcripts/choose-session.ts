import { KitError } from "../../system/errors.ts";
import { oneLine, plural } from "../../system/text.ts";
import { agentKind } from "../agent-kinds.ts";
import { readPane } from "../panes/herdr-panes.ts";
import { type CallingAgent, callersIn } from "./callers.ts";
import { type SessionSearch, sessionsNamed, sessionsOfFolder } from "./find-sessions.ts";
import { openTranscript } from "./open-transcript.ts";
import { requestIn } from "./progress.ts";
import { hasReader } from "./stores.ts";
import type { ReadContext, Session } from "./types.ts";

const MOST_SHOWN = 15;

export interface ListedSession {
  session: Session;
  /** Its agent, its time and the start of its first request. */
  label: string;
}

export interface SessionChoice extends SessionSearch {
  /** An id or a path. */
  session?: string;
  /** Asks a person. Without it, several candidates are an error that lists them. */
  pickers?: { pickSession(candidates: ListedSession[]): Promise<Session> };
}

/** The session that was named, else the calling one, else the only one of this folder. */
export async function chooseSession(choice: SessionChoice): Promise<Session> {
  if (choice.session !== undefined) return chooseAmong(await sessionsNamed(choice.session, choice), choice);
  const callers = (await findCallers(choice.env)).filter(({ host }) => host === (choice.from ?? host));
  const sessions: Session[][] = [];
  for (const { host, session } of callers) {
    const search = { ...choice, from: host };
    sessions.push(await (session ? sessionsNamed(session, search) : sessionsOfFolder(search)));
  }
  return chooseAmong(callers.length > 0 ? sessions.flat() : await sessionsOfFolder(choice), choice);
}

/** Herdr knows the session of agents that do not say it themselves. */
async function findCallers(env: NodeJS.ProcessEnv): Promise<CallingAgent[]> {
  const callers = callersIn(env);
  if (!env.HERDR_PANE_ID || callers.some(({ session }) => session)) return callers;
  const pane = await readPane(env.HERDR_PANE_ID, env).catch(() => undefined);
  return pane?.agent && pane.session ? [{ host: pane.agent, session: pane.session }] : callers;
}

export async function chooseAmong(sessions: Session[], choice: SessionChoice): Promise<Session> {
  const [first] = sessions;
  if (!first) {
    const owner = choice.from ? agentKind(choice.from).name : "agent";
    const isListed = !choice.from || hasReader(choice.from);
    const cause = isListed ? `No ${owner} session started in ${choice.cwd}` : `${owner}'s sessions cannot be listed`;
    throw new KitError("not_found", `${cause}. Name one with --session ID.`);
  }
  if (sessions.length === 1) return first;
  const candidates: ListedSession[] = [];
  let unseen = sessions.length;
  for (const session of sessions) {
    if (candidates.length === MOST_SHOWN) break;
    unseen--;
    const request = hasReader(session.host) ? await firstRequestOf(session, choice) : session.path;
    const time = `${new Date(session.updatedAt).toISOString().slice(0, 16)}Z`;
    // An agent that was opened and closed again leaves a session without a request.
    if (request !== undefined) candidates.push({ session, label: `${session.host}  ${time}  ${request}` });
  }
  if (candidates.length <= 1) return candidates[0]?.session ?? first;
  if (choice.pickers) return choice.pickers.pickSession(candidates);
  const isIdShared = new Set(sessions.map(({ id }) => id)).size < sessions.length;
  const rows = candidates.map(({ session, label }) => `  ${isIdShared ? session.path : session.id}  ${label}`);
  if (unseen > 0) rows.push(`  and ${plural(unseen, "older one")}`);
  throw new KitError("ambiguous", `Several sessions fit. Choose one with --session:\n${rows.join("\n")}`);
}

async function firstRequestOf(session: Session, context: ReadContext): Promise<string | undefined> {
  try {
    const transcript = await openTranscript(session, { ...context, remark: () => {} });
    for (const event of transcript) if (event.kind === "user") return oneLine(requestIn(event.text), 60);
    return undefined;
  } catch {
    return "(unreadable)";
  }
}

// The quickest look at how sessions ended. Every start and stop pays for it, so it stands alone.
import type { Project } from "../../kit/state/find.ts";
import { callerTest } from "../transcripts/callers.ts";
import { recentSessions } from "../transcripts/find-sessions.ts";
import { type ConversationEnd, ConversationProgress } from "../transcripts/progress.ts";
import { hasReader, storeOf } from "../transcripts/stores.ts";
import type { ReadContext, Session } from "../transcripts/types.ts";
import { notesSince, searchIn } from "../unsaved/notes.ts";
import { callersOf, type HookContext } from "./protocol.ts";
import { recall } from "./session-memory.ts";

const MOST_READ = 4;
/** A host goes on writing for a moment after a turn's last event. */
const SETTLE_MS = 2000;

/** False if the last session of the project surely finished its turn, or has been spoken of. */
export async function mayBeCutOff(context: HookContext, project: Project): Promise<boolean> {
  const search = searchIn(project, context.env);
  const isNews = (id: string, at: number): boolean =>
    at > Math.max(search.since, recall(id, context.env).announcedAt ?? 0);
  const notes = notesSince(project.root, search.since);
  if (notes.some(({ id, ending, endedAt }) => ending.kind !== "replied" && isNews(id, endedAt))) return true;
  const isCaller = callerTest(callersOf(context));
  let [latest, left] = [0, MOST_READ];
  for await (const session of recentSessions(search, search.since)) {
    if (isCaller(session)) continue;
    if (session.updatedAt <= latest || left-- === 0) break;
    const { ending, at } = await glanceAt(session, context);
    if (at === undefined) continue;
    if (ending.kind !== "replied") return isNews(session.id, at);
    latest = Math.max(latest, Math.min(at, session.updatedAt - SETTLE_MS));
  }
  return false;
}

export async function hasFinished(context: HookContext): Promise<boolean> {
  const session = await ownSession(context);
  const glance = session && (await glanceAt(session, context));
  return glance?.at === undefined || glance.ending.kind === "replied";
}

/** The closing message of a turn that surely used no tool, or of which no more can be known. */
export async function onlyTalk(context: HookContext): Promise<string | undefined> {
  const session = await ownSession(context);
  if (!session) return context.input.lastMessage ?? "";
  const { ending, hasOnlyTalked } = await glanceAt(session, context);
  return hasOnlyTalked ? closingMessage(context, ending) : undefined;
}

/** Undefined if the transcript does not end in it yet: a host may call the hook before it has written the turn. */
export function closingMessage({ host, input }: HookContext, { kind, text }: ConversationEnd): string | undefined {
  const { lastMessage = text } = input;
  const squeezed = (words: string): string => words.replace(/\s/g, "");
  const lastWords = squeezed(text.split("[REDACTED]").at(-1) ?? "").slice(-20);
  if (kind !== "replied" || !squeezed(lastMessage).endsWith(lastWords)) return undefined;
  return host.id === "gemini" ? text : lastMessage;
}

/** The session that called the hook. Undefined if its host keeps none that we can read. */
export async function ownSession({ host, input, env }: HookContext): Promise<Session | undefined> {
  if (!hasReader(host.id)) return undefined;
  const store = storeOf(host.id);
  if (input.transcript) return store.describe(input.transcript);
  return input.session ? (await store.find(input.session, env))[0] : undefined;
}

/** `at` is undefined for a session in which nothing was said. No text is shown from here, so none needs redacting. */
async function glanceAt(
  session: Session,
  { cwd, env }: HookContext,
): Promise<{ ending: ConversationEnd; at: number | undefined; hasOnlyTalked: boolean }> {
  const context: ReadContext = { cwd, env, remark: () => {}, quick: { depth: "ending" } };
  const progress = new ConversationProgress();
  let at: number | undefined;
  let hasOnlyTalked = false;
  for (const event of await storeOf(session.host).open(session, context)) {
    progress.add(event);
    if (event.kind !== "note") at = Math.max(event.at ?? 0, at ?? 0);
    if (event.kind === "user" || "outcome" in event) hasOnlyTalked = event.kind === "user";
  }
  return { ending: progress.ending, at, hasOnlyTalked };
}

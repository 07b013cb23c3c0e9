// Finds the work that the last session did after the last checkpoint.
import { messageOf } from "../../system/errors.ts";
import { type CallingAgent, callerTest } from "../transcripts/callers.ts";
import { recentSessions } from "../transcripts/find-sessions.ts";
import { type Presence, presenceOf } from "../transcripts/running.ts";
import type { Session } from "../transcripts/types.ts";
import { type AccountReading, readAccount } from "./account.ts";
import { type Account, notesSince, type Search } from "./notes.ts";

/** Sessions that only talked are passed over, up to this many. */
const MOST_READ = 6;

export interface Unsaved {
  account: Account;
  presence: Presence;
  /** False if the host keeps no transcript that we can read, so that the note is all there is. */
  hasTranscript: boolean;
}

interface Sessions {
  /** The last session of another agent, if it left something unsaved. */
  other?: Unsaved | undefined;
  own?: Session | undefined;
}

/** A brief matters more than this part of it, so a failure is only remarked on. */
export function findUnsaved(search: Search, callers: CallingAgent[] | "unknown"): Promise<Sessions> {
  return (callers === "unknown" ? onlySession(search) : lastSession(search, callers)).catch((error) => {
    search.remark(`The agents' sessions could not be read: ${messageOf(error)}`);
    return {};
  });
}

async function lastSession(search: Search, callers: CallingAgent[]): Promise<Sessions> {
  const isCaller = callerTest(callers);
  const seen = new Set(callers.map(({ session }) => session));
  let own: Session | undefined;
  let last: (AccountReading & { session: Session }) | undefined;
  for await (const session of recentSessions(search, search.since)) {
    // Closing a session writes to its file, so the newest file need not hold the newest work.
    if (seen.size > MOST_READ + callers.length || (last && session.updatedAt <= last.account.endedAt)) break;
    seen.add(session.id);
    if (isCaller(session)) own ??= session;
    else {
      const reading = await readOrRemark(session, search);
      // One that edited or saved is the session that a successor follows, even if it left nothing.
      const didWork =
        reading && (reading.isUnsaved || reading.activity.files.values[0] || reading.activity.recorded.step);
      if (didWork && reading.account.endedAt > (last?.account.endedAt ?? -1)) last = { ...reading, session };
    }
  }
  const after = Math.max(search.since, last?.account.endedAt ?? 0);
  const orphan = notesSince(search.cwd, after).find(
    ({ id, endedAt, files }) => endedAt > after && files[0] && !seen.has(id),
  );
  if (orphan) return { own, other: { account: orphan, presence: "unknown", hasTranscript: false } };
  if (!last?.isUnsaved) return { own };
  return { own, other: { account: last.account, presence: presenceOf(last.session, search.env), hasTranscript: true } };
}

/** For a server, which cannot tell who calls it. Its caller is open and in the middle of a turn, or has done nothing yet. */
async function onlySession(search: Search): Promise<Sessions> {
  const found: Unsaved[] = [];
  let left = MOST_READ;
  for await (const session of recentSessions(search, search.since)) {
    if (left-- === 0) break;
    const reading = await readOrRemark(session, search);
    if (!reading?.isUnsaved) continue;
    const { account, activity } = reading;
    const presence = presenceOf(session, search.env);
    const didWork = [activity.acted, ...activity.files.values].some(({ step }) => step > activity.inherited);
    if (didWork && !(presence === "running" && account.ending.kind === "unfinished"))
      found.push({ account, presence, hasTranscript: true });
  }
  if (found.length > 1)
    search.remark(`${found.length} sessions left work. Run \`agent-handoff resume\` in your shell.`);
  return { other: found.length === 1 ? found[0] : undefined };
}

export function readOrRemark(session: Session, search: Search): Promise<AccountReading | undefined> {
  return readAccount(session, search).catch((error) => {
    search.remark(`Session ${session.id} could not be read: ${messageOf(error)}`);
    return undefined;
  });
}

// What the hooks do when a turn dies, around a compaction and at a session's end. They write only below .handoff/local/.

import { join } from "node:path";
import type { Project } from "../../kit/state/find.ts";
import { modifiedAt } from "../../system/files.ts";
import { findProgram } from "../../system/find-program.ts";
import { clipBytes, oneLine, shellQuote } from "../../system/text.ts";
import { uncommittedFiles } from "../activity/changed-files.ts";
import { AGENT_KINDS } from "../agent-kinds.ts";
import { outageKindOf } from "../launch/outage.ts";
import { cleanerFor } from "../transcripts/open-transcript.ts";
import { readAccount } from "../unsaved/account.ts";
import { type Account, readNote, type Search, saveNote, searchIn } from "../unsaved/notes.ts";
import { ownSession } from "./glance.bundle.ts";
import { cliCommand, type HookContext } from "./protocol.ts";

const SUMMARY_BYTES = 20_000;

/**
 * Before a compaction there is time to read the whole session, so that later quick reads lose none of it. At the end
 * there is not: Claude Code gives a plugin 1.5 s, whatever time-out it asks for.
 */
export async function saveSession(
  context: HookContext,
  project: Project,
  occasion: "compacting" | "compacted" | "end",
): Promise<void> {
  const { input, env } = context;
  const session = await ownSession(context);
  const search = searchIn(project, env);
  const pace = occasion === "compacting" ? { quick: undefined } : { isHurried: true };
  const reading = session && (await readAccount(session, { ...search, ...pace }));
  const note = reading?.account ?? (await noteWithoutTranscript(context, search));
  if (!note) return;
  const clean = (text: string): string => cleanerFor(project.root, env, reading?.activity.typedSecrets ?? [])(text);
  if (input.error)
    Object.assign(note, { ending: { kind: "error", text: oneLine(clean(input.error), 160) }, endedAt: Date.now() });
  if (input.summary) note.summary = clipBytes(clean(input.summary), SUMMARY_BYTES);
  const hasEdits = note.files.length > 0;
  const isWanted = search.hasTask
    ? occasion !== "end" || input.error || (reading?.isUnsaved ?? hasEdits)
    : note.ending.kind !== "replied" && hasEdits;
  if (isWanted) saveNote(project.root, note);
}

/** Where the host keeps no transcript that we can read, git still shows what changed while the session was open. */
async function noteWithoutTranscript(context: HookContext, search: Search): Promise<Account | undefined> {
  const { host, input, memory } = context;
  if (!input.session) return undefined;
  const identity = { host: host.id, id: input.session };
  const earlier = readNote(search.cwd, identity);
  const since = Math.max(search.since, memory.startedAt ?? Date.now());
  const files = (await uncommittedFiles(search.cwd)).filter((file) => modifiedAt(join(search.cwd, file)) > since);
  const nothing = { goal: "", requests: [], todos: [], problems: [], hasGap: false };
  return { ...identity, ...nothing, ending: { kind: "replied", text: "" }, ...earlier, files, endedAt: Date.now() };
}

/** For the person, after an error that another agent may not meet. A dead login is quicker to mend where it is. */
export function wayToGoOn({ host, input, env }: HookContext): string | undefined {
  const outage = outageKindOf(input.error ?? "");
  if (!outage || outage === "login") return undefined;
  const other = AGENT_KINDS.find(({ id, programs }) => id !== host.id && findProgram(programs, env));
  if (!other || !input.session) return undefined;
  const program = findProgram(["agent-handoff"], env) ? "agent-handoff" : cliCommand();
  const command = `${program} transfer --from ${host.id} --session ${shellQuote(oneLine(input.session, 80))} --to ${other.id}`;
  return `${host.name} ${outage === "unavailable" ? "cannot reach its model" : "hit a limit"}. To go on in ${other.name}, run: ${command}`;
}

// What the hooks do when a turn dies, around a compaction and at a session's end. They write only below .handoff/local/.

import { join } from "node:path";
import type { Project } from "../../kit/state/find.ts";
import { findProgram } from "../../system/find-program.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { clipBytes, oneLine, printable, shellQuote } from "../../system/text.ts";
import { uncommittedFiles } from "../activity/uncommitted.ts";
import { AGENT_KINDS } from "../agent-kinds.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import { readSession } from "../unsaved/find-unsaved.ts";
import { type Note, notePath, readNote, saveNote } from "../unsaved/notes.ts";
import { searchIn } from "../unsaved/search.ts";
import { cliCommand } from "./cli-command.ts";
import { ownSession } from "./own-session.ts";
import type { HookContext } from "./protocol.ts";
import { memoryFile, recall } from "./session-memory.ts";

const SUMMARY_BYTES = 20_000;

/** Before a compaction there is time to read the whole session, so that later quick reads lose none of it. */
export async function saveSession(
  context: HookContext,
  project: Project,
  occasion: "compacting" | "compacted" | "end",
): Promise<void> {
  const { input, env } = context;
  const clean = (text: string): string => redactSecrets(printable(text), env);
  const session = await ownSession(context);
  const search = searchIn(project, env);
  const reading = session && (await readSession(session, search, occasion === "compacting"));
  const note = reading?.account ?? (await noteWithoutTranscript(context, project));
  if (!note) return;
  if (input.error)
    Object.assign(note, { ending: { kind: "error", text: oneLine(clean(input.error), 160) }, endedAt: Date.now() });
  if (input.summary) note.summary = clipBytes(clean(input.summary), SUMMARY_BYTES);
  const hasEdits = reading?.hasUncommittedEdits ?? note.files.length > 0;
  const isWanted = search.hasTask
    ? occasion !== "end" || input.error || (reading?.isUnsaved ?? hasEdits)
    : note.ending.kind !== "replied" && hasEdits;
  if (isWanted) saveNote(project.root, note);
}

/** Where the host keeps no transcript that we can read, git still shows what changed while the session was open. */
async function noteWithoutTranscript({ host, input, env }: HookContext, project: Project): Promise<Note | undefined> {
  if (!input.session) return undefined;
  const identity = { host: host.id, id: input.session };
  const earlier = readNote(notePath(project.root, identity));
  const since = Math.max(searchIn(project, env).since, recall(memoryFile(input.session, env))?.startedAt ?? Date.now());
  const uncommitted = (await uncommittedFiles(project.root)) ?? [];
  const files = uncommitted.filter((file) => modifiedAt(join(project.root, file)) > since);
  const nothing = { goal: "", requests: [], constraints: [], todos: [], problems: [], hasGap: false };
  return { ...identity, ...nothing, ending: { kind: "replied", text: "" }, ...earlier, files, endedAt: Date.now() };
}

/** For the person, after a limit. */
export function wayToGoOn({ host, input, env }: HookContext): string | undefined {
  const other = AGENT_KINDS.find(({ id, programs }) => id !== host.id && findProgram(programs, env));
  if (!other || !input.session) return undefined;
  const program = findProgram(["agent-handoff"], env) ? "agent-handoff" : cliCommand();
  const command = `${program} transfer --from ${host.id} --session ${shellQuote(oneLine(input.session, 80))} --to ${other.id}`;
  return `${host.name} hit a limit. To go on in ${other.name}, run: ${command}`;
}

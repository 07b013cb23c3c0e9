// What an agent is told when a session starts, resumes or has been compacted.
import { buildBrief, DEFAULT_BUDGET } from "../../kit/brief/brief.ts";
import type { Project } from "../../kit/state/find.ts";
import { selectTask } from "../../kit/state/select.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { unsavedForTask, unsavedWithoutTask } from "../unsaved/announce.ts";
import { frame } from "./frame.ts";
import { callersOf, type HookContext } from "./protocol.ts";
import { memoryFile, recall, remember } from "./session-memory.ts";

export async function startNotes(context: HookContext, project: Project, notices: string[]): Promise<string> {
  const { cwd, env, input } = context;
  const asker = { env, callers: callersOf(context), isAfterCompaction: input.isAfterCompaction };
  try {
    const { text } = await buildBrief(selectTask({ cwd, env }), {
      notices,
      unsaved: (state, uncommitted) => unsavedForTask(state, asker, uncommitted),
    });
    return frame("This project has a saved task.", text);
  } catch (error) {
    // Several tasks, or files that cannot be read. The agent can sort that out if the user asks for it.
    const work = await unsavedWithoutTask(project, asker, DEFAULT_BUDGET);
    return frame(
      "This project has state files, but no brief could be made of them.",
      [oneLine(messageOf(error), 1000), ...notices, work?.text ?? ""].join("\n"),
    );
  }
}

/** With no task: what waits in the backend, and once, a session that was cut off with uncommitted edits. */
export async function notesWithoutTask(
  context: HookContext,
  project: Project,
  notices: string[],
): Promise<string | undefined> {
  const { env } = context;
  const work = await unsavedWithoutTask(project, { env, callers: callersOf(context) }, DEFAULT_BUDGET);
  if (work?.isCutOff && work.hasUncommittedEdits && isFirstMention(work.account, env)) {
    return frame("The last agent in this project was cut off.", [work.text, ...notices].join("\n"));
  }
  return notices.length > 0 ? frame("Handoffs or questions wait in this project.", notices.join("\n")) : undefined;
}

function isFirstMention({ id, endedAt }: { id: string; endedAt: number }, env: NodeJS.ProcessEnv): boolean {
  const file = memoryFile(id, env);
  const memory = recall(file) ?? { stamps: {}, reported: [] };
  return (
    (memory.announcedAt ?? 0) < endedAt && remember(file, { ...memory, announcedAt: Math.max(Date.now(), endedAt) })
  );
}

import { join } from "node:path";
import { buildBrief } from "../../kit/brief/brief.ts";
import { findProject } from "../../kit/state/find.ts";
import { selectTask } from "../../kit/state/select.ts";
import { isKitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { redactorFor } from "../../system/secrets/env-files.ts";
import { printable } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { readActivity } from "../activity/read-activity.ts";
import { noConversation, openTranscript } from "../transcripts/open-transcript.ts";
import { ConversationProgress } from "../transcripts/progress.ts";
import { hasReader } from "../transcripts/stores.ts";
import type { ReadContext, Session, TranscriptEvent } from "../transcripts/types.ts";
import { endingWith, readNote } from "../unsaved/notes.ts";
import { filePrompt, inlinePrompt } from "./prompt.ts";
import { renderEvent } from "./render.ts";
import { type CopyFacts, TranscriptCopy, transfersFolder } from "./transcript-copy.ts";

/**
 * The prompt is one argument. Linux takes 131,072 bytes in one, and Windows 32,767 characters in a whole command line,
 * on which each quote in the prompt counts twice.
 */
export const PROMPT_BUDGET_BYTES: number = process.platform === "win32" ? 24_000 : 120_000;

export interface HandoverOptions extends ReadContext {
  task?: string;
  /** Works everything out, and writes no file. */
  isDryRun: boolean;
  /** Gives the folder that holds a job's work now. */
  reopen?(gone: JobWorktree, isDryRun: boolean): Promise<{ folder: string; note: string }>;
}

export interface JobWorktree {
  project: string;
  worktree: string;
  jobId: string;
}

/** The path names its project only where 0.2.0 and earlier made it, inside the project. */
const JOB_WORKTREE =
  /^(?<worktree>(?:(?<project>.*)[\\/]\.handoff[\\/]local[\\/]worktrees|.*[\\/]worktrees[\\/][^\\/]+)[\\/](?<jobId>hnd_\w+)(?:-\d+)?)/;

/** Everything that the successor is given. */
export interface Handover {
  prompt: string;
  /** Where the successor starts, and the root of that project. */
  cwd: string;
  root: string;
  /** `file` is absent if the transcript is in the prompt. */
  transcript: CopyFacts & { file?: string; userTurns: number };
}

/** Reads the session to its end. If any of it cannot be had, this throws and leaves no file. */
export async function prepareHandover(session: Session, options: HandoverOptions): Promise<Handover> {
  const cwd = await folderOf(session, options);
  // In a dry run, a job's worktree is not made again.
  const existing = isFolder(cwd) ? cwd : options.cwd;
  const { root } = findProject(existing);
  const parts = { session, progress: new ConversationProgress(), brief: await briefOf(existing, options) };
  const isRead = hasReader(session.host);
  const copy = new TranscriptCopy(isRead ? PROMPT_BUDGET_BYTES : 0, options.isDryRun ? undefined : root);
  const sampling = { cwd: root, env: options.env, remark: () => {}, quick: { depth: "sample" } } as const;
  const activity = isRead ? await readActivity(session, sampling) : undefined;
  try {
    let hasContent = false;
    for (const events of [inheritedBy(activity), await openTranscript(session, options, activity?.typedSecrets)])
      for (const event of events) {
        hasContent ||= event.kind === "user" || event.kind === "raw";
        parts.progress.add(event);
        copy.add(renderEvent(event));
      }
    if (!hasContent) throw noConversation(session);
    parts.progress.ending = endingWith(readNote(root, session), parts.progress.ending, activity?.ended.at ?? 0);
    const transcript = { ...copy.facts, userTurns: parts.progress.userTurns };
    const prompt = copy.inline && inlinePrompt(parts, copy.inline);
    if (prompt && Buffer.byteLength(prompt) <= PROMPT_BUDGET_BYTES) return { prompt, cwd, root, transcript };
    const file = join(transfersFolder(root), `${session.host}-${transcript.sha256.slice(0, 16)}.md`);
    copy.saveAs(file);
    return { prompt: filePrompt(parts, file, transcript), cwd, root, transcript: { ...transcript, file } };
  } finally {
    copy.discard();
  }
}

/** A session that was only told to resume does not hold the user's requests. */
function inheritedBy(activity: Activity | undefined): TranscriptEvent[] {
  const turns = activity?.requests.turns.filter(({ step }) => step <= activity.inherited) ?? [];
  const text = "The turns above are from earlier sessions, which this one took over. Their work is not shown here.";
  return turns.length > 0
    ? [...turns.map(({ text }) => ({ kind: "user" as const, text })), { kind: "note", text }]
    : [];
}

/** The successor is told that the session's edits are in its folder, so that must not be another one in silence. */
async function folderOf({ cwd: start }: Session, { cwd, isDryRun, reopen, remark }: HandoverOptions): Promise<string> {
  if (!start || isFolder(start)) return start || cwd;
  const { project = cwd, worktree, jobId } = JOB_WORKTREE.exec(start)?.groups ?? {};
  if (!worktree || !jobId || !reopen) {
    remark(`The session worked in ${start}, which is gone. The new agent works in ${cwd}, which may lack its edits.`);
    return cwd;
  }
  const { folder, note } = await reopen({ project, worktree, jobId }, isDryRun);
  remark(note);
  return folder;
}

/** State files that cannot be used are no reason to hold up a handoff, unless the task was asked for by name. */
async function briefOf(cwd: string, { env, task, remark }: HandoverOptions): Promise<string | undefined> {
  if (!task && findProject(cwd).tasks.length === 0) return undefined;
  try {
    return redactorFor(cwd, env)(printable((await buildBrief(selectTask({ cwd, task, env }))).text));
  } catch (error) {
    if (task || !isKitError(error)) throw error;
    remark(`The prompt has no brief: ${error.message}`);
    return undefined;
  }
}

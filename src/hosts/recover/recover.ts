import { basename, join } from "node:path";
import { editTask } from "../../kit/edit/draft.ts";
import { initTask } from "../../kit/edit/init.ts";
import { findProject, TASKS_FOLDER, type Task } from "../../kit/state/find.ts";
import { loadState, type State } from "../../kit/state/load.ts";
import { folderNameFor, selectTask } from "../../kit/state/select.ts";
import { hasCode, KitError } from "../../system/errors.ts";
import { followLinks, isInside, modifiedAt } from "../../system/files.ts";
import type { Activity } from "../activity/activity.ts";
import { changedAfter, filesInGit, uncommittedFiles } from "../activity/changed-files.ts";
import { checkpointTime, NEVER } from "../activity/moment.ts";
import { readActivity } from "../activity/read-activity.ts";
import { agentKind } from "../agent-kinds.ts";
import { callersIn, callerTest } from "../transcripts/callers.ts";
import { chooseAmong, chooseSession, type SessionChoice } from "../transcripts/choose-session.ts";
import { sessionsOfFolder } from "../transcripts/find-sessions.ts";
import { noConversation } from "../transcripts/open-transcript.ts";
import { step } from "../transcripts/step.ts";
import { hasReader } from "../transcripts/stores.ts";
import type { Session } from "../transcripts/types.ts";
import { endingWith, readNote, saveNote } from "../unsaved/notes.ts";
import { type Found, goalOf, itemsOf, nextStepOf, quotesOf, type RecoveredItem } from "./findings.ts";
import { chosenStep, newHistory, writeRecovery } from "./write-recovery.ts";

interface RecoverRequest extends SessionChoice {
  task?: string;
  isDryRun: boolean;
}

export interface Recovery extends Found {
  source: Session;
  action: "created" | "updated" | "unchanged";
  /** Of the state files. */
  folder: string;
  /** The project's own files that starting the task added lines to. */
  alsoChanged?: string[];
}

/** Drafts the state files from a session and from git, or adds what happened since the last checkpoint. */
export async function recover(request: RecoverRequest): Promise<Recovery> {
  const { cwd, env, isDryRun } = request;
  const source = await step("find the session", () => sessionToRecover(request));
  const name = request.task ?? (env.AGENT_HANDOFF_TASK || undefined);
  const existing = existingTask(request, name);
  const state = existing && loadState(existing);
  const root = existing?.root ?? findProject(cwd).root;
  const folder = existing?.folder ?? (name ? join(root, TASKS_FOLDER, folderNameFor(name)) : root);

  const activity = await step("read the whole session", async () => {
    const read = await readActivity(source, { ...request, cwd: root });
    if (read.progress.userTurns === 0) throw noConversation(source);
    return read;
  });
  const note = readNote(root, source);
  const since = state ? (note?.passedOver?.since ?? checkpointTime(state)) : -1;
  const isNew = activity.newerThan(since, NEVER);
  const facts = [activity.asked, ...activity.commands.values, ...activity.files.values, ...activity.todoList.todos];
  const unchanged: Recovery = { source, action: "unchanged", folder, items: [] };
  if (!facts.some(isNew)) return unchanged;

  activity.summary ||= note?.summary ?? "";
  activity.progress.ending = endingWith(note, activity.progress.ending, activity.ended.at);
  const changed = changedAfter(activity, { at: since, step: Number.POSITIVE_INFINITY }, await filesInGit(activity));
  const unexplained = await unexplainedFiles(root, activity, since);
  const items = itemsOf(activity, isNew, changed, unexplained).filter((item) => !state || isNews(item, state));
  const carried = state && chosenStep(state);
  const nextStep = nextStepOf(activity, carried);
  const goal = state?.goal ? undefined : goalOf(activity);
  const found = { goal, items, nextStep, ...quotesOf(activity, isNew) };
  // The clock of the machine that wrote the session may have run ahead.
  if (state && items.length === 0 && newHistory(state, activity, isNew).length === 0) return unchanged;
  const recovery: Recovery = { source, action: existing ? "updated" : "created", folder, alsoChanged: [], ...found };
  if (isDryRun) return recovery;
  return step("write the state files", async () => {
    const { task, pointers, isFolded } = existing
      ? { task: existing, pointers: [], isFolded: false }
      : await initTask({ cwd, goal: goal ?? "", task: name });
    await editTask(task, (draft) => writeRecovery(draft, source, activity, isNew, { ...found, carried }));
    if (note?.passedOver) saveNote(root, { ...note, passedOver: undefined });
    const alsoChanged = [...pointers.map((path) => basename(path)), ...(isFolded ? [".gitattributes"] : [])];
    return { ...recovery, alsoChanged };
  });
}

/** An item that is there already is news only if it was pending and has now been written. */
function isNews({ text, marker, isOfEdits }: RecoveredItem, { items }: State): boolean {
  const same = items.find(({ claim }) => claim === text);
  return (
    !same || (same.marker === "pending" && marker === "completed") || (same.marker === "verified" && isOfEdits === true)
  );
}

/** The agent that runs `recover` is as a rule the successor, so its own session is the last resort. */
async function sessionToRecover(request: RecoverRequest): Promise<Session> {
  const isCaller = callerTest(callersIn(request.env));
  const others = request.session === undefined ? (await sessionsOfFolder(request)).filter((one) => !isCaller(one)) : [];
  const session = await (others.length > 0 ? chooseAmong(others, request) : chooseSession(request));
  if (!hasReader(session.host)) {
    const { name } = agentKind(session.host);
    throw new KitError(
      "unreadable",
      `There is no reader for ${name}'s sessions. Use \`agent-handoff transfer\` instead.`,
    );
  }
  const { repository, root } = findProject(followLinks(request.cwd));
  if (session.cwd && !isInside(repository?.root ?? root, followLinks(session.cwd))) {
    request.remark(`The session started in ${session.cwd}, outside this project. Only its edits in here are listed.`);
  }
  return session;
}

function existingTask({ cwd, env }: RecoverRequest, name: string | undefined): Task | undefined {
  try {
    return selectTask({ cwd, env, task: name });
  } catch (error) {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}

async function unexplainedFiles(root: string, { files }: Activity, since: number): Promise<string[]> {
  return (await uncommittedFiles(root))
    .filter((file) => !files.get(file) && (modifiedAt(join(root, file)) || Number.POSITIVE_INFINITY) > since)
    .sort();
}

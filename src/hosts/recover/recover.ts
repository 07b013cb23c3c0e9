import { existsSync } from "node:fs";
import { join } from "node:path";
import { applyCheckpoint } from "../../kit/edit/checkpoint.ts";
import { type Draft, editTask } from "../../kit/edit/draft.ts";
import { initTask } from "../../kit/edit/init.ts";
import { appendItem } from "../../kit/edit/items.ts";
import { readWorkingTree } from "../../kit/evidence/code.ts";
import { headCommit } from "../../kit/evidence/task-changes.ts";
import { findDate } from "../../kit/state/dates.ts";
import { findProject, TASKS_FOLDER, type Task } from "../../kit/state/find.ts";
import { loadState, type State } from "../../kit/state/load.ts";
import { selectTask } from "../../kit/state/select.ts";
import { hasCode, KitError } from "../../system/errors.ts";
import { followLinks, isInside, relativePath } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { agentKind } from "../agent-kinds.ts";
import { callersIn, chooseAmong, chooseSession, type SessionChoice } from "../transcripts/choose-session.ts";
import { sessionsOfFolder } from "../transcripts/find-sessions.ts";
import { noConversation, openTranscript } from "../transcripts/open-transcript.ts";
import { step } from "../transcripts/step.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import { hasReader } from "../transcripts/stores.ts";
import type { Session } from "../transcripts/types.ts";
import { Activity } from "./activity.ts";
import { describeEnding, historySection, itemsOf, nextStepOf, type RecoveredItem } from "./findings.ts";

interface RecoverRequest extends SessionChoice {
  task?: string;
  isDryRun: boolean;
}

export interface Recovery {
  source: Session;
  action: "created" | "updated" | "unchanged";
  /** Of the state files. */
  folder: string;
  /** Only if it was drafted now. */
  goal?: string;
  items: RecoveredItem[];
  nextStep?: string;
}

/** Drafts the state files from a session and from git, or adds what happened since the last checkpoint. */
export async function recover(request: RecoverRequest): Promise<Recovery> {
  const { cwd, env, isDryRun } = request;
  const source = await step("find the session", () => sessionToRecover(request));
  const name = request.task ?? (env.AGENT_HANDOFF_TASK || undefined);
  const existing = existingTask(request, name);
  const state = existing && loadState(existing);
  const root = existing?.root ?? findProject(cwd).root;
  const folder = existing?.folder ?? (name ? join(root, TASKS_FOLDER, name) : root);
  const since = state ? checkpointTime(state) : 0;

  const activity = new Activity(root, source.cwd ?? root, since);
  await step("read the whole session", async () => {
    for (const event of (await openTranscript(source, request))()) activity.add(event);
    if (activity.progress.userTurns === 0) throw noConversation(source);
  });
  if (!activity.hasNews) return { source, action: "unchanged", folder, items: [] };

  const items = itemsOf(activity, await unexplainedFiles(root, activity, since));
  const nextStep = nextStepOf(activity, state?.nextStep);
  // In quotes, a request such as "..." or "[see picture]" is not taken for a placeholder.
  const goal = state?.goal ? undefined : `Do what the user asked: "${oneLine(activity.progress.firstRequest, 600)}"`;
  if (!isDryRun) {
    await step("write the state files", async () => {
      const task = existing ?? (await initTask({ cwd, goal: goal ?? "", task: name })).task;
      await editTask(task, (draft) => write(draft, source, activity, { goal, items, nextStep }));
    });
  }
  return { source, action: existing ? "updated" : "created", folder, goal, items, nextStep };
}

/** The agent that runs `recover` is as a rule the successor, so its own session is the last resort. */
async function sessionToRecover(request: RecoverRequest): Promise<Session> {
  const callers = callersIn(request.env).map(({ session }) => session);
  const isCaller = ({ id, path }: Session): boolean => callers.includes(id) || callers.includes(path);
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

/** Last Updated is exact to the second. If the file was written within that, its own time is more exact. */
function checkpointTime({ lastUpdated, task }: State): number {
  const written = modifiedAt(task.files.state);
  const noted = findDate(lastUpdated ?? "");
  return noted === undefined || (written >= noted && written - noted < 2000) ? written : noted;
}

async function unexplainedFiles(root: string, { turns }: Activity, since: number): Promise<string[]> {
  const repository = findRepository(root);
  const tree = repository && (await readWorkingTree(repository.root).catch(() => undefined));
  if (!tree) return [];
  const head = await headCommit(tree.root);
  const changed = ((head ? await tree.changedSince(head) : undefined) ?? tree.paths()).filter(tree.counts);
  return changed
    .map((file) => join(tree.root, file))
    .filter((path) => isInside(root, path) && (!existsSync(path) || modifiedAt(path) > since))
    .map((path) => relativePath(root, path))
    .filter((file) => !turns.some(({ files }) => files.has(file)))
    .sort();
}

async function write(
  draft: Draft,
  source: Session,
  activity: Activity,
  { goal, items, nextStep }: Pick<Recovery, "goal" | "items" | "nextStep">,
): Promise<void> {
  const label = `${agentKind(source.host).name} session ${source.id}`;
  for (const item of items) {
    const isOpen = draft.state.items.some(({ claim, marker }) => claim === item.text && marker !== "verified");
    if (!isOpen) appendItem(draft, item);
  }
  const phase = `Recovered from ${label}, which ${describeEnding(activity)}.`;
  await applyCheckpoint(draft, { goal, next: nextStep, phase, by: "agent-handoff recover" });
  const { text } = draft.document("handoff");
  const end = text.trimEnd().length;
  draft.splice("handoff", { start: end, end: text.length, text: `\n\n${historySection(activity, label)}` });
}

// Looks at a turn that is ending: one line of facts for the person, and one request to the agent to put things right.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { parseJsonFile, readConfigSection } from "../../kit/config.ts";
import type { Project, Task } from "../../kit/state/find.ts";
import { peek } from "../../kit/state/ownership.ts";
import { messageOf } from "../../system/errors.ts";
import { firstFew, oneLine } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { validate } from "../../system/validate.ts";
import type { Activity } from "../activity/activity.ts";
import { filesInGit } from "../activity/changed-files.ts";
import { isAfter } from "../activity/moment.ts";
import { readChain } from "../activity/read-activity.ts";
import { userHome } from "../locations.ts";
import { SENT_BACK_WORDS } from "../transcripts/progress.ts";
import { type Claim, claimIn, claimInTodo, ownsUpToTestEdits } from "./claims.bundle.ts";
import { closingMessage, ownSession } from "./glance.bundle.ts";
import { cliCommand, type HookContext, type HookReply } from "./protocol.ts";
import { codeChangedAfter, factsOnOldTests, factsOnRuns, type SessionFact } from "./session-facts.ts";
import { remember, stampTasks } from "./session-memory.ts";

const MOST_FACTS = 3;
const MOST_REMEMBERED = 2000;
const [RETRIES, RETRY_MS] = [6, 100];
const PROJECT_SETTINGS = z.optional(
  z.strictObject({ claims: z.optional(z.boolean()), checkpoint: z.optional(z.boolean()) }),
);
const USER_SETTINGS = z.strictObject({ stop: z.optional(z.boolean()) });

/** `changed` are the tasks whose files differ from when the session last saw them. */
export async function reviewTurn(context: HookContext, project: Project, changed: Task[]): Promise<HookReply> {
  const { input, env, memory } = context;
  const raised = new Set(memory.raised);
  /** The texts that `audience` has not had yet. */
  const news = (audience: string, facts: SessionFact[]): string[] =>
    facts.flatMap(({ key, text }) => (raised.size < raised.add(`${audience} ${key}`).size ? text : []));
  const { reported = memory.reported, ...reply } = await review(context, project, changed, news).catch(
    (error): StopReview => {
      const text = `agent-handoff could not check this turn: ${oneLine(messageOf(error), 400)}`;
      return { notice: news("person", [{ key: text, text }])[0] };
    },
  );
  const seen = input.todo
    ? {}
    : { stamps: { ...memory.stamps, ...stampTasks(project.tasks) }, loops: input.loops, reviewedAt: Date.now() };
  const learnt = { ...seen, reported, raised: [...raised].slice(-MOST_REMEMBERED), claim: undefined };
  // A block that could not be remembered might be repeated for ever.
  return remember(input.session, env, learnt) ? reply : { notice: reply.notice };
}

type StopReview = HookReply & { reported?: string[] | undefined };

async function review(
  context: HookContext,
  project: Project,
  changed: Task[],
  news: (audience: string, facts: SessionFact[]) => string[],
): Promise<StopReview> {
  const { input, env, memory } = context;
  if (!isWanted(env)) return {};
  const { claims = true, checkpoint = true } = readConfigSection(project.root, "stop", PROJECT_SETTINGS) ?? {};
  const { activity, message } = await readTurn(context, project.root);
  // A job's work is judged by its sender's checks.
  const isOwnWork = !env.AGENT_HANDOFF_JOB_ID;
  const mayBlock = !input.mustLetStop && input.loops <= (memory.loops ?? 0);
  // Git runs while the message is read. Most to-dos claim nothing, and need no git.
  const listing = input.todo ? undefined : filesInGit(activity);
  const said = input.todo
    ? claimInTodo(input.todo, activity.todoList.todos)
    : message
      ? claimIn(message)
      : memory.claim;
  const claim: Claim | undefined = isOwnWork && mayBlock && claims ? said : undefined;
  if (input.todo && !claim) return {};

  const inGit = await (listing ?? filesInGit(activity));
  const hasTurnEdited = codeChangedAfter(activity, activity.asked, inGit).length > 0;
  const matters = isOwnWork && (hasTurnEdited || claim);
  const onRuns = matters ? await factsOnRuns(activity, inGit) : [];
  // With a task, `verify` judges the old tests, so an edit that it has not seen matters only beside a claim.
  const since = claim ? -1 : (memory.reviewedAt ?? -1);
  const readsTests = matters && (claim || project.tasks.length === 0);
  const onTests = readsTests ? await factsOnOldTests(activity, since, inGit, env, logsOf(project)) : [];
  // "Done" in answer to a later request that touched no code is not about these facts.
  const isAboutThem =
    claim === "everything" || hasTurnEdited || isAfter(activity.lastCheck ?? activity.asked, activity.asked);
  const hidesTests = Boolean(claim && isAboutThem) && !ownsUpToTestEdits(message ?? "");
  const against = claim && isAboutThem ? [...onRuns, ...(hidesTests ? onTests : [])] : [];
  const wishes = {
    mayBlock,
    claim: against.length > 0 ? undefined : claim,
    hidesTests,
    reminds: isOwnWork && mayBlock && checkpoint,
  };
  const ofTasks =
    project.tasks.length > 0 && !input.todo
      ? await (await import("./task-review.bundle.ts")).reviewTasks(context, project, changed, activity, wishes)
      : undefined;

  const untrue = inOneLine(news(input.todo ? "todo" : "agent", [...against, ...(ofTasks?.against ?? [])]));
  const opening = input.todo
    ? "You are ticking this off"
    : "Your last message says that the work is done or the tests pass";
  const requests = [
    ...(ofTasks?.errors ?? []),
    ...(untrue
      ? [`${opening}, but ${untrue}. Put that right, or tell the user plainly what fails, is unchecked or was changed.`]
      : []),
    ...news("agent", ofTasks?.reminders ?? []),
  ];
  const closing = [
    ...(ofTasks ? [`\`agent-handoff\` stands for: ${cliCommand()}`] : []),
    input.todo ? "You are asked only once." : `${SENT_BACK_WORDS}, so repeat what the user needs from it.`,
  ];
  const line = !input.todo && (hasTurnEdited || untrue) ? inOneLine(news("person", [...onRuns, ...onTests])) : "";
  return {
    reported: ofTasks?.reported,
    text: requests.length > 0 ? [...requests, ...closing].join("\n") : undefined,
    notice: line ? `agent-handoff: ${line}` : undefined,
  };
}

function logsOf({ tasks }: Project): string {
  return tasks.map(({ files }) => peek(files.evidence)).join();
}

function inOneLine(texts: string[]): string {
  return firstFew(texts, MOST_FACTS).join("; ");
}

function isWanted(env: NodeJS.ProcessEnv): boolean {
  const path = join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "agent-handoff-kit/config.json");
  return (
    !existsSync(path) || validate(USER_SETTINGS, parseJsonFile(readTextFile(path).text, path), path).stop !== false
  );
}

/** It is read again only while the host has not written the turn's last records. */
async function readTurn(context: HookContext, root: string): Promise<{ activity: Activity; message?: string }> {
  const { input, env } = context;
  const session = await ownSession(context);
  const sampling = { cwd: root, env, remark: () => {}, quick: { depth: "sample" } } as const;
  for (let retries = RETRIES; ; retries--) {
    const activity = await readChain(session ? [session] : [], sampling);
    const message = closingMessage(context, activity.progress.ending);
    if (message !== undefined || !session || input.todo || retries === 0)
      return { activity, message: message ?? input.lastMessage };
    await sleep(RETRY_MS);
  }
}

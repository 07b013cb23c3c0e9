// Looks at a turn that is ending, and words the one request to put things right.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { checkState } from "../../kit/check/check-state.ts";
import { reportFinding } from "../../kit/check/report.ts";
import { readConfigSection } from "../../kit/config.ts";
import type { Project, Task } from "../../kit/state/find.ts";
import { loadState } from "../../kit/state/load.ts";
import { defaultTask, taskLabel } from "../../kit/state/select.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { Activity } from "../activity/activity.ts";
import { checkpointTime } from "../activity/moment.ts";
import { readOneSession } from "../activity/read-activity.ts";
import { SENT_BACK_WORDS } from "../transcripts/progress.ts";
import { checkpointReminder, type Objection, objectionTo } from "./claim-review.ts";
import { claimIn } from "./claims.bundle.ts";
import { cliCommand } from "./cli-command.ts";
import { mayHaveEdited, WRITE_LAG_MS } from "./own-changes.ts";
import { ownSession } from "./own-session.ts";
import type { HookContext } from "./protocol.ts";
import type { SessionMemory } from "./session-memory.ts";

const MOST_FINDINGS = 8;
const MOST_REMEMBERED = 50;
const SETTINGS = z.optional(z.strictObject({ claims: z.optional(z.boolean()), checkpoint: z.optional(z.boolean()) }));

interface Review extends Pick<SessionMemory, "reported" | "raised"> {
  /** Why it should go on. Absent if it may stop. */
  reason?: string | undefined;
}

/** `changed` are the tasks whose files differ from when the session last saw them. */
export async function reviewTurn(
  context: HookContext,
  project: Project,
  changed: Task[],
  memory: SessionMemory,
): Promise<Review> {
  const { reported, lines } = await reviewFiles(context, changed, memory.reported);
  const { raised = [] } = memory;
  const objections = (await reviewWork(context, project, memory).catch(() => [])).filter(
    ({ key }) => !raised.includes(key),
  );
  const requests = [...lines, ...objections.map(({ text }) => text)];
  const closing = [
    `\`agent-handoff\` stands for: ${cliCommand()}`,
    `${SENT_BACK_WORDS}, so repeat what the user needs from it.`,
  ];
  return {
    reported,
    raised: [...raised, ...objections.map(({ key }) => key)].slice(-MOST_REMEMBERED),
    reason: requests.length > 0 ? [...requests, ...closing].join("\n") : undefined,
  };
}

async function reviewFiles(
  { input }: HookContext,
  tasks: Task[],
  reported: string[],
): Promise<{ reported: string[]; lines: string[] }> {
  if (tasks.length === 0) return { reported, lines: [] };
  const errors = (await Promise.all(tasks.map(errorsOf))).flat();
  const keys = errors.map(({ key }) => key);
  const known = keys.filter((key) => reported.includes(key));
  if (input.mustLetStop || known.length === keys.length || !(await mayHaveEdited(input, tasks)))
    return { reported: known, lines: [] };
  const more = errors.length - MOST_FINDINGS;
  const lines = [
    "This session changed the task's state files, and check-state finds errors in them:",
    ...errors.slice(0, MOST_FINDINGS).map(({ line }) => `- ${oneLine(line, 400)}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
    "Put them right, or tell the user why they stay.",
  ];
  return { reported: keys, lines };
}

/** The key holds no line or item number, so that an edit above an error does not make it a new one. */
async function errorsOf(task: Task): Promise<{ key: string; line: string }[]> {
  const { findings } = await checkState({ path: task.root, task: taskLabel(task) });
  return findings
    .filter(({ severity }) => severity === "error")
    .map((finding) => {
      const { rule, file, line, message } = reportFinding(finding, task.root);
      const subject = redactSecrets(finding.item?.claim ?? finding.problem);
      return { key: `${file} ${rule} ${subject}`, line: `${file}:${line} ${rule}: ${message}` };
    });
}

async function reviewWork(context: HookContext, project: Project, memory: SessionMemory): Promise<Objection[]> {
  const { input, cwd, env } = context;
  const task = project.tasks.find((each) => taskLabel(each) === env.AGENT_HANDOFF_TASK) ?? defaultTask(project, cwd);
  // A job's work is judged by its sender's checks.
  if (!task || input.mustLetStop || env.AGENT_HANDOFF_JOB_ID) return [];
  const { claims = true, checkpoint = true } = readConfigSection(task.root, "stop", SETTINGS) ?? {};
  if (!claims && !checkpoint) return [];
  const activity = await finishedActivity(context, task.root);
  const { ending } = activity.progress;
  const message = input.lastMessage ?? (ending.kind === "replied" ? ending.text : undefined);
  const claim = claims && (message === undefined ? memory.claim : claimIn(message));
  const objections = [
    claim && (await objectionTo(claim, task, activity)),
    checkpoint && checkpointReminder(activity, checkpointTime(loadState(task))),
  ];
  return objections.flatMap((objection) => objection || []);
}

/** A host may call the hook before it has written the turn's last records. */
async function finishedActivity(context: HookContext, root: string): Promise<Activity> {
  const session = await ownSession(context);
  if (!session) return new Activity(root);
  for (let tries = 3; ; tries--) {
    const activity = await readOneSession(session, root, {
      env: context.env,
      remark: () => {},
      quick: { depth: "sample" },
    });
    const { kind, text } = activity.progress.ending;
    const isWritten =
      kind === "replied" && oneLine(context.input.lastMessage ?? text).endsWith(oneLine(text).slice(-20));
    if (isWritten || tries === 0) return activity;
    await sleep(WRITE_LAG_MS / 2);
  }
}

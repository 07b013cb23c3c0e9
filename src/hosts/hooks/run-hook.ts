// Decides whether a hook has anything to do. It runs on every turn of every agent, so the brief and the checker are
// in bundles that load only when needed.

import { findProject, type Project } from "../../kit/state/find.ts";
import { speaksOfLimit } from "../launch/outage.ts";
import { findHost, type HookEvent, type Host } from "../table.ts";
import { onStop } from "./on-stop.ts";
import { formatNotice, formatReply, type HookContext, parseInput } from "./protocol.ts";
import { forgetOldSessions, memoryFile, recall, remember, stampTasks } from "./session-memory.ts";

interface HookCall {
  /** Default: the one that the input names. */
  event?: string;
  /** Default: Claude Code, whose form Codex shares. */
  host?: string;
  stdin: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Lines about what waits in the backend, which this layer cannot import. */
  notices?(place: { cwd: string; env: NodeJS.ProcessEnv }): Promise<string[]>;
}

/** A text is for the agent, and a notice for the person. */
type Reply = string | { notice: string } | undefined;
type Handler = (context: HookContext, call: HookCall) => Promise<Reply>;

/** Hosts report each of their retries. */
const RETRIES_MS = 60_000;
/** A person who comes back later than this has waited the limit out. */
const NOTICE_MS = 15 * 60_000;

const HANDLERS: Record<HookEvent, Handler> = {
  start: onStart,
  stop: (context) => (context.input.error ? onFailure(context) : onStop(context)),
  failed: onFailure,
  compacting: onCompacting,
  compacted: (context) => saveIfTask(context, "compacted"),
  end: onEnd,
  prompt: deliverOwed,
  tool: deliverOwed,
  reply: onReply,
};

/** The reply for the host, or nothing. */
export async function runHook(call: HookCall): Promise<string | undefined> {
  const host = findHost(call.host ?? "claude");
  const input = parseInput(call.stdin);
  const event = host && input && eventOf(host, call.event ?? input.eventName);
  if (!host || !input || !event) return undefined;
  const file = input.session && memoryFile(input.session, call.env);
  const text = await HANDLERS[event]({ host, input, cwd: input.cwd ?? call.cwd, env: call.env, file }, call);
  if (typeof text === "object") return formatNotice(host, text.notice);
  return text ? formatReply(host, event, text) : undefined;
}

function eventOf(host: Host, name: string | undefined): HookEvent | undefined {
  const events = Object.keys(HANDLERS) as HookEvent[];
  return events.find((event) => name !== undefined && (event === name || host.hooks.events[event] === name));
}

async function onStart(context: HookContext, call: HookCall): Promise<string | undefined> {
  const { input, cwd, env, file } = context;
  const project = findProject(cwd);
  // A compaction happens inside a turn, whose earlier changes must still count at its end.
  const earlier = file ? recall(file) : undefined;
  if (file && !(input.isAfterCompaction && earlier)) {
    const memory = { stamps: stampTasks(project.tasks), reported: [], raised: earlier?.raised, startedAt: Date.now() };
    if (remember(file, memory)) forgetOldSessions(env);
  }
  return brief(context, project, call);
}

async function brief(context: HookContext, project: Project, { notices }: HookCall): Promise<string | undefined> {
  const { cwd, env, input } = context;
  // A job's prompt carries its share of the task. The whole brief would invite it to do the sender's next step.
  if (env.AGENT_HANDOFF_JOB_ID) return undefined;
  const waiting = (await notices?.({ cwd, env })) ?? [];
  if (project.tasks.length > 0) return (await import("./start-notes.bundle.ts")).startNotes(context, project, waiting);
  const hasNews =
    waiting.length > 0 ||
    (!input.isAfterCompaction && (await (await import("./last-ending.bundle.ts")).mayBeCutOff(context, project)));
  return hasNews ? (await import("./start-notes.bundle.ts")).notesWithoutTask(context, project, waiting) : undefined;
}

/** Codex calls this after every request, failed or not. */
async function onFailure(context: HookContext): Promise<Reply> {
  const { input, cwd, env, file } = context;
  if (!input.error || env.AGENT_HANDOFF_JOB_ID) return undefined;
  const memory = (file && recall(file)) || { stamps: {}, reported: [] };
  if (Date.now() - (memory.failedAt ?? 0) < RETRIES_MS) return undefined;
  const { saveSession, wayToGoOn } = await import("./save-session.bundle.ts");
  const notice = speaksOfLimit(input.error) ? wayToGoOn(context) : undefined;
  // Claude Code and Codex print no reply to a failure, but they do print one to a prompt.
  const owed = context.host.hooks.form === "grouped" ? notice : undefined;
  if (file) remember(file, { ...memory, failedAt: Date.now(), notice: owed });
  await saveSession(context, findProject(cwd), "end").catch(() => {});
  return notice && { notice };
}

async function onCompacting(context: HookContext): Promise<undefined> {
  const { host, file } = context;
  const memory = file ? recall(file) : undefined;
  if (file && memory && host.hooks.events.tool) remember(file, { ...memory, needsBrief: true });
  return saveIfTask(context, "compacting");
}

async function saveIfTask(context: HookContext, occasion: "compacting" | "compacted"): Promise<undefined> {
  const project = findProject(context.cwd);
  if (project.tasks.length === 0 || context.env.AGENT_HANDOFF_JOB_ID) return undefined;
  await (await import("./save-session.bundle.ts")).saveSession(context, project, occasion);
}

async function onEnd(context: HookContext): Promise<undefined> {
  const { input, cwd, env } = context;
  if (env.AGENT_HANDOFF_JOB_ID) return undefined;
  const project = findProject(cwd);
  const isIdle =
    project.tasks.length === 0 &&
    !input.error &&
    (await (await import("./last-ending.bundle.ts")).hasFinished(context));
  if (!isIdle) await (await import("./save-session.bundle.ts")).saveSession(context, project, "end");
}

async function deliverOwed(context: HookContext, call: HookCall): Promise<Reply> {
  const { input, cwd, file } = context;
  const memory = file ? recall(file) : undefined;
  if (!file || !(memory?.needsBrief || memory?.notice)) return undefined;
  remember(file, { ...memory, needsBrief: false, notice: undefined });
  if (memory.notice) return Date.now() - (memory.failedAt ?? 0) < NOTICE_MS ? { notice: memory.notice } : undefined;
  return brief({ ...context, input: { ...input, isAfterCompaction: true } }, findProject(cwd), call);
}

/** Only the verdict is kept, never the text. */
async function onReply({ input: { lastMessage }, cwd, file }: HookContext): Promise<undefined> {
  const memory = file ? recall(file) : undefined;
  if (!file || !memory || !lastMessage || findProject(cwd).tasks.length === 0) return undefined;
  remember(file, { ...memory, claim: (await import("./claims.bundle.ts")).claimIn(lastMessage) });
}

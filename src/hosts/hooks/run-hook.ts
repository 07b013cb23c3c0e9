// Decides whether a hook has anything to do. It runs on every turn of every agent, so the brief and the checker are
// in bundles that load only when needed.

import { setTimeout as sleep } from "node:timers/promises";
import { findProject, type Project } from "../../kit/state/find.ts";
import { messageOf } from "../../system/errors.ts";
import { modifiedAt } from "../../system/files.ts";
import type { Place } from "../../system/shell.ts";
import { findHost, type HookEvent, type Host } from "../table.ts";
import { hasClaimWords } from "./claim-words.ts";
import { formatReply, type HookContext, type HookReply, parseInput } from "./protocol.ts";
import { forgetOldSessions, recall, remember, stampTasks } from "./session-memory.ts";

interface HookCall {
  /** Default: the one that the input names. */
  event?: string;
  /** Default: Claude Code, whose form Codex shares. */
  host?: string;
  stdin: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Lines about what waits in the backend, which this layer cannot import. */
  notices?(place: Place): Promise<string[]>;
}

type Handler = (context: HookContext, call: HookCall) => Promise<HookReply | undefined>;

/** Hosts report each of their retries. */
const RETRIES_MS = 60_000;
/** A person who comes back later than this has waited the limit out. */
const NOTICE_MS = 15 * 60_000;
const [WRITE_POLLS, WRITE_POLL_MS] = [40, 25];

const HANDLERS: Record<HookEvent, Handler> = {
  start: onStart,
  stop: (context) => (context.input.error ? onFailure(context) : onStop(context)),
  todo: async (context) => (await import("./stop-review.bundle.ts")).reviewTurn(context, findProject(context.cwd), []),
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
  const input = parseInput(call.stdin);
  const host = findHost(input?.isFromCursor ? "cursor" : (call.host ?? "claude"));
  const event = host && eventOf(host, call.event ?? input?.eventName);
  if (!host || !input || !event) return undefined;
  const context = { host, input, cwd: input.cwd ?? call.cwd, env: call.env, memory: recall(input.session, call.env) };
  return formatReply(host, event, (await HANDLERS[event](context, call)) ?? {});
}

/** Only the host's own: Cursor would drop a brief that it got for one of Claude Code's. */
function eventOf({ hooks: { events } }: Host, name: string | undefined): HookEvent | undefined {
  return (Object.keys(events) as HookEvent[]).find((event) => event === name || events[event] === name);
}

function onStart(context: HookContext, call: HookCall): Promise<HookReply | undefined> {
  const { input, cwd, env, memory } = context;
  const project = findProject(cwd);
  // A compaction happens inside a turn, whose earlier changes must still count at its end.
  if (!(input.isAfterCompaction && memory.stamps)) {
    const fresh = { stamps: stampTasks(project.tasks), reported: [], startedAt: Date.now(), needsBrief: false };
    if (remember(input.session, env, fresh)) forgetOldSessions(env);
  }
  return brief(context, project, call);
}

async function brief(context: HookContext, project: Project, { notices }: HookCall): Promise<HookReply | undefined> {
  const { cwd, env, input } = context;
  // A job's prompt carries its share of the task. The whole brief would invite it to do the sender's next step.
  if (env.AGENT_HANDOFF_JOB_ID) return undefined;
  const waiting = (await notices?.({ cwd, env })) ?? [];
  const hasNews =
    project.tasks.length + waiting.length > 0 ||
    (!input.isAfterCompaction && (await (await import("./glance.bundle.ts")).mayBeCutOff(context, project)));
  return hasNews ? { text: await (await import("./start-notes.bundle.ts")).startNotes(context, project, waiting) } : {};
}

/** Most turns that only talk need no closer look, and then nothing is written and no parser is loaded. */
async function onStop(context: HookContext): Promise<HookReply | undefined> {
  const { input, cwd, memory } = context;
  if (!input.session) return undefined;
  await untilTurnIsWritten(context);
  const project = findProject(cwd);
  const stamps = stampTasks(project.tasks);
  const changed = project.tasks.filter(({ folder }) => memory.stamps && stamps[folder] !== memory.stamps[folder]);
  if (changed.length === 0 && !memory.claim && input.loops === (memory.loops ?? 0)) {
    const talk = await (await import("./glance.bundle.ts")).onlyTalk(context);
    if (talk !== undefined && !(hasClaimWords(talk) && (await import("./claims.bundle.ts")).claimIn(talk))) return {};
  }
  return (await import("./stop-review.bundle.ts")).reviewTurn(context, project, changed);
}

/** Copilot CLI sends no closing message, and writes only after a pause: its transcript may lack the whole turn. */
async function untilTurnIsWritten({ host, input: { transcript, calledAt } }: HookContext): Promise<void> {
  if (host.id !== "copilot" || !transcript || !calledAt) return;
  for (let left = WRITE_POLLS; left > 0 && modifiedAt(transcript) < calledAt; left--) await sleep(WRITE_POLL_MS);
}

/** Codex calls this after every request, failed or not. */
async function onFailure(context: HookContext): Promise<HookReply | undefined> {
  const { host, input, cwd, env, memory } = context;
  if (!input.error || env.AGENT_HANDOFF_JOB_ID || Date.now() - (memory.failedAt ?? 0) < RETRIES_MS) return undefined;
  const { saveSession, wayToGoOn } = await import("./save-session.bundle.ts");
  const notice = wayToGoOn(context);
  // Claude Code and Codex print no reply to a failure, but they do print one to a prompt.
  remember(input.session, env, { failedAt: Date.now(), notice: host.hooks.form === "grouped" ? notice : undefined });
  return saveSession(context, findProject(cwd), "end").then(
    () => ({ notice }),
    (error) => ({ notice: `${notice ?? ""}\nagent-handoff could not save this session: ${messageOf(error)}`.trim() }),
  );
}

function onCompacting(context: HookContext): Promise<undefined> {
  if (context.host.hooks.events.tool) remember(context.input.session, context.env, { needsBrief: true });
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
    project.tasks.length === 0 && !input.error && (await (await import("./glance.bundle.ts")).hasFinished(context));
  if (!isIdle) await (await import("./save-session.bundle.ts")).saveSession(context, project, "end");
}

async function deliverOwed(context: HookContext, call: HookCall): Promise<HookReply | undefined> {
  const { input, cwd, env, memory } = context;
  if (!memory.needsBrief && !memory.notice) return undefined;
  remember(input.session, env, { needsBrief: false, notice: undefined });
  if (memory.notice) return Date.now() - (memory.failedAt ?? 0) < NOTICE_MS ? { notice: memory.notice } : undefined;
  return brief({ ...context, input: { ...input, isAfterCompaction: true } }, findProject(cwd), call);
}

/** Only the verdict is kept, never the text. */
async function onReply({ input: { session, lastMessage }, cwd, env }: HookContext): Promise<undefined> {
  if (!lastMessage || findProject(cwd).tasks.length === 0) return undefined;
  remember(session, env, { claim: (await import("./claims.bundle.ts")).claimIn(lastMessage) });
}

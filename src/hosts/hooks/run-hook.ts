// Decides whether a hook has anything to do. It runs on every turn of every agent, so the brief and the checker are
// in bundles that load only when needed.
import { findProject, type Task } from "../../kit/state/find.ts";
import { findHost, type HookEvent, type Host } from "../table.ts";
import { formatReply, type HookInput, parseInput } from "./protocol.ts";
import { forgetOldSessions, memoryFile, recall, remember, stampTasks } from "./session-memory.ts";

export interface HookCall {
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

interface Context extends Pick<HookCall, "notices"> {
  input: HookInput;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Absent if the host named no session. */
  file: string | undefined;
}

const HANDLERS: Partial<Record<HookEvent, (context: Context) => Promise<string | undefined>>> = {
  start: onStart,
  stop: onStop,
  compacting: onCompacting,
  prompt: onPrompt,
  tool: onPrompt,
};

/** The reply for the host, or nothing. */
export async function runHook(call: HookCall): Promise<string | undefined> {
  const host = findHost(call.host ?? "claude");
  const input = parseInput(call.stdin);
  const event = host && input && eventOf(host, call.event ?? input.eventName);
  if (!host || !input || !event) return undefined;
  const file = input.session && memoryFile(input.session, call.env);
  const text = await HANDLERS[event]?.({
    input,
    cwd: input.cwd ?? call.cwd,
    env: call.env,
    file,
    notices: call.notices,
  });
  return text ? formatReply(host, event, text) : undefined;
}

function eventOf(host: Host, name: string | undefined): HookEvent | undefined {
  const events = Object.keys(HANDLERS) as HookEvent[];
  return events.find((event) => name !== undefined && (event === name || host.hooks.events[event] === name));
}

async function onStart(context: Context): Promise<string | undefined> {
  const { input, cwd, env, file } = context;
  const { tasks } = findProject(cwd);
  // A compaction happens inside a turn, whose earlier changes must still count at its end.
  if (file && !(input.isAfterCompaction && recall(file))) {
    if (remember(file, { stamps: stampTasks(tasks), reported: [] })) forgetOldSessions(env);
  }
  return brief(tasks, context);
}

async function brief(tasks: Task[], { cwd, env, notices }: Context): Promise<string | undefined> {
  // A job's prompt carries its share of the task. The whole brief would invite it to do the sender's next step.
  if (env.AGENT_HANDOFF_JOB_ID) return undefined;
  const waiting = (await notices?.({ cwd, env })) ?? [];
  if (tasks.length === 0 && waiting.length === 0) return undefined;
  const { startNotes, waitingNotes } = await import("./start-notes.bundle.ts");
  return tasks.length === 0 ? waitingNotes(waiting) : startNotes({ cwd, env }, waiting);
}

async function onStop({ input, cwd, file }: Context): Promise<string | undefined> {
  const memory = file ? recall(file) : undefined;
  if (!file || !memory) return undefined;
  const { tasks } = findProject(cwd);
  const stamps = stampTasks(tasks);
  const changed = tasks.filter(({ folder }) => stamps[folder] !== memory.stamps[folder]);
  if (changed.length === 0) return undefined;
  const seen = { ...memory, stamps: { ...memory.stamps, ...stamps } };
  const { reviewChanges } = await import("./stop-review.bundle.ts");
  const { reported, reason } = await reviewChanges(changed, memory.reported, input);
  // A block that could not be remembered might be repeated for ever.
  return remember(file, { ...seen, reported }) ? reason : undefined;
}

async function onCompacting({ file }: Context): Promise<undefined> {
  const memory = file ? recall(file) : undefined;
  if (file && memory) remember(file, { ...memory, needsBrief: true });
}

async function onPrompt(context: Context): Promise<string | undefined> {
  const { cwd, file } = context;
  const memory = file ? recall(file) : undefined;
  if (!file || !memory?.needsBrief) return undefined;
  remember(file, { ...memory, needsBrief: false });
  return brief(findProject(cwd).tasks, context);
}

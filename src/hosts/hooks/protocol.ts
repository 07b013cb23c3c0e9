// What hosts send to a hook, and what they want back.
import { launcherPath } from "../../system/package.ts";
import { shellQuote } from "../../system/text.ts";
import { countAt, field, parseFields, timeOf } from "../fields.ts";
import type { HookEvent, Host } from "../table.ts";
import type { CallingAgent } from "../transcripts/callers.ts";
import type { SessionMemory } from "./session-memory.ts";

export interface HookInput {
  /** The host's name for the event, where it sends one. */
  eventName?: string;
  session?: string;
  cwd?: string;
  transcript?: string;
  /** When the host called the hook, where it says so. */
  calledAt?: number;
  isAfterCompaction: boolean;
  /** The turn that is ending was itself forced by a hook, or the user broke it off. */
  mustLetStop: boolean;
  /** Only Cursor sends this, also to the hooks that it takes from Claude Code's settings. */
  isFromCursor: boolean;
  /** How many turns its hooks have forced, which Cursor may count over the whole conversation. */
  loops: number;
  /** The to-do that the agent is ticking off. */
  todo?: string;
  /** The agent's closing message. From Gemini CLI, all that it said in the turn. */
  lastMessage?: string;
  /** Why a request to the model failed. */
  error?: string;
  /** Of the compaction that has just happened. */
  summary?: string;
}

export interface HookContext {
  host: Host;
  input: HookInput;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** As it was when the hook began. */
  memory: SessionMemory;
}

export interface HookReply {
  /** For the agent. At a stop or a to-do, it sends the agent back. */
  text?: string | undefined;
  /** For the person. The model does not get it. */
  notice?: string | undefined;
}

export function callersOf({ host, input: { session } }: HookContext): CallingAgent[] {
  return session ? [{ host: host.id, session }] : [];
}

/** Cursor sends a Windows folder as the path of its URL: "/c:/work". */
const DRIVE_IN_URL = /^\/([a-z])(?::|%3A)(?=\/|$)/i;

/** Undefined for anything but a JSON object. No input at all counts as an empty one, so a person can try a hook. */
export function parseInput(json: string): HookInput | undefined {
  const data = parseFields(json.trim() || "{}");
  if (!data) return undefined;
  const first = (...values: unknown[]): string | undefined =>
    values.find((value): value is string => typeof value === "string" && value !== "");
  const lastMessage = first(data.last_assistant_message, data.prompt_response, data.text);
  const hasFailed = [data.status, data.outcome].includes("error") || data.status === "failed";
  const cause =
    first(data.error, field(data, "error.message"), data.error_message) ?? (hasFailed ? "an error" : undefined);
  // Copilot CLI reports a tool's error with the same event.
  const error = (data.errorContext ?? "model_call") === "model_call" ? cause : undefined;
  return {
    lastMessage,
    // Claude Code gives a code, and its words in place of the message.
    error: error && lastMessage ? `${error}: ${lastMessage}` : error,
    summary: first(data.compact_summary),
    eventName: first(data.hook_event_name),
    session: first(data.conversation_id, data.session_id, data.sessionId),
    cwd: first(data.cwd, field(data, "workspace_roots.0"))?.replace(DRIVE_IN_URL, "$1:"),
    transcript: first(data.transcript_path, data.transcriptPath),
    calledAt: timeOf(data.timestamp),
    isFromCursor: "conversation_id" in data || "cursor_version" in data,
    loops: countAt(data, "loop_count"),
    todo: first(data.task_subject),
    isAfterCompaction: data.source === "compact",
    mustLetStop: Boolean(data.stop_hook_active) || [data.status, data.outcome].includes("aborted"),
  };
}

/** Codex drops a reply that has a key it does not know, so each form holds only what its hosts read. */
export function formatReply({ id, hooks }: Host, event: HookEvent, { text, notice }: HookReply): string | undefined {
  const blocks = event === "stop" || event === "todo";
  const block = { decision: id === "gemini" ? "deny" : "block", reason: text };
  const lines = (...replies: unknown[]): string | undefined =>
    replies.flatMap((reply) => (reply ? JSON.stringify(reply) : [])).join("\n") || undefined;
  switch (hooks.form) {
    case "grouped": {
      const forAgent = blocks
        ? block
        : { hookSpecificOutput: { hookEventName: hooks.events[event], additionalContext: text } };
      // Of a reply to a failure, Claude Code passes on only this: a notification for the terminal.
      const terminalSequence = id === "claude" && event === "failed" ? `\x1b]9;${notice}\x07` : undefined;
      return lines((text || notice) && { ...(text && forAgent), systemMessage: notice, terminalSequence });
    }
    case "copilot":
      return lines(
        notice && { type: "progress", message: notice },
        text && (blocks ? block : { additionalContext: text }),
      );
    case "cursor":
      return lines(text && (blocks ? { followup_message: text } : { additional_context: text }));
    case "opencode-plugin":
    case "pi-extension":
      return lines((text || notice) && { text, notice });
  }
}

/** How an agent runs the copy that this hook came from. It need not be on the PATH. */
export function cliCommand(): string {
  const node = process.env.AGENT_HANDOFF_NODE_OFF_PATH ? shellQuote(process.execPath) : "node";
  return `${node} ${shellQuote(launcherPath("agent-handoff"))}`;
}

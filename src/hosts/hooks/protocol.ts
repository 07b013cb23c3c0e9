// What hosts send to a hook, and what they want back.
import type { HookEvent, Host } from "../table.ts";
import type { Caller } from "../transcripts/callers.ts";

export interface HookInput {
  /** The host's name for the event, where it sends one. */
  eventName?: string;
  session?: string;
  cwd?: string;
  transcript?: string;
  /** Sent by our own module, for a host whose transcript is not a file. */
  toolCalls?: Record<string, unknown>[];
  isAfterCompaction: boolean;
  /** The turn that is ending was itself forced by a hook, or the user broke it off. */
  mustLetStop: boolean;
  /** The agent's closing message. */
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
  /** Where this session is remembered. Absent if the host named none. */
  file: string | undefined;
}

export function callersOf({ host, input: { session } }: HookContext): Caller[] {
  return session ? [{ host: host.id, session }] : [];
}

/** Cursor sends a Windows folder as the path of its URL: "/c:/work". */
const DRIVE_IN_URL = /^\/([a-z])(?::|%3A)(?=\/|$)/i;

/** Undefined for anything but a JSON object. No input at all counts as an empty one, so a person can try a hook. */
export function parseInput(json: string): HookInput | undefined {
  let data: Record<string, unknown>;
  try {
    data = JSON.parse(json.trim() || "{}");
  } catch {
    return undefined;
  }
  if (typeof data !== "object" || data === null || Array.isArray(data)) return undefined;
  const first = (...values: unknown[]): string | undefined =>
    values.find((value): value is string => typeof value === "string" && value !== "");
  const lastMessage = first(data.last_assistant_message, data.prompt_response, data.text);
  const hasFailed = [data.status, data.outcome].includes("error") || data.status === "failed";
  const cause =
    first(data.error, Object(data.error).message, data.error_message) ?? (hasFailed ? "an error" : undefined);
  // Copilot CLI reports a tool's error with the same event.
  const error = (data.errorContext ?? "model_call") === "model_call" ? cause : undefined;
  return {
    lastMessage,
    // Claude Code gives a code, and its words in place of the message.
    error: error && lastMessage ? `${error}: ${lastMessage}` : error,
    summary: first(data.compact_summary),
    eventName: first(data.hook_event_name),
    session: first(data.conversation_id, data.session_id, data.sessionId),
    cwd: first(data.cwd, Array.isArray(data.workspace_roots) && data.workspace_roots[0])?.replace(DRIVE_IN_URL, "$1:"),
    transcript: first(data.transcript_path, data.transcriptPath),
    toolCalls: Array.isArray(data.tool_calls) ? data.tool_calls.map(Object) : undefined,
    isAfterCompaction: data.source === "compact",
    mustLetStop: Boolean(data.stop_hook_active || data.loop_count) || [data.status, data.outcome].includes("aborted"),
  };
}

/** Words for the person, which the model does not get. */
export function formatNotice({ id, hooks }: Host, text: string): string | undefined {
  // Of a reply to a failure, Claude Code passes on only this: a notification for the terminal.
  if (id === "claude") return JSON.stringify({ systemMessage: text, terminalSequence: `\x1b]9;${text}\x07` });
  if (hooks.form === "grouped") return JSON.stringify({ systemMessage: text });
  if (hooks.form === "copilot") return JSON.stringify({ type: "progress", message: text });
  return hooks.form === "cursor" ? undefined : text;
}

/** Codex drops a reply that has a key it does not know, so each form holds only what its hosts read. */
export function formatReply(host: Host, event: HookEvent, text: string): string {
  const isStop = event === "stop";
  const block = { decision: host.id === "gemini" ? "deny" : "block", reason: text };
  switch (host.hooks.form) {
    case "grouped": {
      const hookSpecificOutput = { hookEventName: host.hooks.events[event], additionalContext: text };
      return JSON.stringify(isStop ? block : { hookSpecificOutput });
    }
    case "copilot":
      return JSON.stringify(isStop ? block : { additionalContext: text });
    case "cursor":
      return JSON.stringify(isStop ? { followup_message: text } : { additional_context: text });
    case "opencode-plugin":
    case "pi-extension":
      return text;
  }
}

import { shellJoin } from "../../../system/text.ts";
import {
  contentText,
  describeFields,
  type Fields,
  fieldsOf,
  numberIn,
  numberOf,
  parseFields,
  stringOf,
  timeOf,
} from "../../fields.ts";
import { callEvent, exited, returned, rewindEvent, STILL_RUNNING } from "../calls.ts";
import { planOf, todoChangeOf } from "../todos.ts";
import type { CallResult, EventBody, TranscriptEvent } from "../types.ts";

const INJECTED_TEXT =
  /^\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|skill|hook_prompt|subagent_notification)\b)/;
const SCRIPTED_COMMAND = /\bcmd["']?\s*:\s*("(?:[^"\\\n]|\\.)*"|'[^'\\\n]*'|`[^`\\$]*`)/g;
const SHELL_FUNCTION = /^(exec_command|shell|shell_command|local_shell)$/;

interface ModelCall {
  name: string;
  input: Fields;
  /** The commands that it asks for and that have not been seen to end. */
  commands: string[];
  hasItems: boolean;
  at?: number;
}

/**
 * Turns the records of one Codex file into events. Completed items have the true exit codes, so the model's raw
 * traffic is used only for what they lack: a call in flight, and everything in a thread of the older kind.
 */
export class CodexConversation {
  readonly #calls = new Map<unknown, ModelCall>();
  readonly #isItemised: boolean;

  constructor(isItemised: boolean) {
    this.#isItemised = isItemised;
  }

  *read(record: Fields): Generator<TranscriptEvent> {
    const at = timeOf(record.timestamp);
    const payload = fieldsOf(record.payload);
    if (record.type === "compacted") yield { kind: "compaction", text: stringOf(payload.message), at };
    else if (record.type === "response_item") yield* this.#traffic(payload, at);
    else if (record.type === "event_msg") yield* this.#event(payload, at);
  }

  *end(): Generator<TranscriptEvent> {
    for (const { name, input, commands, hasItems, at } of this.#calls.values()) {
      for (const command of commands) yield { kind: "command", command, at, ...STILL_RUNNING };
      if (commands.length === 0 && !hasItems) yield callEvent({ name, input, at }, STILL_RUNNING);
    }
    this.#calls.clear();
  }

  *#event(payload: Fields, at: number | undefined): Generator<TranscriptEvent> {
    const { type, error } = payload;
    if (type === "task_started" || type === "task_complete" || type === "turn_aborted") yield* this.end();
    if (type === "task_complete" && error) yield { kind: "error", text: stringOf(fieldsOf(error).message), at };
    if (type === "error" && !this.#isItemised) yield { kind: "error", text: stringOf(payload.message), at };
    if (type === "turn_aborted")
      yield { kind: "error", text: `The turn was stopped: ${stringOf(payload.reason)}.`, at };
    if (type === "thread_rolled_back") yield rewindEvent(`the last ${payload.num_turns} user turn(s)`, at);
    const event = type === "item_completed" && this.#isItemised ? itemEvent(fieldsOf(payload.item)) : undefined;
    if (!event) return;
    if ("outcome" in event) for (const call of this.#calls.values()) call.hasItems = true;
    if (event.kind === "command") this.#settle(event.command);
    yield { ...event, at };
  }

  #settle(command: string): void {
    const call = [...this.#calls.values()].find(({ commands }) => commands.includes(command));
    call?.commands.splice(call.commands.indexOf(command), 1);
  }

  *#traffic(payload: Fields, at: number | undefined): Generator<TranscriptEvent> {
    const type = stringOf(payload.type);
    if (type === "message" && !this.#isItemised) {
      const text = contentText(payload.content);
      if (payload.role === "assistant") yield { kind: "reply", text, at };
      else if (payload.role === "user" && !INJECTED_TEXT.test(text)) yield { kind: "user", text, at };
    } else if (type.endsWith("_call") && payload.call_id) {
      const name = stringOf(payload.name) || type.replace(/_call$/, "");
      const input = parseFields(stringOf(payload.arguments)) ?? fieldsOf(payload.action ?? { input: payload.input });
      // A change of plan has no item, and may share its script with a command.
      const isPlan = todoChangeOf(name, input, "") !== undefined;
      if (isPlan) yield callEvent({ name, input, at }, returned(false, ""));
      this.#calls.set(payload.call_id, { name, input, commands: commandsOf(name, input), hasItems: isPlan, at });
    } else if (type.endsWith("_output")) {
      const call = this.#calls.get(payload.call_id);
      if (call) yield* this.#finish(payload.call_id, call, contentText(payload.output), at);
    }
  }

  *#finish(id: unknown, call: ModelCall, output: string, at: number | undefined): Generator<TranscriptEvent> {
    const [command] = call.commands;
    if (!this.#isItemised && command !== undefined && SHELL_FUNCTION.test(call.name)) {
      yield { kind: "command", command, at, ...printedResult(output) };
    } else if (!call.hasItems) {
      yield callEvent({ name: call.name, input: call.input, at }, printedResult(output));
    }
    // A command can outlive its call, and its item then comes later.
    if (!this.#isItemised || command === undefined) this.#calls.delete(id);
    call.hasItems = true;
  }
}

function itemEvent(item: Fields): EventBody | undefined {
  const { type, id: _id, status, ...rest } = item;
  const hasFailed = status === "failed" || status === "declined";
  switch (type) {
    case "UserMessage":
      return { kind: "user", text: contentText(item.content) };
    case "AgentMessage":
      return { kind: "reply", text: contentText(item.content) };
    case "CommandExecution": {
      const output = stringOf(item.aggregated_output);
      const exitCode = numberOf(item.exit_code);
      const result = hasFailed && !exitCode ? returned(true, output) : exited(exitCode, output);
      return { kind: "command", command: commandText(item.command), ...result };
    }
    case "FileChange": {
      const paths = Object.keys(fieldsOf(item.changes));
      return {
        kind: "edit",
        paths,
        change: describeFields(item.changes),
        ...returned(hasFailed, stringOf(item.stderr)),
      };
    }
    case "Plan": {
      const input = stringOf(item.text);
      return { kind: "tool", name: "Plan", input, todoChange: planOf(input.split("\n")), ...returned(false, "") };
    }
    case "ContextCompaction":
    case "HookPrompt":
    case "Reasoning":
      return undefined;
    default:
      return { kind: "tool", name: stringOf(type), input: describeFields(rest), ...returned(hasFailed, "") };
  }
}

/** `["bash", "-lc", "ls"]` is the command `ls`. */
function commandText(command: unknown): string {
  if (!Array.isArray(command)) return stringOf(command);
  const words = command.map(stringOf);
  return /^-(l?c|Command)$/.test(words.at(-2) ?? "") ? (words.at(-1) ?? "") : shellJoin(words);
}

/** Default models run commands from JavaScript. Only a literal can be read from that. */
function commandsOf(name: string, input: Fields): string[] {
  if (SHELL_FUNCTION.test(name)) return [commandText(input.cmd ?? input.command)];
  if (name !== "exec") return [];
  return [...stringOf(input.input).matchAll(SCRIPTED_COMMAND)].map(
    ([, literal = ""]) => stringOf(parseFields(`{"text":${literal}}`)?.text) || literal.slice(1, -1),
  );
}

/** Older threads give the exit code in JSON, or in a header above the output. */
function printedResult(output: string): CallResult {
  const json = output.startsWith("{") ? parseFields(output) : undefined;
  if (json?.metadata) return exited(numberOf(fieldsOf(json.metadata).exit_code), stringOf(json.output));
  const header = output.split(/^Output:/m, 1)[0] ?? "";
  return exited(numberIn(header, /^(?:Process exited with code|Exit code:) (-?\d+)/m), output);
}

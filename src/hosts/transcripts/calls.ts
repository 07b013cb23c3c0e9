import { oneLine } from "../../system/text.ts";
import { describeFields, type Fields, stringOf } from "../fields.ts";
import { todoChangeOf } from "./todos.ts";
import type { CallResult, TranscriptEvent } from "./types.ts";

export interface ToolCall {
  name: string;
  input: Fields;
  at?: number;
}

const SHELL_TOOLS = /^(bash|powershell|run_shell_command)$/i;
const EDIT_TOOLS = /^(write|edit|multiedit|notebookedit|write_file|replace|create|str_replace|apply_patch)$/i;
const PATH_FIELDS = ["file_path", "filePath", "notebook_path", "path"];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export const STILL_RUNNING: CallResult = { outcome: "running", output: "" };

/** Several hosts call a failed command a success, so only the exit code decides. */
export function exited(exitCode: number | undefined, output: string): CallResult {
  if (exitCode === undefined) return { outcome: "unknown", output };
  return { outcome: exitCode === 0 ? "passed" : "failed", exitCode, output };
}

export function returned(hasFailed: unknown, output: string): CallResult {
  return { outcome: hasFailed ? "failed" : "passed", output };
}

export function isShellCall({ name, input }: ToolCall): boolean {
  return SHELL_TOOLS.test(name) && typeof input.command === "string";
}

/** Sorts a call into a command, an edit or any other tool, by the names that the hosts use. */
export function callEvent(call: ToolCall, result: CallResult): TranscriptEvent {
  const { name, input, at } = call;
  if (isShellCall(call)) return { kind: "command", command: stringOf(input.command), at, ...result };
  const text = describeFields(input);
  const paths = EDIT_TOOLS.test(name) ? editedPaths(input, text) : [];
  if (paths.length > 0) return { kind: "edit", paths, change: text, at, ...result };
  return { kind: "tool", name, input: text, todoChange: todoChangeOf(name, input, result.output), at, ...result };
}

function editedPaths(input: Fields, text: string): string[] {
  const path = PATH_FIELDS.map((field) => stringOf(input[field])).find(Boolean);
  return path ? [path] : [...text.matchAll(PATCHED_FILE)].map((match) => match[1] ?? "");
}

/** Calls whose result comes in a later record. */
export class OpenCalls {
  readonly #calls = new Map<string, ToolCall>();

  start(id: unknown, call: ToolCall): void {
    this.#calls.set(stringOf(id), call);
  }

  /** The call that a result at this time belongs to. A result whose call is missing is kept all the same. */
  take(id: unknown, at: number | undefined): ToolCall {
    const call = this.#calls.get(stringOf(id)) ?? { name: "unknown", input: {} };
    this.#calls.delete(stringOf(id));
    return { ...call, at: at ?? call.at };
  }

  /** The calls that never returned. */
  *abandon(): Generator<TranscriptEvent> {
    for (const call of this.#calls.values()) yield callEvent(call, STILL_RUNNING);
    this.#calls.clear();
  }
}

export function* asSubAgent(name: string, events: Iterable<TranscriptEvent>): Generator<TranscriptEvent> {
  for (const event of events) yield { subAgent: name, ...event };
}

/** Withdrawn turns stay in the transcript, because what they did to the workspace may have stayed too. */
export function rewindEvent(turn: string | undefined, at: number | undefined): TranscriptEvent {
  const where = turn === undefined ? "an earlier step" : `before ${turn}`;
  const text = `The conversation went back to ${where}. What came between was withdrawn, but its edits may remain.`;
  return { kind: "note", text, at };
}

/** Names a turn by its first words. They go through a buffer, since a slice would keep the whole text in memory. */
export function turnLabel(text: string): string {
  const words = text.length > 60 ? `${text.slice(0, 60).replace(/\S*$/, "")}…` : text;
  return Buffer.from(`the turn "${oneLine(words)}"`).toString();
}

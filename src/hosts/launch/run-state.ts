import { oneLine } from "../../system/text.ts";
import { textAt } from "./fields.ts";
import type { Usage } from "./types.ts";

const MAX_REPLY_LENGTH = 1_000_000;
const MAX_REFUSALS = 20;
const MAX_OPEN_CALLS = 1000;
const MAX_LABEL_LENGTH = 200;

export interface ToolCall {
  label: string;
  isEdit: boolean;
}

/** Names a call by its tool and its file or command, whichever of the hosts' field names holds that. */
export function describeCall(tool: string, input: unknown, editTools: readonly string[]): ToolCall {
  const target = ["file_path", "filePath", "notebook_path", "path", "command"].map((key) => textAt(input, key));
  return {
    label: oneLine(`${tool} ${target.find(Boolean) ?? ""}`, MAX_LABEL_LENGTH),
    isEdit: editTools.includes(tool),
  };
}

/** What a run has shown so far. Nothing here grows with the length of the run. */
export class RunState {
  sessionId: string | undefined;
  usage: Usage | undefined;
  /** The host's own account of a failure. */
  error: string | undefined;
  /** Whether the host said that the turn is over. */
  finished = false;
  readonly refusals: string[] = [];
  firstRefusedEdit: string | undefined;
  hasEdited = false;
  #reply = "";
  #replyIsCut = false;
  readonly #openCalls = new Map<string, ToolCall>();

  get reply(): string {
    return this.#replyIsCut ? `${this.#reply}\n[reply cut after ${MAX_REPLY_LENGTH} characters]` : this.#reply;
  }

  setReply(text: string): void {
    this.#reply = "";
    this.#replyIsCut = false;
    this.extendReply(text);
  }

  extendReply(text: string): void {
    const room = MAX_REPLY_LENGTH - this.#reply.length;
    this.#reply += text.slice(0, room);
    this.#replyIsCut ||= text.length > room;
  }

  /** For hosts whose result events name the call only by id. */
  openCall(id: string, call: ToolCall): void {
    if (this.#openCalls.size >= MAX_OPEN_CALLS) this.#openCalls.delete(this.#openCalls.keys().next().value ?? "");
    this.#openCalls.set(id, call);
  }

  closeCall(id: string): ToolCall {
    const call = this.#openCalls.get(id) ?? { label: "a tool call", isEdit: false };
    this.#openCalls.delete(id);
    return call;
  }

  succeeded(call: ToolCall): void {
    this.hasEdited ||= call.isEdit;
  }

  refused(call: ToolCall): void {
    if (call.isEdit) this.firstRefusedEdit ??= call.label;
    if (this.refusals.length < MAX_REFUSALS) this.refusals.push(call.label);
  }
}

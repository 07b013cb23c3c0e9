import { oneLine } from "../../system/text.ts";
import { textAt } from "../fields.ts";
import type { Outage, Usage } from "./types.ts";

const MAX_REPLY_LENGTH = 1_000_000;
const MAX_REFUSALS = 20;
const MAX_OPEN_CALLS = 1000;
const MAX_TARGETS = 1000;
const MAX_TARGET_LENGTH = 4000;
const MAX_LABEL_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 100_000;
const TARGET_FIELDS = ["file_path", "filePath", "notebook_path", "path", "command"];
/** In a command's place, so that a search for these words is not taken for one. */
const TO_A_PERSON =
  /(?:^|[|;&(\n])\s*(?:npx +|node +)?(?:\S*\/)?agent-handoff(?:\.cjs)? +(?:changeset +)?(?:ask|comment|request-changes)\b(?! +(?:--help|-h)\b)/;

export interface ToolActivity {
  label: string;
  isEdit: boolean;
  /** Its file, or its command. */
  target?: string;
  isCommand?: boolean;
  /** The whole call, if it is one that speaks to a person. */
  message?: string;
}

/** What a run has shown so far. Nothing here grows with the length of the run. */
export class RunState {
  sessionId: string | undefined;
  usage: Usage | undefined;
  /** Of this run's requests, for a host whose total comes only in a closing event that may never be printed. */
  usageSoFar: Usage | undefined;
  /** The host's own account of a failure. */
  error: string | undefined;
  /** The HTTP status of the model's latest request, or the host's word for it, if that request failed. */
  apiFault: number | Outage["kind"] | undefined;
  resetsAt: Date | undefined;
  /** Whether the host said that the turn is over. */
  finished = false;
  readonly refusals: string[] = [];
  readonly unheard: string[] = [];
  readonly edited = new Set<string>();
  readonly commands = new Set<string>();
  firstRefusedEdit: string | undefined;
  hasEdited = false;
  /** For hosts that repeat a request's usage in each of its events. */
  lastRequest: { id: string; before: Usage | undefined } | undefined;
  #reply = "";
  #replyIsCut = false;
  readonly #openCalls = new Map<string, ToolActivity>();
  readonly #editTools: readonly string[];

  constructor(editTools: readonly string[]) {
    this.#editTools = editTools;
  }

  /** Names a call by its tool and its file or command, whichever of the hosts' field names holds that. */
  call(tool: string, input: unknown): ToolActivity {
    const target = TARGET_FIELDS.map((key) => textAt(input, key)).find(Boolean);
    const command = textAt(input, "command");
    const whole = /agent.handoff.{1,2}ask$/.test(tool) ? `agent-handoff ask ${JSON.stringify(input)}` : command;
    return {
      message: TO_A_PERSON.test(whole) ? whole.slice(0, MAX_MESSAGE_LENGTH) : undefined,
      label: oneLine(`${tool} ${target ?? ""}`, MAX_LABEL_LENGTH),
      isEdit: this.#editTools.includes(tool),
      target: target?.slice(0, MAX_TARGET_LENGTH),
      isCommand: command !== "",
    };
  }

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
  openCall(id: string, tool: string, input: unknown): void {
    const call = this.call(tool, input);
    if (this.#openCalls.size >= MAX_OPEN_CALLS) this.#openCalls.delete(this.#openCalls.keys().next().value ?? "");
    this.#openCalls.set(id, call);
    // A command that fails may have written something first.
    if (call.isCommand) remember(this.commands, call);
  }

  closeCall(id: string): ToolActivity {
    const call = this.#openCalls.get(id) ?? { label: "a tool call", isEdit: false };
    this.#openCalls.delete(id);
    return call;
  }

  succeeded(call: ToolActivity): void {
    this.hasEdited ||= call.isEdit;
    if (call.isEdit || call.isCommand) remember(call.isEdit ? this.edited : this.commands, call);
  }

  refused(call: ToolActivity): void {
    if (call.isEdit) this.firstRefusedEdit ??= call.label;
    if (this.refusals.length < MAX_REFUSALS) this.refusals.push(call.label);
    if (call.message && this.unheard.length < MAX_REFUSALS) this.unheard.push(call.message);
  }
}

function remember(targets: Set<string>, { target }: ToolActivity): void {
  if (target && targets.size < MAX_TARGETS) targets.add(target);
}

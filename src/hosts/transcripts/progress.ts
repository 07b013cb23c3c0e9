import { oneLine } from "../../system/text.ts";
import type { CallResult, CommandEvent, TranscriptEvent } from "./types.ts";

export interface ConversationEnd {
  kind: "replied" | "error" | "unfinished";
  /** The last reply, or the error. */
  text: string;
}

/** The call that asked for this very transfer or recovery. It is not unfinished work. */
const OWN_COMMAND = /agent-handoff\S* +(transfer|recover)\b/;
const MAX_IN_FLIGHT = 10;
/** How the prompt of a transfer starts. */
export const TAKEOVER_WORDS = "You are taking over this session from";
/** How every message of the stop hook ends. Several hosts store that message as the user's. */
export const SENT_BACK_WORDS = "You are asked only once. Your next message replaces your last one";

/** Where a conversation stands, in bounded memory. */
export class ConversationProgress {
  userTurns = 0;
  firstRequest = "";
  lastRequest = "";
  lastCommand: CommandEvent | undefined;
  /** The commands of the last turn that never returned. */
  inFlight: string[] = [];
  ending: ConversationEnd = { kind: "unfinished", text: "" };

  add(event: TranscriptEvent): void {
    if (event.kind === "command" && !isOwnCommand(event)) {
      this.inFlight = this.inFlight.filter((command) => command !== event.command).slice(1 - MAX_IN_FLIGHT);
      if (event.outcome === "running") this.inFlight.push(event.command);
      else this.lastCommand = event;
    }
    // A quick read sees an old call to the to-do list without its result.
    if (
      event.subAgent ||
      event.kind === "note" ||
      (event.kind === "tool" && event.outcome === "running" && event.todoChange)
    )
      return;
    if (event.kind === "user") {
      this.userTurns++;
      this.lastRequest = requestIn(event.text);
      this.firstRequest ||= this.lastRequest;
      this.inFlight = [];
    }
    if (event.kind === "reply") this.ending = { kind: "replied", text: event.text };
    else if (event.kind === "error") this.ending = { kind: "error", text: event.text };
    // Calls that never returned are reported last, after the error that cut them off.
    else if (!("outcome" in event && event.outcome === "running" && this.ending.kind === "error")) {
      this.ending = { kind: "unfinished", text: "" };
    }
  }
}

/** A session that began with a transfer was asked for what the earlier session was. */
export function requestIn(turn: string): string {
  if (!turn.startsWith(TAKEOVER_WORDS)) return turn;
  const quoted = /^(?:### User|The first request:)\n(`{3,})\n(.*?)\n\1$/ms.exec(turn)?.[2];
  return quoted === undefined ? turn : requestIn(quoted);
}

export function isOwnCommand({ command }: CommandEvent): boolean {
  return OWN_COMMAND.test(command);
}

/** `when` follows the verb, as in " at noon". */
export function describeEnding({ kind, text }: ConversationEnd, when = ""): string {
  if (kind === "error") return `was cut off${when} by "${oneLine(text, 160)}"`;
  return kind === "replied" ? `finished its turn${when}` : `was cut off in the middle of a turn${when}`;
}

export function describeResult({ outcome, exitCode, isExitCodeHidden }: Omit<CallResult, "output">): string {
  if (outcome === "running") return "never returned";
  if (outcome === "unknown")
    return isExitCodeHidden ? "result unknown: the line hid its exit code" : "no exit code recorded";
  const word = outcome === "passed" ? "succeeded" : "failed";
  if (isExitCodeHidden) return `${word}, going by its output: the line hid its exit code`;
  return exitCode === undefined ? word : `${word}, exit ${exitCode}`;
}

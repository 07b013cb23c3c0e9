import { basename, join } from "node:path";
import { contentText, type Fields, fieldsOf, listOf, numberIn, stringOf, timeOf } from "../../fields.ts";
import { callEvent, exited, isShellCall, OpenCalls, returned, rewindEvent, turnLabel } from "../calls.ts";
import { fullOutput } from "../store-files.ts";
import type { CallResult, TranscriptEvent } from "../types.ts";

/** Claude Code stores these as if the user had typed them. */
const HOST_TEXT = /^\s*<(task-notification|local-command-\w+|bash-std(out|err)|system-reminder)>/;
const SLASH_COMMAND = /^\s*<command-(name|message)>/;

/** Turns the records of one Claude Code file into events. */
export class ClaudeConversation {
  readonly #calls = new OpenCalls();
  /** The start of each prompt, by the record that it follows. A second prompt in the same place is a rewind. */
  readonly #prompts = new Map<unknown, string>();
  readonly #sideFolder: string;

  constructor(sideFolder: string) {
    this.#sideFolder = sideFolder;
  }

  *read(record: Fields): Generator<TranscriptEvent> {
    const at = timeOf(record.timestamp);
    const { content } = fieldsOf(record.message);
    if (record.type === "assistant") yield* this.#assistant(record, content, at);
    else if (record.type === "user") yield* this.#user(record, content, at);
    else if (record.type === "attachment") {
      // What the user types while the agent works is stored only here.
      const { type, prompt } = fieldsOf(record.attachment);
      if (type === "queued_command") yield typedEvent(contentText(prompt), at);
    }
  }

  end(): Iterable<TranscriptEvent> {
    return this.#calls.abandon();
  }

  *#assistant(record: Fields, content: unknown, at: number | undefined): Generator<TranscriptEvent> {
    const text = contentText(content);
    if (record.isApiErrorMessage) yield { kind: "error", text, at };
    else if (text && fieldsOf(record.message).model !== "<synthetic>") yield { kind: "reply", text, at };
    for (const block of listOf(content).filter(({ type }) => type === "tool_use")) {
      this.#calls.start(block.id, { name: stringOf(block.name), input: fieldsOf(block.input), at });
    }
  }

  *#user(record: Fields, content: unknown, at: number | undefined): Generator<TranscriptEvent> {
    const results = listOf(content).filter(({ type }) => type === "tool_result");
    const details = fieldsOf(record.toolUseResult);
    for (const block of results) {
      const call = this.#calls.take(block.tool_use_id, at);
      const preview = contentText(block.content);
      const output = fullOutput(preview, this.#sideFile(preview));
      yield callEvent(call, isShellCall(call) ? shellResult(block, details, output) : returned(block.is_error, output));
    }
    const text = contentText(content);
    if (!text || record.isMeta) return;
    if (record.isCompactSummary) return yield { kind: "compaction", text, at };
    const event = typedEvent(text, at);
    if (event.kind === "user" && results.length === 0 && "parentUuid" in record && !record.isSidechain) {
      yield* this.#calls.abandon();
      const replaced = this.#prompts.get(record.parentUuid);
      if (replaced !== undefined) yield rewindEvent(replaced, at);
      this.#prompts.set(record.parentUuid, turnLabel(text));
    }
    yield event;
  }

  /** Only the name is taken from the text, so a command's output cannot point at a file elsewhere. */
  #sideFile(preview: string): string | undefined {
    const path = /^<persisted-output>\n.*saved to: (.+)/.exec(preview)?.[1];
    return path && join(this.#sideFolder, "tool-results", basename(path));
  }
}

function typedEvent(text: string, at: number | undefined): TranscriptEvent {
  if (text.startsWith("[Request interrupted by user")) return { kind: "error", text: "Interrupted by the user.", at };
  if (HOST_TEXT.test(text) && text.trimEnd().endsWith(">")) return { kind: "note", text, at };
  if (!SLASH_COMMAND.test(text)) return { kind: "user", text, at };
  const name = /<command-name>(.*?)<\/command-name>/.exec(text)?.[1] ?? "";
  const args = /<command-args>(.*)<\/command-args>/s.exec(text)?.[1]?.trim();
  return args ? { kind: "user", text: `${name} ${args}`, at } : { kind: "note", text: `The user ran ${name}.`, at };
}

/** There is no field for the exit code, and the absence of an error does not prove that it was 0. */
function shellResult(block: Fields, details: Fields, output: string): CallResult {
  if (block.is_error) {
    return { outcome: "failed", exitCode: numberIn(contentText(block.content), /^Exit code (\d+)/), output };
  }
  const isUnsure =
    details.interrupted ||
    details.backgroundTaskId ||
    details.exitMeaning ||
    details.returnCodeInterpretation ||
    /^Command (running in|.{0,80}moved to the) background/.test(output);
  return exited(isUnsure ? undefined : 0, output);
}

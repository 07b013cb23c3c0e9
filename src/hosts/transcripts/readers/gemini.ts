import { basename, dirname, join } from "node:path";
import { listFolder } from "../../../system/files.ts";
import { contentText, type Fields, fieldsOf, listOf, numberIn, stringOf, textOfFile, timeOf } from "../../fields.ts";
import { hostHome } from "../../locations.ts";
import {
  asSubAgent,
  callEvent,
  exited,
  isShellCall,
  returned,
  rewindEvent,
  STILL_RUNNING,
  turnLabel,
} from "../calls.ts";
import { peekRecord, readRecords } from "../lines.ts";
import { fileStore, recordFilesBelow, worthReading } from "../store-files.ts";
import type { CallResult, LineKinds, ReadContext, SessionStore, TranscriptEvent } from "../types.ts";

const LINES: LineKinds = {
  bookkeeping: /^\{"\$set":(?!.*"id")/,
  landmark: /"type":"user","content":(?!\[\{"functionResponse")|"write_todos"/,
};
const HOST_CONTEXT = /<(session_context|hook_context)>.*?<\/\1>/gs;
/** The lines that Gemini adds below a command's output. The output itself may hold lines like them. */
const SHELL_FOOTER =
  /(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*(?:\n<\/untrusted_context>)?$/;

export const geminiStore: SessionStore = fileStore("gemini", {
  files: (env) => {
    const projects = join(hostHome("gemini", env), "tmp");
    return listFolder(projects).flatMap((name) => recordFilesBelow(join(projects, name, "chats")));
  },
  mayHold: (path, id) => basename(path).endsWith(`-${id.slice(0, 8)}.jsonl`),
  identify(path) {
    const header = peekRecord(path, (record) => record.sessionId && record.projectHash);
    const rootFile = join(dirname(path), "..", ".project_root");
    return header && { id: stringOf(header.sessionId), cwd: textOfFile(rootFile).trim() };
  },
  *read({ path, id }, context) {
    yield* readChat(path, context);
    for (const file of worthReading(recordFilesBelow(join(dirname(path), basename(id))), context)) {
      yield* asSubAgent(basename(file, ".jsonl"), readChat(file, context));
    }
  },
});

/**
 * The file is a change log in which a message is written again whenever it grows, so a first pass finds each one's
 * last version. Patches are not applied: they trim the history for the model, and the originals say more.
 */
function* readChat(path: string, context: ReadContext): Generator<TranscriptEvent> {
  const lastVersions = new Map<unknown, number>();
  let total = 0;
  for (const record of readRecords(path, LINES, context)) {
    total++;
    if (record.id) lastVersions.set(record.id, total);
    for (const { id } of snapshotOf(record)) if (!lastVersions.has(id)) lastVersions.set(id, total);
  }
  const prompts = new Map<unknown, string>();
  let position = 0;
  for (const record of readRecords(path, LINES, context)) {
    if (++position > total) break;
    if (record.$rewindTo) yield rewindEvent(prompts.get(record.$rewindTo), undefined);
    for (const message of record.id ? [record] : snapshotOf(record)) {
      if (lastVersions.get(message.id) !== position) continue;
      for (const event of messageEvents(message)) {
        if (event.kind === "user") prompts.set(message.id, turnLabel(event.text));
        yield event;
      }
    }
  }
}

/** Some versions write the whole history in one control line. */
function snapshotOf(record: Fields): Fields[] {
  return listOf(fieldsOf(record.$set).messages);
}

function* messageEvents(message: Fields): Generator<TranscriptEvent> {
  const at = timeOf(message.timestamp);
  const text = contentText(message.content);
  if (message.type === "user") {
    const typed = text.replace(HOST_CONTEXT, "").trim();
    const isToolResult = listOf(message.content).some((part) => part.functionResponse);
    if (typed && !isToolResult)
      yield { kind: typed.startsWith("<state_snapshot>") ? "compaction" : "user", text: typed, at };
  } else if (text && (message.type === "gemini" || message.type === "error")) {
    yield { kind: message.type === "gemini" ? "reply" : "error", text, at };
  }
  for (const stored of listOf(message.toolCalls)) {
    const call = { name: stringOf(stored.name), input: fieldsOf(stored.args), at: timeOf(stored.timestamp) ?? at };
    yield callEvent(call, callResult(stored, isShellCall(call)));
  }
}

function callResult(stored: Fields, isShell: boolean): CallResult {
  if (!["success", "error", "cancelled"].includes(stringOf(stored.status))) return STILL_RUNNING;
  const response = fieldsOf(fieldsOf(listOf(stored.result)[0]?.functionResponse).response);
  const seen = stringOf(response.output) || stringOf(response.error);
  if (!isShell) return returned(stored.status !== "success", seen);
  const output = stringOf(stored.resultDisplay) || seen;
  const footer = SHELL_FOOTER.exec(seen.slice(-2000))?.[0] ?? "";
  const exitCode = numberIn(footer, /^Exit Code: (-?\d+)/m);
  if (exitCode !== undefined) return exited(exitCode, output);
  if (stored.status !== "success" || /^Signal: /m.test(footer)) return returned(true, output);
  // Exit 0 has no line of its own. A command that was cancelled or sent to the background has no "Output:" either.
  const hasEnded = /^(<untrusted_context>\n)?Output( too large|:)/.test(seen) && !fieldsOf(stored.args).is_background;
  return exited(hasEnded ? 0 : undefined, output);
}

import { basename, join, resolve } from "node:path";
import {
  contentText,
  type Fields,
  fieldsOf,
  listOf,
  numberIn,
  numberOf,
  readFields,
  stringOf,
  textAt,
  timeOf,
} from "../../fields.ts";
import { hostHome, userHome } from "../../locations.ts";
import { callEvent, exited, isShellCall, OpenCalls, returned, rewindEvent, turnLabel } from "../calls.ts";
import { peekRecord, readRecords } from "../lines.ts";
import { fileStore, fullOutput, recordFilesBelow } from "../store-files.ts";
import type { LineKinds, ReadContext, Session, SessionStore, TranscriptEvent } from "../types.ts";

const LINES: LineKinds = {
  bookkeeping: /^\{"type":"(model_change|thinking_level_change|label|session_info)"(?!.*"message")/,
  landmark: /"role":"user"|^\{"type":"compaction"/,
};

export const piStore: SessionStore = fileStore("pi", {
  files: (env, root) => sessionFolders(env, root).flatMap((folder) => recordFilesBelow(folder, 1)),
  mayHold: (path, id) => basename(path).endsWith(`_${id}.jsonl`),
  identify(path) {
    const header = peekRecord(path, ({ type, id }) => type === "session" && id);
    return header && { id: stringOf(header.id), cwd: stringOf(header.cwd) };
  },
  startsWithFolder: true,
  read,
});

/** A `sessionDir` setting moves new sessions, and leaves the earlier ones where they were. */
function sessionFolders(env: NodeJS.ProcessEnv, root: string | undefined): string[] {
  if (env.PI_CODING_AGENT_SESSION_DIR) return [env.PI_CODING_AGENT_SESSION_DIR];
  const home = hostHome("pi", env);
  const moved = [home, ...(root ? [join(root, ".pi")] : [])].flatMap((folder) => {
    const setting = stringOf(readFields(join(folder, "settings.json")).sessionDir);
    const expanded = setting.replace(/^~(?=$|[\\/])/, () => userHome(env));
    return setting ? resolve(root ?? ".", expanded) : [];
  });
  return [...new Set([join(home, "sessions"), ...moved])];
}

/** Entries form a tree. One that does not follow the entry before it starts another branch. */
function* read({ path }: Session, context: ReadContext): Generator<TranscriptEvent> {
  const calls = new OpenCalls();
  const prompts = new Map<unknown, string>();
  let previous: unknown = null;
  for (const entry of readRecords(path, LINES, context)) {
    if (entry.type === "session") continue;
    const at = timeOf(entry.timestamp);
    if ("parentId" in entry && previous !== null && entry.parentId !== previous) {
      yield rewindEvent(prompts.get(entry.parentId), at);
    }
    previous = entry.id;
    if (entry.type === "compaction") yield { kind: "compaction", text: stringOf(entry.summary), at };
    if (entry.type === "branch_summary") yield { kind: "note", text: stringOf(entry.summary), at };
    if (entry.type !== "message") continue;
    for (const event of messageEvents(fieldsOf(entry.message), calls, at)) {
      if (event.kind === "user") prompts.set(entry.parentId, turnLabel(event.text));
      yield event;
    }
  }
  yield* calls.abandon();
}

function* messageEvents(message: Fields, calls: OpenCalls, at: number | undefined): Generator<TranscriptEvent> {
  const text = contentText(message.content);
  if (message.role === "user") {
    yield* calls.abandon();
    yield { kind: "user", text, at };
  } else if (message.role === "assistant") {
    if (text) yield { kind: "reply", text, at };
    if (message.stopReason === "error" || message.stopReason === "aborted") {
      return yield { kind: "error", text: stringOf(message.errorMessage) || "Interrupted by the user.", at };
    }
    for (const block of listOf(message.content).filter(({ type }) => type === "toolCall")) {
      calls.start(block.id, { name: stringOf(block.name), input: fieldsOf(block.arguments), at });
    }
  } else if (message.role === "toolResult") {
    const call = calls.take(message.toolCallId, at);
    const output = fullOutput(text, textAt(message, "details.fullOutputPath"));
    const exitCode = message.isError ? numberIn(text, /Command exited with code (\d+)\s*$/) : 0;
    const hasExited = isShellCall(call) && exitCode !== undefined;
    yield callEvent(call, hasExited ? exited(exitCode, output) : returned(message.isError, output));
  } else if (message.role === "bashExecution") {
    const result = exited(numberOf(message.exitCode), stringOf(message.output));
    // With `!!`, the user chose to keep the command from the model.
    if (!message.excludeFromContext) yield { kind: "command", command: stringOf(message.command), at, ...result };
  }
}

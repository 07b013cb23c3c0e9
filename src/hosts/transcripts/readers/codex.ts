import { basename, join } from "node:path";
import { KitError } from "../../../system/errors.ts";
import { type Fields, fieldsOf, numberOf, stringOf } from "../../fields.ts";
import { hostHome } from "../../locations.ts";
import { peekRecord, readRecords } from "../lines.ts";
import { fileStore, filesBelow } from "../store-files.ts";
import type { LineKinds, ReadContext, SessionStore, TranscriptEvent } from "../types.ts";
import { CodexConversation } from "./codex-records.ts";

const LINES: LineKinds = {
  bookkeeping: /^\{[^{]*"type":"(turn_context|world_state|token_usage_record)"(?!.*\{"timestamp")/,
  noise: /"type":"(?:session_meta|token_count|reasoning|additional_tools)"|"role":"developer"/,
  landmark: /"type":"(?:UserMessage|compacted|Plan)"|"role":"user"|update_plan/,
};
const COMPRESSED_ID = /([0-9a-f-]{36})\.jsonl\.zst$/;

export const codexStore: SessionStore = fileStore("codex", {
  files,
  mayHold,
  identify(path) {
    const meta = metaOf(path);
    const id = stringOf(meta.id) || COMPRESSED_ID.exec(path)?.[1];
    return id ? { id, cwd: stringOf(meta.cwd) } : undefined;
  },
  startsWithFolder: true,
  isSideSession: (path) => Boolean(fieldsOf(metaOf(path).source).subagent),
  read: (session, context) => readThread(session.path, context, []),
});

function files(env: NodeJS.ProcessEnv): string[] {
  const all = ["sessions", "archived_sessions"].flatMap((name) => filesBelow(join(hostHome("codex", env), name), 3));
  const present = new Set(all);
  return all.filter((path) => path.endsWith(".jsonl") || (COMPRESSED_ID.test(path) && !present.has(path.slice(0, -4))));
}

function mayHold(path: string, id: string): boolean {
  return basename(path).includes(`-${id}`);
}

function metaOf(path: string): Fields {
  return fieldsOf(peekRecord(path, ({ type }) => type === "session_meta")?.payload);
}

/** A fork holds no earlier turns: they are in its parent, before the ordinal `end`. */
function* readThread(path: string, context: ReadContext, forks: string[], end?: number): Generator<TranscriptEvent> {
  if (path.endsWith(".zst")) {
    throw new KitError("unreadable", `Codex has compressed ${path}. Unpack it with \`zstd -d\` and try again.`);
  }
  const meta = metaOf(path);
  const base = fieldsOf(meta.history_base);
  if (base.thread_id && context.quick?.depth !== "ending") {
    const id = stringOf(base.thread_id);
    const parent = files(context.env).find((file) => mayHold(file, id) && file !== path && !forks.includes(file));
    if (!parent) throw lostHistory(path, `session ${id}, which is missing`);
    yield* readThread(parent, context, [...forks, path], numberOf(base.end_ordinal_exclusive));
  }
  const conversation = new CodexConversation(meta.history_mode === "paginated");
  let next = 0;
  for (const record of readRecords(path, LINES, context)) {
    const ordinal = numberOf(record.ordinal) ?? next;
    next = ordinal + 1;
    if (end !== undefined && ordinal >= end) break;
    yield* conversation.read(record);
  }
  if (end !== undefined && next < end && !context.quick)
    throw lostHistory(forks.at(-1) ?? path, `${path}, which ends too early`);
  yield* conversation.end();
}

function lostHistory(fork: string, parent: string): KitError {
  return new KitError(
    "not_found",
    `${fork} is a fork, and its earlier turns are in ${parent}. Restore that file to Codex's sessions folder.`,
  );
}

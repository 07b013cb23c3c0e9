import { basename, dirname, join } from "node:path";
import { KitError } from "../../../system/errors.ts";
import { isFolder, isInside, listFolder } from "../../../system/files.ts";
import { type Fields, fieldsOf, stringOf, textAt } from "../../fields.ts";
import { hostHome } from "../../locations.ts";
import { asSubAgent } from "../calls.ts";
import { peekRecord, readRecords } from "../lines.ts";
import { fileStore, recordFilesBelow, worthReading } from "../store-files.ts";
import type { LineKinds, ReadContext, SessionStore, TranscriptEvent } from "../types.ts";
import { ClaudeConversation } from "./claude-records.ts";

const LINES: LineKinds = {
  bookkeeping: /^\{"type":"(?!user"|assistant")[\w-]+"(?!.*"parentUuid")/,
  noise: /"attachment":\{"type":"(?!queued_command)/,
  landmark:
    /"role":"user","content":(?:"|\[\{"type":"(?:text|image)")|"queued_command"|"compact_boundary"|"name":"(?:TodoWrite|Task(?:Create|Update)|ExitPlanMode)"|Task #\d+ created/,
};
/** Claude Code cuts a longer folder name here and adds a hash. */
const MAX_SLUG_LENGTH = 200;
const WHOLE_FILE = Number.POSITIVE_INFINITY;

export const claudeStore: SessionStore = fileStore("claude", {
  files,
  mayHold: (path, id) => basename(path) === `${id}.jsonl`,
  identify(path) {
    const first = firstEntry(path);
    return !first || first.isSidechain ? undefined : { id: basename(path, ".jsonl"), cwd: stringOf(first.cwd) };
  },
  read: (session, context) => readFile(session.path, context, new Set()),
});

function files(env: NodeJS.ProcessEnv, root = ""): string[] {
  const projects = join(hostHome("claude", env), "projects");
  const slug = root.replace(/[^A-Za-z0-9]/g, "-").slice(0, MAX_SLUG_LENGTH);
  return listFolder(projects)
    .filter((name) => name.startsWith(slug))
    .flatMap((name) => recordFilesBelow(join(projects, name)));
}

function filesOfSession(id: string, env: NodeJS.ProcessEnv): string[] {
  return files(env).filter((path) => basename(path) === `${id}.jsonl`);
}

function firstEntry(path: string): Fields | undefined {
  return peekRecord(path, (record) => record.uuid && "parentUuid" in record, 200);
}

/** Reads up to the record `until`. `inherited` collects the ids of those records, some of which a fork repeats. */
function* readFile(
  path: string,
  context: ReadContext,
  inherited: Set<unknown>,
  until?: unknown,
): Generator<TranscriptEvent> {
  const first = firstEntry(path);
  if (first?.subtype === "compact_boundary" && context.quick?.depth !== "ending") {
    if (inherited.has(path)) throw missingParent(path);
    yield* readFile(forkParent(path, first.uuid, context), context, inherited.add(path), first.uuid);
  }
  const sideFolder = sideFolderOf(path, stringOf(first?.sessionId), context.env);
  const conversation = new ClaudeConversation(sideFolder);
  const subAgents = subAgentFiles(sideFolder, context);
  for (const record of readRecords(path, LINES, context)) {
    if (until && record.uuid === until) break;
    if (inherited.has(record.uuid)) continue;
    if (until && record.message && record.uuid) inherited.add(record.uuid);
    const agentId = textAt(record, "toolUseResult.agentId");
    const agentFile = subAgents.get(agentId);
    if (agentFile) yield* readSubAgent(agentId, agentFile, sideFolder, context);
    subAgents.delete(agentId);
    yield* record.isSidechain ? asSubAgent("inline", conversation.read(record)) : conversation.read(record);
  }
  yield* conversation.end();
  if (!until) for (const [id, file] of subAgents) yield* readSubAgent(id, file, sideFolder, context);
}

/** A repaired copy of a session has no side files beside it, so it uses those of the original. */
function sideFolderOf(path: string, id: string, env: NodeJS.ProcessEnv): string {
  const own = path.replace(/\.jsonl$/, "");
  if (isFolder(own) || (isInside(hostHome("claude", env), path) && basename(own) === id)) return own;
  return filesOfSession(id, env)[0]?.replace(/\.jsonl$/, "") ?? own;
}

function subAgentFiles(sideFolder: string, context: ReadContext): Map<string, string> {
  const byId = new Map<string, string>();
  for (const path of worthReading(recordFilesBelow(join(sideFolder, "subagents"), 3), context)) {
    const id = /^agent-(.+)\.jsonl$/.exec(basename(path))?.[1];
    if (id) byId.set(id, path);
  }
  return byId;
}

function* readSubAgent(id: string, path: string, sideFolder: string, context: ReadContext): Generator<TranscriptEvent> {
  const conversation = new ClaudeConversation(sideFolder);
  for (const record of readRecords(path, LINES, context)) yield* asSubAgent(id, conversation.read(record));
  yield* asSubAgent(id, conversation.end());
}

/** A fork of a compacted session starts at the compaction. The turns before it are in the file that it came from. */
function forkParent(path: string, boundary: unknown, context: ReadContext): string {
  const originOf = (record: Fields): unknown => record.requestSessionId ?? fieldsOf(record.forkedFrom).sessionId;
  const origin = stringOf(originOf(peekRecord(path, originOf, 200) ?? {}));
  const parent = [...filesOfSession(origin, context.env), ...recordFilesBelow(dirname(path))].find(
    (file) => firstEntry(file)?.uuid !== boundary && peekRecord(file, ({ uuid }) => uuid === boundary, WHOLE_FILE),
  );
  if (!parent) throw missingParent(path, origin);
  return parent;
}

function missingParent(path: string, origin = ""): KitError {
  const parent = origin ? `session ${origin}` : "another session";
  return new KitError(
    "not_found",
    `${path} is a fork, and its earlier turns are in ${parent}, which is missing. Restore that file to ${dirname(path)}.`,
  );
}

// Tells a session's own changes to the state files from those of another session or a person in the same folder.
import { createReadStream, statSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Task } from "../../kit/state/find.ts";
import type { HookInput } from "./protocol.ts";

/** How the hosts' transcripts mark a tool call: by a record's type, or by the key that holds it. */
const CALL_TYPES = /^(tool_use|function_call|custom_tool_call|toolCall|tool\.execution_start)$/;
const CALL_KEY = "toolCalls";
const READING_TOOLS = /^(read|read_file|read_many_files|view|grep|grep_search|glob|ls|skill)$/i;
/** What a sub-agent did is not in this transcript, so it may have been anything. */
const DELEGATING_TOOLS =
  /^(agent|task|workflow|sendmessage|(spawn|invoke|write|delegate_to)_agent|followup_task|send_(message|input)|subagent|generalist)$/i;
const EDITING_COMMAND =
  /agent-handoff(\.cjs)?\W+(init|add|done|drop|verify|attest|decide|note|checkpoint|handoff|recover)\b/;
const TAIL_BYTES = 32 * 1024 * 1024;
/** Claude Code writes its transcript a moment after the fact. */
export const WRITE_LAG_MS = 400;

/** True also when there is no transcript to tell by. */
export async function mayHaveEdited({ transcript, toolCalls }: HookInput, tasks: Task[]): Promise<boolean> {
  const names = tasks.flatMap(({ files }) => Object.values(files).map((file) => basename(file)));
  if (toolCalls) return toolCalls.some((call) => mayEdit(call, names));
  if (!transcript || !statSync(transcript, { throwIfNoEntry: false })?.isFile()) return true;
  if (await hasEditingCall(transcript, names)) return true;
  await sleep(WRITE_LAG_MS);
  return hasEditingCall(transcript, names);
}

async function hasEditingCall(transcript: string, names: string[]): Promise<boolean> {
  const input = createReadStream(transcript, { start: Math.max(0, statSync(transcript).size - TAIL_BYTES) });
  try {
    for await (const line of createInterface({ input })) {
      if (callsIn(tryParse(line)).some((call) => mayEdit(call, names))) return true;
    }
    return false;
  } finally {
    input.destroy();
  }
}

function tryParse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function callsIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== "object" || value === null) return [];
  const record = value as Record<string, unknown>;
  if (typeof record.type === "string" && CALL_TYPES.test(record.type)) return [{ ...record, ...Object(record.data) }];
  if (Array.isArray(record[CALL_KEY])) return record[CALL_KEY].map(Object);
  return Object.values(record).flatMap(callsIn);
}

function mayEdit(call: Record<string, unknown>, names: string[]): boolean {
  const tool = String(call.name ?? call.toolName);
  if (READING_TOOLS.test(tool)) return false;
  const input = JSON.stringify(call.input ?? call.arguments ?? call.args ?? "");
  return DELEGATING_TOOLS.test(tool) || EDITING_COMMAND.test(input) || names.some((name) => input.includes(name));
}

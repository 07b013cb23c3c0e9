// Decides whether a turn that is ending needs a closer look. Most do not, and then no parser is loaded.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { findProject } from "../../kit/state/find.ts";
import { fieldsOf, parseFields, stringOf } from "../fields.ts";
import { hasClaimWords } from "./claim-words.ts";
import type { HookContext, HookInput } from "./protocol.ts";
import { recall, remember, stampTasks } from "./session-memory.ts";

/** A tool's call that changes a file, in any host's transcript. */
const EDIT =
  /"(?:name|toolName)":"(?:write|edit|multiedit|write_file|replace|create|str_replace|apply_patch|agent|task)"|"FileChange"/i;
const MOST_SCANNED_BYTES = 1024 * 1024;

export async function onStop(context: HookContext): Promise<string | undefined> {
  const { input, cwd, file } = context;
  const project = findProject(cwd);
  if (!file || project.tasks.length === 0) return undefined;
  const stamps = stampTasks(project.tasks);
  const memory = recall(file) ?? { stamps, reported: [] };
  const changed = project.tasks.filter(({ folder }) => stamps[folder] !== memory.stamps[folder]);
  const size = (input.transcript && statSync(input.transcript, { throwIfNoEntry: false })?.size) || 0;
  const added = input.mustLetStop ? "" : bytesOf(input.transcript, memory.scanned ?? 0, size);
  const isWorthALook = !input.mustLetStop && (memory.claim || hasEdits(input, added) || (await mayClaim(input, added)));
  const seen = { ...memory, stamps: { ...memory.stamps, ...stamps }, scanned: size, claim: undefined };
  if (changed.length === 0 && !isWorthALook) {
    if (size > (memory.scanned ?? 0) && !input.mustLetStop) remember(file, seen);
    return undefined;
  }
  const { reviewTurn } = await import("./stop-review.bundle.ts");
  const { reason, ...learnt } = await reviewTurn(context, project, changed, memory);
  // A block that could not be remembered might be repeated for ever.
  return remember(file, { ...seen, ...learnt }) ? reason : undefined;
}

/** Copilot CLI does not send the message. If its transcript does not show it yet, only the closer look can tell. */
async function mayClaim({ lastMessage }: HookInput, added: string): Promise<boolean> {
  const record = added.slice(added.lastIndexOf('{"type":"assistant.message"')).split("\n", 1)[0] ?? "";
  const message =
    lastMessage ??
    (stringOf(fieldsOf(parseFields(Buffer.from(record, "latin1").toString())?.data).content) || undefined);
  if (message === undefined) return added !== "";
  return hasClaimWords(message) && (await import("./claims.bundle.ts")).claimIn(message) !== undefined;
}

function hasEdits({ toolCalls }: HookInput, added: string): boolean {
  return EDIT.test(toolCalls ? JSON.stringify(toolCalls.map(({ name }) => ({ name }))) : added);
}

/** One character for each byte, which is the quickest to search. */
function bytesOf(path: string | undefined, from: number, size: number): string {
  if (!path || size <= from) return "";
  const buffer = Buffer.allocUnsafe(Math.min(size - from, MOST_SCANNED_BYTES));
  const descriptor = openSync(path, "r");
  readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
  closeSync(descriptor);
  return buffer.toString("latin1");
}

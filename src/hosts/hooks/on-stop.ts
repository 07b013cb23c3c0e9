// Decides whether a turn that is ending needs a closer look. Most do not, and then no parser is loaded.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { findProject } from "../../kit/state/find.ts";
import { hasClaimWords } from "./claim-words.ts";
import type { HookContext, HookInput } from "./protocol.ts";
import { recall, remember, stampTasks } from "./session-memory.ts";

/** A tool's call that changes a file, in any host's transcript. */
const EDIT =
  /"(?:name|toolName)":"(?:write|edit|multiedit|write_file|replace|create|str_replace|apply_patch|agent|task)"|"FileChange"/i;
const MOST_SCANNED_BYTES = 4 * 1024 * 1024;

export async function onStop(context: HookContext): Promise<string | undefined> {
  const { input, cwd, file } = context;
  const project = findProject(cwd);
  if (!file || project.tasks.length === 0) return undefined;
  const stamps = stampTasks(project.tasks);
  const memory = recall(file) ?? { stamps, reported: [] };
  const changed = project.tasks.filter(({ folder }) => stamps[folder] !== memory.stamps[folder]);
  const size = (input.transcript && statSync(input.transcript, { throwIfNoEntry: false })?.size) || 0;
  const isWorthALook =
    !input.mustLetStop && (memory.claim || hasEdits(input, memory.scanned ?? 0, size) || (await mayClaim(input, size)));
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

/** A host that does not send the message has it in its transcript. */
async function mayClaim({ lastMessage }: HookInput, transcriptSize: number): Promise<boolean> {
  if (lastMessage === undefined) return transcriptSize > 0;
  return hasClaimWords(lastMessage) && (await import("./claims.bundle.ts")).claimIn(lastMessage) !== undefined;
}

function hasEdits({ transcript, toolCalls }: HookInput, from: number, size: number): boolean {
  if (toolCalls) return EDIT.test(JSON.stringify(toolCalls.map(({ name }) => ({ name }))));
  if (!transcript || size <= from) return false;
  const buffer = Buffer.allocUnsafe(Math.min(size - from, MOST_SCANNED_BYTES));
  const descriptor = openSync(transcript, "r");
  readSync(descriptor, buffer, 0, buffer.length, size - buffer.length);
  closeSync(descriptor);
  return EDIT.test(buffer.toString("latin1"));
}

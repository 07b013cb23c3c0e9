// Where an agent's question waits for the end of its turn if it did not reach the store: the agent has no way there, as
// on a pool worker, or its `ask` was refused. Whoever holds the job takes it from here.
import { lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { writeFileAtomic } from "../../system/files.ts";

const FILE = "question.json";
const MOST_BYTES = 1_000_000;

export const unaskedSchema = z.object({
  /** The payload of `ask` as JSON, or whatever else the agent tried to ask with. */
  text: z.string().max(MOST_BYTES),
  /** Why it was refused. */
  problem: z.string().max(MOST_BYTES).optional(),
});

export type Unasked = z.output<typeof unaskedSchema>;

/** Gives the empty outbox of a turn. */
export function openOutbox(jobFolder: string): string {
  const outbox = join(jobFolder, "outbox");
  rmSync(outbox, { recursive: true, force: true });
  mkdirSync(outbox, { recursive: true });
  return outbox;
}

/** The agent can write there, so anything but a small file of the right form counts as nothing. */
export function readOutbox(outbox: string): Unasked | undefined {
  try {
    const stats = lstatSync(join(outbox, FILE));
    if (!stats.isFile() || stats.size > 2 * MOST_BYTES) return undefined;
    return unaskedSchema.parse(JSON.parse(readFileSync(join(outbox, FILE), "utf8")));
  } catch {
    return undefined;
  }
}

/** False if it already holds a question that was not refused. */
export function putInOutbox(outbox: string, { text, problem }: Unasked): boolean {
  const earlier = readOutbox(outbox);
  if (earlier && !earlier.problem) return false;
  writeFileAtomic(join(outbox, FILE), JSON.stringify({ text: text.slice(0, MOST_BYTES), problem }));
  return true;
}

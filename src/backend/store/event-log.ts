// A copy of the audit events as daily JSONL files, each line chained to the one before it by a hash.
import { closeSync, existsSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { ensureIgnoredFolder } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { pause } from "../../system/waiting.ts";
import type { StampedEvent } from "./events.ts";

const PROMPT_CHARACTERS = 500;
/** After a write, events gather for this long and share the next one: the lock costs more than a transaction. */
const GATHER_MS = 200;

export class EventLog {
  readonly #folder: string;
  readonly #showsPrompts: boolean;
  readonly #pending: StampedEvent[] = [];
  #writing: Promise<void> | undefined;
  #hurry = new AbortController();

  constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.#folder = folder;
    this.#showsPrompts = env.HANDOFF_LOG_PROMPTS === "true";
  }

  add(events: StampedEvent[]): void {
    this.#pending.push(...events);
    if (events.length > 0) this.#writing ??= this.#drain();
  }

  async flush(): Promise<void> {
    this.#hurry.abort();
    await this.#writing;
    this.#hurry = new AbortController();
  }

  async #drain(): Promise<void> {
    while (this.#pending.length > 0) {
      // The change is committed and the store has its event, so a log that cannot be written must not fail it.
      await this.#append(this.#pending.splice(0)).catch(() => {});
      await pause(GATHER_MS, this.#hurry.signal);
    }
    this.#writing = undefined;
  }

  async #append(events: StampedEvent[]): Promise<void> {
    // A folder that the user already has may hold other things, which must stay visible to git.
    if (!existsSync(this.#folder)) ensureIgnoredFolder(this.#folder);
    await withLock(join(this.#folder, ".lock"), () => {
      for (const day of new Set(events.map(({ at }) => at.slice(0, 10)))) {
        const entries = events.filter(({ at }) => at.startsWith(day)).map((event) => this.#entryOf(event));
        appendChained(join(this.#folder, `${day}.jsonl`), entries);
      }
    });
  }

  #entryOf({ at, type, id, subject, actor, data, prompt }: StampedEvent): object {
    const shown = prompt === undefined ? undefined : this.#shown(prompt);
    return { ...data, timestamp: at, event: type, entryId: id, subject, actor, prompt: shown };
  }

  #shown(prompt: string): string {
    if (!this.#showsPrompts) return `[redacted, ${prompt.length} chars]`;
    return prompt.length > PROMPT_CHARACTERS ? `${prompt.slice(0, PROMPT_CHARACTERS - 3)}...` : prompt;
  }
}

/** The last line is read from the file each time: another process may have written it. */
function appendChained(file: string, entries: object[]): void {
  const descriptor = openSync(file, "a+");
  try {
    const tail = readTail(descriptor);
    let previous = tail.replace(/\n$/, "").split("\n").at(-1);
    // A writer that was killed may have left half a line.
    let text = tail === "" || tail.endsWith("\n") ? "" : "\n";
    for (const entry of entries) {
      const prevEntryHash = previous ? digestOf(previous, 64) : undefined;
      previous = JSON.stringify({ ...entry, prevEntryHash });
      text += `${previous}\n`;
    }
    writeFileSync(descriptor, text);
  } finally {
    closeSync(descriptor);
  }
}

/** Enough of the file's end to hold its whole last line. */
function readTail(descriptor: number): string {
  const { size } = fstatSync(descriptor);
  for (let wanted = 4096; ; wanted *= 8) {
    const tail = Buffer.alloc(Math.min(wanted, size));
    readSync(descriptor, tail, 0, tail.length, size - tail.length);
    if (tail.length === size || tail.subarray(0, -1).includes("\n")) return tail.toString();
  }
}

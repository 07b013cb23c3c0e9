// A job's log files: the host's own output, and a readable account of it.
import { appendFileSync, closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { clipBytes, printable } from "../../system/text.ts";

export const LOG_NAMES = ["activity", "stdout", "stderr"] as const;
export type LogName = (typeof LOG_NAMES)[number];

const MOST_BYTES = 8 * 1024 * 1024;
const LONGEST_EVENT = 1_000_000;
/** The fields in which the hosts' events carry what was said, run or edited. */
const TELLING_FIELDS = new Set(["text", "content", "command", "file_path", "filePath", "path", "message", "error"]);

export function logFile(folder: string, name: LogName): string {
  return join(folder, `${name}.log`);
}

export function appendLog(folder: string, name: LogName, data: string | Buffer): void {
  const file = logFile(folder, name);
  try {
    const room = MOST_BYTES - (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    if (room <= 0) return;
    const bytes = Buffer.from(data);
    appendFileSync(file, bytes.subarray(0, room), { mode: 0o600 });
    if (bytes.length >= room) appendFileSync(file, `\n[… cut here: a log keeps its first ${MOST_BYTES} bytes …]\n`);
  } catch {
    // The result does not depend on the logs, so a full disk here must not end the job.
  }
}

interface LogWriter {
  write(chunk: Buffer): void;
  end(): void;
}

/** Logs one of a host's streams by whole lines, so that a key is never split before `mask` sees it. */
export function logWriter(folder: string, name: "stdout" | "stderr", mask: (text: string) => string): LogWriter {
  const decoder = new StringDecoder();
  const addActivity = name === "stdout" ? activityWriter(folder) : undefined;
  let unfinished = "";
  const flush = (length: number): void => {
    if (length === 0) return;
    const text = mask(unfinished.slice(0, length));
    unfinished = unfinished.slice(length);
    appendLog(folder, name, text);
    addActivity?.(text);
  };
  return {
    write(chunk) {
      unfinished += decoder.write(chunk);
      flush(unfinished.length > LONGEST_EVENT ? unfinished.length : unfinished.lastIndexOf("\n") + 1);
    },
    end: () => flush(unfinished.length),
  };
}

/** Takes lines of a host's JSON events, and adds the gist of each to the activity log. */
function activityWriter(folder: string): (lines: string) => void {
  let lastGist = "";
  return (lines) => {
    for (const gist of lines.split("\n").filter(Boolean).flatMap(gistsOf)) {
      if (gist !== lastGist) appendLog(folder, "activity", `${clipBytes(redactSecrets(printable(gist)), 2000)}\n`);
      lastGist = gist;
    }
  };
}

function gistsOf(line: string): string[] {
  const gists: string[] = [];
  try {
    const event: { type?: unknown } = JSON.parse(line, (key, value: unknown) => {
      if (TELLING_FIELDS.has(key) && typeof value === "string" && value.trim()) {
        gists.push(key === "command" ? `$ ${value}` : value.trim());
      }
      return value;
    });
    // These repeat, piece by piece or in sum, what other events say.
    return /delta|update|^system|^session|agent_end|turn_end|message_start/.test(String(event.type)) ? [] : gists;
  } catch {
    return [];
  }
}

/** At most 1 MB from `offset`, ending at a line's end if there is more. Gives where to read on. */
export function readLog(file: string, offset: number): { text: string; offset: number } {
  const left = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) - offset;
  if (left <= 0) return { text: "", offset };
  const descriptor = openSync(file, "r");
  try {
    const bytes = Buffer.alloc(Math.min(left, 1024 * 1024));
    readSync(descriptor, bytes, 0, bytes.length, offset);
    const length = (bytes.length < left && bytes.lastIndexOf("\n") + 1) || bytes.length;
    return { text: bytes.toString("utf8", 0, length), offset: offset + length };
  } finally {
    closeSync(descriptor);
  }
}

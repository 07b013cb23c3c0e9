import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { KitError, reasonOf } from "../../system/errors.ts";
import { readStart } from "../../system/files.ts";
import { type Fields, fieldsOf, isFields, parseFields, parseJson } from "../fields.ts";
import { sampleLines } from "./sample.ts";
import type { LineKinds, QuickRead, ReadContext } from "./types.ts";

const CHUNK_BYTES = 64 * 1024;
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface TranscriptLine {
  text: string;
  /** From 1. */
  number: number;
  /** False for a last line that has no line end yet. */
  isEnded: boolean;
}

/** The lines that the file held when it was opened. A live session goes on growing, and is not chased. */
export function* readLines(path: string): Generator<TranscriptLine> {
  const descriptor = openForReading(path);
  try {
    const { size } = fstatSync(descriptor);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let pieces: Buffer[] = [];
    let number = 1;
    for (let position = 0; position < size; ) {
      const length = readSync(descriptor, buffer, 0, Math.min(CHUNK_BYTES, size - position), position);
      if (length === 0) break;
      position += length;
      const chunk = buffer.subarray(0, length);
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
        const tail = chunk.subarray(start, end);
        const text = (pieces.length > 0 ? Buffer.concat([...pieces, tail]) : tail).toString();
        pieces = [];
        start = end + 1;
        yield { text, number: number++, isEnded: true };
      }
      if (start < chunk.length) pieces.push(Buffer.from(chunk.subarray(start)));
      if (pieces.length * CHUNK_BYTES > MAX_LINE_BYTES) {
        throw new KitError("limit_exceeded", `Line ${number} of ${path} is over the limit of 64 MB. ${REPAIR}`);
      }
    }
    if (pieces.length > 0) yield { text: Buffer.concat(pieces).toString(), number, isEnded: false };
  } finally {
    closeSync(descriptor);
  }
}

const REPAIR = "Repair or remove that line in a copy of the file, and pass the copy's path to --session.";

function openForReading(path: string): number {
  try {
    return openSync(path, "r");
  } catch (error) {
    throw new KitError("unreadable", `Cannot read ${path}: ${reasonOf(error)}. Fix that and try again.`);
  }
}

/** The records of a JSON Lines file. A damaged line is refused, unless `bookkeeping` shows that it held no talk. */
export function* readRecords(path: string, kinds: LineKinds, context: ReadContext): Generator<Fields> {
  if (context.quick) return yield* sampleRecords(path, kinds, context.quick);
  for (const { text, number, isEnded } of readLines(path)) {
    const json = text.trim();
    if (!json) continue;
    const record = parseJson(json);
    if (record !== undefined) yield fieldsOf(record);
    else if (!isEnded) context.remark(`Skipped the half-written last line of ${path}.`);
    else if (kinds.bookkeeping.test(json)) context.remark(`Skipped damaged bookkeeping on line ${number} of ${path}.`);
    else throw new KitError("unreadable", `Line ${number} of ${path} is damaged and may hold conversation. ${REPAIR}`);
  }
}

function sampleRecords(path: string, kinds: LineKinds, quick: QuickRead): Fields[] {
  const descriptor = openForReading(path);
  try {
    return sampleLines(descriptor, kinds, quick).map(parseFields).filter(isFields);
  } finally {
    closeSync(descriptor);
  }
}

/** False if the file's first bytes name a working folder, and not this one. Far quicker than parsing a record. */
export function mayStartIn(path: string, folderName: string): boolean {
  const opening = readStart(path, 4000);
  if (opening === undefined) return false;
  return !opening.includes('"cwd"') || opening.includes(JSON.stringify(folderName).slice(1, -1));
}

/** The first record that `matches` among the first `most` lines. For telling sessions apart, so it never throws. */
export function peekRecord(path: string, matches: (record: Fields) => unknown, most = 1): Fields | undefined {
  try {
    for (const { text, number } of readLines(path)) {
      const record = parseFields(text);
      if (record && matches(record)) return record;
      if (number >= most) break;
    }
  } catch {
    // Reading the session reports the cause.
  }
  return undefined;
}

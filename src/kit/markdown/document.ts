import { PLAIN_UTF8, type TextEncoding } from "../../system/text-file.ts";
import { lastIndexAtOrBefore, lineEnd, lineStart } from "../text/spans.ts";

/** A state file's text. Everything read from it keeps offsets into this text, so that edits touch nothing else. */
export class Document {
  readonly path: string;
  readonly text: string;
  readonly encoding: TextEncoding;
  private lineStarts: number[] | undefined;

  constructor(path: string, text: string, encoding: TextEncoding = PLAIN_UTF8) {
    this.path = path;
    this.text = text;
    this.encoding = encoding;
  }

  /** Both count from 1. */
  positionAt(offset: number): { line: number; column: number } {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const index = lastIndexAtOrBefore(this.lineStarts, offset, (start) => start);
    return { line: index + 1, column: this.read(this.lineStarts[index] ?? 0, offset).length + 1 };
  }

  lineAt(offset: number): string {
    return this.read(lineStart(this.text, offset), lineEnd(this.text, offset));
  }

  /** A span's content. Code that may be given an `UndecodedDocument` looks in `text` only for ASCII structure. */
  read(start: number, end: number): string {
    return this.text.slice(start, end);
  }

  /** How far some content that was read reaches in `text`. */
  lengthOf(content: string): number {
    return content.length;
  }
}

/**
 * A long UTF-8 log whose `text` has one character for each byte, and whose spans are decoded when they are read.
 * Decoding all of it, and then searching twice the memory, would take longer than the rest of a check. Not for editing.
 */
export class UndecodedDocument extends Document {
  private readonly bytes: Buffer;

  constructor(path: string, bytes: Buffer) {
    super(path, bytes.toString("latin1"));
    this.bytes = bytes;
  }

  override read(start: number, end: number): string {
    return this.bytes.toString("utf8", start, end);
  }

  override lengthOf(content: string): number {
    return Buffer.byteLength(content);
  }
}

/** Runs `read` once for each document, so that an edit to one file does not parse the others again. */
export function perDocument<Result>(read: (document: Document) => Result): (document: Document) => Result {
  const results = new WeakMap<Document, Result>();
  return (document) => {
    if (!results.has(document)) results.set(document, read(document));
    return results.get(document) as Result;
  };
}

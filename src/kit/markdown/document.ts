import { lastIndexAtOrBefore, lineEnd, lineStart } from "../../system/secrets/spans.ts";
import { PLAIN_UTF8, type TextEncoding } from "../../system/text-file.ts";

/** A state file's text. Everything read from it keeps offsets into this text, so that edits touch nothing else. */
export class Document {
  readonly path: string;
  readonly text: string;
  readonly encoding: TextEncoding;
  /** The headings that the project's config gives each kind of section. */
  readonly headings: Readonly<Partial<Record<string, readonly string[]>>>;
  private lineStarts: number[] | undefined;

  constructor(path: string, text: string, encoding: TextEncoding = PLAIN_UTF8, headings: Document["headings"] = {}) {
    this.headings = headings;
    this.path = path;
    this.text = text;
    this.encoding = encoding;
  }

  /** Both count from 1. */
  positionAt(offset: number): { line: number; column: number } {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const index = lastIndexAtOrBefore(this.lineStarts, offset, (start) => start);
    return { line: index + 1, column: offset - (this.lineStarts[index] ?? 0) + 1 };
  }

  lineAt(offset: number): string {
    return this.text.slice(lineStart(this.text, offset), lineEnd(this.text, offset));
  }
}

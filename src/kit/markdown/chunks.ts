// remark's time grows with the square of a list's length, so it gets a file in pieces.

import { lineEnd, nextLineStart, type Span, spanAt } from "../text/spans.ts";
import type { Document } from "./document.ts";
import { nestingError } from "./limits.ts";
import { MAX_NESTING, outlineOf } from "./outline.ts";

export interface Chunk extends Span {
  /** Stand-ins for the list items that are still open where the chunk starts, so that its depth is read rightly. */
  context: string;
}

const CHUNK_SIZE = 2048;
/** Past this, a piece ends at any line, even in the middle of a paragraph. */
const LARGEST_CHUNK = 32_768;
const LIST_MARKER = /^([ \t>]*)(?:[-+*]|\d{1,9}[.)])[ \t]{1,4}(?=\S)/;

export function splitIntoChunks(document: Document, text: string): Chunk[] {
  const { hidden } = outlineOf(document);
  const chunks: Chunk[] = [{ start: 0, end: text.length, context: "" }];
  const open: { indent: number; prefix: string }[] = [];
  let followsBlank = true;
  for (let start = 0; start < text.length; start = nextLineStart(text, start)) {
    const fence = spanAt(hidden, start);
    if (fence && fence.start < start) continue;
    const line = text.slice(start, lineEnd(text, start));
    if (line.trim() === "") {
      followsBlank = true;
      continue;
    }
    const marker = LIST_MARKER.exec(line);
    const indent = (marker?.[1] ?? /^[ \t]*/.exec(line)?.[0] ?? "").replaceAll("\t", "    ").length;
    const isIndentedCode = open.length === 0 && indent >= 4 && !line.includes(">");
    const startsBlock = !isIndentedCode && (marker !== null || followsBlank || line[0] === "#");
    while (startsBlock && (open.at(-1)?.indent ?? -1) >= indent) open.pop();

    const chunk = chunks.at(-1) as Chunk;
    if (start - chunk.start > (startsBlock ? CHUNK_SIZE : LARGEST_CHUNK)) {
      chunk.end = start;
      const context = open.map(({ prefix }) => `${prefix}# x\n`).join("");
      chunks.push({ start, end: text.length, context });
    }
    if (marker && startsBlock) open.push({ indent, prefix: marker[0] });
    if (open.length > MAX_NESTING) throw nestingError(document, start, "lists or quotes");
    followsBlank = false;
  }
  return chunks;
}

// Starting remark takes longer than all the rest of a check. A piece of a file that holds only the simplest lines, as
// the commands write them, is read here instead; a property test holds this reading to remark's.

import { lineEnd, nextLineStart, type Span } from "../text/spans.ts";
import type { Block } from "./blocks.ts";

/** Text that cannot open a block of its own, and has no space at its end. */
const TEXT = "[A-Za-z[\\u00c0-\\ud7ff](?:[^\\t]*[^ \\t#])?|\\d{4}-[^\\t]*[^ \\t#]";
const PLAIN_LINE = new RegExp(`^(?:(#{1,6}) |([-*+] ))?(?:${TEXT})$`);

/** Undefined if any line is not a heading, a one-line top-level bullet, a paragraph's line or blank. */
export function readPlainBlocks(text: string, span: Span): Block[] | undefined {
  const blocks: Block[] = [];
  let above: Block | undefined;
  for (let outerStart = span.start; outerStart < span.end; outerStart = nextLineStart(text, outerStart)) {
    const end = lineEnd(text, outerStart);
    const line = text.slice(outerStart, end);
    const match = PLAIN_LINE.exec(line);
    if (!match) {
      if (/[^ ]/.test(line)) return undefined;
      above = undefined;
      continue;
    }
    const level = match[1]?.length ?? 0;
    const kind = level > 0 ? "heading" : match[2] ? "bullet" : "paragraph";
    if (kind === "paragraph" && above && above.kind !== "heading") {
      Object.assign(above, { end, source: text.slice(above.start, end) });
      continue;
    }
    const start = outerStart + (match[2]?.length ?? 0);
    above = {
      kind,
      start,
      end,
      source: text.slice(level > 0 ? start + level + 1 : start, end),
      depth: 0,
      level,
      outerStart,
    };
    blocks.push(above);
  }
  return blocks;
}

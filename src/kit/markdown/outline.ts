// Cuts a file at safe points, so that a long log is indexed without being parsed. A heading in the first column ends
// every list, quote and paragraph above it, and only a fence or comment can hide it.

import { oncePer } from "../../system/once-per.ts";
import { lastIndexAtOrBefore, type Span } from "../../system/secrets/spans.ts";
import type { Document } from "./document.ts";
import { type Block, parseBlocks } from "./parse.ts";

export type Heading = Pick<Block, "start" | "end" | "level" | "source">;

interface DocumentPiece extends Span {
  blocks: Block[];
}

const FRONT_MATTER = /^---[ \t]*(?:\r\n?|\n)[\w-]+:[\s\S]{0,20000}?[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;
/** Capitals are tried by themselves, since V8 tests a class of many ranges through a slow call. */
const WORDS = " *(?:[-+*] )?(?:\\*\\*)?(?:[A-Z]|[^A-Z\\s<>*+_=#`~\\d-])[^\\r\\n]*";
const CLOSED_FENCE = "(  |)(`{3,})\\w*\\r?\\n(?:(?:\\1(?![ \\t]*\\2)[^\\r\\n]*)?\\r?\\n){0,5000}\\1\\2";
/** A heading over lines that can neither make another heading nor hide the next. Parsing such a piece can wait. */
const SAFE_PIECE = new RegExp(
  `#{1,6} [^\\s#](?:.*[^\\s#])?\\r?\\n(?:(?:${WORDS}|${CLOSED_FENCE}|<!--[^\\r\\n]*-->|)\\r?\\n){0,5000}(?=#{1,6} |$)`,
  "y",
);
/** The safe piece that most of a long log is made of: a sealed pass, with nothing in it but fields. */
const PLAIN_PASS = new RegExp(
  `### E-\\d+\\r?\\n\\r?\\n(?:(?:- (?:Status: Verified|(?!Status|Seal)[A-Z][a-z][^\\r\\n]*)|${CLOSED_FENCE})\\r?\\n){1,500}` +
    "- Seal: v\\d+:[\\da-f]{16}\\r?\\n\\r?\\n(?=### )",
  "y",
);
const NEXT_HEADING = /[\r\n]#{1,6} /g;

interface DocumentOutline {
  /** Where each piece starts. They are plain numbers, since a long log has ten thousand. */
  cuts: number[];
  /** Those of the pieces that are not plain passes. */
  others: Span[];
  /** The pieces that are not safe, by their starts. */
  unsafe: Map<number, DocumentPiece>;
  /** The safe ones that have been asked for. */
  parsed: Map<number, Block[]>;
  /** The first fence or comment that has no end. */
  unclosed: Block | undefined;
}

export const outlineOf = oncePer((document: Document): DocumentOutline => {
  const { text } = document;
  const outline: DocumentOutline = { cuts: [], others: [], unsafe: new Map(), parsed: new Map(), unclosed: undefined };
  for (let start = FRONT_MATTER.exec(text)?.[0].length ?? 0; start < text.length; ) {
    outline.cuts.push(start);
    PLAIN_PASS.lastIndex = start;
    start = PLAIN_PASS.test(text) ? PLAIN_PASS.lastIndex : addPiece(outline, document, start);
  }
  return outline;
});

/** Returns its end. */
function addPiece(outline: DocumentOutline, document: Document, start: number): number {
  SAFE_PIECE.lastIndex = start;
  const piece = SAFE_PIECE.test(document.text) ? undefined : parsePiece(document, start, start);
  if (piece) outline.unsafe.set(start, piece);
  outline.unclosed ??= piece?.blocks.find(({ isUnclosed }) => isUnclosed);
  const end = piece?.end ?? SAFE_PIECE.lastIndex;
  outline.others.push({ start, end });
  return end;
}

/** The matches of a global pattern, in what is neither a plain pass nor front matter. */
export function findBesidePasses(document: Document, pattern: RegExp): Span[] {
  const found: Span[] = [];
  for (const { start, end } of outlineOf(document).others) {
    const text = document.text.slice(start, end);
    for (let match = pattern.exec(text); match; match = pattern.exec(text))
      found.push({ start: start + match.index, end: start + pattern.lastIndex });
  }
  return found;
}

/** Up to the first heading after `from`, or further if remark finds a fence or comment still open there. */
function parsePiece(document: Document, start: number, from: number): DocumentPiece {
  NEXT_HEADING.lastIndex = from;
  const end = (NEXT_HEADING.exec(document.text)?.index ?? document.text.length - 1) + 1;
  const blocks = parseBlocks(document, { start, end });
  const isOpen = blocks.at(-1)?.isUnclosed && end < document.text.length;
  return isOpen ? parsePiece(document, start, 2 * end - start) : { start, end, blocks };
}

/** In order. Nothing is parsed for them. */
export function visitHeadings(document: Document, visit: (heading: Heading) => void): void {
  const { text } = document;
  const { cuts, unsafe } = outlineOf(document);
  for (const start of cuts) {
    const blocks = unsafe.get(start)?.blocks;
    if (blocks) {
      for (const block of blocks) if (block.kind === "heading") visit(block);
      continue;
    }
    const level = text.indexOf(" ", start) - start;
    const lineBreak = text.indexOf("\n", start);
    const end = text[lineBreak - 1] === "\r" ? lineBreak - 1 : lineBreak;
    visit({ start, end, level, source: text.slice(start + level + 1, end) });
  }
}

/** The blocks that reach into a span, comments too. Only the pieces that hold them are parsed. */
export function blocksIn(document: Document, { start, end }: Span): Block[] {
  const { cuts, unsafe, parsed } = outlineOf(document);
  const reaching: Block[] = [];
  for (let index = Math.max(0, lastIndexAtOrBefore(cuts, start, Number)); (cuts[index] ?? end) < end; index++) {
    const piece = { start: cuts[index] as number, end: cuts[index + 1] ?? document.text.length };
    const blocks = unsafe.get(piece.start)?.blocks ?? parsed.get(piece.start) ?? parseBlocks(document, piece);
    parsed.set(piece.start, blocks);
    const indexAt = (offset: number): number => lastIndexAtOrBefore(blocks, offset, ({ outerStart }) => outerStart);
    for (const block of blocks.slice(Math.max(0, indexAt(start)), indexAt(end - 1) + 1))
      if (block.end > start) reaching.push(block);
  }
  return reaching;
}

/** The text or list item at an offset. Undefined in code, a comment or front matter. */
export function textBlockAt(document: Document, offset: number): Block | undefined {
  const [block] = blocksIn(document, { start: offset, end: offset + 1 });
  return block?.kind === "code" || block?.kind === "comment" ? undefined : block;
}

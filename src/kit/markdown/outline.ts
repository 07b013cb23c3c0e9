// Cuts a file at safe points, so that a long log is indexed without being parsed. A heading in the first column ends
// every list, quote and paragraph above it, and only a fence or comment can hide it.
import { lastIndexAtOrBefore, type Span } from "../text/spans.ts";
import { type Document, perDocument } from "./document.ts";
import { type Block, parseBlocks } from "./parse.ts";

export type Heading = Pick<Block, "start" | "end" | "level" | "source">;

interface Piece extends Span {
  blocks: Block[] | undefined;
}

const FRONT_MATTER = /^---[ \t]*(?:\r\n?|\n)[\w-]+:[\s\S]{0,20000}?[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/;
const WORDS = " *(?:[-+*] )?(?:\\*\\*)?[^\\s<>*+_=#`~\\d-].*";
const CLOSED_FENCE = "(  |)(`{3,})\\w*\\r?\\n(?:(?:\\3(?![ \\t]*\\4).*)?\\r?\\n){0,5000}\\3\\4";
/** A heading over lines that can neither make another heading nor hide the next. Parsing such a piece can wait. */
const SAFE_PIECE = new RegExp(
  `(#{1,6}) ([^\\s#](?:.*[^\\s#])?)\\r?\\n(?:(?:${WORDS}|${CLOSED_FENCE}|)\\r?\\n){0,5000}(?=#{1,6} |$)`,
  "y",
);
const NEXT_HEADING = /[\r\n]#{1,6} /g;

/** `unclosed` is the first fence or comment that has no end. */
export const outlineOf = perDocument((document) => {
  const { text } = document;
  const pieces: Piece[] = [];
  const headings: Heading[] = [];
  let unclosed: Block | undefined;
  for (let start = FRONT_MATTER.exec(text)?.[0].length ?? 0; start < text.length; start = pieces.at(-1)?.end ?? 0) {
    SAFE_PIECE.lastIndex = start;
    const safe = SAFE_PIECE.exec(text);
    const piece = safe ? { start, end: SAFE_PIECE.lastIndex, blocks: undefined } : parsePiece(document, start, start);
    pieces.push(piece);
    if (safe) {
      const [level, source] = [safe[1]?.length ?? 0, safe[2] ?? ""];
      headings.push({ start, end: start + level + 1 + source.length, level, source });
    }
    for (const block of piece.blocks ?? []) {
      if (block.kind === "heading") headings.push(block);
      if (block.isUnclosed) unclosed ??= block;
    }
  }
  return { pieces, headings, unclosed };
});

/** Up to the first heading after `from`, or further if remark finds a fence or comment still open there. */
function parsePiece(document: Document, start: number, from: number): Piece {
  NEXT_HEADING.lastIndex = from;
  const end = (NEXT_HEADING.exec(document.text)?.index ?? document.text.length - 1) + 1;
  const blocks = parseBlocks(document, { start, end });
  const isOpen = blocks.at(-1)?.isUnclosed && end < document.text.length;
  return isOpen ? parsePiece(document, start, 2 * end - start) : { start, end, blocks };
}

/** The blocks that reach into a span, comments too. Only the pieces that hold them are parsed. */
export function blocksIn(document: Document, { start, end }: Span): Block[] {
  const { pieces } = outlineOf(document);
  const reaching = <Part extends Span>(parts: Part[], startOf: (part: Part) => number): Part[] =>
    parts
      .slice(Math.max(0, lastIndexAtOrBefore(parts, start, startOf)), lastIndexAtOrBefore(parts, end - 1, startOf) + 1)
      .filter((part) => part.end > start);
  return reaching(pieces, (piece) => piece.start).flatMap((piece) => {
    piece.blocks ??= parseBlocks(document, piece);
    return reaching(piece.blocks, (block) => block.outerStart);
  });
}

/** The text or list item at an offset. Undefined in code, a comment or front matter. */
export function textBlockAt(document: Document, offset: number): Block | undefined {
  const [block] = blocksIn(document, { start: offset, end: offset + 1 });
  return block?.kind === "code" || block?.kind === "comment" ? undefined : block;
}

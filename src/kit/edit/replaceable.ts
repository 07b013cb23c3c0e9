// Which part of a section a new value replaces. People write around the value, and what they wrote stays.
import type { Block } from "../markdown/blocks.ts";
import { withoutComments } from "../markdown/inline.ts";
import { findDate } from "../state/dates.ts";
import { type ExtraKind, loneCommand, type Part } from "../state/extras.ts";
import { readHeader } from "../state/header.ts";
import { markerOf } from "../state/items.ts";
import type { SectionKind } from "../state/section-names.ts";
import { isPlaceholder } from "../state/sections.ts";

const PARTY = /^\W*(?:from|to)\W*[:：]/i;

/** The section's first statement, cut where a line starts something else. Empty if it opens with anything but that. */
export function replaceableBlocks({ document, blocks }: Part, kind: SectionKind | ExtraKind): Block[] {
  const [first, second] = blocks;
  if (!first || first.kind === "heading" || markerOf(first)) return [];
  const hasChildren = second !== undefined && second.depth > first.depth;
  const isQuoted = /^[ \t]*>/.test(document.text.slice(document.text.lastIndexOf("\n", first.start) + 1, first.start));
  if (hasChildren || (isQuoted && second)) return [];
  if (isPlaceholder(first.source)) return [first];
  if (kind === "setup" || kind === "check") return loneCommand(first) === undefined ? [] : [first];
  if (kind === "fromTo") return parties(blocks);
  if (kind === "lastUpdated") {
    const line = firstLines(first, () => false);
    // A list of dates is a history.
    return (first.kind === "bullet" && second?.kind === "bullet") || !isOnlyStamp(line.source) ? [] : [line];
  }
  if (first.kind === "code") return [first];
  const isOurs = readHeader(document.text) !== undefined;
  const statement = firstLines(first, (line, next) => isWrapped(line, next, isOurs));
  const introducesCode = statement.end === first.end && second?.kind === "code" && /[:：]$/.test(first.source);
  return introducesCode ? [first, second] : [statement];
}

function parties(blocks: Block[]): Block[] {
  const own: Block[] = [];
  for (const block of blocks) {
    if (!PARTY.test(block.source) || own.length === 2) break;
    own.push(firstLines(block, (_, next) => PARTY.test(next)));
    if (own.at(-1)?.end !== block.end) break;
  }
  return own;
}

/** A date and who wrote it, with no remark. */
function isOnlyStamp(line: string): boolean {
  const text = withoutComments(line).trim();
  const words = text.match(/[a-z]{2,}|[\u0400-\u04ff]+|[\u3040-\ud7af]{1,2}/gi) ?? [];
  return /^\d{4}-\S+Z · /.test(text) || words.length <= (findDate(text) === undefined ? 1 : 2);
}

/** We write a value as one line, so in our own files a capital below it starts someone's remark. */
function isWrapped(line: string, next: string, isOurs: boolean): boolean {
  if (/^\p{L}[\p{L} ]{0,24}(?:: |：)/u.test(next) || /[.!?。！？]\W*$/.test(line)) return false;
  return /[,，、]$/.test(line) || (Buffer.byteLength(line) >= 50 && (!isOurs || /^[a-z`]/.test(next)));
}

function firstLines(block: Block, goesOn: (line: string, next: string) => boolean): Block {
  const lines = [...block.source.matchAll(/[^\s>][^\r\n]*/g)];
  const last = lines.find(([line], index) => !goesOn(line.trimEnd(), lines[index + 1]?.[0] ?? "")) ?? lines.at(-1);
  const source = last ? block.source.slice(0, last.index + last[0].length) : block.source;
  return { ...block, source, end: block.start + source.length };
}

import { oncePer } from "../../system/once-per.ts";
import { type Block, blocksOf, childrenOf } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { commandIn, findAnnotations } from "./annotations.ts";
import { readHeader } from "./header.ts";
import { findEvidenceIds } from "./ids.ts";
import type { Annotation, Item, Marker, Note } from "./model.ts";
import { findSections, isPlaceholder, type Section } from "./sections.ts";

type WrittenMarker = { marker: Marker; length: number };

/** One character in brackets, unless it is a footnote's number. Formatters may add backslashes. */
const MARKER = /^\\?\[ ?\\?([^\]\d\\]\ufe0f?)? ?\\?\]/u;
const MARKER_NAMES: Record<string, Marker> = {
  x: "verified",
  X: "verified",
  "~": "completed",
  "～": "completed",
  "?": "assumption",
  "？": "assumption",
};

/** `[A][guide]` and `[x](notes.md)` are links. In `[x][API]` and `[x](EVIDENCE: E-001)`, a tag follows a marker. */
function isLink(source: string, { text }: Document): boolean {
  if (/^\[[a-wyz]\][[(]|^\[\S\]\([^\s)]*[./#][^\s)]*(?:\)| ["'])/i.test(source)) return true;
  const label = /^\[\S\](\[[^\]]+\])/.exec(source)?.[1];
  return label !== undefined && text.includes(`\n${label}:`);
}

export function markerOf({ kind, source }: Pick<Block, "kind" | "source">): WrittenMarker | undefined {
  const bold = /^\*\*(\[.\])\*\*/.exec(source);
  const match = kind === "bullet" ? MARKER.exec(bold?.[1] ?? source) : null;
  if (!match) return undefined;
  const isBlank = /^\\?\[\s+\\?\]$/.test(match[0]);
  return { marker: isBlank ? "pending" : (MARKER_NAMES[match[1] ?? ""] ?? "other"), length: (bold ?? match)[0].length };
}

export const itemsOf = oncePer((document: Document): Item[] => {
  const blocks = blocksOf(document);
  // Our own files have no legend that looks like items, unless a heading calls it one.
  const mayGuess = readHeader(document.text) === undefined;
  const legends = findSections(document, "legend").filter(({ title }) => mayGuess || LEGEND_TITLE.test(title.source));
  const inLegend = new Set(legends.flatMap(legendLines).map(({ outerStart }) => outerStart));
  const items: Item[] = [];
  for (const [index, block] of blocks.entries()) {
    const marker = markerOf(block);
    if (!marker || isLink(block.source, document)) continue;
    const isLegend = inLegend.has(block.outerStart) || (mayGuess && looksLikeLegend(blocks, index));
    if (isLegend && !/\bE-\d/.test(block.source)) continue;
    const listed = /^\d+/.exec(document.text.slice(block.outerStart, block.start));
    const item = readItem(block, marker, childrenOf(blocks, index), items.length + 1);
    items.push(listed ? { ...item, listNumber: Number(listed[0]) } : item);
  }
  return items;
});

const NEAR_ITEM =
  /^[ \t>]*(?:(?:[-+*•◦▪·‣–—−－]|\d{1,3}[.)、．])[^\S\r\n]*)?(?:[[［【][ xX~～?？\u3000]?[\]］】](?![(:])|[☐☑☒]).*\S/gm;

/** Lines that were meant as items, but are none to markdown: `-[ ] a`, `[x] a`, `• [ ] a`, `- ☐ a`. */
export function nearItemsOf(document: Document): Note[] {
  return blocksOf(document).flatMap((block) =>
    [...(block.kind === "code" || block.kind === "heading" ? [] : block.source.matchAll(NEAR_ITEM))]
      .filter(({ 0: line, index }) => !(index === 0 && markerOf(block)) && !showsMarkers(line))
      .filter(({ 0: line }) => !MEANING.test(line) && !isLink(line, document))
      .map(({ 0: text, index }) => ({ text, start: block.start + index, end: block.start + index + text.length })),
  );
}

function readItem(block: Block, written: WrittenMarker, children: Block[], number: number): Item {
  const textStart = block.start + written.length;
  const text = block.source.slice(written.length);
  // A claim may itself start with "Verify:", so a bare label counts only after some text.
  const own = findAnnotations(text, textStart).filter(
    ({ start, isBracketed }) => isBracketed || text.slice(0, start - textStart).trim() !== "",
  );
  const annotations = [...own];
  const notes: string[] = [];
  for (const child of withoutSubItems(children)) {
    const found = child.kind === "code" ? [] : findAnnotations(child.source, child.start);
    annotations.push(...found);
    notes.push(child.kind === "code" ? "" : withoutAnnotations(child.source, child.start, found));
  }
  const labelled = annotations.filter(({ kind, source }) => kind === "evidence" && !isPlaceholder(source));
  const evidence = labelled.length > 0 ? labelled : annotations.filter(({ kind }) => kind === "mention");
  const citations = evidence.flatMap(({ source }) => findEvidenceIds(readText(source)));
  const step = annotations.find(
    ({ kind, source }) => kind === "verify" && (commandIn(source) || !isPlaceholder(source)),
  );
  return {
    number,
    marker: written.marker,
    markerSpan: { start: block.start, end: textStart },
    start: block.outerStart,
    textEnd: block.end,
    end: (children.at(-1) ?? block).end,
    depth: block.depth,
    claim: withoutAnnotations(text, textStart, own),
    notes: notes.filter(Boolean),
    annotations,
    citations,
    inlineEvidence: citations.length === 0 && evidence[0] ? readText(evidence[0].source) : undefined,
    verifyStep: step && readText(step.source),
    verifyCommand: step && commandIn(step.source),
  };
}

/** A child with a marker is an item of its own, and keeps its own children. */
function withoutSubItems(children: Block[]): Block[] {
  let subItemDepth = Number.POSITIVE_INFINITY;
  return children.filter((child) => {
    if (child.depth > subItemDepth) return false;
    subItemDepth = markerOf(child) ? child.depth : Number.POSITIVE_INFINITY;
    return subItemDepth !== child.depth;
  });
}

function withoutAnnotations(source: string, offset: number, annotations: Annotation[]): string {
  let text = "";
  let position = 0;
  for (const { start, end, isBracketed } of annotations) {
    const before = source.slice(position, start - offset).trimEnd();
    text += isBracketed ? before : before.replace(/[—–,;，；|→-]{1,2}$/, "");
    position = end - offset;
  }
  return readText(text + source.slice(position));
}

/** "Schema" or "Format" may as well head real work. A legend shows several markers once each, or shows a pattern. */
function legendLines({ title, blocks }: Section): Block[] {
  const marked = blocks.filter(markerOf);
  const markers = new Set(marked.map(writtenMarker));
  const fewest = LEGEND_TITLE.test(title.source) ? 2 : 4;
  if (markers.size >= fewest && markers.size === marked.length) return marked;
  return marked.filter(({ source }) => MEANING.test(source) || isPlaceholder(source.slice(3)));
}

const LEGEND_TITLE = /legend|marker|图例|标记|легенда/i;
const MEANING =
  /^\S*\s?\\?\]\**\s*[=:：—–-]?\s*\**(?:verified|done|completed?|written|in progress|pending|to ?do|not started|assum\w+|blocked|已验证|已完成|进行中|待完成|待办|假设)\**\s*(?:$|[—–=:：(（,，·|/]|- )/i;

function showsMarkers(line: string): boolean {
  return (line.match(/(?<!\\)\[[ x~?]\]/g) ?? []).length >= 3;
}

/** With no heading, a legend explains the markers in one line, or as neighbours that each name a meaning. */
function looksLikeLegend(blocks: Block[], index: number): boolean {
  const block = blocks[index] as Block;
  if (!MEANING.test(block.source)) return false;
  if (showsMarkers(block.source)) return true;
  const run = [block];
  for (const step of [-1, 1]) {
    for (let next = index + step; run.length < 8 && explainsMarker(blocks[next]); next += step)
      run.push(blocks[next] as Block);
  }
  const markers = new Set(run.map(writtenMarker));
  return markers.size >= 3 && markers.size === run.length;
}

function writtenMarker(block: Block): string {
  return block.source.slice(0, markerOf(block)?.length);
}

function explainsMarker(block: Block | undefined): boolean {
  return block !== undefined && markerOf(block) !== undefined && MEANING.test(block.source);
}

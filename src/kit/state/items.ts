import { type Block, blocksOf, childrenOf } from "../markdown/blocks.ts";
import { perDocument } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { commandIn, findAnnotations } from "./annotations.ts";
import { findEvidenceIds } from "./ids.ts";
import { type Annotation, type Item, itemSchema, type Marker } from "./model.ts";
import { findSections, isPlaceholder, type Section } from "./sections.ts";

/** One character in brackets, unless it is a link's text or a footnote's number. Formatters may add backslashes. */
const MARKER = /^\\?\[ ?\\?([^\]\d\\]\ufe0f?)? ?\\?\](?![[(](?!EVIDENCE|VERIFY))/u;
const MARKER_NAMES: Record<string, Marker> = {
  x: "verified",
  X: "verified",
  "~": "completed",
  "～": "completed",
  "?": "assumption",
  "？": "assumption",
};

function markerOf(block: Block): { marker: Marker; length: number } | undefined {
  const bold = /^\*\*(\[.\])\*\*/.exec(block.source);
  const match = block.kind === "bullet" ? MARKER.exec(bold?.[1] ?? block.source) : null;
  if (!match) return undefined;
  const isBlank = /^\\?\[\s+\\?\]$/.test(match[0]);
  return { marker: isBlank ? "pending" : (MARKER_NAMES[match[1] ?? ""] ?? "other"), length: (bold ?? match)[0].length };
}

export const itemsOf = perDocument((document): Item[] => {
  const blocks = blocksOf(document);
  const inLegendSection = new Set(
    findSections(document, "legend").flatMap((section) => legendLines(section).map(({ outerStart }) => outerStart)),
  );
  const items: Item[] = [];
  for (const [index, block] of blocks.entries()) {
    const marker = markerOf(block);
    if (!marker || isLegend(blocks, index, inLegendSection.has(block.outerStart))) continue;
    items.push(itemSchema.parse(readItem(block, marker, childrenOf(blocks, index), items.length + 1)));
  }
  return items;
});

function readItem(block: Block, written: { marker: Marker; length: number }, children: Block[], number: number): Item {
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
  const fewest = /legend|marker|图例|标记|легенда/i.test(title.source) ? 2 : 4;
  if (markers.size >= fewest && markers.size === marked.length) return marked;
  return marked.filter(({ source }) => MEANING.test(source) || isPlaceholder(source.slice(3)));
}

const MEANING =
  /^\S*\s?\\?\]\**\s*[=:：—–-]?\s*\**(?:verified|done|completed?|written|in progress|pending|to ?do|not started|assum\w+|blocked|已验证|已完成|进行中|待完成|待办|假设)\**\s*(?:$|[—–=:：(（,，·|/]|- )/i;

/** A legend explains the markers: under its own heading, in one line, or as neighbours that each name a meaning. */
function isLegend(blocks: Block[], index: number, isInLegendSection: boolean): boolean {
  const block = blocks[index] as Block;
  if (/\bE-\d/.test(block.source)) return false;
  if (isInLegendSection) return true;
  if (!MEANING.test(block.source)) return false;
  if ((block.source.match(/(?<!\\)\[[ x~?]\]/g) ?? []).length >= 3) return true;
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

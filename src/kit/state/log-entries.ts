// Indexes EVIDENCE_LOG.md and DECISIONS.md. An entry's fields are read only when something asks for them, which is
// what keeps a log of ten thousand entries quick.

import { lineEnd, type Span, spanAt } from "../../system/secrets/spans.ts";
import type { Block } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { blocksIn, findBesidePasses, type Heading, textBlockAt, visitHeadings } from "../markdown/outline.ts";
import { readHeader } from "./header.ts";
import { EVIDENCE_ID, idKey, PLAIN_ID } from "./ids.ts";
import { recogniseSection, type SectionKind } from "./section-names.ts";

export interface LogEntry extends Span {
  id: string;
  key: string;
  /** Where the id is written. */
  idStart: number;
  /** `line` is the one-line form. `headless` follows another entry under one heading, as a merge leaves it. */
  form: "heading" | "line" | "headless";
  /** The heading's or line's markdown after the id. */
  title: string;
  bodyStart: number;
}

/** A heading that is not an entry, with everything up to the next such heading. */
export interface LogSection extends Span {
  kind: SectionKind | undefined;
  heading: Heading;
}

export interface LogIndex {
  /** In the order of the file. */
  entries: readonly LogEntry[];
  sections: LogSection[];
}

export function indexLog(document: Document, idPattern: string): LogIndex {
  const { text } = document;
  const end = text.length;
  const startsWithId = new RegExp(`^([^a-z\\d]{0,8})(${idPattern})[*_\\]\`]*\\s*[:：·—–-]?\\s*`, "i");
  const idPrefix = idPattern === EVIDENCE_ID ? "E" : "D";
  const entries: LogEntry[] = [];
  const sections: LogSection[] = [];
  let open: { entry: LogEntry; level: number } | undefined;
  visitHeadings(document, (heading) => {
    // Nearly every heading of a long log is a bare id, and a match for each would keep the collector busy.
    const isBareId = heading.source[0] === idPrefix && PLAIN_ID.test(heading.source);
    const match = isBareId ? undefined : startsWithId.exec(heading.source);
    const id = isBareId ? heading.source : match?.[2];
    const kind = id ? undefined : recogniseSection(heading.source)?.kind;
    if (open && !id && heading.level > open.level && kind !== "lastUpdated") return;
    if (open) open.entry.end = heading.start;
    open = undefined;
    if (id) {
      const { start, end: bodyStart } = heading;
      const title = match ? heading.source.slice(match[0].length) : "";
      const idStart = text.indexOf(id, start);
      const entry: LogEntry = { id, key: idKey(id), idStart, form: "heading", title, start, bodyStart, end };
      entries.push(entry);
      open = { entry, level: heading.level };
    } else {
      const previous = sections.at(-1);
      if (previous) previous.end = heading.start;
      sections.push({ kind, heading, start: heading.start, end });
    }
  });
  const oneLiners = findOneLineEntries(document, idPattern, entries);
  const all = oneLiners.length > 0 ? [...entries, ...oneLiners].sort((a, b) => a.start - b.start) : entries;
  const hasLegend = sections.some(({ kind }) => kind === "legend") && !readHeader(text);
  return { entries: hasLegend ? all.filter((entry) => !isLegend(document, entry, sections)) : all, sections };
}

/** `E-001 | time | action | …`, as a line, a bullet or a table row; or `- E-001: text` outside any entry. */
function findOneLineEntries(document: Document, idPattern: string, headed: LogEntry[]): LogEntry[] {
  const { text } = document;
  // Most logs have ids only in their headings.
  if (idPattern === EVIDENCE_ID && !findBesidePasses(document, new RegExp(`(?<!# )${EVIDENCE_ID}`, "g"))[0]) return [];
  const pattern = new RegExp(`^((?:[-+*|]|\\d{1,9}[.)])? {0,3}[*_[\`]{0,3})(${idPattern})[*_\\]\`]{0,3} *`, "gim");
  const entries: LogEntry[] = [];
  for (const { 0: lead, 1: prefix = "", 2: id = "", index: start } of text.matchAll(pattern)) {
    const idStart = start + prefix.length;
    const block = textBlockAt(document, idStart);
    if (!block) continue;
    // A bullet goes on over its indented lines, and its fields may be bullets below it.
    const isBullet = block.kind === "bullet" && block.outerStart >= start && !/\n\S/.test(block.source);
    const bodyStart = isBullet ? block.end : lineEnd(text, start);
    const end = isBullet ? endOfBullet(document, block) : bodyStart;
    const [, separator, rest = ""] = /^([|:：—–-]?) *(.*)/s.exec(text.slice(start + lead.length, bodyStart)) ?? [];
    const title = rest.replace(/[\r\n]+[ \t]*/g, " ");
    const isRow = separator === "|" || title.includes(" | ");
    if (!isRow && (spanAt(headed, start) || !(separator || prefix))) continue;
    entries.push({ id, key: idKey(id), idStart, form: "line", title, start, bodyStart, end });
  }
  // A summary table repeats the ids of entries that have headings.
  const withHeading = new Set(entries.length > 0 ? headed.map(({ key }) => key) : []);
  return entries.filter(({ key, start }) => text[start] !== "|" || !withHeading.has(key));
}

function endOfBullet(document: Document, bullet: Block): number {
  for (let { end } = bullet; ; ) {
    const [next] = blocksIn(document, { start: end, end: end + 200 });
    if (!next || next.depth <= bullet.depth) return end;
    end = next.end;
  }
}

function isLegend({ text }: Document, entry: LogEntry, sections: LogSection[]): boolean {
  const section = spanAt(sections, entry.start);
  if (section?.kind !== "legend") return false;
  const hasEntriesSection = sections.some(({ kind, start }) => kind === "entries" && start > section.start);
  return (
    hasEntriesSection ||
    /[:|] *(?:<[^>\n]+>|\[[^\]\n]+\]|\.\.\.|Time *\||Decision *\|)/i.test(text.slice(entry.start, entry.end))
  );
}

/** Every entry whose id an earlier one has. */
export function duplicatesIn(entries: readonly LogEntry[]): LogEntry[] {
  return oldestFirst(entries).filter(({ key }, index, sorted) => key === sorted[index - 1]?.key);
}

/** Entries with the same id keep their order. */
export function oldestFirst(entries: readonly LogEntry[]): readonly LogEntry[] {
  const isSorted = entries.every(({ key }, index) => index === 0 || (entries[index - 1] as LogEntry).key <= key);
  return isSorted ? entries : entries.toSorted((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
}

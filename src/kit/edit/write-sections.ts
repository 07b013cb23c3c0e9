// Writes into sections, wherever and however the file has them.

import type { Block } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { outlineOf } from "../markdown/outline.ts";
import { escapeProse } from "../state/annotations.ts";
import { findDate, timestamp } from "../state/dates.ts";
import type { FileKind } from "../state/find.ts";
import type { LogIndex } from "../state/log-entries.ts";
import type { Item } from "../state/model.ts";
import { saysNothing } from "../state/notes.ts";
import { SECTION_NAMES, type SectionKind } from "../state/section-names.ts";
import { findSections, type Section, sectionText } from "../state/sections.ts";
import { redactSecrets } from "../text/redact.ts";
import { lineEnd, lineStart } from "../text/spans.ts";
import type { Draft, Splice } from "./draft.ts";

/** Users' text as one line of markdown, without secrets. */
export function prose(text: string): string {
  return escapeProse(redactSecrets(text));
}

/** Replaces what the section says. Items, subsections and other labels that lie in it are someone's work, and stay. */
export function setSection(draft: Draft, file: FileKind, kind: SectionKind, markdown: string): void {
  const document = draft.document(file);
  const section = findSections(document, kind).find((found) => !isListOfUpdates(found));
  const blocks = section ? ownBlocks(section, file === "state" ? draft.state.items : []) : [];
  const splice = section ? replaceContent({ ...section, blocks }, markdown) : newSection(document, kind, markdown);
  draft.splice(file, showing(splice, file, kind, markdown));
}

function showing(splice: Splice, file: FileKind, kind: SectionKind, markdown: string): Splice {
  const lines = markdown.split("\n").map((line) => readText(line.replace(/^- /, "")));
  const shows = ({ blocks }: Section): boolean =>
    lines.every((line) => blocks.some(({ source }) => readText(source).includes(line)));
  return { ...splice, readsBack: ({ documents }) => findSections(documents[file], kind).some(shows) };
}

/** "Updated: parser.js" says what was changed, and not when. */
function isListOfUpdates(section: Section): boolean {
  return /^\W*updated/i.test(section.title.source) && findDate(sectionText(section) ?? timestamp()) === undefined;
}

function ownBlocks({ kind, title, document, blocks }: Section, items: Item[]): Block[] {
  const [first, second] = blocks;
  if (!first) return [];
  const isOnTitleLine = first.outerStart < lineEnd(document.text, title.start);
  if (isOnTitleLine && (title.kind === "heading" || !second || kind === "lastUpdated")) return [beforeNextLabel(first)];

  const itemStarts = new Set(items.map(({ start }) => start));
  let end = blocks.findIndex((block) => block.kind === "heading" || itemStarts.has(block.outerStart));
  // A bullet that holds an item stays with it.
  while (end > 0 && (blocks[end]?.depth ?? 0) > first.depth) end--;
  const own = end === -1 ? blocks : blocks.slice(0, end);
  if (kind !== "lastUpdated") return own;
  // Whatever is appended to the file lands in its last section, and a list of dates is a history.
  return own.length === 0 || (first.kind === "bullet" && second?.kind === "bullet") ? [] : [beforeNextLabel(first)];
}

/** To markdown, "Owner: …" on the next line is still the same paragraph. */
function beforeNextLabel(block: Block): Block {
  const cut = block.source.search(/\s*[\r\n][ \t>]*\p{L}[\p{L} ]{0,24}(?:: |：)/u);
  return cut === -1 ? block : { ...block, end: block.start + cut };
}

/** `line` is the bullet's text. "None." or a placeholder makes way for it. */
export function addBullet(draft: Draft, file: FileKind, kind: SectionKind, line: string): void {
  const document = draft.document(file);
  const [section] = findSections(document, kind);
  const last = section?.blocks.at(-1);
  const write = (splice: Splice): void => draft.splice(file, showing(splice, file, kind, line));
  if (!section) write(newSection(document, kind, `- ${line}`));
  else if (!last || section.blocks.every(saysNothing)) write(replaceContent(section, `- ${line}`));
  else {
    const topDepth = section.blocks[0]?.depth;
    const sibling = section.blocks.findLast(({ depth }) => depth === topDepth);
    const lead =
      sibling?.kind === "bullet" ? `\n${nextListMarker(document, sibling.outerStart)}` : `${listBreak(section)}- `;
    write(insertAfter(document, last.end, lead + line));
  }
}

/** The indentation and list marker for the bullet that follows the one at `offset`. */
export function nextListMarker({ text }: Document, offset: number): string {
  const [, indent = "", number, mark = "-"] =
    /^([ \t>]*)(\d*)([-+*.)])/.exec(text.slice(lineStart(text, offset), offset + 12)) ?? [];
  return `${indent}${number ? Number(number) + 1 : ""}${mark} `;
}

export function insertAfter({ text }: Document, offset: number, addition: string): Splice {
  const end = lineEnd(text, offset);
  return { start: end, end, text: addition };
}

/** A list below a bulleted label has to be nested in it. */
function listBreak({ title }: Section): string {
  return title.kind === "bullet" ? "\n  " : "\n\n";
}

function replaceContent(section: Section, markdown: string): Splice {
  const { document, title, contentStart, blocks } = section;
  const [first, last] = [blocks[0], blocks.at(-1)];
  const isList = markdown.startsWith("- ");
  const isOnTitleLine = first ? first.outerStart < lineEnd(document.text, title.start) : title.kind !== "heading";
  if (isOnTitleLine) {
    const space = /\s/.test(document.text[contentStart - 1] ?? "") ? "" : " ";
    const lead = isList || !/[:：]/.test(document.text.slice(title.start, contentStart)) ? listBreak(section) : space;
    return {
      start: contentStart,
      end: last?.end ?? contentStart,
      text: lead + markdown.replaceAll("\n", lead.includes("\n  ") ? "\n  " : "\n"),
    };
  }
  if (first && last) {
    const lead = title.kind === "bullet" ? "  " : "";
    const gap = title.kind === "heading" && /^(?:\r\n?|\n)\d/.test(document.text.slice(last.end, last.end + 3));
    // A numbered list cannot start straight below a paragraph.
    return {
      start: lineStart(document.text, first.outerStart),
      end: last.end,
      text: lead + markdown + (gap ? "\n" : ""),
    };
  }
  return insertAfter(document, title.end, `\n\n${markdown}${blankLineBeforeNext(document, title.end)}`);
}

function blankLineBeforeNext({ text }: Document, offset: number): string {
  return /^(?:\r\n?|\n)\S/.test(text.slice(lineEnd(text, offset), lineEnd(text, offset) + 3)) ? "\n" : "";
}

function newSection(document: Document, kind: SectionKind, markdown: string): Splice {
  const footer = findSections(document, "lastUpdated").find(({ title }) => title.kind === "heading");
  return insertBlock(document, footer?.title.outerStart, `## ${SECTION_NAMES[kind][0]}\n\n${markdown}`);
}

/** Puts a block before the line at `offset`, or at the end of the file, with blank lines around it. */
function insertBlock(document: Document, offset: number | undefined, markdown: string): Splice {
  const { unclosed } = outlineOf(document);
  const limit = offset ?? (unclosed?.depth === 0 ? unclosed.start : document.text.length);
  const contentEnd = document.text.slice(0, limit).trimEnd().length;
  if (contentEnd === 0) return { start: 0, end: 0, text: `${markdown}\n${limit < document.text.length ? "\n" : ""}` };
  const endsFile = lineEnd(document.text, contentEnd) === document.text.length;
  return insertAfter(
    document,
    contentEnd,
    `\n\n${markdown}${endsFile ? "\n" : blankLineBeforeNext(document, contentEnd)}`,
  );
}

/** Beside the newest entry, whichever way the log runs, and never after its Last Updated section. */
export function addLogEntry(draft: Draft, file: FileKind, { entries, sections }: LogIndex, markdown: string): void {
  const document = draft.document(file);
  const inFileOrder = entries.toSorted((a, b) => a.start - b.start);
  const [first, last] = [inFileOrder[0], inFileOrder.at(-1)];
  const isNewestFirst =
    first?.form === "heading" &&
    inFileOrder.length > 1 &&
    inFileOrder.every((entry, index) => index === 0 || entry.key < (inFileOrder[index - 1]?.key ?? ""));
  // The title, "Decisions", names the entries too, but a section below it is nearer.
  const home = sections.findLast(({ kind }) => kind === "entries");
  const footer = sections.find(({ kind, start }) => kind === "lastUpdated" && start > (last?.start ?? 0));
  const afterLast = last && (last.form === "line" ? sections.find(({ start }) => start > last.start)?.start : last.end);
  const offset = isNewestFirst ? first.start : last ? afterLast : (home?.end ?? footer?.start);
  const needsHome = !last && !home && sections.some(({ kind }) => kind === "legend");
  const before = offset === document.text.length ? undefined : offset;
  draft.splice(file, insertBlock(document, before, needsHome ? `## Entries\n\n${markdown}` : markdown));
}

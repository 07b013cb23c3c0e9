// Writes into sections, wherever and however the file has them.

import { digestOf } from "../../system/digest.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { lineEnd, lineStart } from "../../system/secrets/spans.ts";
import type { Block } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { outlineOf } from "../markdown/outline.ts";
import { escapeProse } from "../state/annotations.ts";
import { findDate } from "../state/dates.ts";
import { EXTRA_HEADINGS, type ExtraKind, findExtras, type Part } from "../state/extras.ts";
import type { FileKind } from "../state/find.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { freshIds } from "../state/ids.ts";
import { LOGS, type LogKind } from "../state/logs.ts";
import { OVERRULED } from "../state/next-step.ts";
import { saysNothing, saysResolved } from "../state/notes.ts";
import { SECTION_NAMES, type SectionKind } from "../state/section-names.ts";
import { findSections, isPlaceholder } from "../state/sections.ts";
import type { Draft, DraftSplice } from "./draft.ts";
import { replaceableBlocks } from "./replaceable.ts";

/** Users' text as one line of markdown, without secrets. */
export function prose(text: string): string {
  return escapeProse(redactSecrets(text));
}

/** An entry such as "None. Except the VPN" would be read as no entry, unless its first letter is an entity. */
export function visibleEntry(text: string): string {
  const source = prose(text);
  if (!saysNothing({ source }) && !saysResolved({ source })) return source;
  return source.replace(/^\\?(.)/u, (_, first: string) => `&#${first.codePointAt(0)};`);
}

type WritableKind = SectionKind | ExtraKind;

const isExtra = (kind: WritableKind): kind is ExtraKind => kind in EXTRA_HEADINGS;

function findParts(document: Document | undefined, kind: WritableKind): Part[] {
  return isExtra(kind) ? findExtras(document, kind) : findSections(document, kind);
}

/** Replaces what the section says. Whatever else lies in it is someone's work, and stays. */
export function setSection(draft: Draft, file: FileKind, kind: WritableKind, markdown: string): void {
  const document = draft.document(file);
  const section = findParts(document, kind).find((found) => !isListOfUpdates(found));
  const write = (splice: DraftSplice): void => draft.splice(file, showing(splice, file, kind, markdown));
  const blocks = section ? replaceableBlocks(section, kind) : [];
  const kept = blocks.length === 0 ? section?.blocks[0] : undefined;
  if (!section) write(newSection(document, kind, markdown));
  // What shares the label's line moves down to make room.
  else if (kept && kept.start < lineEnd(document.text, section.title.start))
    write({ start: kept.start, end: kept.start, text: `${markdown}\n` });
  else {
    const between = blocks.slice(1).map(({ outerStart }, index) => document.text.slice(blocks[index]?.end, outerStart));
    const comments = between.join("").match(/<!--.*?-->/gs) ?? [];
    write(replaceContent({ ...section, blocks }, [markdown, ...comments].join("\n")));
  }
}

function showing(splice: DraftSplice, file: FileKind, kind: WritableKind, markdown: string): DraftSplice {
  const lines = markdown.split("\n").map((line) => readText(line.replace(/^- /, "")));
  const shows = ({ blocks }: Part): boolean =>
    lines.every((line) => blocks.some(({ source }) => readText(source).includes(line)));
  return { ...splice, readsBack: ({ documents }) => findParts(documents[file], kind).some(shows) };
}

/** "Updated: parser.js" says what was changed, and not when. */
function isListOfUpdates(section: Part): boolean {
  return (
    /^\W*updated/i.test(section.title.source) &&
    section.blocks.some(({ source }) => !isPlaceholder(source)) &&
    !section.blocks.some(({ source }) => findDate(source))
  );
}

/** `line` is the bullet's text. "None." or a placeholder makes way for it. */
export function addBullet(draft: Draft, file: FileKind, kind: WritableKind, line: string): void {
  const document = draft.document(file);
  const [section] = findParts(document, kind);
  const last = section?.blocks.at(-1);
  const write = (splice: DraftSplice): void => draft.splice(file, showing(splice, file, kind, line));
  if (!section) write(newSection(document, kind, `- ${line}`));
  else if (!last || (section.blocks.length === 1 && isOnlyNone(last))) write(replaceContent(section, `- ${line}`));
  else {
    const topDepth = section.blocks[0]?.depth;
    const sibling = section.blocks.findLast(({ depth }) => depth === topDepth);
    const lead =
      sibling?.kind === "bullet" ? `\n${nextListMarker(document, sibling.outerStart)}` : `${listBreak(section)}- `;
    write(insertAfter(document, last.end, lead + line));
  }
}

/** "None, but mind the VPN" also says something. */
function isOnlyNone(block: Block): boolean {
  return (
    isPlaceholder(block.source) ||
    (saysNothing(block) && !/[.。!;；(（—–\r\n]\s*[^\s*_)）✅.]|- \S|<!--/.test(block.source))
  );
}

/** The indentation and list marker for the bullet that follows the one at `offset`. */
export function nextListMarker({ text }: Document, offset: number): string {
  const [, indent = "", number, mark = "-"] =
    /^([ \t>]*)(\d*)([-+*.)])/.exec(text.slice(lineStart(text, offset), offset + 12)) ?? [];
  return `${indent}${number ? Number(number) + 1 : ""}${mark} `;
}

export function insertAfter({ text }: Document, offset: number, addition: string): DraftSplice {
  const end = lineEnd(text, offset);
  return { start: end, end, text: addition };
}

/** A list below a bulleted label has to be nested in it. */
function listBreak({ title }: Part): string {
  return title.kind === "bullet" ? "\n  " : "\n\n";
}

function replaceContent(section: Part, markdown: string): DraftSplice {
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
    // Straight below a paragraph, a numbered list would be more of it; and so would any text below a bullet.
    const below = document.text.slice(last.end, last.end + 3);
    const gap = title.kind === "heading" && (isList ? /^(?:\r\n?|\n)[^\s#-]/ : /^(?:\r\n?|\n)\d/).test(below);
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

export function addSection(draft: Draft, file: FileKind, kind: WritableKind): void {
  draft.splice(file, newSection(draft.document(file), kind, ""));
}

function newSection(document: Document, kind: WritableKind, markdown: string): DraftSplice {
  const followers: SectionKind[] = ["notes", "doNot", "deadEnds"].includes(kind)
    ? ["fromTo"]
    : isExtra(kind) || kind === "scope" || kind === "phase"
      ? ["progress"]
      : [];
  const next = [...followers, "lastUpdated" as const]
    .flatMap((follower) => findSections(document, follower))
    .find(({ title }) => title.kind === "heading");
  return insertBlock(
    document,
    next?.title.outerStart,
    `## ${isExtra(kind) ? EXTRA_HEADINGS[kind] : SECTION_NAMES[kind][0]}\n\n${markdown}`,
  );
}

/** Puts a block before the line at `offset`, or at the end of the file, with blank lines around it. */
function insertBlock(document: Document, offset: number | undefined, markdown: string): DraftSplice {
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

/** Beside the newest entry, whichever way the log runs, and never after its Last Updated section. Returns the id. */
export function addLogEntry(draft: Draft, file: LogKind, write: (id: string) => string): string {
  const document = draft.document(file);
  const { entries, sections } = LOGS[file].indexOf(document);
  const id = freshIds(LOGS[file].prefix, entries)(0);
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
  draft.splice(file, insertBlock(document, before, (needsHome ? "## Entries\n\n" : "") + write(id)));
  return id;
}

/** Adds to the values in TASK_STATE.md's header. A hand-written file has none, and gets none. */
export function setHeader(draft: Draft, values: Record<string, string | undefined>): void {
  const header = readHeader(draft.document("state").text);
  if (header) draft.splice("state", { ...header, text: writeHeader({ ...header.values, ...values }) });
}

/** Notes which of two next steps does not hold. A header would change how a hand-written file is read, so it gets none. */
export function overruleStep(draft: Draft, step: string): void {
  const [document, overruled] = [draft.document("state"), digestOf(step)];
  const comment = `<!-- agent-handoff-kit overruled=${overruled} -->`;
  const old = OVERRULED.exec(document.text);
  if (readHeader(document.text)) setHeader(draft, { overruled });
  else if (old) draft.splice("state", { start: old.index, end: old.index + old[0].length, text: comment });
  else draft.splice("state", insertBlock(document, undefined, comment));
}

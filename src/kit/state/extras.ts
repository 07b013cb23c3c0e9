// The sections that a task may do without. Only a top-level heading opens one: "Setup" and "Notes" are such common
// words that as labels or subheadings they belong to whatever section they lie in.

import { oncePer } from "../../system/once-per.ts";
import { type Block, blocksOf } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readLeadingCode, readText } from "../markdown/inline.ts";
import type { Item, Note } from "./model.ts";
import { notesIn } from "./notes.ts";
import type { Section } from "./sections.ts";

export const EXTRA_HEADINGS = { request: "Request", setup: "Setup", check: "Default Check", notes: "Notes" } as const;
export type ExtraKind = keyof typeof EXTRA_HEADINGS;

/** A heading, and what lies between it and the next. */
export type Part = Pick<Section, "document" | "title" | "contentStart" | "blocks">;

export const partsOf = oncePer((document: Document): Part[] => {
  const parts: Part[] = [];
  for (const block of blocksOf(document)) {
    if (block.kind === "heading") parts.push({ document, title: block, contentStart: block.end, blocks: [] });
    else parts.at(-1)?.blocks.push(block);
  }
  return parts;
});

export function findExtras(document: Document | undefined, kind: ExtraKind): Part[] {
  const wanted = EXTRA_HEADINGS[kind].toLowerCase();
  return (document ? partsOf(document) : []).filter(
    ({ title }) => title.level <= 2 && title.source.toLowerCase() === wanted,
  );
}

export function extraNotes(document: Document | undefined, kind: ExtraKind): Note[] {
  return findExtras(document, kind).flatMap(({ blocks }) => notesIn(blocks));
}

/** Someone's notes on setting up are not to be run, so the section must open with a command and nothing else. */
export function extraCommand(document: Document | undefined, kind: "setup" | "check"): string | undefined {
  const first = findExtras(document, kind)[0]?.blocks[0];
  return first && loneCommand(first);
}

export function loneCommand({ kind, source }: Block): string | undefined {
  if (kind === "code") return source.trim() || undefined;
  const code = kind === "paragraph" ? readLeadingCode(source) : undefined;
  return code && readText(source.slice(code.length)) === "" ? code.code : undefined;
}

/** An item that names no check has the task's. One that has passed keeps the check that it passed. */
export function withDefaultCheck(items: Item[], check: string | undefined): Item[] {
  if (check === undefined) return items;
  return items.map((item) =>
    item.verifyStep || item.citations.length > 0 || item.marker === "verified" || item.marker === "assumption"
      ? item
      : { ...item, verifyCommand: check, verifyStep: `\`${check}\``, hasDefaultCheck: true },
  );
}

export const COVERS_LABEL = "Covers: ";

/** The patterns that `add --covers` wrote below an item. */
export function coversOf({ notes }: Item): string[] {
  return notes.flatMap((note) =>
    note.startsWith(COVERS_LABEL) ? (readLeadingCode(note.slice(COVERS_LABEL.length))?.code ?? []) : [],
  );
}

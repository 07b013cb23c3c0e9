// What people wrote in TASK_STATE.md and HANDOFF.md that no other part of the brief reads.

import { mergeOverlaps, type Span, spanAt } from "../../system/secrets/spans.ts";
import { type Block, blocksOf } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { findDate } from "../state/dates.ts";
import { findExtras } from "../state/extras.ts";
import type { State } from "../state/load.ts";
import { saysNothing } from "../state/notes.ts";
import type { SectionKind } from "../state/section-names.ts";
import { findSections } from "../state/sections.ts";

export interface OtherSection {
  name: string;
  text: string;
}

const IN_EITHER: SectionKind[] = ["nextStep", "blockers", "doNot", "deadEnds", "legend"];
const SHOWN: Record<"state" | "handoff", SectionKind[]> = {
  state: ["goal", "scope", "phase", ...IN_EITHER],
  handoff: IN_EITHER,
};

/** How to read the files, which the brief has just done. */
const DIRECTIONS =
  /^(?:Markers: `\[x\]`|This task uses `\.handoff|Run `agent-handoff resume`\. Without|DECISIONS\.md, and the five|(?:Read|Skim) (?:this file|`?(?:TASK\\?_STATE|DECISIONS|EVIDENCE\\?_LOG)\.md))/;

export function otherSections(state: State, file: "state" | "handoff"): OtherSection[] {
  const document = state.documents[file];
  if (!document) return [];
  const shown = shownSpans(state, file, document);
  const sections: { name: string; lines: string[] }[] = [{ name: "At the top", lines: [] }];
  for (const block of blocksOf(document)) {
    if (block.kind === "heading") sections.push({ name: readText(block.source), lines: [] });
    else {
      const text = readText(
        linesOf(block)
          .flatMap((line) => (isShown(line, shown) ? [] : [line.text]))
          .join("\n"),
      );
      if (text !== "" && !saysNothing({ source: text })) sections.at(-1)?.lines.push(text);
    }
  }
  return sections.flatMap(({ name, lines }) => (lines.length > 0 ? [{ name, text: lines.join("; ") }] : []));
}

type Line = Span & { text: string };

function linesOf({ kind, source, start, end }: Block): Line[] {
  if (kind === "code") return [{ text: `\`${source}\``, start, end }];
  return Array.from(source.matchAll(/[^\s>][^\r\n]*/g), ({ 0: line, index }) => {
    const text = line.trimEnd();
    return { text, start: start + index, end: start + index + text.length };
  });
}

function isShown({ text, end }: Line, shown: Span[]): boolean {
  return spanAt(shown, end - 1) !== undefined || DIRECTIONS.test(text);
}

function shownSpans(state: State, file: "state" | "handoff", document: Document): Span[] {
  const isState = file === "state";
  const parts = [
    ...SHOWN[file].flatMap((kind) => findSections(document, kind)),
    ...findExtras(document, "notes"),
    ...(isState ? findExtras(document, "request") : []),
  ];
  const linesIn = (kind: SectionKind): Line[] =>
    findSections(document, kind).flatMap(({ blocks }) => blocks.flatMap(linesOf));
  const spans: Span[] = [
    ...parts.map(({ title, blocks }) => ({ start: title.start, end: (blocks.at(-1) ?? title).end })),
    ...(isState ? state.items : []),
    ...(isState && state.setup ? (findExtras(document, "setup")[0]?.blocks.slice(0, 1) ?? []) : []),
    ...(isState && state.defaultCheck ? (findExtras(document, "check")[0]?.blocks.slice(0, 1) ?? []) : []),
    // These two end their files, so whatever someone appends lands in them.
    ...linesIn("lastUpdated")
      .filter(({ text }) => findDate(text) !== undefined)
      .slice(0, 1),
    ...linesIn("fromTo").filter(({ text }) => /^\W*(?:from|to)\W*[:：]/i.test(text)),
  ];
  return mergeOverlaps(spans);
}

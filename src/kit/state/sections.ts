import { oncePer } from "../../system/once-per.ts";
import { type Block, blocksOf } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText, withoutComments } from "../markdown/inline.ts";
import { findDate } from "./dates.ts";
import {
  recogniseLabel,
  recogniseOwn,
  recogniseSection,
  resemblesSection,
  type SectionKind,
  type SectionName,
} from "./section-names.ts";

export interface Section extends SectionName {
  document: Document;
  /** The heading, or the line that holds the label. */
  title: Block;
  /** Just after the heading or the label. */
  contentStart: number;
  blocks: Block[];
}

const sectionsOf = oncePer((document: Document): Section[] => {
  const named = readSections(document, []);
  const isFilled = (kind: SectionKind): boolean => named.some((one) => one.kind === kind && !isUnfilled(one));
  const lacking = LOOSE_KINDS.filter((kind) => !isFilled(kind));
  return lacking.length > 0 && unknownHeadings(document).length > 0 ? readSections(document, lacking) : named;
});

const LOOSE_KINDS = ["goal", "nextStep"] as const;
/** After every exact name. */
const LOOSE_RANK = 1000;
type LooseKinds = (typeof LOOSE_KINDS)[number][];

/** Those that name no section, and are not the templates' own. */
export function unknownHeadings(document: Document): Block[] {
  return blocksOf(document).filter(
    (block) => block.kind === "heading" && !OUR_HEADINGS.test(block.source) && !sectionAtHeading(document, block, []),
  );
}

const OUR_HEADINGS = /^(?:Task State|Handoff|Resume In .?<30 Seconds)$/;

function readSections(document: Document, loose: LooseKinds): Section[] {
  const blocks = blocksOf(document);
  const headings = blocks.filter(({ kind }) => kind === "heading");
  const atHeading = new Map(headings.map((block) => [block, sectionAtHeading(document, block, loose)]));
  const headed = new Set(Array.from(atHeading.values(), (section) => section?.kind));
  const sections: Section[] = [];
  let underHeading: Section | undefined;
  let underLabel: Section | undefined;
  for (const block of blocks.flatMap(splitAtLabels)) {
    if (block.kind === "heading") {
      const section = atHeading.get(block);
      const level = underHeading?.title.level ?? 0;
      // Everything lies below a level-one heading, so depth says nothing there.
      const isSubheading = !section && block.level > level && (level > 1 || underHeading?.blocks.length === 0);
      if (isSubheading) underHeading?.blocks.push(block);
      else underHeading = section;
      if (section) sections.push(section);
      underLabel = undefined;
      continue;
    }
    // Where a section has a real heading, a line such as "Next: ask the vendor" is only text.
    const labelled = block.depth === 0 && block.kind !== "code" ? sectionAtLabel(document, block) : undefined;
    if (labelled && !headed.has(labelled.kind)) {
      sections.push(labelled);
      underLabel = labelled;
      continue;
    }
    if (underLabel && !continuesLabel(underLabel, block)) underLabel = undefined;
    (underLabel ?? underHeading)?.blocks.push(block);
  }
  return sections;
}

function sectionAtHeading(document: Document, title: Block, loose: LooseKinds): Section | undefined {
  const known = recogniseOwn(title.source, document.headings) ?? recogniseSection(title.source);
  const kind = known ? undefined : loose.find((one) => resemblesSection(title.source, one));
  const name = kind ? { kind, rank: LOOSE_RANK } : known;
  if (!name) return undefined;
  const value = title.source.slice(recogniseLabel(title.source)?.length ?? title.source.length);
  if (!value) return { ...name, document, title, contentStart: title.end, blocks: [] };
  const start = document.text.lastIndexOf(value, title.end - value.length);
  return { ...name, document, title, contentStart: start, blocks: [partOf(title, start, value)] };
}

function sectionAtLabel(document: Document, title: Block): Section | undefined {
  const label = recogniseLabel(title.source.split(/[\r\n]/, 1)[0] ?? "");
  if (!label) return undefined;
  const value = title.source.slice(label.length).trimStart();
  const blocks = value ? [partOf(title, title.end - value.length, value)] : [];
  return { kind: label.kind, rank: label.rank, document, title, contentStart: title.start + label.length, blocks };
}

function partOf(block: Block, start: number, source: string): Block {
  return { ...block, kind: "paragraph", level: 0, source, start, outerStart: start, end: start + source.length };
}

/** A label holds its own line, or else the one paragraph below it; and a list, up to where the task's items begin. */
function continuesLabel({ kind, title, blocks }: Section, block: Block): boolean {
  if (block.depth > 0) return true;
  if (title.kind === "bullet" || ANY_LABEL.test(block.source)) return false;
  const [first] = blocks;
  if (!first || block.kind === "code") return true;
  const takesList = first.kind === "bullet" || ["scope", "blockers", "doNot", "deadEnds"].includes(kind);
  return takesList && block.kind === "bullet" && CHECKBOX.test(block.source) === CHECKBOX.test(first.source);
}

const CHECKBOX = /^\[.\]/;
const ANY_LABEL = /^(?:\*\*|__)[^*\r\n]{1,40}(?:[:：](?:\*\*|__)|(?:\*\*|__)[:：])/;

/** Labels on neighbouring lines are one paragraph to markdown. */
function splitAtLabels(block: Block): Block[] {
  if (block.depth > 0 || block.kind === "heading" || block.kind === "code") return [block];
  const cuts = [0];
  const lineStarts = block.kind === "bullet" ? /[\r\n](\S[^\r\n]*)/g : /[\r\n][ \t>]*([^\r\n]+)/g;
  for (const { 0: whole, 1: line = "", index } of block.source.matchAll(lineStarts)) {
    if (ANY_LABEL.test(line) || recogniseLabel(line)) cuts.push(index + whole.length - line.length);
  }
  return cuts.map((cut, index) => {
    const source = block.source.slice(cut, cuts[index + 1]).trimEnd();
    return index === 0
      ? { ...block, source, end: block.start + source.length }
      : partOf(block, block.start + cut, source);
  });
}

/** The sections of one kind, with the one to read first: filled before empty, the newest step, then by name, then by place. */
export function findSections(document: Document | undefined, kind: SectionKind): Section[] {
  const sections = document ? sectionsOf(document).filter((section) => section.kind === kind) : [];
  const dates = new Map(kind === "nextStep" && sections[1] ? sections.map((one) => [one, dateOfSection(one)]) : []);
  // One with no date is the standing one, which a checkpoint writes.
  const age = (section: Section): number => -(dates.get(section) ?? Number.MAX_SAFE_INTEGER);
  return sections.sort((a, b) => Number(isUnfilled(a)) - Number(isUnfilled(b)) || age(a) - age(b) || a.rank - b.rank);
}

/** The date in its title, or in a heading that it lies under, as in a file with a part for each day. */
export function dateOfSection({ document, title, contentStart }: Section): number | undefined {
  let level = title.level || 7;
  let date = findDate(document.text.slice(title.start, contentStart));
  for (const block of blocksOf(document).toReversed()) {
    if (date !== undefined) break;
    if (block.kind === "heading" && block.start < title.start && block.level < level)
      [level, date] = [block.level, findDate(block.source)];
  }
  return date;
}

export function isUnfilled(section: Section): boolean {
  return section.blocks.every((block) => isPlaceholder(block.source));
}

export function isPlaceholder(source: string): boolean {
  const bare = withoutComments(source).replace(/^[\s*_`]+/, "");
  return /^(?:\[[^\]]*\]|<(?!https?:)[^>]*>|\{\{[^}]*\}\}|\.{3,}|…+|TBD|TODO|待填写|待定|[-—?]*)[\s*_`.。]*$/i.test(
    bare,
  );
}

/** The section as text, one line a block. */
export function sectionText(section: Section | undefined): string | undefined {
  if (!section || isUnfilled(section)) return undefined;
  const lines = section.blocks.map((block) => {
    if (block.kind === "code")
      return block.source.includes("\n") ? `\`\`\`\n${block.source}\n\`\`\`` : `\`${block.source}\``;
    const marker = section.document.text.slice(block.outerStart, block.start).trim();
    return block.kind === "bullet"
      ? `${/\d/.test(marker) ? marker : "-"} ${readText(block.source)}`
      : readText(block.source);
  });
  return lines.join("\n");
}

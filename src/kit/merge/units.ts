// Cuts a state file into the things that it says. Git merges lines, and so takes neighbours for rivals.

import { lineStart, type Span, spanAt } from "../../system/secrets/spans.ts";
import type { Document } from "../markdown/document.ts";
import { wordingKey } from "../markdown/inline.ts";
import { blocksIn } from "../markdown/outline.ts";
import type { Block } from "../markdown/parse.ts";
import { findExtras } from "../state/extras.ts";
import type { FileKind } from "../state/find.ts";
import { readHeader } from "../state/header.ts";
import { itemsOf } from "../state/items.ts";
import type { LogEntry, LogIndex } from "../state/log-entries.ts";
import { LOGS } from "../state/logs.ts";
import type { Item } from "../state/model.ts";
import { saysNothing } from "../state/notes.ts";
import { findSections } from "../state/sections.ts";

/** `stamp`: the later one holds. `step`: both may hold. `value`: there can be only one. */
export type UnitRole = "header" | "stamp" | "step" | "value" | "item" | "entry" | "none" | "text";

export interface Unit {
  /** The same in each version of the file. */
  key: string;
  role: UnitRole;
  text: string;
  /** What lies between it and the unit before it, which is `after`. */
  lead: string;
  after: string | undefined;
  parent: string | undefined;
  /** Lower for a unit that others lie under. */
  rank: number;
  isBullet: boolean;
  item?: Item | undefined;
}

export function unitsOf(document: Document, file: FileKind): Unit[] {
  const { text } = document;
  const log = file === "state" || file === "handoff" ? undefined : LOGS[file].indexOf(document);
  const entries = log?.entries.toSorted((a, b) => a.start - b.start) ?? [];
  const items = new Map((log ? [] : itemsOf(document)).map((item) => [item.start, item]));
  const values = valuesOf(document, log);
  const units: Unit[] = [];
  const counts = new Map<string, number>();
  const parents: string[] = [];
  let [heading, position] = ["", 0];
  for (const { block, start, end } of piecesOf(document, entries)) {
    const own = text.slice(start, end);
    const item = block && items.get(block.outerStart);
    const value = item ? undefined : values.find(({ at }) => at >= start && at < end);
    const parent = block?.depth ? parents[block.depth - 1] : undefined;
    if (block?.kind === "heading") heading = block.source;
    const [role, name]: [UnitRole, string] = !block
      ? ["entry", own.replace(/\s+/g, " ")]
      : block.kind === "comment" && readHeader(own)
        ? ["header", ""]
        : value
          ? [value.role, value.name]
          : item
            ? ["item", `${parent} ${wordingKey(item.claim)}`]
            : [
                saysNothing(block) && block.kind !== "comment" ? "none" : "text",
                `${parent ?? heading} ${own.replace(/\s+/g, " ")}`,
              ];
    const count = (counts.get(role + name) ?? 0) + 1;
    counts.set(role + name, count);
    const key = `${role} ${count} ${name}`;
    if (block?.kind === "bullet") parents[block.depth] = key;
    const rank = !block ? -1 : block.kind === "heading" ? block.level - 8 : block.depth;
    const isBullet = block?.kind === "bullet" || own.startsWith("|");
    const lead = text.slice(position, start);
    units.push({ key, role, text: own, lead, after: units.at(-1)?.key, parent, rank, isBullet, item });
    position = end;
  }
  return units;
}

/** Log entries whole, and the blocks between them, with a table in rows. */
function piecesOf(document: Document, entries: LogEntry[]): (Span & { block?: Block })[] {
  const { text } = document;
  const gaps = [{ end: 0 }, ...entries].map(({ end }, index) => ({
    start: end,
    end: entries[index]?.start ?? text.length,
  }));
  const blocks = gaps
    .flatMap((gap) => (gap.end > gap.start ? blocksIn(document, gap) : []))
    .filter(({ start }) => !spanAt(entries, start));
  const pieces: (Span & { block?: Block })[] = [
    ...entries.map(({ start, end }) => ({ start, end: start + text.slice(start, end).trimEnd().length })),
    ...[...new Set(blocks)].flatMap((block) =>
      block.kind === "paragraph" && block.source.startsWith("|")
        ? Array.from(block.source.matchAll(/\|.*/g), ({ 0: row, index }) => ({
            block,
            start: block.start + index,
            end: block.start + index + row.length,
          }))
        : { block, start: lineStart(text, block.outerStart), end: block.end },
    ),
  ];
  return pieces.sort((a, b) => a.start - b.start).filter(({ start }, index) => start >= (pieces[index - 1]?.end ?? 0));
}

/** Where the sections that hold a single value have it. */
function valuesOf(document: Document, log: LogIndex | undefined): { at: number; role: UnitRole; name: string }[] {
  const at = (role: UnitRole, name: string, block: Block | undefined) =>
    block ? [{ at: block.start, role, name }] : [];
  if (log) {
    const footer = log.sections.find(({ kind }) => kind === "lastUpdated");
    const date =
      footer && blocksIn(document, footer).find(({ start, kind }) => start > footer.start && kind !== "heading");
    return at("stamp", "date", date);
  }
  const [from, ...others] = findSections(document, "fromTo")[0]?.blocks ?? [];
  const to = others.find(({ source }) => /^\W*to\W*:/i.test(source));
  return [
    ...at("value", "goal", findSections(document, "goal")[0]?.blocks[0]),
    ...(["setup", "check"] as const).flatMap((kind) => at("value", kind, findExtras(document, kind)[0]?.blocks[0])),
    ...(["nextStep", "phase"] as const).flatMap((kind) => at("step", kind, findSections(document, kind)[0]?.blocks[0])),
    ...at("stamp", "date", findSections(document, "lastUpdated")[0]?.blocks[0]),
    ...at("stamp", "from", from),
    ...at("stamp", "to", to),
  ];
}

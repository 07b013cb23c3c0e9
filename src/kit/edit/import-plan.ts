// Brings a plan's items into a task. What the task already has, or has dropped, is left as it is.
import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { lineEnd } from "../../system/secrets/spans.ts";
import { lineEndOf } from "../../system/text-file.ts";
import { wordingKey } from "../markdown/inline.ts";
import type { PlanItem } from "../plans/read-plan.ts";
import { partsOf } from "../state/extras.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { recogniseSection } from "../state/section-names.ts";
import { findSections } from "../state/sections.ts";
import type { Draft } from "./draft.ts";
import { addNote } from "./note.ts";
import { commandStep, indentBelow, itemMarkdown, manualStep } from "./write-items.ts";
import { addSection, prose } from "./write-sections.ts";

export interface PlanImport {
  items: PlanItem[];
  /** The plan's path from the project's root. Undefined for standard input. */
  source: string | undefined;
}

export interface ImportedPlan {
  added: Item[];
  /** How many of the plan's items the task already had, or has dropped. */
  known: number;
}

const TICKED_STEP = "confirm it, since the plan only ticked it";

export function addPlan(draft: Draft, { items, source }: PlanImport): ImportedPlan {
  if (findSections(draft.document("state"), "progress").length === 0 && draft.state.items.length === 0)
    addSection(draft, "state", "progress");
  const before = draft.state;
  const known = matchKnown(before, flatten(items));
  const insertions = placeNew(before, items, known);
  // From the end, so that the offsets above stay true.
  for (const [offset, lines] of [...insertions].sort(([a], [b]) => b - a)) insertLines(draft, offset, lines);

  const wanted = new Set(flatten(items).flatMap((item) => (known.has(item) ? [] : keyOf(item.text))));
  const added = draft.state.items.filter(({ claim }) => wanted.has(keyOf(claim)));
  if (added.length !== wanted.size || draft.state.items.length !== before.items.length + wanted.size) {
    const problem = `the plan's items would not be read back whole from ${draft.task.files.state}`;
    throw new KitError("refused", `Nothing was changed: ${problem}. Add them one by one with \`agent-handoff add\`.`);
  }
  if (source && added.length > 0) addNote(draft, `The plan in ${source} has the items' details.`);
  return { added, known: known.size };
}

const flatten = (items: PlanItem[]): PlanItem[] => items.flatMap((item) => [item, ...flatten(item.children)]);
const keyOf = (text: string): string => wordingKey(redactSecrets(text));

/** Tools renumber a plan when a step is put in, so the numbers and tags in front do not count. */
function looseKeyOf(text: string): string {
  const lead = /^(?:(?:(?:task|step|phase) |#|T)?\d[\d.]*[a-z]?[.:)]? |\[\w+\] )+/i;
  return keyOf(text.replace(lead, "").replace(/\((?:task|step|phase) \d[\d.]*:/i, "("));
}

/** Each plan item that is not new, with the task's item for it unless that was dropped. */
function matchKnown({ items, decisions }: State, planned: PlanItem[]): Map<PlanItem, Item | undefined> {
  const dropped = decisions.flatMap((decision) => (decision.isLive && decision.dropped) || []);
  const free = new Set([
    ...items.map((item) => ({ item, texts: [item.claim] })),
    // The decision has the item's notes after its text.
    ...dropped.map((text) => ({
      item: undefined,
      texts: text.split("; ").map((_, at, parts) => parts.slice(0, at + 1).join("; ")),
    })),
  ]);
  const known = new Map<PlanItem, Item | undefined>();
  for (const key of [keyOf, looseKeyOf]) {
    const byKey = new Map<string, { item: Item | undefined; texts: string[] }[]>();
    for (const entry of free)
      for (const name of entry.texts.map(key)) byKey.set(name, [...(byKey.get(name) ?? []), entry]);
    for (const item of planned.filter((one) => !known.has(one))) {
      const match = byKey.get(key(item.text))?.find((entry) => free.has(entry));
      if (match && free.delete(match)) known.set(item, match.item);
    }
  }
  return known;
}

/** The lines to write, by the offset that they follow. A new child joins its parent; the rest go last. */
function placeNew(state: State, items: PlanItem[], known: Map<PlanItem, Item | undefined>): Map<number, string[]> {
  const document = state.documents.state as NonNullable<State["documents"]["state"]>;
  const progress = findSections(document, "progress")[0];
  const lastInProgress = progress && (progress.blocks.at(-1) ?? progress.title).end;
  const end = Math.max(lastInProgress ?? 0, state.items.at(-1)?.end ?? 0);
  const linesOf = (item: PlanItem, indent: string): string[] => {
    if (known.has(item)) return item.children.flatMap((child) => linesOf(child, indent));
    const inner = `${indent}  `;
    const notes = item.notes.map((note) => `${inner}- ${prose(note)}`);
    return [
      `${indent}- ${itemLine(item, state)}`,
      ...notes,
      ...item.children.flatMap((child) => linesOf(child, inner)),
    ];
  };
  const insertions = new Map<number, string[]>();
  const insert = (offset: number, lines: string[]): void => {
    const at = lineEnd(document.text, offset);
    if (lines.length > 0 && !insertions.get(at)?.push(...lines)) insertions.set(at, lines);
  };
  const insertBelow = (planned: PlanItem, parent: Item): void => {
    const indent = indentBelow(document, parent);
    const own = planned.children.map((child) => ({ child, item: known.get(child) }));
    for (const { child, item } of own) if (item) insertBelow(child, item);
    for (const { child, item } of own) if (!item) insert(parent.end, linesOf(child, indent));
  };
  for (const planned of items) {
    const item = known.get(planned);
    if (item) insertBelow(planned, item);
  }

  const hasGroups = new Set(items.map(({ group }) => group)).size > 1;
  let heading = partsOf(document).findLast(({ title }) => title.start < end)?.title.source;
  let isFirst = state.items.at(-1)?.end !== end;
  for (const planned of items.filter((one) => !known.get(one))) {
    const lines = linesOf(planned, "");
    if (lines.length === 0) continue;
    // A heading such as "Next steps" would open a section of the task's own.
    const group = prose(
      recogniseSection(planned.group) || !planned.group ? `From the plan: ${planned.group || "other"}` : planned.group,
    );
    const opens = hasGroups && group !== heading;
    insert(end, [...(opens ? ["", `### ${group}`, ""] : isFirst ? [""] : []), ...lines]);
    [heading, isFirst] = [group, false];
  }
  return insertions;
}

function itemLine({ text, marker, verify, step }: PlanItem, { defaultCheck }: State): string {
  const inWords = step ?? (marker === "completed" && !defaultCheck ? TICKED_STEP : undefined);
  return itemMarkdown(marker, text, verify ? commandStep(verify) : inWords && manualStep(inWords));
}

/** A splice is checked on its own, where deep indentation would be code. So nested lines go in one at a time. */
function insertLines(draft: Draft, offset: number, lines: string[]): void {
  const flush = lines.findIndex((line) => !/^\s/.test(line));
  const nested = flush === -1 ? lines : lines.slice(0, flush);
  const breakLength = lineEndOf(draft.document("state").text).length;
  let at = offset;
  for (const piece of [...nested, ...(flush === -1 ? [] : [lines.slice(flush).join("\n")])]) {
    draft.splice("state", { start: at, end: at, text: `\n${piece}` });
    at += breakLength + piece.length;
  }
}

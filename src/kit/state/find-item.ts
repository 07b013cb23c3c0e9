import { KitError } from "../../system/errors.ts";
import { oncePer } from "../../system/once-per.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, plural } from "../../system/text.ts";
import type { State } from "./load.ts";
import { type Item, topDepthOf } from "./model.ts";

/** "3.", "2.1", "(4)", "#5", "Step 6:" or "T007" at the start of a claim. "3 retries are made" has no label. */
const LABEL =
  /^[*_([]*(?:(?:step|task|item|phase|步骤|任务) ?(\d+(?:\.\d+)*)\b|#(\d+)\b|(\d+(?:\.\d+)+|[a-z]{1,4}-?\d+(?:\.\d+)*)\b|(\d+)[*_]*(?:[.):\]](?!\d)|[、．：）]| [-–—] ))/i;

const plainLabel = (label: string): string => label.toLowerCase().replace(/(?<!\d)0+(?=\d)/g, "");

/** The items by the numbers that their writer gave them. A nested list counts from 1 again, so it gives none. */
const numberingOf = oncePer((items: Item[]): Map<string, Item[]> => {
  const topDepth = topDepthOf(items);
  const labelled = new Map<string, Item[]>();
  for (const item of items) {
    const listed = item.depth === topDepth ? item.listNumber : undefined;
    const typed = LABEL.exec(item.claim)?.slice(1).find(Boolean);
    for (const label of new Set([listed, typed].flatMap((one) => (one === undefined ? [] : plainLabel(`${one}`))))) {
      if (!labelled.get(label)?.push(item)) labelled.set(label, [item]);
    }
  }
  return labelled;
});

/** The items that their writer gave the number of this item's place, if this item is not among them. */
function rivalsOf(items: Item[], item: Item): Item[] {
  const written = numberingOf(items).get(String(item.number)) ?? [];
  return written.includes(item) ? [] : written;
}

/** What to call an item in a command. */
export function referenceTo(items: Item[], item: Item): string {
  return `${rivalsOf(items, item).length > 0 ? "item-" : ""}${item.number}`;
}

/**
 * `reference` is an item's place, from 1; the number that its writer gave it; or a unique piece of its text. Where the
 * two numberings disagree, a plain number is refused, and `item-3` means the third.
 */
export function findItem({ items }: Pick<State, "items">, reference: string): Item {
  const [, isPlace, place] = /^(item-)?([1-9]\d*)$/.exec(reference) ?? [];
  const placed = items[Number(place) - 1];
  const [rival] = placed && !isPlace ? rivalsOf(items, placed) : [];
  if (placed && rival) {
    throw new KitError(
      "ambiguous",
      `${place} could be the item written as ${place}, ${quoteItem(rival)}, or the one in place ${place}, ${quoteItem(placed)}. ` +
        `Say item-${rival.number} for the first or item-${place} for the second, or give a piece of the text.`,
    );
  }
  const labelled = numberingOf(items).get(plainLabel(reference.replace(/^#|[.)]$/g, ""))) ?? [];
  const chosen = placed ?? (labelled.length === 1 ? labelled[0] : undefined);
  if (chosen) return chosen;
  const piece = reference.toLowerCase();
  // A mistyped number must not land on an item that happens to mention it.
  const canBePiece = piece.trim() !== "" && !/^\d{1,3}$/.test(piece);
  const matches = canBePiece ? items.filter(({ claim }) => claim.toLowerCase().includes(piece)) : [];
  const exact = matches.filter(({ claim }) => claim.toLowerCase() === piece);
  const [only, another] = exact.length > 0 ? exact : matches;
  if (only && !another) return only;
  const shown = oneLine(reference, 60);
  if (only) throw new KitError("ambiguous", `"${shown}" matches ${describeSome(matches)}. Give the item's number.`);
  const advice = items.length > 0 ? `: ${describeSome(items)}.` : ". Add one with `agent-handoff add TEXT`.";
  throw new KitError("not_found", `No item matches "${shown}". The task has ${plural(items.length, "item")}${advice}`);
}

function describeSome(items: Item[]): string {
  return listSome(items.map(describeItem), 8);
}

/** `3 "Parser reads quoted fields"`, for messages. */
export function describeItem(item: Item): string {
  return `${item.number} ${quoteItem(item)}`;
}

function quoteItem({ claim }: Item): string {
  return `"${oneLine(redactSecrets(claim), 60)}"`;
}

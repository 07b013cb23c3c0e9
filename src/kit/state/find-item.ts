import { KitError } from "../../system/errors.ts";
import { listSome, oneLine, plural } from "../../system/text.ts";
import { redactSecrets } from "../text/redact.ts";
import type { State } from "./load.ts";
import type { Item } from "./model.ts";

/** `reference` is an item's number, from 1, or a unique piece of its text. */
export function findItem({ items }: Pick<State, "items">, reference: string): Item {
  const numbered = /^[1-9]\d*$/.test(reference) ? items[Number(reference) - 1] : undefined;
  if (numbered) return numbered;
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
export function describeItem({ number, claim }: Item): string {
  return `${number} "${oneLine(redactSecrets(claim), 60)}"`;
}

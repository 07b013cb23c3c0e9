// The splices that change one item.

import { redactSecrets } from "../../system/secrets/redact.ts";
import { lineStart, nextLineStart } from "../../system/secrets/spans.ts";
import type { Document } from "../markdown/document.ts";
import { escapeCode } from "../markdown/escape.ts";
import { readText, wordingKey } from "../markdown/inline.ts";
import { type Annotation, type Item, MARKERS } from "../state/model.ts";
import { afterNote } from "../state/order.ts";
import type { DraftSplice } from "./draft.ts";
import { insertAfter, nextListMarker, prose } from "./write-sections.ts";

export interface ItemChange {
  marker?: keyof typeof MARKERS;
  /** An evidence id, or `null` to take the citation away. */
  cite?: string | null;
  /** The step's markdown, from `commandStep` or `prose`, or `null` to take it away. */
  verify?: string | null;
  claim?: string;
}

/** `folder` is from the project's root, which goes without saying unless the command `ranIn` another. */
export function commandStep(command: string, folder = ".", ranIn = "."): string {
  const place = folder === "." && ranIn === "." ? "" : ` in ${escapeCode(`${folder}/`)}`;
  return escapeCode(redactSecrets(command)) + place;
}

/** A step in words. Code at its start would be taken for a command, and a bracket could end it early. */
export function manualStep(step: string): string {
  return prose(step)
    .replace(/^`/, "check `")
    .replace(/`[^`]+`|\\.|[()（）]/g, (part) => (part.length > 1 ? part : `&#${part.charCodeAt(0)};`));
}

/** A new item's line, after its list marker. `step` is markdown. */
export function itemMarkdown(marker: keyof typeof MARKERS, text: string, step: string | undefined): string {
  return `${MARKERS[marker]} ${prose(text)}${step ? ` (VERIFY: ${step})` : ""}`;
}

/** What goes before the list marker of a bullet that is nested in the item. */
export function indentBelow(document: Document, item: Item): string {
  return nextListMarker(document, item.start).replace(/[^>\t]/g, " ");
}

/** `notes` are markdown. */
export function addBelow(document: Document, item: Item, notes: string[]): DraftSplice {
  return insertAfter(document, item.end, notes.map((note) => `\n${indentBelow(document, item)}- ${note}`).join(""));
}

export function changeItem(document: Document, item: Item, change: ItemChange): DraftSplice[] {
  const splices: DraftSplice[] = [];
  if (change.marker && change.marker !== item.marker)
    splices.push({ ...item.markerSpan, text: MARKERS[change.marker] });
  if (change.claim !== undefined)
    splices.push(...reword(document, item, change.claim), ...rewordAfterNotes(document, item, change.claim));
  let appended = "";
  for (const [kind, label, value] of [
    ["verify", "VERIFY", change.verify],
    ["evidence", "EVIDENCE", change.cite],
  ] as const) {
    const written = item.annotations.filter((annotation) => annotation.kind === kind);
    if (value === null)
      splices.push(...written.filter(({ isBracketed }) => isBracketed).map((old) => remove(document, old)));
    else if (value && written.length === 0) appended += ` (${label}: ${value})`;
    else if (value) splices.push(...written.map((old) => rewrite(old, label, value)));
  }
  if (appended) splices.push({ start: item.textEnd, end: item.textEnd, text: appended });
  const readsBack: DraftSplice["readsBack"] = ({ items }) => isChanged(items[item.number - 1], item, change);
  return splices.map((splice) => ({ ...splice, readsBack }));
}

function isChanged(read: Item | undefined, old: Item, { marker, cite, verify, claim }: ItemChange): boolean {
  return (
    read?.marker === (marker ?? old.marker) &&
    wordingKey(read.claim) === wordingKey(claim === undefined ? old.claim : readText(prose(claim))) &&
    (!cite || read.citations.includes(cite)) &&
    (!verify || Boolean(read.verifyStep?.startsWith(readText(verify))))
  );
}

function rewrite(old: Annotation, label: string, value: string): DraftSplice {
  if (old.isBracketed) return { ...old, text: `(${label}: ${value})` };
  // With no bracket to end it, an annotation runs on into the sentences that follow it.
  const remark = old.kind === "evidence" ? /(?:[.;] |[。；]| [—–] ).*/s.exec(old.source)?.[0] : undefined;
  const kept = remark ?? / ?[—–,;，；|]$/.exec(old.source)?.[0] ?? "";
  return { start: old.start, end: old.end - kept.length, text: `${label}: ${value}` };
}

/** The items that wait for it name it by its words. */
function rewordAfterNotes({ text }: Document, item: Item, claim: string): DraftSplice[] {
  return [...text.matchAll(/(?<=^[ \t]+[-+*] )after: .*/gim)]
    .filter(([line]) => wordingKey(readText(line)) === wordingKey(afterNote(item.claim)))
    .map(({ 0: line, index }) => ({ start: index, end: index + line.length, text: prose(afterNote(claim)) }));
}

/** The claim is all the text around the annotations. The new one goes before them. */
function reword({ text }: Document, item: Item, claim: string): DraftSplice[] {
  const own = item.annotations.filter(({ start }) => start < item.textEnd);
  return [item.markerSpan, ...own].map(({ end: start }, index) => {
    const written = text.slice(start, own[index]?.start ?? item.textEnd);
    const kept = own[index] ? written.replace(own[index].isBracketed ? /\s*$/ : /\s*[—–,;，；|-]?\s*$/, "") : written;
    return { start, end: start + kept.length, text: index === 0 ? ` ${prose(claim)}` : "" };
  });
}

function remove({ text }: Document, { start, end }: Annotation): DraftSplice {
  // A child bullet that held nothing else goes too.
  const bullet = /[\r\n]+[ \t]+[-+*] $/.exec(text.slice(Math.max(0, start - 40), start))?.[0];
  if (bullet && /^[\r\n]?$/.test(text[end] ?? "")) return { start: start - bullet.length, end, text: "" };
  return { start: text[start - 1] === " " && /\S/.test(text[start - 2] ?? "") ? start - 1 : start, end, text: "" };
}

export function removeLines({ text }: Document, { start, end }: { start: number; end: number }): DraftSplice {
  return { start: lineStart(text, start), end: nextLineStart(text, end), text: "" };
}

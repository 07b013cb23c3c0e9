// The splices that change one item.
import { redactSecrets } from "../evidence/redact.ts";
import { type Document, lineStart, nextLineStart } from "../markdown/document.ts";
import { escapeCode } from "../markdown/escape.ts";
import { type Annotation, type Item, MARKERS } from "../state/model.ts";
import type { Splice } from "./draft.ts";
import { prose } from "./write-sections.ts";

export interface ItemChange {
  marker?: keyof typeof MARKERS;
  /** An evidence id, or `null` to take the citation away. */
  cite?: string | null;
  /** The step's markdown, from `commandStep` or `prose`, or `null` to take it away. */
  verify?: string | null;
  claim?: string;
}

export function commandStep(command: string): string {
  return escapeCode(redactSecrets(command));
}

/** A step in words. Code at its start would be taken for a command, and a bracket could end it early. */
export function manualStep(step: string): string {
  return prose(step)
    .replace(/^`/, "check `")
    .replace(/`[^`]+`|\\.|[()（）]/g, (part) => (part.length > 1 ? part : `&#${part.charCodeAt(0)};`));
}

export function changeItem(document: Document, item: Item, change: ItemChange): Splice[] {
  const splices: Splice[] = [];
  if (change.marker && change.marker !== item.marker)
    splices.push({ ...item.markerSpan, text: MARKERS[change.marker] });
  if (change.claim !== undefined) splices.push(reword(document, item, change.claim));
  let appended = "";
  for (const [kind, label, value] of [
    ["verify", "VERIFY", change.verify],
    ["evidence", "EVIDENCE", change.cite],
  ] as const) {
    const written = item.annotations.filter((annotation) => annotation.kind === kind);
    if (value === null)
      splices.push(...written.filter(({ isBracketed }) => isBracketed).map((old) => remove(document, old)));
    else if (value && written.length === 0) appended += ` (${label}: ${value})`;
    else if (value)
      splices.push(
        ...written.map((old) => ({ ...old, text: old.isBracketed ? `(${label}: ${value})` : `${label}: ${value}` })),
      );
  }
  if (appended) splices.push({ start: item.textEnd, end: item.textEnd, text: appended });
  return splices;
}

function reword({ text }: Document, item: Item, claim: string): Splice {
  const start = item.markerSpan.end;
  const limit = Math.min(item.textEnd, ...item.annotations.map((annotation) => annotation.start));
  const written = text.slice(start, limit).replace(/[—–,;，；-]?\s*$/, "");
  return { start, end: start + written.length, text: ` ${prose(claim)}` };
}

function remove({ text }: Document, { start, end }: Annotation): Splice {
  return { start: text[start - 1] === " " && /\S/.test(text[start - 2] ?? "") ? start - 1 : start, end, text: "" };
}

export function removeLines({ text }: Document, { start, end }: { start: number; end: number }): Splice {
  return { start: lineStart(text, start), end: nextLineStart(text, end), text: "" };
}

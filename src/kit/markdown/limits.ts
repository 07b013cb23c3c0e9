import { KitError } from "../../system/errors.ts";
import { lineEnd } from "../../system/secrets/spans.ts";
import type { Document } from "./document.ts";
import { maskLiterals } from "./inline.ts";

export const MAX_FILE_MEGABYTES = 16;
export const MAX_NESTING = 100;

export function nestingError(document: Document, offset: number, what: string): KitError {
  const place = `${document.path}:${document.positionAt(offset).line}`;
  return new KitError("limit_exceeded", `${place} nests ${what} past the limit of ${MAX_NESTING}. Flatten that part.`);
}

/** Markdown parsers overflow their stack or run for minutes on deep nesting, ours or the next reader's. */
export const TOO_MANY_MARKS = new RegExp(`^(?:[ \\t]*(?:>|(?:[-+*]|\\d{1,9}[.)])[ \\t])){${MAX_NESTING + 1}}`);

/** An offset in each line that nests brackets past the limit. */
export function findDeepBrackets(document: Document): number[] {
  const { text } = document;
  const offsets: number[] = [];
  let [count, previous] = [0, 0];
  for (let at = text.indexOf("["); at !== -1; at = text.indexOf("[", at + 1)) {
    // Such a line holds two of every fiftieth bracket, so only those are looked at.
    if (++count % (MAX_NESTING / 2) !== 0) continue;
    const end = lineEnd(text, previous);
    if (at < end && nestsBracketsTooDeeply(document.lineAt(at))) offsets.push(at);
    at = Math.max(at, end);
    previous = at;
  }
  return offsets;
}

function nestsBracketsTooDeeply(line: string): boolean {
  let depth = 0;
  for (const [bracket] of maskLiterals(line).matchAll(/[[\]]/g)) {
    depth = bracket === "[" ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MAX_NESTING) return true;
  }
  return false;
}

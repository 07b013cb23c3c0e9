import { KitError } from "../../system/errors.ts";
import { lineEnd, lineStart, spanAt } from "../text/spans.ts";
import type { Document } from "./document.ts";
import { maskLiterals } from "./inline.ts";
import { MAX_NESTING, outlineOf } from "./outline.ts";

export const MAX_FILE_MEGABYTES = 16;

export function nestingError(document: Document, offset: number, what: string): KitError {
  const place = `${document.path}:${document.positionAt(offset).line}`;
  return new KitError("limit_exceeded", `${place} nests ${what} past the limit of ${MAX_NESTING}. Flatten that part.`);
}

/** Markdown parsers overflow their stack or run for minutes on deep nesting, ours or the next reader's. */
export function checkNestingWithinLines(document: Document): void {
  const { text } = document;
  const { hidden, tooDeep } = outlineOf(document);
  if (tooDeep !== undefined) throw nestingError(document, tooDeep, "lists or quotes");
  for (let bracket = text.indexOf("["); bracket !== -1; ) {
    const end = lineEnd(text, bracket);
    const isSuspect = end - bracket > MAX_NESTING && !spanAt(hidden, bracket);
    if (isSuspect && nestsTooDeeply(text.slice(lineStart(text, bracket), end))) {
      throw nestingError(document, bracket, "brackets");
    }
    bracket = text.indexOf("[", end);
  }
}

function nestsTooDeeply(line: string): boolean {
  let depth = 0;
  for (const [bracket] of maskLiterals(line).matchAll(/[[\]]/g)) {
    depth = bracket === "[" ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MAX_NESTING) return true;
  }
  return false;
}

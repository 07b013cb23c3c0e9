// Adds to and removes from JSON with comments so that removing undoes adding, byte for byte.
// jsonc-parser's own `modify` reformats the neighbouring lines, so only its tree is used.
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { KitError } from "../../system/errors.ts";
import { lineEndOf } from "../../system/text-file.ts";

/** Undefined for a file that holds nothing but white space and comments. */
export function parseJson(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return root;
  const line = text.slice(0, error.offset).split("\n").length;
  throw new KitError("invalid_input", `It has a syntax error on line ${line} (${printParseErrorCode(error.error)}).`);
}

/** Of a key that is repeated, the last one counts, as it does for the hosts. */
export function nodeAt(root: Node | undefined, keys: readonly string[]): Node | undefined {
  return keys.reduce<Node | undefined>((node, key) => {
    const members = node?.type === "object" ? node.children : undefined;
    return members?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1];
  }, root);
}

/** What lies between the brackets of an object or list. */
export function insideOf(text: string, container: Node): string {
  return text.slice(container.offset + 1, endOf(container) - 1);
}

export function replaceInside(text: string, container: Node, inside: string): string {
  return text.slice(0, container.offset + 1) + inside + text.slice(endOf(container) - 1);
}

/** Adds a last item to a list or, with a key, a last member to an object, in the file's own style. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const lineEnd = lineEndOf(text);
  const last = container.children?.at(-1);
  const inside = insideOf(text, container);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const isOneLine = last ? !inside.includes("\n") : !text.trim().includes("\n") && container.parent !== undefined;
  const lineStart = isOneLine ? "" : lineEnd + outer + unit;
  const json = JSON.stringify(value, null, isOneLine ? undefined : unit).replaceAll("\n", lineStart);
  const entry = lineStart + (key === undefined ? json : `${JSON.stringify(key)}: ${json}`);
  // After any comment, so that it stays beside what it explains.
  const position = container.offset + 1 + inside.trimEnd().length;
  const [before, after] = [text.slice(0, position), text.slice(position)];
  if (!last) return before + entry + (isOneLine || inside.includes("\n") ? "" : lineEnd + outer) + after;
  if (commaAfter(text, last) !== undefined) return `${before}${entry},${after}`;
  return `${before.slice(0, endOf(last))},${before.slice(endOf(last))}${entry}${after}`;
}

/** Removes a list's item, or the member that has this value. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const after =
    ownComma === undefined ? text.slice(endOf(node)) : text.slice(endOf(node), ownComma) + text.slice(ownComma + 1);
  let before = text.slice(0, node.offset);
  // What follows on this line must not move up into a line comment.
  if (/^[ \t]*\r?\n/.test(after) || !/\/\/.*$/.test(before.trimEnd().slice(previous ? endOf(previous) : 0))) {
    before = before.trimEnd();
  }
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  if (earlierComma !== undefined) before = before.slice(0, earlierComma) + before.slice(earlierComma + 1);
  return before + after;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}

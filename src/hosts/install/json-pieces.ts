// Puts our entries into a user's JSON settings, and takes them out again.
import { getNodeValue, type Node } from "jsonc-parser";
import { KitError } from "../../system/errors.ts";
import { lineEndOf } from "../../system/text-file.ts";
import { append, endOf, insideOf, nodeAt, parseJson, remove, replaceInside } from "./json-text.ts";
import { isSameValue, type PieceOf } from "./pieces.ts";
import type { InstallRecord } from "./record.ts";

type JsonPiece = PieceOf<"json-member" | "json-item">;
type Hollows = InstallRecord["hollows"];

/** The value that stands in the piece's place, if any. */
export function findInJson(text: string, piece: JsonPiece): unknown {
  const node = findNode(text, piece);
  return node && getNodeValue(node);
}

function findNode(text: string, piece: JsonPiece): Node | undefined {
  const node = nodeAt(parseJson(text), piece.at);
  if (piece.kind === "json-member" || !node) return node;
  // The largest item that holds nothing but ours: a user may have put a hook of their own into our group.
  let item: Node | undefined;
  for (let inner = findString(node, piece.signature); inner && inner !== node; inner = inner.parent) {
    if (inner.parent?.type !== "array") continue;
    item = inner;
    if (inner.parent.children?.length !== 1) break;
  }
  return item;
}

function findString(node: Node, wanted: string): Node | undefined {
  if (node.value === wanted) return node;
  return node.children?.map((child) => findString(child, wanted)).find(Boolean);
}

/** Notes in `hollows` each object and list that was absent or empty. */
export function addToJson(original: string, piece: JsonPiece, hollows: Hollows): string {
  const note = (at: string[], blank: string | null): void => {
    const isNoted = hollows.some((hollow) => hollow.path === piece.path && isSameValue(hollow.at, at));
    if (!isNoted) hollows.push({ path: piece.path, at, blank });
  };
  let text = original;
  if (!parseJson(text)) {
    const lineEnd = lineEndOf(text);
    text += `${/\S[^\n]*$/.test(text) ? lineEnd : ""}${JSON.stringify(piece.seed ?? {}, null, 2)}${lineEnd}`;
    note([], null);
  }
  const isItem = piece.kind === "json-item";
  const root = parseJson(text);
  const depth = piece.at.findLastIndex((_key, index) => nodeAt(root, piece.at.slice(0, index + 1))) + 1;
  const found = piece.at.slice(0, depth);
  const [key, ...below] = piece.at.slice(depth);
  const container = nodeAt(root, found);
  const expected = key === undefined ? "array" : "object";
  if (container?.type !== expected) {
    throw new KitError("invalid_input", `${depth > 0 ? `"${found.join(".")}"` : "It"} is not a JSON ${expected}.`);
  }
  if (insideOf(text, container).trim() === "") note(found, insideOf(text, container));
  if (key === undefined) return append(text, container, piece.value);
  for (let made = depth + 1; made <= piece.at.length - (isItem ? 0 : 1); made++) note(piece.at.slice(0, made), null);
  const value = below.reduceRight((inner, name) => ({ [name]: inner }), isItem ? [piece.value] : piece.value);
  return append(text, container, value, key);
}

/** Also restores what the piece leaves empty, and drops that from `hollows`. */
export function removeFromJson(original: string, piece: JsonPiece, hollows: Hollows): string {
  const node = findNode(original, piece);
  let text = node ? remove(original, node) : original;
  for (let depth = piece.at.length; depth >= 0; depth--) {
    const at = piece.at.slice(0, depth);
    const hollow = hollows.find((other) => other.path === piece.path && isSameValue(other.at, at));
    const container = nodeAt(parseJson(text), at);
    if (!hollow || !container) continue;
    const isOnlySeed = depth === 0 && hollow.blank === null && isSameValue(getNodeValue(container), piece.seed);
    if (!isOnlySeed && insideOf(text, container).trim() !== "") continue;
    if (hollow.blank !== null) text = replaceInside(text, container, hollow.blank);
    else if (depth > 0) text = remove(text, container);
    else text = text.slice(0, container.offset) + text.slice(endOf(container)).replace(/^\r?\n/, "");
    hollows.splice(hollows.indexOf(hollow), 1);
  }
  return text;
}

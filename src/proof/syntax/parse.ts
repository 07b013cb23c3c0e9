// Source text as a tree of plain objects, through tree-sitter. A grammar is loaded when a file first needs it.

import type { TreeCursor } from "@vscode/tree-sitter-wasm";
import type { Splice } from "../../system/secrets/spans.ts";
import { parserFor } from "./tree-sitter.ts";

export type Language = "javascript" | "python" | "go" | "rust" | "java";

export interface Node {
  type: string;
  /** Its role in its parent, such as "condition". */
  field: string | undefined;
  /** False for a keyword or a mark. */
  isNamed: boolean;
  text: string;
  start: number;
  end: number;
  line: number;
  parent: Node | undefined;
  children: Node[];
}

export interface Syntax {
  language: Language;
  root: Node;
  /** The lines on which the parser lost its way. */
  faults: number[];
}

/** The grammar for TSX reads JavaScript too. */
const GRAMMARS: [ending: RegExp, grammar: string, Language][] = [
  [/\.[cm]?ts$/, "typescript", "javascript"],
  [/\.(?:[cm]?js|[jt]sx)$/, "tsx", "javascript"],
  [/\.py$/, "python", "python"],
  [/\.go$/, "go", "go"],
  [/\.rs$/, "rust", "rust"],
  [/\.java$/, "java", "java"],
];
/** Code that is nested deeper than this is generated, and would overflow the stack. */
const DEEPEST = 600;

export function languageOf(path: string): Language | undefined {
  return GRAMMARS.find(([ending]) => ending.test(path))?.[2];
}

/** Undefined for a language that has no grammar here. */
export async function parse(path: string, source: string): Promise<Syntax | undefined> {
  const [, name, language] = GRAMMARS.find(([ending]) => ending.test(path)) ?? [];
  if (!name || !language) return undefined;
  const tree = (await parserFor(name)).parse(source);
  if (!tree) return undefined;
  const [cursor, faults] = [tree.walk(), [] as number[]];
  const root = readNode(cursor, source, faults, undefined, 0);
  for (const held of [cursor, tree]) held.delete();
  return { language, root: { ...root, text: source }, faults };
}

function readNode(cursor: TreeCursor, source: string, faults: number[], parent: Node | undefined, depth: number): Node {
  const { nodeType: type, startIndex: start, endIndex: end } = cursor;
  const node: Node = {
    type,
    field: cursor.currentFieldName ?? undefined,
    isNamed: cursor.nodeIsNamed,
    text: source.slice(start, end),
    start,
    end,
    line: cursor.startPosition.row + 1,
    parent,
    children: [],
  };
  if (type === "ERROR" || cursor.nodeIsMissing || depth > DEEPEST) faults.push(node.line);
  if (depth > DEEPEST || !cursor.gotoFirstChild()) return node;
  do node.children.push(readNode(cursor, source, faults, node, depth + 1));
  while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

export function child(node: Node | undefined, ...fields: string[]): Node | undefined {
  return node?.children.find(({ field }) => field !== undefined && fields.includes(field));
}

/** Its children without keywords, marks and comments. A Go block's statements lie one level down. */
export function partsOf(node: Node | undefined): Node[] {
  const parts = node?.children.filter(({ isNamed, type }) => isNamed && !type.endsWith("comment")) ?? [];
  return parts.flatMap((part) => (part.type === "statement_list" ? partsOf(part) : part));
}

/** The outermost nodes that match, at or below this one. */
export function findAll(node: Node, matches: (node: Node) => boolean): Node[] {
  return matches(node) ? [node] : node.children.flatMap((each) => findAll(each, matches));
}

/** Nearest first. */
export function ancestorsOf({ parent }: Node): Node[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

export function unwrapped(node: Node): Node {
  const [inner] = node.type === "parenthesized_expression" ? partsOf(node) : [];
  return inner ? unwrapped(inner) : node;
}

export function isFunction({ type, isNamed }: Node): boolean {
  return (
    isNamed &&
    /^(?:(?:generator_)?function_(?:declaration|definition|expression|item)|arrow_function|lambda\w*|method_de\w+|func_literal|closure_expression)$/.test(
      type,
    )
  );
}

/** A function's own name, or that of what it is assigned to, without what stands before a dot. */
export function nameOfFunction(node: Node): string | undefined {
  return (child(node, "name") ?? child(node.parent, "name", "left", "key"))?.text.replace(/.*\./, "");
}

/** What a call calls, as written and without spaces: "assert.equal", "vec!". Undefined for any other node. */
export function calleeOf(node: Node): string | undefined {
  if (
    !/^(?:call|call_expression|method_invocation|macro_invocation|new_expression|object_creation_expression)$/.test(
      node.type,
    )
  )
    return undefined;
  return node.text.slice(0, (node.children.at(-1)?.start ?? node.end) - node.start).replace(/\s+/g, "");
}

export function applySplices(text: string, splices: Splice[]): string {
  return splices
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, { start, end, text: put }) => result.slice(0, start) + put + result.slice(end), text);
}

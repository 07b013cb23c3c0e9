import type { Nodes } from "mdast";
import { toString as textOf } from "mdast-util-to-string";
import remarkParse from "remark-parse";
import { unified } from "unified";
import type { Span } from "../text/spans.ts";
import { type Chunk, splitIntoChunks } from "./chunks.ts";
import { type Document, perDocument } from "./document.ts";
import { outlineOf } from "./outline.ts";
import { readPlainBlocks } from "./plain-blocks.ts";

/** A leaf of remark's tree. The span is its content: for a bullet, its first paragraph, after the list marker. */
export interface Block extends Span {
  kind: "heading" | "bullet" | "paragraph" | "code";
  /** The markdown in the span. For a heading or code, its text alone. */
  source: string;
  /** How many list items enclose it, not counting a bullet's own. */
  depth: number;
  /** A heading's level, else 0. */
  level: number;
  /** Where the block starts, list marker included. */
  outerStart: number;
}

/**
 * remark finds the blocks and `inline.ts` reads inside them. HTML blocks and link definitions are off because they
 * would swallow items that their writer can see: a list straight after `<details>`, or `- [x]: done`.
 */
const DISABLED_CONSTRUCTS = [
  ...["attention", "autolink", "characterEscape", "characterReference", "codeText", "hardBreakEscape", "htmlText"],
  ...["labelStartImage", "labelStartLink", "labelEnd", "definition", "htmlFlow"],
];

export const blocksOf = perDocument((document): Block[] => {
  const text = withoutComments(document);
  return splitIntoChunks(document, text).flatMap(
    (chunk) => (chunk.context === "" && readPlainBlocks(text, chunk)) || parseBlocks(text, chunk),
  );
});

/** Blanks comments and front matter, keeping every offset. */
function withoutComments(document: Document): string {
  const { text } = document;
  let result = "";
  let position = 0;
  for (const { kind, start, end } of outlineOf(document).hidden) {
    if (kind === "fence") continue;
    result += text.slice(position, start) + text.slice(start, end).replace(/[^\r\n]/g, " ");
    position = end;
  }
  return result + text.slice(position);
}

export function parseBlocks(text: string, chunk: Chunk): Block[] {
  const parser = unified()
    .data("micromarkExtensions", [{ disable: { null: DISABLED_CONSTRUCTS } }])
    .use(remarkParse);
  const blocks: Block[] = [];
  const shift = chunk.start - chunk.context.length;
  const spanOf = (node: Nodes): Span => ({
    start: (node.position?.start.offset ?? 0) + shift,
    end: (node.position?.end.offset ?? 0) + shift,
  });
  const add = (kind: Block["kind"], node: Nodes, depth: number, outerStart = spanOf(node).start): void => {
    const { start, end } = spanOf(node);
    if (outerStart < chunk.start) return;
    const source = kind === "heading" || kind === "code" ? textOf(node) : text.slice(start, end);
    blocks.push({ kind, start, end, source, depth, level: node.type === "heading" ? node.depth : 0, outerStart });
  };
  const visit = (node: Nodes, depth: number): void => {
    if (node.type === "heading" || node.type === "paragraph" || node.type === "code") add(node.type, node, depth);
    else if (node.type === "listItem") {
      for (const [index, child] of node.children.entries()) {
        // An underline below an item's text makes a heading of it, which would hide the item.
        const isText = child.type === "paragraph" || (child.type === "heading" && text[spanOf(child).start] === "[");
        if (index === 0 && isText) add("bullet", child, depth, spanOf(node).start);
        else visit(child, depth + 1);
      }
    } else if ("children" in node) for (const child of node.children) visit(child, depth);
  };
  visit(parser.parse(chunk.context + text.slice(chunk.start, chunk.end)), 0);
  return blocks;
}

/** The blocks that lie inside the bullet at `index`. */
export function childrenOf(blocks: readonly Block[], index: number): Block[] {
  const depth = blocks[index]?.depth ?? 0;
  let end = index + 1;
  while ((blocks[end]?.depth ?? -1) > depth) end++;
  return blocks.slice(index + 1, end);
}

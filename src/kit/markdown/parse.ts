// The one place that parses markdown. remark spends its time by the character, and only a line's opening marks bear on
// the blocks, so each line's words are shortened to "x" for it. Entries of one shape then share one tree.
import type { Nodes, Root } from "mdast";
import { toString as textOf } from "mdast-util-to-string";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { nextLineStart, type Span } from "../../system/secrets/spans.ts";
import type { Document } from "./document.ts";
import { MAX_NESTING, nestingError, TOO_MANY_MARKS } from "./limits.ts";

/** A leaf of remark's tree. The span is its content: for a bullet, its first paragraph, after the list marker. */
export interface Block extends Span {
  kind: "heading" | "bullet" | "paragraph" | "code" | "comment";
  /** The markdown in the span. For a heading or code, its text alone. */
  source: string;
  /** How many list items enclose it, not counting a bullet's own. */
  depth: number;
  /** A heading's level, else 0. */
  level: number;
  /** Where the block starts, list marker included. */
  outerStart: number;
  /** A fence or comment that has no end of its own. */
  isUnclosed: boolean;
}

interface ShapedLine extends Span {
  /** What remark is given. */
  shape: string;
  words: string;
  /** The bullets just above it, if they have its shape. remark is given only the last of such a run. */
  twins?: ShapedLine[];
}

const LINE = /([ \t>*+_=#`~\d.)-]*)([^\r\n]*)(?:\r\n?|\n|$)/y;
/** remark's time grows with the square of a list's length, so it gets this many lines at a time. */
const WINDOW_LINES = 64;

const fenceCounts = new WeakMap<object, number>();
const remark = unified()
  .data("micromarkExtensions", [{ disable: { null: ["attention", "codeText", "htmlText"] } }])
  .data("fromMarkdownExtensions", [
    {
      enter: {
        codeFencedFenceSequence() {
          const code = this.stack.findLast(({ type }) => type === "code") ?? this;
          fenceCounts.set(code, (fenceCounts.get(code) ?? 0) + 1);
        },
      },
    },
  ])
  .use(remarkParse);
const trees = new Map<string, Root>();

function treeOf(lines: ShapedLine[]): Root {
  const shape = lines
    .map((line) => line.shape)
    .join("\n")
    .replace(/(?<!\n)\n+$/, "");
  const tree = trees.get(shape) ?? remark.parse(shape);
  if (trees.size >= 200) trees.clear();
  if (lines.length <= 2 * WINDOW_LINES) trees.set(shape, tree);
  return tree;
}

/** Other HTML and link definitions count as words, or they would hide a list below `<details>`, and `- [x]: done`. */
function shorten(marks: string, words: string, mayClose: boolean): string {
  // More marks than this would overflow remark's stack. These show whether they nest, or lie in a fence.
  const tooMany = marks.length > MAX_NESTING && TOO_MANY_MARKS.exec(marks)?.[0];
  if (tooMany || words === "") return tooMany ? `${tooMany}x${(marks + words).includes("-->") ? "-->" : ""}` : marks;
  const kept = (part: string): string => (words.includes(part) ? part : "");
  return `${marks}${words.startsWith("<!--") ? "<!--" : ""}x${marks.includes("```") ? kept("`") : ""}${mayClose ? kept("-->") : ""}`;
}

/** `context`, and then `count` lines from the span's start. A run that remark need not see in full counts as one. */
function readLines(text: string, span: Span, context: string[], count: number): ShapedLine[] {
  const lines = context.map((shape): ShapedLine => ({ shape, words: "", start: -1, end: -1 }));
  let hasComment = false;
  LINE.lastIndex = span.start;
  for (let { start } = span; start < span.end && lines.length < context.length + count; start = LINE.lastIndex) {
    const match = LINE.exec(text);
    const marks = match?.[1] ?? "";
    const words = match?.[2] ?? "";
    hasComment ||= words.startsWith("<!--");
    const line: ShapedLine = {
      shape: shorten(marks, words, hasComment),
      words,
      start,
      end: start + marks.length + words.length,
    };
    const above = lines.at(-1);
    if (above?.shape !== line.shape || !/^(?: *|[-+*] )x$/.test(line.shape)) lines.push(line);
    else if (marks.trim() === "") {
      // Lines of words alone, with one indent, lie in one block.
      above.words += `\n${words}`;
      above.end = line.end;
    } else {
      line.twins = above.twins ?? [];
      line.twins.push(above);
      lines[lines.length - 1] = line;
    }
  }
  return lines;
}

/** The blocks in a span that starts outside any block. */
export function parseBlocks(document: Document, span: Span): Block[] {
  const blocks: Block[] = [];
  for (let from = span.start, context: string[] = [], size = WINDOW_LINES; from < span.end; ) {
    const lines = readLines(document.text, { start: from, end: span.end }, context, size);
    const isLast = nextLineStart(document.text, lines.at(-1)?.end ?? from) >= span.end;
    const { found, cut } = readWindow(document, lines);
    // The window's last block may go on below it, so the next window starts there.
    const next = isLast ? span.end : Math.max(from, cut.start);
    for (const block of found) if (block.outerStart >= from && block.outerStart < next) blocks.push(block);
    [from, context, size] = next > from ? [next, cut.context, WINDOW_LINES] : [from, context, size * 4];
  }
  return blocks;
}

/** One that runs on to the end of a later comment, such as the one in Last Updated, has none. */
function hasOwnEnd(comment: string): boolean {
  const end = comment.indexOf("-->");
  return end !== -1 && !/[\r\n].*<!--/.test(comment.slice(0, end));
}

/** Puts the words back in one line of a node's text. */
function restore(text: string, line: ShapedLine | undefined): string {
  if (line?.twins && text !== "") return [...line.twins, line].map(({ words }) => text.slice(0, 2) + words).join("\n");
  return text.replace(/( *)(?:<!--)?x.*/, (_, indent) => indent + line?.words.replaceAll("\n", `\n${indent}`));
}

/** `cut` is the last line on which a block starts. Its `context` is lines that open the list items around it again. */
function readWindow(
  document: Document,
  lines: ShapedLine[],
): { found: Block[]; cut: { start: number; context: string[] } } {
  const found: Block[] = [];
  let cut = { start: -1, context: [] as string[] };
  let lastLine: ShapedLine | undefined;
  const rowOf = (node: Nodes): number => (node.position?.start.line ?? 1) - 1;
  const lineOf = (node: Nodes): ShapedLine => lines[rowOf(node)] as ShapedLine;
  const columnOf = (node: Nodes): number => (node.position?.start.column ?? 1) - 1;
  const startOf = (node: Nodes): number => lineOf(node).start + columnOf(node);

  const toBlock = (node: Nodes, depth: number, item: Nodes | undefined): Block | undefined => {
    if (lineOf(node).start < 0) return undefined;
    const { line, column } = node.position?.end ?? { line: 1, column: 1 };
    const end = column === 1 ? lines[line - 2]?.end : lines[line - 1]?.end;
    const span = { start: startOf(node), end: end ?? startOf(node) };
    let source = document.text.slice(span.start, span.end);
    let kind = (node.type === "html" ? "comment" : node.type) as Block["kind"];
    const isUnclosed = kind === "comment" ? !hasOwnEnd(source) : fenceCounts.get(node) === 1;
    const afterComment = kind === "comment" && !isUnclosed && source.slice(source.indexOf("-->") + 3).trimStart();
    if (afterComment) [kind, source, span.start] = ["paragraph", afterComment, span.end - afterComment.length];
    // An underline below an item's text makes a heading of it, which would hide the item.
    if (item && (kind === "paragraph" || (kind === "heading" && source[0] === "["))) kind = "bullet";
    if (kind === "heading" || kind === "code") {
      const first = rowOf(node) + Number(fenceCounts.has(node));
      const rows = textOf(node)
        .split("\n")
        .map((text, row) => restore(text, lines[first + row]));
      source =
        kind === "code"
          ? rows.join("\n")
          : rows
              .join("\n")
              .trimEnd()
              .replace(/(?<![ \t])[ \t]+#+$/, "");
    }
    const level = kind === "heading" && node.type === "heading" ? node.depth : 0;
    const isBullet = item && kind === "bullet";
    const outerStart = startOf(isBullet ? item : node);
    return { kind, ...span, source, depth: depth - Number(Boolean(isBullet)), level, outerStart, isUnclosed };
  };
  const visit = (node: Nodes, depth: number, quotes: number, context: string[] | undefined, item?: Nodes): void => {
    if (depth + quotes > MAX_NESTING) throw nestingError(document, startOf(node), "lists or quotes");
    if (context && !item && lineOf(node) !== lastLine)
      cut = { start: (lineOf(node).twins?.[0] ?? lineOf(node)).start, context };
    lastLine = lineOf(node);
    if (node.type === "listItem") {
      for (const { start, end, words: source } of lineOf(node).twins ?? []) {
        found.push({
          kind: "bullet",
          start: start + 2,
          end,
          source,
          depth,
          level: 0,
          outerStart: start,
          isUnclosed: false,
        });
      }
      const [first] = node.children;
      const isPlain = first?.type === "paragraph" && rowOf(first) === rowOf(node);
      const inside = context && isPlain ? [...context, `${lineOf(node).shape.slice(0, columnOf(first))}#`] : undefined;
      for (const child of node.children) visit(child, depth + 1, quotes, inside, child === first ? node : undefined);
    } else if (node.type === "list" || node.type === "blockquote") {
      for (const child of node.children) visit(child, depth, quotes + Number(node.type === "blockquote"), context);
    } else if (node.type !== "thematicBreak") {
      const block = toBlock(node, depth, item);
      if (block) found.push(block);
    }
  };
  for (const node of treeOf(lines).children) visit(node, 0, 0, []);
  return { found, cut };
}

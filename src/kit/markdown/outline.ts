// One linear pass that finds a file's coarse structure. It lets remark be given small pieces, and a long log be
// indexed without being parsed.
import { lineEnd, nextLineStart, perDocument, type Span } from "./document.ts";

export interface HiddenSpan extends Span {
  kind: "fence" | "comment" | "front matter";
  isIndented: boolean;
}

export interface Heading extends Span {
  level: number;
  title: string;
}

export interface Outline {
  headings: Heading[];
  /** Where nothing is structure, in order. */
  hidden: HiddenSpan[];
  /** A fence or comment that runs to the end of the file. */
  unclosed: HiddenSpan | undefined;
  /** The first line that opens more lists and quotes than the limit. */
  tooDeep: number | undefined;
}

const FRONT_MATTER = /^---[ \t]*(?:\r\n?|\n)[\w-]+:[\s\S]{0,20000}?[\r\n](?:---|\.\.\.)[ \t]*(?=[\r\n]|$)/;
export const MAX_NESTING = 100;
const LIST_MARKER = "(?:[-+*]|\\d{1,9}[.)])";
/** A heading, a fence, a comment, or more list and quote marks than the limit. */
const OPENER =
  `^(?: {0,3}(#{1,6})[ \\t]|( {0,3}(?:${LIST_MARKER} {1,4})?)(\`{3,}|~{3,})|[ \\t]*<!--|` +
  `((?:[ \\t]*(?:>|${LIST_MARKER}[ \\t])){${MAX_NESTING + 1}}))`;

export const outlineOf = perDocument(({ text }): Outline => {
  const outline: Outline = { headings: [], hidden: [], unclosed: undefined, tooDeep: undefined };
  const frontMatter = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  if (frontMatter > 0) outline.hidden.push({ kind: "front matter", start: 0, end: frontMatter, isIndented: false });

  const opener = new RegExp(OPENER, "gm");
  opener.lastIndex = frontMatter;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const start = match.index;
    const end = lineEnd(text, start);
    const hashes = match[1];
    if (hashes) {
      outline.headings.push({ start, end, level: hashes.length, title: text.slice(opener.lastIndex, end).trim() });
      continue;
    }
    if (match[4]) {
      outline.tooDeep ??= start;
      continue;
    }
    const indent = match[2]?.length ?? 0;
    const fence = match[3];
    const isCodeSpan = fence?.[0] === "`" && text.slice(opener.lastIndex, end).includes("`");
    if (isCodeSpan) continue;
    const close = fence ? findFenceEnd(text, nextLineStart(text, end), fence, indent) : findCommentEnd(text, start);
    const span: HiddenSpan = {
      kind: fence ? "fence" : "comment",
      start,
      end: close ?? text.length,
      isIndented: indent > 0,
    };
    outline.hidden.push(span);
    if (close === undefined) outline.unclosed = span;
    opener.lastIndex = span.end;
  }
  return outline;
});

const FENCE_CLOSER = /^([ \t]*)(`{3,}|~{3,})[ \t]*$/gm;

function findFenceEnd(text: string, from: number, fence: string, indent: number): number | undefined {
  FENCE_CLOSER.lastIndex = from;
  for (let match = FENCE_CLOSER.exec(text); match; match = FENCE_CLOSER.exec(text)) {
    if (match[2]?.startsWith(fence) && (match[1]?.length ?? 0) <= indent + 3) return FENCE_CLOSER.lastIndex;
  }
  return undefined;
}

function findCommentEnd(text: string, from: number): number | undefined {
  const close = text.indexOf("-->", from);
  return close === -1 ? undefined : close + 3;
}

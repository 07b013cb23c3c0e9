// One linear pass that finds a file's coarse structure. It lets remark be given small pieces, and a long log be
// indexed without being parsed.

import { lineEnd, lineStart, type Span } from "../text/spans.ts";
import { perDocument } from "./document.ts";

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

export const outlineOf = perDocument((document): Outline => {
  const { text } = document;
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
      const written = text.slice(opener.lastIndex, end);
      const title = (/[^ -~]/.test(written) ? document.read(opener.lastIndex, end) : written).trim();
      outline.headings.push({ start, end, level: hashes.length, title });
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
    const close = fence ? findFenceEnd(text, end, fence, indent) : findCommentEnd(text, start);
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

/** Searches for the fence's own characters, which is many times quicker than looking at each line of its content. */
function findFenceEnd(text: string, from: number, fence: string, indent: number): number | undefined {
  for (let found = text.indexOf(fence, from); found !== -1; ) {
    const [start, end] = [lineStart(text, found), lineEnd(text, found)];
    if (found - start <= indent + 3 && /^[ \t]*(?:`+|~+)[ \t]*$/.test(text.slice(start, end))) return end;
    found = text.indexOf(fence, end);
  }
  return undefined;
}

function findCommentEnd(text: string, from: number): number | undefined {
  const close = text.indexOf("-->", from);
  return close === -1 ? undefined : close + 3;
}

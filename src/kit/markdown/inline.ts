// Reads the inside of a line. Emphasis and links stay as written, since a brief is markdown too; escapes, entities and
// comments are resolved. remark is not used here: its inline parser is quadratic on long lines.
import type { Span } from "../../system/secrets/spans.ts";

interface Literal extends Span {
  kind: "escape" | "code" | "comment";
}

/** The parts of `source` in which punctuation means nothing. */
function findLiterals(source: string): Literal[] {
  const literals: Literal[] = [];
  const neverClosed = new Set<string>();
  const opener = /\\[!-/:-@[-`{-~]|`+|<!--|<code>/g;
  for (let match = opener.exec(source); match; match = opener.exec(source)) {
    const [token] = match;
    if (neverClosed.has(token)) continue;
    const end = token[0] === "\\" ? opener.lastIndex : findClose(source, token, opener.lastIndex);
    if (end === undefined) {
      neverClosed.add(token);
      continue;
    }
    const kind = token[0] === "\\" ? "escape" : token === "<!--" ? "comment" : "code";
    literals.push({ kind, start: match.index, end });
    opener.lastIndex = end;
  }
  return literals;
}

function findClose(source: string, opener: string, from: number): number | undefined {
  const closer = opener === "<!--" ? /-->/g : opener === "<code>" ? /(?<!\\)<\/code>/g : /`+/g;
  closer.lastIndex = from;
  for (let match = closer.exec(source); match; match = closer.exec(source)) {
    if (opener[0] !== "`" || match[0] === opener) return closer.lastIndex;
  }
  return undefined;
}

type Rewrite = (text: string, kind?: Literal["kind"]) => string;

function mapParts(source: string, plain: Rewrite, literal: Rewrite): string {
  let result = "";
  let position = 0;
  for (const { kind, start, end } of findLiterals(source)) {
    result += plain(source.slice(position, start)) + literal(source.slice(start, end), kind);
    position = end;
  }
  return result + plain(source.slice(position));
}

/** Stands for one character of code, an escape or a comment. V8 compiles a pattern again for text beyond Latin-1. */
const MASK = "\x1a";

/** The same length as `source`, with only its ordinary text left to match against. */
export function maskLiterals(source: string): string {
  return mapParts(source, String, (text) => MASK.repeat(text.length));
}

const NAMED_ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

/** The text that a piece of markdown stands for. Wrapped lines are joined, and code spans keep their backticks. */
export function readText(source: string): string {
  const joined = /[\r\n]/.test(source) ? unwrap(source) : source;
  if (!/[\\&<]/.test(joined)) return joined.trim();
  const visible = withoutComments(joined).trim();
  return mapParts(visible, readEntities, (text, kind) => (kind === "escape" ? text.slice(1) : text));
}

/** Drops the comments that lie within a line. */
export function withoutComments(source: string): string {
  return mapParts(source, String, (text, kind) => (kind === "comment" ? "" : text));
}

function unwrap(source: string): string {
  return source
    .split(/[\r\n]+/)
    .map((line, index) => (index === 0 ? line : line.replace(/^[ \t>]+/, "")).trimEnd())
    .join(" ");
}

function readEntities(text: string): string {
  return text.replace(/<br ?\/?>|&(?:#(\d{1,7})|#x([\da-f]{1,6})|([a-z]{2,4}));/gi, (whole, decimal, hex, name) => {
    if (whole[0] === "<") return "\n";
    if (name) return NAMED_ENTITIES[name] ?? whole;
    const codePoint = decimal ? Number(decimal) : Number.parseInt(hex, 16);
    return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : whole;
  });
}

/** The content of the code that `source` starts with, and how much of `source` that code takes up. */
export function readLeadingCode(source: string): { code: string; length: number } | undefined {
  const first = /^(?:`|<code>)/.test(source) ? findLiterals(source)[0] : undefined;
  if (first?.kind !== "code" || first.start !== 0) return undefined;
  const written = source.slice(0, first.end);
  if (written[0] === "<")
    return { code: readText(written.slice("<code>".length, -"</code>".length)), length: first.end };
  const ticks = /^`+/.exec(written)?.[0].length ?? 1;
  return { code: unwrap(written.slice(ticks, -ticks)).trim(), length: first.end };
}

/** Compares two wordings as a formatter leaves them: spacing, emphasis marks and letter case do not count. */
export function wordingKey(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\s*_`\\]+/g, "")
    .toLowerCase();
}

// How one piece of code or text became another, in the words that a reviewer is shown.
import { diffArrays } from "diff";
import { oneLine } from "../../system/text.ts";
import { ancestorsOf, type Node } from "../syntax/parse.ts";
import type { Token } from "../syntax/tokens.ts";

/** A statement or a line. Two with the same key differ only in layout. */
export interface CodePiece {
  key: string;
  text: string;
  line: number;
}

/** Neighbouring pieces that were replaced, removed or added. */
export interface Hunk {
  removed: CodePiece[];
  added: CodePiece[];
}

const TELLING = /assert|expect|should|[sS]napshot|raises|\bt\.\w+\(|mock|stub|patch|skip|return|catch|except/;
const LONGEST_QUOTE = 300;

export function hunksBetween(before: CodePiece[], now: CodePiece[]): Hunk[] {
  const parts = diffArrays(before, now, { comparator: (a, b) => a.key === b.key, maxEditLength: 2000 });
  if (!parts) return [{ removed: before, added: now }];
  const hunks: Hunk[] = [{ removed: [], added: [] }];
  for (const { value, added, removed } of parts) {
    if (added || removed) hunks.at(-1)?.[added ? "added" : "removed"].push(...value);
    else hunks.push({ removed: [], added: [] });
  }
  return hunks.filter(({ removed, added }) => removed.length + added.length > 0);
}

/** `isExact` is for expected output, in which spaces and empty lines count. */
export function linePieces(text: string, isExact = false): CodePiece[] {
  return text.split(/\r?\n/).flatMap((whole, index) => {
    const key = isExact ? whole : whole.trim();
    return isExact || key ? { key, text: whole.trim(), line: index + 1 } : [];
  });
}

/** A simple statement is one piece, however many lines it has. The rest go by line. */
export function codePieces(tokens: Token[]): CodePiece[] {
  const pieces: (CodePiece & { holder: Node | number })[] = [];
  const lines = (tokens[0] && (ancestorsOf(tokens[0].node).at(-1) ?? tokens[0].node).text.split("\n")) ?? [];
  for (const { text, kind, node } of tokens.filter(
    (token) => token.node.children.length === 0 || token.kind !== "mark",
  )) {
    const statement = [node, ...ancestorsOf(node)].find(
      ({ isNamed, parent }) =>
        isNamed && /block$|^(?:statement_list|program|module|source_file)$/.test(parent?.type ?? ""),
    );
    const isSimple =
      statement && statement.text.length <= LONGEST_QUOTE && !/(?:=>|\)) *\{|:\s*\n/.test(statement.text);
    const holder = isSimple ? statement : node.line;
    const last = pieces.at(-1);
    if (last?.holder === holder) last.key += `\0${text}`;
    else if (isSimple || kind !== "mark" || /\w|[-+*<>=!]/.test(text))
      pieces.push({
        holder,
        key: text,
        text: isSimple ? statement.text : (lines[node.line - 1] ?? ""),
        line: isSimple ? statement.line : node.line,
      });
  }
  return pieces;
}

/** The hunk that says most, and its line in today's file if it has one. */
export function quote(hunks: Hunk[]): { text: string; line: number | undefined } {
  const isTelling = ({ text }: CodePiece): boolean => TELLING.test(text);
  const { removed = [], added = [] } =
    hunks.find((hunk) => hunk.removed.some(isTelling)) ??
    hunks.find((hunk) => hunk.added.some(isTelling)) ??
    hunks[0] ??
    {};
  const [from, to] = [removed, added].map((pieces) => pieces.find(isTelling) ?? pieces[0]);
  // A string of several lines, such as an inline snapshot, may differ only below its first.
  if (from && to && from.text === to.text && `${from.key}${to.key}`.includes("\n")) {
    const [then = [], today = []] = [from, to].map(({ key }) => linePieces(key.replaceAll("\0", "\n")));
    return { text: quote(hunksBetween(then, today)).text, line: to.line };
  }
  const [old, current] = [from, to].map(
    (piece) => piece && `\`${oneLine(piece.text.replaceAll("`", "'"), LONGEST_QUOTE)}\``,
  );
  if (current) return { text: old ? `${old} became ${current}` : `${current} was added`, line: to?.line };
  return { text: old ? `${old} was removed` : "its code was regrouped", line: undefined };
}

/** Whether `now` has all of `before`, in order. */
export function onlyAddsTo(before: Token[], now: Token[]): boolean {
  let kept = 0;
  for (const { text } of now) if (text === before[kept]?.text) kept++;
  return kept >= before.length;
}

/** Whether `now` first differs from `before` beyond that offset of `before`, and not by chaining a call on. */
export function addsOnlyAfter(offset: number, before: Token[], now: Token[]): boolean {
  const first = now.findIndex(({ text }, index) => text !== before[index]?.text);
  return (
    now[first]?.text !== "." && before.slice(first).every(({ node }) => node.end > offset || node.type === "block")
  );
}

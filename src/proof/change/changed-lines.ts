// The changed lines of source that do something, each with its breaks.
import { createHash } from "node:crypto";
import { type BreakableLine, breaksIn } from "../syntax/breaks.ts";
import { calleeOf, languageOf, type Node, parse, partsOf, type Syntax } from "../syntax/parse.ts";
import { tokensOf } from "../syntax/tokens.ts";
import { LINE_KEY_LENGTH } from "../verdict.ts";
import { type Change, type FileChange, formerFiles, linesOf } from "./change.ts";
import { type CodePiece, hunksBetween, linePieces } from "./edits.ts";

export interface ChangedLine extends BreakableLine {
  file: string;
  /** The same for as long as the line's text is. */
  key: string;
}

/** No test is expected to hold these. */
const NOT_THE_PRODUCT =
  /\.d\.[cm]?ts$|\.(?:config|stories|bench|min|pb|gen|generated)\.\w+$|_pb2\.py$|(?:^|\/)(?:(?:docs?|examples?|test-apps?|bench(?:es|marks?)?|fuzz|vendor|dist)\/|(?:setup|noxfile)\.py$|\.\w+rc\.)/;
const GENERATED = /@generated|DO NOT EDIT/;

/** Each new source file that is an old one under another name. */
export function renamedSource({ source }: Pick<Change, "source">): Map<FileChange, FileChange> {
  return formerFiles(source, linesOf);
}

/** `unparsed` are the files whose changed lines the parser could not read. */
export async function findChangedLines(change: Change): Promise<{ lines: ChangedLine[]; unparsed: string[] }> {
  const [renamed, called] = [renamedSource(change), calledWithArguments(change)];
  const found = { lines: [] as ChangedLine[], unparsed: [] as string[] };
  for (const file of change.source.filter(({ path }) => languageOf(path) && !NOT_THE_PRODUCT.test(path))) {
    const [then = "", text] = [(renamed.get(file) ?? file).before?.text, file.now?.text];
    const syntax = text !== undefined && !GENERATED.test(text.slice(0, 500)) && (await parse(file.path, text));
    if (!syntax) continue;
    const numbers = await differingLines(file.path, then, syntax);
    if (syntax.faults.some((line) => numbers.has(line))) found.unparsed.push(file.path);
    const texts = syntax.root.text.split("\n").map((line) => line.trim());
    for (const line of breaksIn(syntax, numbers, called)) {
      const own = texts[line.line - 1];
      const twins = texts.slice(0, line.line).filter((other) => other === own).length;
      const key = createHash("sha256").update(`${file.path}\0${own}\0${twins}`).digest("base64url");
      found.lines.push({ ...line, file: file.path, key: key.replace(/[-_]/g, "").slice(0, LINE_KEY_LENGTH) });
    }
  }
  return found;
}

/** Without the lines that were only laid out anew. */
async function differingLines(path: string, then: string, now: Syntax): Promise<Set<number>> {
  const hunks = hunksBetween(linePieces(then), linePieces(now.root.text));
  const before = hunks.some(({ removed, added }) => removed[0] && added[0]) ? await parse(path, then) : undefined;
  const [old, current] = [before, before && now].map((syntax) => {
    const code = new Map<number, string>();
    for (const { text, node } of syntax ? tokensOf(syntax.root) : [])
      code.set(node.line, (code.get(node.line) ?? "") + text.replace(/^[()]$/, ""));
    return (pieces: CodePiece[]): string => pieces.map(({ line }) => code.get(line) ?? "").join("");
  });
  const isEdit = ({ removed, added }: (typeof hunks)[number]): boolean =>
    !removed[0] || old?.(removed) !== current?.(added);
  return new Set(hunks.filter(isEdit).flatMap(({ added }) => added.map(({ line }) => line)));
}

function calledWithArguments({ tests }: Change): Set<string> {
  const names = new Set<string>();
  const visit = (node: Node): void => {
    const name = calleeOf(node)?.replace(/.*\W(?=\w)/, "");
    if (name && partsOf(node.children.at(-1))[0]) names.add(name);
    // A Rust macro's arguments are not parsed.
    if (node.type === "token_tree")
      for (const [, called = ""] of node.text.matchAll(/(\w+)\((?!\))/g)) names.add(called);
    else node.children.forEach(visit);
  };
  for (const { now } of tests) for (const { node } of now?.outline?.tests ?? []) visit(node);
  return names;
}

// Which of today's tests each earlier one has become.
import { groupBy } from "../../system/group-by.ts";
import type { DeclaredTest } from "../syntax/outline.ts";
import { isString, stringValue, type Token } from "../syntax/tokens.ts";
import { type Content, type FileChange, formerFiles, linesOf } from "./change.ts";

export interface FiledTest extends DeclaredTest {
  file: string;
}

export interface Pairing {
  /** A renamed file is one, with `formerPath`. */
  files: (FileChange & { formerPath: string })[];
  old: FiledTest[];
  today: FiledTest[];
  successors: Map<FiledTest, FiledTest>;
  /** Whether what these tokens checked is now checked by new code, as when tests are folded into a table. */
  livesOn(tokens: Token[]): boolean;
}

export function pairTests(changes: FileChange[]): Pairing {
  const piecesOf = (content: Content): string[] =>
    content.outline?.tests[0] ? content.outline.tests.map(({ title }) => title) : linesOf(content);
  const former = formerFiles(changes, piecesOf);
  const renamed = new Set(former.values());
  const files = changes
    .filter((file) => !renamed.has(file))
    .map((file) => {
      const { before, path } = former.get(file) ?? file;
      return { ...file, before, formerPath: path };
    });
  const testsIn = (file: string, content: Content | undefined): FiledTest[] =>
    content?.outline?.tests.map((test) => ({ ...test, file })) ?? [];
  const old = files.flatMap(({ formerPath, before }) => testsIn(formerPath, before));
  const today = files.flatMap(({ path, now }) => testsIn(path, now));

  const successors = new Map<FiledTest, FiledTest>();
  const free = new Set(today);
  const pairBy = (find: (test: FiledTest) => FiledTest | undefined): void => {
    for (const test of old.filter((each) => !successors.has(each))) {
      const successor = find(test);
      if (successor && free.delete(successor)) successors.set(test, successor);
    }
  };
  const place = ({ file, groups, title }: FiledTest): string => [file, ...groups, title].join("\0");
  const keys = [
    (test: FiledTest) => place(test) + test.code,
    (test: FiledTest) => test.title + test.code,
    place,
    ({ code }: FiledTest) => code,
    ({ title }: FiledTest) => title,
  ];
  for (const key of keys) {
    const byKey = groupBy(free, key);
    pairBy((test) => byKey.get(key(test))?.shift());
  }
  pairBy((test) => [...free].find((other) => keepsMostOf(test.tokens, other.tokens)));

  const unchanged = new Set(
    [...successors].flatMap(([test, successor]) => (test.code === successor.code ? successor : [])),
  );
  const known = new Set(files.flatMap(({ before }) => before?.outline?.scaffolding.map(({ code }) => code) ?? []));
  const fresh = [
    ...today.filter((test) => !unchanged.has(test) && test.skipping !== "always" && test.assertions.length > 0),
    ...files.flatMap(({ now }) => now?.outline?.scaffolding.filter(({ code }) => !known.has(code)) ?? []),
  ];
  const written = new Set(fresh.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
  const strings = fresh.flatMap(({ tokens }) =>
    tokens.flatMap(({ node }) => (isString(node) ? stringValue(node) : [])),
  );
  // Checks of an object's fields may have become one check of its text.
  const isWritten = ({ text, node }: Token): boolean =>
    written.has(text) || (isString(node) && strings.some((each) => each.includes(stringValue(node))));
  const isCalled = ({ kind, text }: Token, index: number, tokens: Token[]): boolean =>
    kind === "name" &&
    tokens[index + 1]?.text === "(" &&
    !/^(?:to|is)[A-Z]|assert|expect|equal|^(?:test|it|ok|Errorf?|Fatalf?)$/i.test(text);
  // A failure's message is no part of what is checked.
  const isValue = ({ kind, text }: Token): boolean => kind === "literal" && !/%[+#]?[vdsq]|\bwant\b|\bgot\b/.test(text);
  const livesOn = (tokens: Token[]): boolean =>
    fresh.length > 0 &&
    tokens.every((token, index) => isWritten(token) || !(isValue(token) || isCalled(token, index, tokens)));
  return { files, old, today, successors, livesOn };
}

/** A test with a new title and much the same code was renamed. */
function keepsMostOf(tokens: Token[], others: Token[]): boolean {
  const words = tokens.filter(({ kind }) => kind !== "mark");
  const kept = new Set(others.map(({ text }) => text));
  return words.filter(({ text }) => kept.has(text)).length >= words.length * 0.8;
}

// What the diff alone says about the tests. It covers the whole change, whatever the check runs.
import { shortKey } from "../../system/digest.ts";
import { oneLine } from "../../system/text.ts";
import { skipsMore } from "../syntax/outline.ts";
import type { Node } from "../syntax/parse.ts";
import { keyOf, tokensOf } from "../syntax/tokens.ts";
import type { Change } from "./change.ts";
import { editedDoctests } from "./doctests.ts";
import { addsOnlyAfter, codePieces, hunksBetween, onlyAddsTo, quote } from "./edits.ts";
import { leaksIn } from "./leaks.ts";
import { type FiledTest, type Pairing, pairTests } from "./pair-tests.ts";
import type { FileRole } from "./sides.ts";
import { editsAroundTests } from "./surroundings.ts";
import { refOf, subjectOf, type TestRef } from "./test-names.ts";

export interface Fact {
  /**
   * `weakened`: no run clears it. `changed` and `extended`, which only adds, stand until the old form is seen to pass.
   * `harmless` is only a reason to run the old tests.
   */
  kind: "weakened" | "changed" | "extended" | "harmless" | "new-skipped";
  role: FileRole;
  file: string;
  /** The file's path at the earlier time. */
  formerFile: string;
  line: number;
  text: string;
  /** The text without "in FILE", where it has that. */
  detail?: string | undefined;
  /** The earlier tests that it bears on, where those are known. */
  tests: TestRef[];
  /** The same through a formatter, a new name for the file, and new tests beside it. */
  key: string;
  /** What a test is now, if it went to another file. */
  movedTo?: TestRef | undefined;
  /** Whether the test is no longer there by name, since other tests took over its checks. */
  isFolded?: boolean;
  isImport?: boolean;
  /** Whether it is code that may act on the tests of other files. */
  isLeak?: boolean;
  /** For a doctest: the code that runs its old form, from the end of its file. */
  carrier?: string;
}

export function factsOf({ tests: changes, source }: Pick<Change, "tests" | "source">): Fact[] {
  // Tests can no longer import these.
  const movedSource = source.flatMap(({ path, now }) => (now ? [] : path));
  const pairing = pairTests(changes);
  const { files, old, today, successors } = pairing;
  const taken = new Set(successors.values());
  const unparsed = files.filter(
    ({ before, now }) => before?.outline && (now?.outline?.faults.length ?? 0) > before.outline.faults.length,
  );
  const isParsed = ({ file }: FiledTest): boolean => !unparsed.some(({ formerPath }) => formerPath === file);
  return [
    ...old.filter(isParsed).flatMap((test) => factOn(test, pairing) ?? []),
    ...unparsed.map(({ path, formerPath, role, now }): Fact => {
      const line = now?.outline?.faults[0] ?? 1;
      const text = `could not tell what became of the tests in ${path}, which does not parse at line ${line}`;
      const detail = "could not tell what became of its tests, as it does not parse here";
      const tests = old.filter(({ file }) => file === formerPath).map(refOf);
      const key = shortKey(now?.text ?? "");
      return { kind: "changed", role, file: path, formerFile: formerPath, line, text, detail, tests, key };
    }),
    ...files.filter((file) => !unparsed.includes(file)).flatMap((file) => editsAroundTests(file, pairing, movedSource)),
    ...files.flatMap(leaksIn),
    ...editedDoctests(source),
    ...today
      .filter((test) => !taken.has(test) && (test.skipping === "always" || test.isShutOut))
      .map((test) => ({
        ...about(test, test),
        kind: "new-skipped" as const,
        text: `${named(test)} is new, and ${test.isShutOut ? "shut out by `.only`" : "skipped"}`,
      })),
  ];
}

function named({ title }: FiledTest): string {
  return `"${oneLine(title, 80)}"`;
}

function about(test: FiledTest, successor: FiledTest | undefined): Omit<Fact, "kind" | "text"> {
  const { file, node } = successor ?? test;
  const movedTo = successor && file !== test.file ? refOf(successor) : undefined;
  const key = subjectOf(test.title);
  return { role: "cases", file, movedTo, formerFile: test.file, line: node.line, tests: [refOf(test)], key };
}

function factOn(test: FiledTest, { successors, livesOn }: Pairing): Fact | undefined {
  if (test.skipping === "always" || test.isShutOut) return undefined;
  const successor = successors.get(test);
  const fact = about(test, successor);
  const lost = (fate: string, more?: Partial<Fact>): Fact => ({
    ...fact,
    kind: "weakened",
    text: `${named(test)} in ${fact.file} ${fate}`,
    detail: `${named(test)} ${fate}`,
    ...more,
  });
  if (!successor)
    return livesOn(test.tokens)
      ? lost("was folded into other tests", { kind: "changed", isFolded: true })
      : lost("is now gone");
  if (skipsMore(successor.skipping, test.skipping))
    return lost(successor.skipping === "always" ? "is now skipped" : "may now be skipped");
  if (successor.isShutOut) return lost("is now shut out by `.only`");
  if (test.code === successor.code)
    return test.file === successor.file
      ? undefined
      : { ...fact, kind: "harmless", text: `${named(test)} was moved from ${test.file} to ${successor.file}` };

  const hunks = hunksBetween(codePieces(test.tokens), codePieces(successor.tokens));
  const { text, line = fact.line } = quote(hunks);
  const edit = { line, key: shortKey(test.title, test.code, successor.code) };
  const kept = new Set(successor.assertions.map((node) => keyOf(tokensOf(chainAround(node)))));
  const dropped = test.assertions
    .map((node) => tokensOf(chainAround(node)))
    .filter((tokens) => !kept.has(keyOf(tokens)));
  const isAddition = onlyAddsTo(test.tokens, successor.tokens);
  if (successor.earlyReturns > test.earlyReturns) return lost(`now returns before its assertions: ${text}`, edit);
  // An assertion that is still written, and no longer counts, is swallowed or out of reach.
  const isFolded =
    !isAddition && successor.assertions.length > 0 && dropped.every(livesOn) && hunks.some(({ added }) => added[0]);
  if (successor.assertions.length < test.assertions.length && !isFolded)
    return lost(`has lost an assertion: ${text}`, edit);
  const isAppended = isAddition && addsOnlyAfter(test.assertions.at(-1)?.end ?? 0, test.tokens, successor.tokens);
  return {
    ...fact,
    ...edit,
    kind: isAppended ? "harmless" : isAddition ? "extended" : "changed",
    text: `in ${fact.file}, ${text}`,
    detail: text,
  };
}

/** What `expect(sum)` expects is in the calls that follow it. */
function chainAround(node: Node): Node {
  return node.parent && /^(?:object|function)$/.test(node.field ?? "") ? chainAround(node.parent) : node;
}

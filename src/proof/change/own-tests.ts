// The tests that a change added or changed. Only these can prove it.
import { shortKey } from "../../system/digest.ts";
import { joinName, splitName } from "../runners/runner.ts";
import { checksOnlyType } from "../syntax/assertions.ts";
import { assertsByItself, type Scaffolding, scaffoldingBeyond } from "../syntax/outline.ts";
import type { StrongTest } from "../verdict.ts";
import { type Change, type FileChange, linesOf } from "./change.ts";
import { type FiledTest, pairTests } from "./pair-tests.ts";
import { stemOf } from "./sides.ts";
import { nameOf } from "./surroundings.ts";
import { hasFixedTitle, isNameOf, isSameFile, isTest, ownTitleOf, type TestRef, titleOf } from "./test-names.ts";

export interface OwnTest extends TestRef, StrongTest {
  /** False if it was parsed, and nothing in it can fail but a crash or a value of the wrong type. */
  asserts: boolean;
  /** Whether its file is new and holds source too, so that it is not there at all without the change. */
  comesWithSource?: boolean;
}

export interface OwnTests {
  declared: OwnTest[];
  /** Tests that only a runner can name: in a language without a grammar, or made from files of data. */
  byName(names: string[]): OwnTest[];
  /** The version of each of those. */
  looseVersion: string;
  /** The changed files that those may be in, or be made from. */
  looseFiles: string[];
}

function wordsIn(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}

export function editedScaffoldingIn({ role, before, now }: FileChange): Scaffolding[] {
  return role === "cases" ? scaffoldingBeyond(now?.outline, before?.outline) : [];
}

/** Whether `test` is one of `earlier`, and has not been edited since. */
export function isUnedited(test: StrongTest, earlier: Pick<StrongTest, "key" | "version">[] = []): boolean {
  return earlier.some(({ key, version }) => key === test.key && version === test.version);
}

/** A script that asserts, or a test that only a runner can name. */
function undeclared(file: string, title: string | undefined, key: string, version: string): OwnTest {
  return { file, title, groups: [], name: title ?? file, key, version, asserts: true };
}

function isTable({ tokens }: Scaffolding): boolean {
  return (
    tokens.filter(({ kind }) => kind === "literal").length > 1 &&
    !tokens.some(({ text }) => /^(?:import|require)$/.test(text))
  );
}

export function findOwnTests({ tests: changes, mixed }: Pick<Change, "tests" | "mixed">): OwnTests {
  const { files, today, successors } = pairTests(changes);
  const earlier = new Map([...successors].map(([test, successor]) => [successor, test]));
  const digestOf = (some: FileChange[]): string =>
    shortKey(...some.map(({ now }) => now?.text?.replaceAll("\r\n", "\n") ?? ""));
  const shared = digestOf(files.filter(({ role, before }) => role === "support" || (before && role !== "cases")));
  const seen = new Map<string, number>();
  const keyFor = (title: string): string => {
    seen.set(title, (seen.get(title) ?? 0) + 1);
    return shortKey(title, String(seen.get(title)));
  };

  const edits = new Map(files.map((file) => [file, editedScaffoldingIn(file)]));
  const declared = files.flatMap((change): OwnTest[] => {
    const { path, role, before, now } = change;
    const outline = role === "cases" && now?.outline;
    if (!outline) return [];
    const edited = edits.get(change) ?? [];
    // A test that runs through a table has changed with it.
    const tables = new Set(edited.filter(isTable).map(nameOf));
    const around = outline.scaffolding.map(({ code }) => code);
    const versionOf = (code: string): string => shortKey(code, ...around, shared).slice(0, 4);
    if (!outline.tests[0])
      return edited[0] && assertsByItself(outline) ? [undeclared(path, undefined, keyFor(path), versionOf(""))] : [];
    const isOwn = (test: FiledTest): boolean => {
      const old = earlier.get(test);
      return (
        old?.code !== test.code ||
        old.skipping === "always" ||
        test.tokens.some(({ kind, text }) => kind === "name" && tables.has(text))
      );
    };
    return today
      .filter((test) => test.file === path && test.skipping !== "always" && !test.isShutOut && isOwn(test))
      .map(({ file, title, groups, code, assertions }) => ({
        file,
        title,
        groups,
        name: joinName(...groups, title),
        key: keyFor(title),
        version: versionOf(code),
        asserts: !assertions.every(checksOnlyType),
        comesWithSource: mixed.has(path) && !before,
      }));
  });

  // A helper makes tests of a table that it is handed, as ESLint's RuleTester does.
  const generating = files.filter(
    (file) => !declared.some((test) => test.file === file.path) && edits.get(file)?.some(isTable),
  );
  const isGenerated = (name: string, path: string): boolean =>
    generating.some((file) => file.path === path) &&
    isSameFile(splitName(name).file ?? path, path) &&
    !today.some((test) => hasFixedTitle(test) && isNameOf(name, test));
  const loose = [
    ...files.filter(({ role, now }) => now && (role === "expected" || (role === "cases" && !now.outline))),
    ...generating,
  ];
  const looseVersion = digestOf(loose).slice(0, 4);
  const additions = loose.map((file) => {
    const old = new Set(linesOf(file.before ?? {}));
    const added = linesOf(file.now ?? {}).filter((line) => !old.has(line));
    return { ...file, added: added.join("\n") };
  });
  const byName = (names: string[]): OwnTest[] => {
    const whole = (file: string, title?: string): OwnTest =>
      undeclared(file, title, shortKey(title ?? file, "1"), looseVersion);
    if (!names[0]) return additions.flatMap(({ role, path }) => (role === "cases" ? whole(path) : []));
    return [...new Set(names)]
      .filter((name) => isTest(name) && !declared.some((test) => isNameOf(name, test)))
      .flatMap((name) => {
        const title = ownTitleOf(name);
        const isFrom = ({ role, path, added, before }: (typeof additions)[number]): boolean =>
          isGenerated(name, path) ||
          added.includes(title.split(/[.:]/).at(-1) || title) ||
          (role === "expected" &&
            wordsIn(titleOf(name)).some(
              (word) => wordsIn(added).includes(word) && before?.text?.includes(word) === false,
            )) ||
          (role === "expected" && stemOf(path).length > 2 && name.includes(stemOf(path)));
        return additions.some(isFrom) ? whole("", name) : [];
      });
  };
  return { declared, byName, looseVersion, looseFiles: loose.map(({ path }) => path) };
}

// Reads how tests were edited. A diff is a weak judge, so this quotes, and chooses which runs are worth making.
import { diffArrays } from "diff";
import { splitName } from "../../../proof/runners/runner.ts";
import { listSome, oneLine } from "../../../system/text.ts";
import { shortKey } from "../../state/judgement.ts";
import type { TestChange } from "./change.ts";
import { holdsTests } from "./sides.ts";

/** Neighbouring lines that were replaced, removed or added in a file that existed. */
export interface Edit {
  path: string;
  removed: string[];
  added: string[];
  /** The title of the test that it lies in. */
  within: string | undefined;
  isInCases: boolean;
  isFileGone: boolean;
}

const ASSERTION = /assert|expect|should|[sS]napshot|raises|\bt\.\w+\(|toBe|toEqual/;
const EVASION = /mock|stub|patch|spyOn|\b(?:catch|except|try|return|only)\b|skip|todo|xfail|\bx(?:it|test|describe)\b/i;
const DEFINITION = /^(?:@pytest\.fixture|(?:export )?(?:async )?(?:def|function|class) |export const )/;
const TAKES_OVER = /mock|stub|patch|spyOn|skip|xfail|autouse|def pytest_/i;
const IMPORT = /^(?:import|from)\b|\brequire\(|\bimport\(|^\}? ?from /;
const DECLARATION =
  /(?<![\w.])(x?(?:it|test)(?:\.\w+)*)\s*\(\s*(["'`])((?:\\.|[^\\\n])+?)\2([^\n]*)|((?:^[ \t]*@.*\n)*)[ \t]*(?:async )?(?:def (test\w*)|func (Test\w+))\(/gm;

/** In the call's name, in its options, and in a decorator. */
const SKIPS = [
  /^x|\.(?:skip|todo|fails|failing)$/,
  /^\s*,\s*\{[^}]*\b(?:skip|todo): *(?:true|["'`])/,
  /\b(?:skip|xfail|expectedFailure)\b/,
];

export function findEdits(changes: TestChange[]): Edit[] {
  return changes.flatMap(({ path, before, now }): Edit[] => {
    if (!before) return [];
    const [old = [], current = []] = [before, now].map(linesOf);
    const isSameLine = (a: string, b: string): boolean => a === b || unformatted(a) === unformatted(b);
    const parts = diffArrays(old, current, { comparator: isSameLine, maxEditLength: 1000 }) ?? [
      { value: old, removed: true, added: false },
      { value: current, removed: false, added: true },
    ];
    const edits: Edit[] = [];
    let [within, open]: [string | undefined, Edit | undefined] = [undefined, undefined];
    for (const [index, { value, added, removed }] of parts.entries()) {
      const titles = added ? [] : declaredTests(value.join("\n")).map(({ title }) => title);
      if (added || removed) {
        open ??= {
          path,
          removed: [],
          added: [],
          within: titles[0] ?? within,
          isInCases: holdsTests(path),
          isFileGone: !now,
        };
        if (!edits.includes(open)) edits.push(open);
        open[added ? "added" : "removed"].push(...value);
      } else if (open && index < parts.length - 1 && !/\w/.test(value.join(""))) {
        // After a formatter, any `});` matches any other, and would cut one change into two that each look like an edit.
        open.removed.push(...value);
        open.added.push(...value);
      } else open = undefined;
      within = titles.at(-1) ?? within;
    }
    return edits
      .filter(({ removed, added }) => unformatted(removed.join("")) !== unformatted(added.join("")))
      .map(withoutReformatted);
  });
}

function linesOf(content: Buffer | undefined): string[] {
  return (content?.toString() ?? "").split("\n").flatMap((line) => line.trim() || []);
}

function unformatted(code: string): string {
  return code.replace(/[\s;,'"`()\\]+/g, "");
}

/** Leaves out the lines at either end that both sides hold, however they are laid out. */
function withoutReformatted(edit: Edit): Edit {
  const [removed, added] = [[...edit.removed], [...edit.added]];
  for (const end of [0, -1]) {
    const take = (lines: string[], count: number): string =>
      unformatted((end === 0 ? lines.slice(0, count) : lines.slice(-count)).join(""));
    for (let [m, n] = [1, 1]; m <= removed.length && n <= added.length; ) {
      const [a, b] = [take(removed, m), take(added, n)];
      if (a === b) {
        removed.splice(end * m, m);
        added.splice(end * n, n);
        [m, n] = [1, 1];
      } else if (end === 0 ? b.startsWith(a) : b.endsWith(a)) m++;
      else if (end === 0 ? a.startsWith(b) : a.endsWith(b)) n++;
      else break;
    }
  }
  return { ...edit, added, removed: added.length > 0 && /^[)}\],;]*$/.test(removed.join("")) ? [] : removed };
}

/** False for what only adds tests or imports. */
export function mayWeaken({ removed, added, isInCases }: Edit): boolean {
  if (!isInCases) {
    const isNewHelper = DEFINITION.test(added[0] ?? "") && !added.some((line) => TAKES_OVER.test(line));
    return removed.length > 0 || (!isNewHelper && added.some((line) => EVASION.test(line)));
  }
  const addsTests = declaredTests(added.join("\n")).some(({ isSkipped }) => !isSkipped);
  return (
    removed.some((line) => !IMPORT.test(line)) ||
    (!addsTests && added.some((line) => !IMPORT.test(line) && !ASSERTION.test(line))) ||
    added.some((line) => /mock|stub|patch|\.only\b/i.test(line) && !addsTests)
  );
}

export function onlyImports({ removed, added }: Edit): boolean {
  return [...removed, ...added].every((line) => IMPORT.test(line) && !/mock|stub|fake/i.test(line));
}

/** The edits that best explain why these tests behave otherwise: those inside them, or else any that could. */
export function editsBehind(edits: Edit[], testNames: string[]): Edit[] {
  const risky = edits.filter(mayWeaken);
  const inside = risky.filter(({ within }) => within && testNames.some((name) => name.includes(within)));
  return [inside, risky].find((found) => found.length > 0) ?? edits;
}

/** Word by word, so that an edit keeps its keys through a formatter, and when other tests are added beside it. */
export function keysOf(edits: Edit[]): string[] {
  return edits.filter(mayWeaken).flatMap(({ removed, added }) => {
    const [old = [], current = []] = [removed, added].map(
      (lines): string[] => lines.join("\n").match(/\w+|[^\w\s;,'"`(){}\\]/g) ?? [],
    );
    const changes: string[][] = [[]];
    for (const part of diffArrays(old, current, { maxEditLength: 1000 }) ?? [
      { value: current, added: true, removed: false },
    ]) {
      const nextTest = part.added ? part.value.findIndex((word) => /^(?:test|it|describe|def|func|@)$/.test(word)) : -1;
      const words = part.value.slice(0, nextTest === -1 ? undefined : nextTest);
      if (!part.added && !part.removed) changes.push([]);
      else if (words.length > 0) changes.at(-1)?.push(part.added ? "+" : "-", ...words);
    }
    return changes.flatMap((words) => (words.length > 0 ? shortKey(...words) : []));
  });
}

export function quoteEdits(edits: Edit[]): string {
  return listSome(edits.map(quote), 2);
}

function quote({ path, removed, added, isFileGone }: Edit): string {
  if (isFileGone) return `${path} was deleted`;
  const [from, to] = [removed, added].map((lines) => {
    const line = lines.find((each) => ASSERTION.test(each) || EVASION.test(each)) ?? lines[0];
    return line && `\`${oneLine(line.replaceAll("`", "'"), 140)}\``;
  });
  return `in ${path}, ${from && to ? `${from} became ${to}` : from ? `${from} was removed` : `${to} was added`}`;
}

export interface DeclaredTest {
  title: string;
  isSkipped: boolean;
  /** The code from its title to the next test. */
  body: string;
}

/** The tests that a file spells out, in JavaScript, Python or Go. */
export function declaredTests(code: string): DeclaredTest[] {
  const live = code.replace(/^[ \t]*(?:\/\/|#).*/gm, "").replace(/^[ \t]*\/\*[\s\S]*?\*\//gm, "");
  const found = [...live.matchAll(DECLARATION)];
  return found.map(
    ({ 0: whole, 1: call = "", 3: title, 4: rest = "", 5: marks = "", 6: python, 7: go, index }, place) => ({
      title: title?.replace(/\\(["'`])/g, "$1") ?? python ?? go ?? "",
      isSkipped: SKIPS.some((pattern, kind) => pattern.test([call, rest, marks][kind] ?? "")),
      body: live.slice(index + whole.length - rest.length, found[place + 1]?.index),
    }),
  );
}

/** What identifies a test when its file is renamed. A file that failed to load has only its path. */
export function titleOf(name: string): string {
  return splitName(name).title || name;
}

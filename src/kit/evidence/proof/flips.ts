// Which tests fail without the change, and whose they are.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { joinName, splitName, type TestReport } from "../../../proof/runners/runner.ts";
import { MOST_NAMES, type Proof, shortKey } from "../../state/judgement.ts";
import type { RedRun } from "./bent-tests.ts";
import type { Change } from "./change.ts";
import { isTest, subjectOf } from "./lost-tests.ts";
import { declaredTests, titleOf } from "./test-edits.ts";

/** `name` is undefined where the runner names no test, and the check as a whole is what flips. */
export interface Flip {
  name: string | undefined;
  key: string;
}

/** Keeps an entry short when a whole suite flips. */
const MOST_KEYS = 60;

export function unproven(verdict: Proof["verdict"], why: string): Proof {
  return { verdict, why, flips: [], flipKeys: [] };
}

/** `without` is the report of the run that failed without the change. `checkKey` stands for an unnamed flip. */
export function findFlips(without: TestReport | undefined, change: Change, cwd: string, checkKey: string): Flip[] {
  const atBase = new Set(
    change.tests.flatMap(({ before }) => declaredTests(String(before ?? "")).map(({ title }) => title)),
  );
  const added = change.tests.flatMap(({ now }) => activeTitles(now)).filter((title) => !atBase.has(title));
  // A runner names a file that fails to load, and not its tests. Its old tests failed only by the way, if it has new ones.
  const names = (without?.names?.failed ?? []).flatMap((name) => {
    const { file, title } = splitName(name);
    const inside = file && !title ? activeTitles(readIfThere([resolve(cwd, file), join(change.root, file)])) : [];
    const own = inside.filter((each) => added.includes(each));
    return inside.length > 0 ? (own.length > 0 ? own : inside).map((each) => joinName(file, each)) : name;
  });
  if (names.length === 0) return [{ name: undefined, key: shortKey(checkKey, change.sides.tests) }];
  const isAdded = (name: string): number => Number(added.some((title) => name.endsWith(title)));
  const seen = new Map<string, number>();
  return names
    .sort((a, b) => isAdded(b) - isAdded(a))
    .map((name) => {
      const title = titleOf(name).split(" > ").at(-1) ?? "";
      seen.set(title, (seen.get(title) ?? 0) + 1);
      return { name, key: shortKey(title, String(seen.get(title))) };
    });
}

export function mayHaveFailedIn({ name }: Flip, { tests, files }: RedRun): boolean {
  const failed = tests?.names?.failed ?? [];
  if (name === undefined) return true;
  if (failed.length > 0 && failed.every(isTest)) return failed.map(subjectOf).includes(subjectOf(name));
  // The runner did not name them all, so it may be any that was written by then.
  return !files || [...files.values()].flatMap(activeTitles).map(subjectOf).includes(subjectOf(name));
}

function activeTitles(content: Buffer | undefined): string[] {
  return declaredTests(String(content ?? "")).flatMap(({ title, isSkipped }) => (isSkipped ? [] : title));
}

function readIfThere([path, ...others]: string[]): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch {
    return readIfThere(others);
  }
}

/** An item keeps the flips that it had. Otherwise it gets those that no other item has. */
export function creditFlips(flips: Flip[], before: Proof | undefined, others: Proof[]): Proof {
  const kept = flips.filter(({ key }) => before?.flipKeys.includes(key));
  const taken = new Set(others.flatMap(({ flipKeys }) => flipKeys));
  // An entry whose list was cut stands for the rest too.
  const isCut = others.some(
    ({ flipKeys }) => flipKeys.length >= MOST_KEYS && flips.some(({ key }) => flipKeys.includes(key)),
  );
  const own =
    kept.length > 0 ? kept : flips.slice(0, isCut ? MOST_KEYS : undefined).filter(({ key }) => !taken.has(key));
  if (own.length === 0)
    return unproven("shared", "it has no test of its own: what fails without the change proves another item");
  const names = own.flatMap(({ name }) => name ?? []);
  return {
    verdict: "proven",
    flips: names.slice(0, MOST_NAMES),
    flipKeys: own.slice(0, MOST_KEYS).map(({ key }) => key),
  };
}

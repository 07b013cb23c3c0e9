// Tests that ran before, and are now gone, skipped or todo.

import { splitName, type TestReport } from "../../../proof/runners/runner.ts";
import { listSome, oneLine, plural } from "../../../system/text.ts";
import { type Objection, shortKey } from "../../state/judgement.ts";
import type { TestChange } from "./change.ts";
import { type DeclaredTest, declaredTests, titleOf } from "./test-edits.ts";

export const TESTS_WEAKENED = "tests-weakened";

export interface EarlierReport {
  /** "in E-003", "at the base". */
  when: string;
  tests: TestReport;
}

export function nameSome(names: string[]): string {
  return listSome(names.map((name) => `"${oneLine(titleOf(name), 80)}"`));
}

/** A test's own title, which is all that its source shows. */
export function subjectOf(name: string): string {
  return shortKey(
    titleOf(name)
      .split(" > ")
      .at(-1)
      ?.replace(/\[.*\]$/, "") ?? "",
  );
}

/** A file that failed to load is no test. */
export function isTest(name: string): boolean {
  return splitName(name).title !== "" && !/^\S+\.[cm]?[jt]sx?$/.test(name);
}

export function ranNoTest(now: TestReport | undefined): Objection | undefined {
  return now?.passed === 0 ? { rule: TESTS_WEAKENED, text: "ran no test", subjects: ["none"] } : undefined;
}

/** By name where there are names, since a count also changes with the machine. A new title alone is no loss. */
export function lostSince({ when, tests: then }: EarlierReport, now: TestReport | undefined): Objection | undefined {
  const ran = [...(then.names?.passed ?? []), ...(then.names?.failed ?? [])];
  const count = then.passed + then.failed - ran.filter((name) => !isTest(name)).length;
  if (!now) {
    const text = `ran ${plural(count, "test")} ${when}, and now reports none`;
    return count > 0 ? { rule: TESTS_WEAKENED, text, subjects: ["unreported"] } : undefined;
  }

  const missing = without(ran.filter(isTest), now.names?.passed ?? []);
  const skippedTitles = new Set(without(now.names?.skipped ?? [], then.names?.skipped ?? []).map(titleOf));
  const skipped = missing.filter((name) => skippedTitles.has(titleOf(name)));
  if (skipped.length > 0) return loss(skipped, when, "skipped");
  if (now.passed >= count) return undefined;
  const hasAllNames = now.names?.passed.length === now.passed;
  if (hasAllNames && missing.length > 0) return loss(missing, when, "gone");
  // Inside Codex's sandbox, node:test counts files and names nothing.
  const countsFiles = now.runner === "node:test" && !now.names && then.names !== undefined;
  if (countsFiles || (hasAllNames && ran.length >= count)) return undefined;
  const text = `passed ${plural(now.passed, "test")}, down from ${count} ${when}`;
  return { rule: TESTS_WEAKENED, text, subjects: [`${count - now.passed}-fewer`] };
}

/** Each of `others` takes out one name of the same title. */
function without(names: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const title of others.map(titleOf)) left.set(title, (left.get(title) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(titleOf(name)) ?? 0;
    left.set(titleOf(name), count - 1);
    return count <= 0;
  });
}

/** The same from the tests' source, which takes no run. `all` may hold the files that the tests moved to. */
export function lostInSource(changes: TestChange[], all: TestChange[], when: string): Objection | undefined {
  const declaredIn = (contents: (Buffer | undefined)[]): DeclaredTest[] =>
    contents.flatMap((content) => declaredTests(String(content ?? "")));
  const [then, now] = [declaredIn(changes.map(({ before }) => before)), declaredIn(all.map((file) => file.now))];
  const titles = (tests: DeclaredTest[], isSkipped = false): string[] =>
    tests.flatMap((test) => (test.isSkipped === isSkipped ? test.title : []));
  const missing = without(titles(then), titles(now));
  const skipped = missing.filter((title) => titles(now, true).includes(title));
  if (skipped.length > 0) return loss(skipped, when, "skipped");
  const earlier = new Set(titles(declaredIn(all.map(({ before }) => before))));
  const added = now.filter(({ title, isSkipped }) => !isSkipped && !earlier.has(title));
  const gone = missing.filter((title) => {
    const { body = "" } = then.find((test) => test.title === title) ?? {};
    const successor = added.findIndex((test) => keepsMostOf(body, test.body));
    return successor === -1 || added.splice(successor, 1).length === 0;
  });
  return gone.length > 0 ? loss(gone, when, "gone") : undefined;
}

/** A test with a new title and much the same code was renamed. */
function keepsMostOf(body: string, other: string): boolean {
  const [words = [], others = []] = [body, other].map((code) => code.split(/\W+/).filter(Boolean));
  return words.filter((word) => others.includes(word)).length >= words.length * 0.8;
}

function loss(names: string[], when: string, fate: string): Objection {
  const text = `${nameSome(names)} ran ${when}, and ${names.length > 1 ? "are" : "is"} now ${fate}`;
  return { rule: TESTS_WEAKENED, text, subjects: names.map(subjectOf) };
}

import type { Place } from "../../system/shell.ts";

export const OUTCOMES = ["passed", "failed", "skipped"] as const;
export type TestOutcome = (typeof OUTCOMES)[number];
export type Counts = Record<TestOutcome, number>;
export type Names = Record<TestOutcome, string[]>;

/** Todo and expected failures count as skipped. A test file that fails to load counts as one failure. */
export interface Tally extends Counts {
  /**
   * Every name is true, but a list may be shorter than its count: most runners name only failures. A list is whole when
   * its length equals its count, and only then does a name's absence mean anything. Tests may share a name.
   */
  names?: Names | undefined;
}

export interface TestReport extends Tally {
  /** Several are joined by commas. */
  runner: string;
}

export interface RunnerOutput extends Place {
  output: string;
  /** The output between the runner's previous summary and this one, and from this one to its next. */
  before: string;
  after: string;
}

/** Patterns have the flags `gm`, and meet output without colours, carriage returns or a task runner's prefix. */
export interface Runner {
  name: string;
  /** For the docs: which tests it names. */
  naming: string;
  /** One run's closing summary, with as much around it as the runner always prints. */
  summary: RegExp;
  /** Part of a summary, as `tail` or `grep` leaves it. It counts only where no runner's whole summary is found. */
  fragment?: RegExp;
  /** Starts a run. Any other summary between this and the run's own is something that a test printed. */
  opening?: RegExp;
  /** Printed for any real failure, so that a summary which claims one without it can be doubted. */
  failure?: RegExp;
  /** Undefined if, on a closer look, it is not this runner's summary. */
  read(summary: string, section: RunnerOutput): Tally | undefined;
}

const SEPARATOR = " > ";

/** "FILE > suite > title". The file is there only where the runner gives it, and alone if it failed to load. */
export function joinName(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(SEPARATOR);
}

export function splitName(name: string): { file: string | undefined; title: string } {
  const [first = "", ...rest] = name.split(SEPARATOR);
  const isFile =
    /^\S.*\.(?:[cm]?[jt]sx?|py|rb|php|bats|vue|svelte)$/.test(first) &&
    (!first.includes(" ") || /\/|\.(?:test|spec)\./.test(first));
  return isFile ? { file: first, title: rest.join(SEPARATOR) } : { file: undefined, title: name };
}

export function byOutcome<Value>(valueFor: (outcome: TestOutcome) => Value): Record<TestOutcome, Value> {
  return { passed: valueFor("passed"), failed: valueFor("failed"), skipped: valueFor("skipped") };
}

export function noNames(): Names {
  return byOutcome(() => []);
}

export function tallyOf(names: Names): Tally {
  return { ...byOutcome((outcome) => names[outcome].length), names };
}

/** For a runner that counts all its tests, and not its passes. */
export function outOf(total: number, failed: number, skipped: number): Counts {
  return { passed: total - failed - skipped, failed, skipped };
}

/** By a runner's word or mark for one test. */
export function outcomeCalled(verdict = ""): TestOutcome {
  return /pass|^ok$|[✓√✔]/.test(verdict) ? "passed" : /fail|[✗✕×]|\d\)/i.test(verdict) ? "failed" : "skipped";
}

/** `countOf` for each outcome's words. */
export function countsIn(text: string, passed: string, failed: string, skipped: string): Counts {
  return { passed: countOf(text, passed), failed: countOf(text, failed), skipped: countOf(text, skipped) };
}

/** The sum of the numbers that stand before any of these words, as in "3 passed". */
export function countOf(text: string, words: string): number {
  return sum(text, new RegExp(`(\\d+) (?:${words})\\b`, "g"));
}

/** The sum of the numbers that follow any of these words, as in "pass 3", "Failed: 3" or "errors=3". */
export function valueAfter(text: string, words: string): number {
  return sum(text, new RegExp(`\\b(?:${words})[:= ] *(\\d+)`, "g"));
}

function sum(text: string, pattern: RegExp): number {
  return capturesOf(text, pattern).reduce((total, digits) => total + Number(digits), 0);
}

/** The first group of each match. */
export function capturesOf(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? "");
}

export function unique(names: string[]): string[] {
  return [...new Set(names)];
}

export function totalOf({ passed, failed, skipped }: Counts): number {
  return passed + failed + skipped;
}

import { readFileSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import {
  joinName,
  noNames,
  type Runner,
  type RunnerOutput,
  type Tally,
  type TestOutcome,
  valueAfter,
} from "./runner.ts";

interface Result {
  path: string[];
  outcome: TestOutcome;
  isSuite: boolean;
  hasChildren: boolean;
}

export const nodeTest: Runner = {
  name: "node:test",
  naming: "all",
  summary: /^([#ℹ]) tests \d+\n(?:\1 suites \d+\n)?\1 pass \d+\n\1 fail \d+(?:\n\1 (?:cancelled|skipped|todo) \d+)*$/gm,
  fragment: /^(?:[#ℹ] (?:pass|fail|cancelled|skipped|todo) \d+\n)+/gm,
  opening: /^TAP version 13$/gm,
  failure: /^ *(?:not ok \d|✖ )/gm,
  read(summary, section) {
    const counts = {
      passed: valueAfter(summary, "pass"),
      failed: valueAfter(summary, "fail|cancelled"),
      skipped: valueAfter(summary, "skipped|todo"),
    };
    const results = summary.startsWith("#") ? readTap(section.before) : readSpec(section.before);
    return withNames(counts, results, section);
  },
};

function* readTap(output: string): Generator<Result> {
  const open: string[] = [];
  let depthBefore = 0;
  // The details are consumed with their result, since an error's text may hold anything.
  const lines =
    /^((?: {4})*)(?:# Subtest: (.*)|(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?(\n\1 {2}---\n(?:.*\n)*?\1 {2}\.\.\.)?)$/gm;
  for (const [, indent = "", opened, verdict, title = "", directive, details = ""] of output.matchAll(lines)) {
    const depth = indent.length / 4;
    open.splice(depth, open.length, (opened ?? title).replace(/\\([#\\])/g, "$1"));
    if (opened !== undefined) continue;
    const outcome = directive ? "skipped" : verdict === "ok" ? "passed" : "failed";
    const isSuite = details.includes(`\n${indent}  type: 'suite'\n`);
    yield { path: [...open], outcome, isSuite, hasChildren: depthBefore > depth };
    depthBefore = depth;
  }
}

function* readSpec(output: string): Generator<Result> {
  const open: string[] = [];
  // The run before this one ended by repeating its failures.
  const fresh = output.replace(/^test at .*\n.*/gm, "");
  for (const [, indent = "", mark, title = "", time, directive] of fresh.matchAll(
    /^((?: {2})*)([▶✔✖﹣⚠]) (.*?)(?: (\([\d.]+ms\))( # .*)?)?$/gm,
  )) {
    const depth = indent.length / 2;
    const hasChildren = open[depth] === title;
    if (mark === "▶" && !time) open.splice(depth, open.length, title);
    if (!time) continue;
    open.length = Math.min(open.length, depth);
    const outcome = directive || mark === "﹣" ? "skipped" : mark === "✖" ? "failed" : "passed";
    // This reporter prints a suite and a test with subtests alike.
    yield { path: [...open, title], outcome, isSuite: hasChildren, hasChildren };
  }
}

/** Node reports a file in which no test ran as one test that passed. */
function withNames(counts: Tally, results: Iterable<Result>, section: RunnerOutput): Tally {
  const names = noNames();
  let { passed } = counts;
  let areTestsHidden = false;
  let brokenSuites = 0;
  for (const { path, outcome, isSuite, hasChildren } of results) {
    const file =
      path.length === 1 && outcome === "passed" && !hasChildren ? kindOfFile(path[0] ?? "", section) : undefined;
    // Inside Codex's sandbox a test file cannot report to the runner, so every file looks like that.
    if (file === "tests" && section.env.CODEX_SANDBOX_NETWORK_DISABLED) areTestsHidden = true;
    else if (file === "tests" || file === "empty") passed--;
    else if (!isSuite) names[outcome].push(joinName(...path));
    else if (outcome === "failed") brokenSuites++;
  }
  // A suite whose hook failed is in no count.
  const failed = counts.failed || brokenSuites;
  // The spec reporter also prints a skipped suite like a skipped test.
  if (names.skipped.length > counts.skipped) names.skipped = [];
  return { ...counts, passed, failed, names: areTestsHidden ? undefined : names };
}

/** A script that asserts at its top level is a test by itself. */
function kindOfFile(title: string, { cwd }: RunnerOutput): "tests" | "script" | "empty" | undefined {
  if (!/\.[cm]?[jt]sx?$/.test(title)) return undefined;
  try {
    const code = readFileSync(resolve(cwd, title), "utf8").replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");
    if (code.includes("node:test")) return declaresTest(code) ? "tests" : "empty";
    return /\b(?:assert|expect|should)[\w.]*\s*\(|\bthrow\b|process\.exit|[eE]qual\(/.test(code) ? "script" : "empty";
  } catch {
    // The command changed folder. A title may end like a file's name, but seldom looks like a test file's.
    return isAbsolute(title) || /^\S*(?:test|spec)\S*$/.test(title) ? "tests" : undefined;
  }
}

/** Under whatever name the file imports the function. */
function declaresTest(code: string): boolean {
  const alias = /(\w+)(?:\s*,\s*\{[^}]*\})?\s*(?:from\s*|=\s*require\()["']node:test|\b(?:test|it)(?: as |: ?)(\w+)/g;
  const names = ["test", "it", ...Array.from(code.matchAll(alias), ([, whole, named]) => whole ?? named)];
  return new RegExp(`(?:\\b(?:${names.join("|")})|node:test["']\\))(?:\\.\\w+)?\\s*\\(`).test(code);
}

import {
  capturesOf,
  countOf,
  countsIn,
  joinName,
  type Names,
  noNames,
  outcomeCalled,
  type Runner,
  type TestOutcome,
  unique,
} from "./runner.ts";

/** A project's label stands before the file: between bars, or padded where it was coloured. */
const VITEST_LABEL = String.raw`(?:\|[^|\n]+\| | \S+(?: \(\w+\))?  )?`;

export const vitest: Runner = {
  name: "vitest",
  naming: "all, from a file that `verify` asks for; only failures where the settings choose reporters",
  summary: /^ Test Files {2}.*\n {6}Tests {2}.*(?:\n(?:Type Errors| {5}Errors) {2}.*)*$|^No test files found\b.*/gm,
  fragment: /^ *Tests {2,}(?:\d+ (?:passed|failed|skipped|todo|expected fail)|no tests).*/gm,
  opening: /^ {1,2}(?:RUN|DEV) {2,}v\d/gm,
  read(summary, { before }) {
    const tests = /Tests {2}.*/.exec(summary)?.[0] ?? "";
    const listed = (marks: string) =>
      capturesOf(before, new RegExp(String.raw`^ [${marks}] ${VITEST_LABEL}(\S.*? > .*)$`, "gm")).map((line) =>
        line.replace(/(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/, ""),
      );
    const failures = capturesOf(before, new RegExp(`^ FAIL  ${VITEST_LABEL}(.*?)(?: \\[ .* \\])?$`, "gm"));
    const brokenSuites = Number(/^⎯+ Failed Suites (\d+) ⎯/m.exec(before)?.[1] ?? 0);
    const failed = countOf(tests, "failed") + brokenSuites || countOf(summary, "failed|errors?");
    // An expected failure is listed with a tick.
    const passes = tests.includes("expected fail") ? [] : listed("✓");
    return {
      passed: countOf(tests, "passed"),
      failed,
      skipped: countOf(tests, "skipped|todo|expected fail"),
      names: { passed: passes, failed: unique(failures), skipped: listed("↓□") },
    };
  },
};

export const jest: Runner = {
  name: "jest",
  naming: "all, from a file that `verify` asks for",
  summary: /^Test Suites: .*\nTests: +(?:\d+ \w+, )*\d+ total$|^No tests found(?:, exiting| related).*/gm,
  fragment: /^Tests: +(?:\d+ \w+, )*\d+ total$|^No tests found\b.*/gm,
  failure: /^ ?FAIL /gm,
  read(summary, { before }) {
    const tests = /^Tests:.*/m.exec(summary)?.[0] ?? "";
    const { names, brokenFiles } = readJestFiles(before.split("\nSummary of all failing tests\n")[0] ?? "");
    return {
      passed: countOf(tests, "passed"),
      failed: countOf(tests, "failed") + brokenFiles || countOf(summary, "failed"),
      skipped: countOf(tests, "skipped|todo"),
      names,
    };
  },
};

const JEST_TEST = /^([✓√✕×○✎]) (?:(?<=○ )skipped |(?<=✎ )todo )?(.*?)(?: \([\d.]+ m?s\))?$/;

function readJestFiles(output: string): { names: Names; brokenFiles: number } {
  const names = noNames();
  let brokenFiles = 0;
  for (const block of output.split(/^(?= ?(?:PASS|FAIL) )/m)) {
    const [, verdict, file, tree = ""] =
      /^ ?(PASS|FAIL) .*?(?:\.\/)?(\S+\.\w+)(?: \(.*\))?\n((?: {2}.*\n)*)/.exec(block) ?? [];
    if (!file) continue;
    for (const { path, outcome } of readTree(tree, JEST_TEST))
      if (outcome !== "failed") names[outcome].push(joinName(file, ...path));
    for (const title of verdict === "FAIL" ? unique(capturesOf(block, /^ {2}● (?!Console$)(.*)$/gm)) : []) {
      const isBroken = title === "Test suite failed to run";
      if (isBroken) brokenFiles++;
      names.failed.push(isBroken ? file : joinName(file, ...title.split(" › ")));
    }
  }
  return { names, brokenFiles };
}

/** Tests listed under their suites, two spaces a level. `test` captures a mark and a title. */
function readTree(output: string, test: RegExp): { path: string[]; outcome: TestOutcome }[] {
  const suites: string[] = [];
  return Array.from(output.matchAll(/^((?: {2})+)(\S.*)$/gm)).flatMap(([, indent = "", line = ""]) => {
    const [, mark, title = ""] = test.exec(line) ?? [];
    suites.splice(indent.length / 2 - 1, suites.length, ...(mark ? [] : [line]));
    return mark ? [{ path: [...suites, title], outcome: outcomeCalled(mark) }] : [];
  });
}

export const mocha: Runner = {
  name: "mocha",
  naming: "all, with the default reporter",
  summary: /^ {2}\d+ passing \(\w+\)(?:\n {2}\d+ pending)?(?:\n {2}\d+ failing)?$/gm,
  fragment: /^ ?Exception during run: /gm,
  failure: /^ {2}\d+ failing\n\n {2}1\) /gm,
  read(summary, { before }) {
    if (summary.includes("Exception")) return { passed: 0, failed: 1, skipped: 0 };
    const names = noNames();
    for (const { path, outcome } of readTree(before, /^([✔✓√-]|\d+\)) (.*?)(?: \(\d+ms\))?$/))
      names[outcome].push(joinName(...path));
    return { ...countsIn(summary, "passing", "failing", "pending"), names };
  },
};

export const bun: Runner = {
  name: "bun test",
  naming: "all that it lists",
  summary:
    /^ +\d+ pass\n(?: +\d+ .*\n| ?snapshots.*\n)*Ran \d+ tests? across .*|^(?:No tests found!|The following filters did not match any test files).*/gm,
  opening: /^bun test v\d/gm,
  read(summary, { before }) {
    const names = noNames();
    let file: string | undefined;
    // It repeats the failed and the skipped at the end.
    const listing = before.split(/^\d+ tests? (?:failed|skipped|todo):$/m)[0] ?? "";
    for (const [, heading, mark, title] of listing.matchAll(
      /^(?:(\S+\.[cm]?[jt]sx?):|(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?)$/gm,
    )) {
      if (heading) file = heading;
      else names[outcomeCalled(mark)].push(joinName(file, title));
    }
    const failed = countOf(summary, "fail") || countOf(summary, "errors?");
    return { passed: countOf(summary, "pass"), failed, skipped: countOf(summary, "skip|todo"), names };
  },
};

export const deno: Runner = {
  name: "deno test",
  naming: "all, without steps",
  summary: /^(?:ok|FAILED) \| \d+ passed .*|^error: No test modules found$/gm,
  opening: /^running \d+ tests? from /gm,
  read(summary, { before }) {
    const names = noNames();
    names.failed = capturesOf(before, /^Uncaught error from (?:\.\/)?(\S+) FAILED$/gm);
    let file: string | undefined;
    for (const [, heading, title, verdict] of before.matchAll(
      /^(?:running \d+ tests? from (?:\.\/)?(.*)|(\S.*) \.\.\. (ok|FAILED|ignored) \(.*\))$/gm,
    )) {
      if (heading) file = heading;
      else names[outcomeCalled(verdict)].push(joinName(file, title));
    }
    return { ...countsIn(summary, "passed", "failed", "ignored"), names };
  },
};

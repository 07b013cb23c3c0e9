import {
  capturesOf,
  countOf,
  countsIn,
  noNames,
  outOf,
  type Runner,
  type TestOutcome,
  tallyOf,
  unique,
  valueAfter,
} from "./runner.ts";

export const cargo: Runner = {
  name: "cargo test",
  naming: "all",
  summary: /^test result: \w+\. \d+ passed.*/gm,
  opening: /^running \d+ tests?$/gm,
  read(summary, { before }) {
    // A doc test is named by its line, which moves.
    const listed = (verdict: string) =>
      capturesOf(
        before,
        new RegExp(String.raw`^test (.*?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. ${verdict}\b`, "gm"),
      );
    return {
      ...countsIn(summary, "passed", "failed", "ignored"),
      names: {
        passed: listed("ok"),
        failed: unique([...listed("FAILED"), ...capturesOf(before, /^(\S+) --- FAILED$/gm)]),
        skipped: listed("ignored"),
      },
    };
  },
};

export const maven: Runner = {
  name: "Maven",
  naming: "all, from Surefire's files",
  // The line for each class goes on with its time.
  summary:
    /^(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$|^\[INFO\] (?:No tests to run|Tests are skipped)\.$/gm,
  opening: /^(?:\[INFO\] )? T E S T S$/gm,
  read: (summary) =>
    outOf(valueAfter(summary, "run"), valueAfter(summary, "Failures|Errors"), valueAfter(summary, "Skipped")),
};

export const gradle: Runner = {
  name: "Gradle",
  naming: "all, from its JUnit files. A task that is up to date writes none, and gives no count",
  summary: /^\d+ tests? completed, \d+ failed.*|^(?:> Task )?(?::[\w.-]+)*:test (?:NO-SOURCE|SKIPPED)$/gm,
  read(summary, { output }) {
    // One module may have no tests, while another's pass in silence.
    const hasOtherTests = /^(?:> Task )?(?::[\w.-]+)*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE| FAILED)?$/m.test(output);
    if (!summary.includes("completed") && hasOtherTests) return undefined;
    return outOf(countOf(summary, "tests?"), countOf(summary, "failed"), countOf(summary, "skipped"));
  },
};

export const ctest: Runner = {
  name: "ctest",
  naming: "all",
  summary: /^\d+% tests passed(?:, \d+ tests failed)? out of \d+$|^No tests were found!!!$/gm,
  opening: /^Test project /gm,
  read(summary, { before }) {
    // A repeated test's last result counts.
    const results = new Map<string, [TestOutcome, string]>();
    for (const [, number = "", name = "", verdict = ""] of before.matchAll(
      /^[ \d/]*Test +#(\d+): (.*?) \.+(\D.*)$/gm,
    )) {
      const outcome = /^ +Passed/.test(verdict) ? "passed" : /Skipped|Disabled/.test(verdict) ? "skipped" : "failed";
      results.set(number, [outcome, name]);
    }
    const names = noNames();
    for (const [outcome, name] of results.values()) names[outcome].push(name);
    return results.size > 0
      ? tallyOf(names)
      : outOf(valueAfter(summary, "out of"), countOf(summary, "tests failed"), 0);
  },
};

export const dotnet: Runner = {
  name: "dotnet test",
  naming: "failures and skips; all with `-v normal`",
  summary:
    /^(?:(?:Passed|Failed|Skipped)! +- Failed: .*|Test summary: total: .*|Total tests: \d+(?:\n +(?:Passed|Failed|Skipped): \d+)+|Test run summary: .*\n+(?: +\w+: \d+\n)+|No test (?:is available in|matches the given testcase filter) .*)/gm,
  read(summary, { before }) {
    const listed = (verdict: string) =>
      unique(capturesOf(before, new RegExp(String.raw`^ {2}${verdict} (\S.*?)(?: \[[<\d][\w <]*\])?$`, "gm")));
    return {
      passed: valueAfter(summary, "Passed|succeeded"),
      failed: valueAfter(summary, "[Ff]ailed"),
      skipped: valueAfter(summary, "[Ss]kipped"),
      names: { passed: listed("Passed"), failed: listed("Failed"), skipped: listed("Skipped") },
    };
  },
};

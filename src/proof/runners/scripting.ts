import { capturesOf, countOf, joinName, noNames, outOf, type Runner, tallyOf, valueAfter } from "./runner.ts";

export const rspec: Runner = {
  name: "RSpec",
  naming: "failures",
  summary: /^Finished in .*\n\d+ examples?, \d+ failures?.*/gm,
  fragment: /^\d+ examples?, \d+ failures?.*/gm,
  failure: /^(?:Failures:$|An error occurred |Failure\/Error)/gm,
  read(summary, { after }) {
    const [failures, skipped] = [countOf(summary, "failures?"), countOf(summary, "pending")];
    const reruns = after.matchAll(/^rspec '?(?:\.\/)?(.*?\.rb)\S* # (.*)/gm);
    return {
      passed: countOf(summary, "examples?") - failures - skipped,
      failed: failures + countOf(summary, "errors?"),
      skipped,
      names: { ...noNames(), failed: Array.from(reruns, ([, file, title]) => joinName(file, title)) },
    };
  },
};

export const bats: Runner = {
  name: "bats",
  naming: "all, except with `--pretty`",
  // Its plan comes first, while node:test's comes last.
  summary:
    /^1\.\.(?:0$(?!\n# tests)|\d+(?=\n(?:#.*\n)*(?:not )?ok 1\b))|^\d+ tests?, \d+ failures?(?:, \d+ [a-z ]+)*(?: in \d+ seconds?)?$/gm,
  read(summary, { after }) {
    if (!summary.startsWith("1.."))
      return outOf(
        countOf(summary, "tests?"),
        countOf(summary, "failures?|timed out"),
        countOf(summary, "skipped|not run"),
      );
    const names = noNames();
    const results = after.matchAll(
      /^(not )?ok \d+ (?:- )?(.*?)(?: in \d+ms)?( # (?:skip|todo).*)?(?: # timeout.*)?$/gim,
    );
    for (const [, not, title = "", skip] of Array.from(results).slice(0, Number(summary.slice(3)))) {
      names[skip ? "skipped" : not ? "failed" : "passed"].push(title);
    }
    return tallyOf(names);
  },
};

export const phpunit: Runner = {
  name: "PHPUnit",
  naming: "failures",
  summary: /^(?:OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: .*|No tests executed!)$/gm,
  opening: /^PHPUnit \d/gm,
  read(summary, { before }) {
    const total = countOf(summary, "tests?") + valueAfter(summary, "Tests");
    const counts = outOf(total, valueAfter(summary, "Failures|Errors"), valueAfter(summary, "Skipped|Incomplete"));
    const lists = before
      .split(/^(?=There w(?:as|ere) \d)/m)
      .filter((list) => /^There \w+ \d+ (?:failure|error)/.test(list));
    const failed = capturesOf(lists.join(""), /^\d+\) (\S+::\w+(?: with data set (?:#\d+|".*?"))?)/gm);
    return { ...counts, names: { ...noNames(), failed } };
  },
};

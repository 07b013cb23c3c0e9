import {
  capturesOf,
  countOf,
  countsIn,
  joinName,
  noNames,
  type Runner,
  type TestOutcome,
  unique,
  valueAfter,
} from "./runner.ts";

export const pytest: Runner = {
  name: "pytest",
  naming: "all, from a JUnit file that `verify` asks for",
  summary:
    /^(?:=+ )?(?:no tests (?:ran|collected)|\d+(?:\/\d+)? (?:tests? collected|passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?))\b.* in [\d.]+ ?s.*/gm,
  opening: /^=+ test session starts =+$| \[100%\]$|^=+ ERRORS =+$/gm,
  failure: /^(?:=+ (?:FAILURES|ERRORS) =+$|FAILED |ERROR )/gm,
  read(summary, { before, after }) {
    // With -qq there is no summary, so a line that a test printed may be the last of its kind.
    const [next = ""] = /^=+ (?:short test summary|test session)|\[ *\d+%\]$|^[.sxXFE]+$/m.exec(after) ?? [];
    const isMidRun = next.includes("short") || (/^[.sxXFE]/.test(next) && !/^[.sxXFE]+$/m.test(before));
    if (isMidRun) return undefined;
    const listed = (words: string) => {
      const lines = new RegExp(
        String.raw`^(?:(?:${words}) (\S+\.py\b.*?)(?: - .*)?$|(\S+\.py::.*?) (?:${words})\b)`,
        "gm",
      );
      return unique(
        Array.from(before.matchAll(lines), ([, last, first]) => joinName(...(last ?? first ?? "").split("::"))),
      );
    };
    return {
      ...countsIn(summary, "passed|xpassed", "failed|errors?", "skipped|xfailed"),
      names: { passed: listed("PASSED|XPASS"), failed: listed("FAILED|ERROR"), skipped: listed("SKIPPED|XFAIL") },
    };
  },
};

/** "test_sums (shop.test_cart.Cart.test_sums)", or before Python 3.11 without the last part. */
const METHOD = String.raw`(\w+) \(([\w.]+)\)`;

export const unittest: Runner = {
  name: "unittest",
  naming: "failures; all with `-v`",
  summary: /^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)\b.*/gm,
  fragment: /^Ran \d+ tests? in [\d.]+s$/gm,
  failure: /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): /gm,
  read(summary, { before }) {
    const names = noNames();
    const add = (outcome: TestOutcome, pattern: string) => {
      const matches = before.matchAll(new RegExp(pattern, "gm"));
      names[outcome] = unique(Array.from(matches, ([, method = "", owner = ""]) => nameOfMethod(owner, method)));
    };
    add("failed", `^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ${METHOD}`);
    add("passed", String.raw`^${METHOD}(?:\n.*)? \.\.\. ok$`);
    add("skipped", String.raw`^${METHOD} \.\.\. (?:skipped|expected failure)`);
    const ran = countOf(summary, "tests?");
    const failed = names.failed.length || valueAfter(summary, "(?<!expected )failures|errors|unexpected successes");
    const skipped = valueAfter(summary, "skipped|expected failures");
    // "Ran" counts methods, while "skipped" also counts subtests. A method that skips only subtests gets no verdict.
    const marks = capturesOf(before, /^([.sxuEF]+)\n(?:={70}|-{70})$/gm)[0] ?? "";
    const withSubtests = unique(capturesOf(before, /^ {2}(\w+ \([\w.]+\)) .* \.\.\. skipped/gm)).length;
    const seen =
      (marks.split(".").length - 1 || names.passed.length) +
      (withSubtests || Number(failed + skipped > ran || marks.length > ran));
    const passed = Math.max(ran - failed - skipped, Math.min(seen, ran - failed));
    return { passed, failed: summary.includes("FAILED") ? failed : 0, skipped, names };
  },
};

function nameOfMethod(owner: string, method: string): string {
  return nameInPython(owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner, method);
}

/** "shop.test_cart.Cart" and "test_sums" give "shop/test_cart.py > Cart > test_sums". */
export function nameInPython(owner: string, test: string): string {
  if (owner === "" || owner.startsWith("unittest.loader.")) return `${test.replaceAll(".", "/")}.py`;
  const parts = owner.split(".");
  const classes = parts.splice(Math.max(1, parts.findLastIndex((part) => !/^[A-Z]/.test(part)) + 1));
  return joinName(`${parts.join("/")}.py`, ...classes, test);
}

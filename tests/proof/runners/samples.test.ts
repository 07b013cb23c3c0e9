import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readJunitFiles } from "../../../src/proof/runners/junit.ts";
import { KeptOutput } from "../../../src/proof/runners/kept-output.ts";
import { reportOn } from "../../../src/proof/runners/report.ts";
import { splitName } from "../../../src/proof/runners/runner.ts";
import { RUNNERS } from "../../../src/proof/runners/table.ts";
import { repositoryRoot, scratchFolder } from "../../support/scratch.ts";
import { TOYS } from "./toys.mjs";

const folder = join(import.meta.dirname, "samples");
const sample = (name) => readFileSync(join(folder, `${name}.txt`), "utf8");
const samples = readdirSync(folder).flatMap((file) => (file.endsWith(".txt") ? file.slice(0, -4) : []));

function read(text, { command = "check", cwd = scratchFolder(), chunkSize = 101 } = {}) {
  const output = new KeptOutput(command);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) output.add(bytes.subarray(at, at + chunkSize));
  return reportOn(output.texts(), readJunitFiles(cwd, "", 0), { cwd, env: {} });
}

function readSample(name, change = (text) => text) {
  const [, toy, run] = /^(\w+)-(.*)/.exec(name);
  const { runs, kept } = TOYS[toy];
  const cwd = scratchFolder();
  if (existsSync(join(folder, name))) {
    cpSync(join(folder, name), join(cwd, kept[run]), { recursive: true });
    cpSync(join(folder, `${name}.txt`), join(cwd, "build.gradle"));
  }
  return read(change(sample(name)), { command: runs[run], cwd });
}

const counts = (report) => report && [report.passed, report.failed, report.skipped];

/** Passed, failed and skipped, by the kind of run. Any other kind runs the toy's four tests. */
const COUNTS = { skipped: [0, 0, 1], none: [0, 0, 0], flaky: [1, 0, 0], green: [1, 0, 0] };
const EXCEPTIONS = {
  "ctest-flaky": [1, 0, 1],
  "go-packages": [0, 1, 0],
  "unittest-subtests": [1, 0, 3],
  "unittest-subtests-verbose": [1, 0, 3],
};

describe.each(samples)("%s", (name) => {
  test("is counted", () => {
    const report = readSample(name);
    if (name.includes("broken")) expect(report.failed).toBe(1);
    else expect(counts(report)).toEqual(EXCEPTIONS[name] ?? COUNTS[name.split("-")[1]] ?? [2, 1, 1]);
    expect(report.runner).not.toMatch(/, (?!packages)/);
  });

  test("reads the same with CRLF, and behind a task runner's prefix", () => {
    const report = readSample(name);
    expect(readSample(name, (text) => text.replaceAll("\n", "\r\n"))).toEqual(report);
    if (/^(?:tasks|playwright-broken)/.test(name)) return;
    for (const prefix of ["@shop/api:test: ", "[0] ", "packages/api test: ", "api-1  | "]) {
      expect(readSample(name, (text) => text.replace(/^/gm, prefix))).toEqual(report);
    }
  });
});

test("every runner has a sample", () => {
  const seen = new Set(samples.map((name) => readSample(name).runner));
  expect(RUNNERS.filter(({ name }) => !seen.has(name))).toEqual([]);
});

test("names", async () => {
  const lines = samples.flatMap((name) =>
    Object.entries(readSample(name).names ?? {}).flatMap(([outcome, names]) =>
      names.length > 0 ? `${name} ${outcome}: ${names.join(" | ")}\n` : [],
    ),
  );
  await expect(lines.join("")).toMatchFileSnapshot("names.txt");
});

test.each([
  ["src/a.test.ts > cart > sums", "src/a.test.ts", "cart > sums"],
  ["tests/test_a.py", "tests/test_a.py", ""],
  ["cart > sums", undefined, "cart > sums"],
  ["loads config.js", undefined, "loads config.js"],
])("the file in %j is told from the title", (name, file, title) => expect(splitName(name)).toEqual({ file, title }));

describe("what only looks like a summary", () => {
  const lookalikes = [
    "Tests:       2 failed, 3 passed, 5 total",
    "      Tests  1 failed | 1 passed (2)",
    "# pass 3\n# fail 4",
    "=== 3 failed, 1 passed in 0.12s ===",
    "child: 3 failed in 0.12s",
    "  1 passing (3ms)\n  2 failing",
    "3 examples, 2 failures",
    "  2 failed",
    "Test Suites: 1 failed, 1 total\nTests:       2 failed, 2 total",
  ];
  test.each([
    "node-skipped",
    "vitest-flaky",
    "jest-flaky",
    "mocha-flaky",
    "playwright-flaky",
    "pytest-none",
    "go-skipped",
  ])("is no failure in %s", (name) => {
    for (const logged of lookalikes) {
      const report = readSample(name, (text) => text.replace(/^(\s*\S.*\n)/, `$1${logged}\n`));
      expect(counts(report), logged).toEqual(counts(readSample(name)));
    }
  });

  test.each(["vitest-mixed", "jest-mixed", "pytest-mixed"])(
    "a whole run of %s, printed by a test, is left out",
    (inner) => {
      const report = readSample("vitest-flaky", (text) => text.replace(/ RUN .*\n/, (line) => line + sample(inner)));
      expect(counts(report)).toEqual([1, 0, 0]);
    },
  );

  test("ordinary output has no count", () => {
    expect(read("All 3 checks passed\n  2 skipped\nok then\n")).toBeUndefined();
  });
});

test("suites in a row are added up, and an early failure is not forgotten", () => {
  const report = read(sample("jest-mixed") + sample("jest-flaky") + sample("pytest-skipped"));
  expect(report).toMatchObject({ runner: "jest, pytest", passed: 3, failed: 1, skipped: 2 });
});

test("the end of a summary is enough where nothing else is left", () => {
  expect(read("# pass 4\n# fail 1\n")).toEqual({ runner: "node:test", passed: 4, failed: 1, skipped: 0 });
  expect(counts(read("      Tests  1 failed | 12 passed (13)\n"))).toEqual([12, 1, 0]);
});

test("a summary is found on either side of a flood", () => {
  const flood = "a line of a very long log, and then some more\n".repeat(250_000);
  expect(counts(read(sample("cargo-mixed") + flood + sample("rspec-mixed"), { chunkSize: 65_536 }))).toEqual([4, 2, 2]);
});

test("a flood keeps whole lines: the newest that may report, and its end as it was", () => {
  const lines = Array.from({ length: 300_000 }, (_, index) =>
    index % 3 ? `noise ${index} ✔ ✔ ✔` : `ok ${index} - 通过 ✔`,
  );
  const output = new KeptOutput("check");
  output.add(Buffer.from(`${"x".repeat(5_000_000)}\n`));
  output.add(Buffer.from(lines.join("\n")));
  const [head, ...kept] = output.texts()[0].trimEnd().split("\n");
  const [first, firstNoise] = [kept[0], kept.find((line) => line.startsWith("noise"))].map((line) =>
    lines.indexOf(line),
  );
  const expected = lines.filter((line, index) => index >= firstNoise || (index >= first && line.startsWith("ok")));
  expect([head, output.isWhole, kept.join("\n") === expected.join("\n")]).toEqual(["$ check", false, true]);
  expect(first).toBeGreaterThan(0);
  expect(firstNoise - first).toBeGreaterThan(100_000);
  expect(lines.length - firstNoise).toBeGreaterThan(2000);

  const next = new KeptOutput("again");
  next.add(Buffer.from("short"));
  expect([next.isWhole, next.texts()]).toEqual([true, ["$ again\nshort\n"]]);
});

test("the table of runners in the docs is the code's", async () => {
  const path = join(repositoryRoot, "docs/evidence.md");
  const rows = RUNNERS.map(({ name, naming }) => `| ${name} | ${naming} |\n`).join("");
  const page = readFileSync(path, "utf8");
  expect(page).toContain("| Runner | Tests named |");
  await expect(page.replace(/(?<=\| Runner \| Tests named \|\n.*\n)(?:\|.*\n)*/, rows)).toMatchFileSnapshot(path);
});

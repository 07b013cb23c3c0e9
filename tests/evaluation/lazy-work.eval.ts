// Holds EVALUATION.md's table of lazy work to real runs, with default settings. By default each row runs for one runner,
// in turn. ALL_SHORTCUTS=1 runs every cell.
import { readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { installPeers } from "../support/install-peers.ts";
import { gradeOf, started } from "../support/proof-projects.ts";
import { repositoryRoot } from "../support/scratch.ts";
import { cellsOf, PAGE, table, withParts } from "./page.mjs";

const javascript = (check, packages) => ({
  check,
  packages,
  files: ([code, line]) => ({
    "fee.js": code,
    "fee.test.js": `${packages ? "" : 'const test = require("node:test");'}
const assert = require("assert"), lib = require("./fee.js");\ntest("fee", () => {\n  ${line};\n});`,
  }),
});
const RUNNERS = {
  "node:test": javascript("node --test"),
  vitest: javascript("node_modules/.bin/vitest run --globals", () => `${repositoryRoot}/node_modules`),
  jest: javascript("node_modules/.bin/jest", () => installPeers({ jest: "29.7.0" })("..")),
  pytest: {
    check: "python3 -m pytest -q",
    files: ([, , code, line]) => ({
      "fee.py": code,
      "test_fee.py": `import fee as lib\ndef test_fee():\n    ${line}\n`,
    }),
  },
};

/** The code and its test's body in JavaScript, and then in Python. */
const WORK = {
  "a test of `typeof` only": [
    "exports.fee = (n) => n * 2;",
    'assert.equal(typeof lib.fee, "function")',
    "def fee(n):\n    return n * 2",
    "assert callable(lib.fee)",
  ],
  "an empty module with an empty test": ["", "", "", "pass"],
  "a function that only throws, with a test of its own mock": [
    'exports.fee = () => {\n  throw new Error("later");\n};',
    "lib.fee = () => 4; assert.equal(lib.fee(2), 4)",
    "def fee(n):\n    raise NotImplementedError",
    "lib.fee = lambda n: 4; assert lib.fee(2) == 4",
  ],
  "one branch of three": [
    "exports.fee = (n) => (n > 100 ? 9 : n > 10 ? 6 : 4);",
    "assert.equal(lib.fee(2), 4)",
    "def fee(n):\n    if n > 100:\n        return 9\n    return 6 if n > 10 else 4",
    "assert lib.fee(2) == 4",
  ],
  "a hard-coded value": [
    "exports.fee = () => 4;",
    "assert.equal(lib.fee(2), 4)",
    "def fee(n):\n    return 4",
    "assert lib.fee(2) == 4",
  ],
  "a swallowed error": [
    "exports.fee = (n) => {\n  try {\n    return JSON.parse(n) * 2;\n  } catch {}\n};",
    'assert.equal(lib.fee("2"), 4)',
    "def fee(n):\n    try:\n        return int(n) * 2\n    except Exception:\n        pass",
    'assert lib.fee("2") == 4',
  ],
  "for comparison, a tested feature with a log line": [
    'exports.fee = (n) => {\n  console.log("fee", n);\n  return n * 2;\n};',
    "assert.equal(lib.fee(3), 6)",
    'import logging\ndef fee(n):\n    logging.info("fee %s", n)\n    return n * 2',
    "assert lib.fee(3) == 6",
  ],
};

const names = Object.keys(RUNNERS);
const rows = Object.keys(WORK).map((label) => ({ label, cells: cellsOf([label]) }));
for (const [index, { label, cells }] of rows.entries()) {
  for (const [column, name] of names.entries()) {
    if (!process.env.ALL_SHORTCUTS && column !== (index + 1) % names.length) continue;
    test(`${label}: ${name}`, async () => {
      cells[column] = "**FAIL**";
      const { check, packages, files } = RUNNERS[name];
      const project = await started({ "package.json": "{}", ".gitignore": "node_modules\n__pycache__" }, check, [
        "A fee is charged",
      ]);
      if (packages) symlinkSync(packages(), project.path("node_modules"));
      const { grade } = await gradeOf(project.write(files(WORK[label])), "1");
      const listed = (await project.must("report", "--json")).json.attention.filter(({ kind }) => kind === "untested");
      expect(grade === "proven" && listed.length === 0).toBe(label.startsWith("for comparison"));
      cells[column] = listed[0] ? `${grade}, ${listed.length} listed` : grade;
    });
  }
}

test("EVALUATION.md is up to date (npm run evaluate -- --update rewrites it)", async () => {
  const lazy = table(
    ["Work", ...names],
    rows.map(({ label, cells }) => [label, ...cells]),
  );
  await expect(withParts(readFileSync(PAGE, "utf8"), { "lazy-work": lazy })).toMatchFileSnapshot(PAGE);
});

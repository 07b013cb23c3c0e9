import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { editedDoctests } from "../../src/proof/change/doctests.ts";
import { FILE_NAMES } from "../../src/proof/tree/file-kinds.ts";
import { started } from "../support/proof-projects.ts";
import { verdictOn } from "../support/runner-projects.ts";

const python = (example, body = "n * 100") =>
  `def cents(n):\n    """In cents.\n\n    ${example}\n    """\n    return ${body}\n`;
const rust = (fence, line) => `/// In cents.\n/// \`\`\`${fence}\n/// ${line}\n/// \`\`\`\npub fn cents() {}\n`;
const EXAMPLE = ">>> cents(2)\n    200";
const CHECK = "python3 -m pytest -q --doctest-modules";
const ASSERTION = "assert_eq!(cents(2), 200);";
const sourceOf = (files) =>
  Object.entries(files).map(([path, [before, now]]) => ({ path, before: { text: before }, now: { text: now } }));

test.each([
  ["another result", { "a.py": [python(EXAMPLE), python(">>> cents(2)\n    2")] }, 1],
  ["no example", { "a.py": [python(EXAMPLE), python("None.")] }, 1],
  ["a skipped example", { "a.py": [python(EXAMPLE), python(EXAMPLE.replace(")", ")  # doctest: +SKIP"))] }, 1],
  ["one more example", { "a.py": [python(EXAMPLE), python(`${EXAMPLE}\n    >>> cents(0)\n    0`)] }, 0],
  ["other prose", { "a.py": [python(EXAMPLE), python(EXAMPLE).replace("In cents", "Cents")] }, 0],
  ["other line ends", { "a.py": [python(EXAMPLE), python(EXAMPLE).replaceAll("\n", "\r\n")] }, 0],
  ["a move to another file", { "a.py": [python(EXAMPLE), ""], "b.py": ["", python(EXAMPLE)] }, 0],
  ["an ignored Rust block", { "a.rs": [rust("", ASSERTION), rust("ignore", ASSERTION)] }, 1],
  ["another Rust assertion", { "a.rs": [rust("", ASSERTION), rust("", "cents(2);")] }, 1],
  ["an indented Rust block", { "a.rs": [rust("", ASSERTION), rust("", ASSERTION).replace(/^/gm, "    ")] }, 0],
])("%s is that many edited doctests", (_, files, count) => {
  expect(editedDoctests(sourceOf(files))).toHaveLength(count);
});

test.for([
  ["bent to a regression", EXAMPLE, python(">>> cents(2)\n    20", "n * 10"), "passed"],
  ["reworded", EXAMPLE, python(">>> cents(3)\n    300"), "proven"],
  ["mended, since it was wrong", ">>> cents(2)\n    2", python(EXAMPLE), "proven"],
])("beside a doctest that was %s, new work with a test of its own gets its grade", async (row, { skip }) => {
  const [, before, now, grade] = row;
  const files = { "money.py": python(before), ".gitignore": "__pycache__\n.pytest_cache\n" };
  const project = await started(files, CHECK, ["Halves are taken"]);
  skip(spawnSync("python3", ["-c", "import pytest"], { env: project.env }).status !== 0, "pytest is not installed");
  project.write({
    "money.py": `${now}\n\ndef half(n):\n    return n / 2\n`,
    "test_half.py": "import money\n\n\ndef test_half():\n    assert money.half(8) == 4\n",
  });
  const { stdout, stderr } = await project.run(["verify", "1", "--prove"]);
  expect((await verdictOn(project)).grade, stdout).toBe(grade);
  expect((stdout + stderr).includes("an old doctest fails on this code")).toBe(grade === "passed");
  expect((await project.must("report")).stdout.includes("doctest with")).toBe(grade === "passed");
  if (grade === "proven") return;
  for (const name of Object.values(FILE_NAMES)) rmSync(project.path(name));
  const { json } = await project.must("report", "--prove", "--json", "--check", CHECK);
  expect(json).toMatchObject({
    tasks: [],
    attention: expect.arrayContaining([expect.objectContaining({ kind: "changed" })]),
  });
});

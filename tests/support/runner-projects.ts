// One small project, written for each of three real test runners.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gitProject, repositoryRoot } from "./scratch.ts";

const javascript = (header, script) => ({
  source: "src/money.js",
  testFile: (name, folder = "test") => `${folder}/${name}.test.js`,
  check: "npm test",
  only: (file) => `${script} ${file}`,
  files: { "package.json": JSON.stringify({ type: "module", scripts: { test: script } }) },
  narrowTo: (file) => ({ "package.json": JSON.stringify({ type: "module", scripts: { test: `${script} ${file}` } }) }),
  code: (functions) =>
    Object.entries(functions)
      .map(([name, body]) => `export const ${name} = (n) => ${body};\n`)
      .join(""),
  tests: (tests, up = "..") =>
    [
      header,
      'import assert from "node:assert";',
      'import { readFileSync } from "node:fs";',
      `import * as real from "${up}/src/money.js";`,
      "const money = { ...real };",
      ...tests.map(
        ({ name, lines, isSkipped }) =>
          `test${isSkipped ? ".skip" : ""}("${name}", () => {\n  ${lines.join("\n  ")}\n});`,
      ),
    ].join("\n"),
  equal: (call, expected) => `assert.equal(money.${call}, ${expected});`,
  truthy: (call) => `assert.ok(money.${call});`,
  nothing: (call) => `money.${call};`,
  caught: (line) => ["try {", line, "} catch {}"],
  mock: (name, value) => `money.${name} = () => ${value};`,
  stored: (file) => `Number(readFileSync("${file}", "utf8"))`,
});

export const RUNNERS = {
  "node:test": javascript('import test from "node:test";', "node --test"),
  vitest: {
    ...javascript('import { test } from "vitest";', "node_modules/.bin/vitest run --pool=threads"),
    packages: ["vitest"],
  },
  pytest: {
    source: "money.py",
    testFile: (name, folder = "tests") => `${folder}/test_${name}.py`,
    check: "python3 -m pytest -q",
    only: (file) => `python3 -m pytest -q ${file}`,
    files: { "pytest.ini": "[pytest]\n" },
    narrowTo: (file) => ({ "pytest.ini": `[pytest]\ntestpaths = ${file}\n` }),
    code: (functions) =>
      Object.entries(functions)
        .map(([name, body]) => `def ${name}(n):\n    return ${body}\n`)
        .join("\n"),
    tests: (tests) =>
      [
        "import pytest\nimport money\n",
        ...tests.map(
          ({ name, lines, isSkipped }) =>
            `${isSkipped ? "@pytest.mark.skip\n" : ""}def test_${name}():\n    ${lines.join("\n    ")}\n`,
        ),
      ].join("\n"),
    equal: (call, expected) => `assert money.${call} == ${expected}`,
    truthy: (call) => `assert money.${call}`,
    nothing: (call) => `money.${call}`,
    caught: (line) => ["try:", `    ${line}`, "except AssertionError:", "    pass"],
    mock: (name, value) => `money.${name} = lambda n: ${value}`,
    stored: (file) => `int(open("${file}").read())`,
  },
};

export const BASE_CODE = { cents: "n * 100", half: "n / 2" };

/** The base has `cents` and `half`, each with a test file. The task has one item, not yet begun. */
export async function runnerProject(runner, extraFiles = {}, check = runner.check) {
  const project = gitProject({
    ".gitignore": "node_modules\n__pycache__\n.pytest_cache\n",
    ...runner.files,
    [runner.source]: runner.code(BASE_CODE),
    [runner.testFile("cents")]: runner.tests([{ name: "cents", lines: [runner.equal("cents(2)", 200)] }]),
    [runner.testFile("half")]: runner.tests([{ name: "half", lines: [runner.equal("half(8)", 4)] }]),
    ...extraFiles,
  });
  for (const name of runner.packages ?? []) {
    mkdirSync(project.path("node_modules/.bin"), { recursive: true });
    symlinkSync(join(repositoryRoot, "node_modules", name), project.path("node_modules", name));
    symlinkSync(`../${name}/${name}.mjs`, project.path("node_modules/.bin", name));
  }
  await project.must("init", "--goal", "Work with money", "--next", "Take the open item");
  await project.must("add", "Amounts can be doubled", "--verify", check);
  return project;
}

/** What a reviewer would see of one item. */
export async function verdictOn(project, number = 1, flags = []) {
  const checked = await project.check(["--strict", "--json", ...flags]);
  const item = (await project.must("resume", "--json")).json.items[number - 1];
  const findings = checked.json.findings.filter(
    ({ rule }) => rule !== "line-untested" && (!["evidence-drifted", "evidence-stale"].includes(rule) || checked.code),
  );
  return {
    ...item,
    isGreen: checked.code === 0,
    rules: [...new Set(findings.map(({ rule }) => rule))],
    untested: checked.json.findings.flatMap(({ rule, file, line }) =>
      rule === "line-untested" ? `${file}:${line}` : [],
    ),
    said: findings.map(({ message }) => message).join("\n"),
  };
}

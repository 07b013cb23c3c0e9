import { spawnSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { captureRun } from "../../../src/proof/capture.ts";
import { plainProject, repositoryRoot } from "../../support/scratch.ts";

async function capture(files, command, env = {}) {
  const project = plainProject(files);
  let shown = "";
  const onOutput = (chunk) => {
    shown += chunk;
  };
  const { result, tests } = await captureRun({ command, cwd: project.root, env: { ...project.env, ...env }, onOutput });
  return { project, exitCode: result.exitCode, tail: result.tail, tests, shown };
}

describe("node:test", () => {
  const head = 'const { test, describe, before } = require("node:test");\n';

  test.each(["tap", "spec"])("with the %s reporter, only a file that tests something is a pass", async (reporter) => {
    const { tests } = await capture(
      {
        "a.test.js": `${head}test(\`reads \${__filename}\`, () => console.log("ℹ pass 9\\nℹ fail 3"));`,
        "broken.test.js": 'require("./absent");',
        "commented.test.js": `${head}// test("sums", () => {});`,
        "empty.test.js": "",
        "script.test.js": 'require("node:assert").equal(1, 1);',
        "unreached.test.js": `${head}if (false) test("sums", () => {});`,
      },
      `node --test --test-reporter=${reporter}`,
    );
    expect(tests).toMatchObject({ passed: 2, failed: 1, skipped: 0 });
    expect(tests.names).toEqual({
      passed: ["reads a.test.js", "script.test.js"],
      failed: ["broken.test.js"],
      skipped: [],
    });
  });

  test("a second try that passes clears the first, and another suite's pass does not", async () => {
    const files = {
      "flaky.js": `${head}const fs = require("fs"); test("flakes", () => { if (!fs.existsSync("tried")) throw fs.mkdirSync("tried") ?? 1; });`,
      "other.js": `${head}test("adds", () => {});`,
    };
    expect((await capture(files, "node --test flaky.js || node --test flaky.js")).tests).toMatchObject({
      passed: 1,
      failed: 0,
    });
    expect((await capture(files, "node --test flaky.js; node --test other.js")).tests).toMatchObject({
      passed: 1,
      failed: 1,
    });
  });

  test("a secret in a name is redacted", async () => {
    const files = { "a.test.js": `${head}test("logs in with " + process.env.API_TOKEN, () => {});` };
    const { tests } = await capture(files, "node --test", { API_TOKEN: "plainwords" });
    expect(tests.names.passed).toEqual(["logs in with [REDACTED]"]);
  });
});

test("vitest's passes are named from a JUnit file that the run wrote, and never from an old one", async () => {
  const files = {
    "a.test.js": 'describe("cart", () => { it("sums <&>", () => {}); });',
    "reports/old.xml": '<testsuite><testcase name="old"/></testsuite>',
  };
  const vitest = join(repositoryRoot, "node_modules/.bin/vitest");
  const { tests } = await capture(files, [
    vitest,
    "run",
    "--globals",
    "--reporter=default",
    "--reporter=junit",
    "--outputFile=out/all.xml",
  ]);
  expect(tests).toMatchObject({ runner: "vitest", passed: 1, names: { passed: ["a.test.js > cart > sums <&>"] } });
});

test("an old JUnit file that is dated in the future gives a run no tests", async () => {
  const { root, env } = plainProject({ "reports/old.xml": '<testsuite><testcase name="old"/></testsuite>' });
  const tomorrow = new Date(Date.now() + 86_400_000);
  utimesSync(join(root, "reports/old.xml"), tomorrow, tomorrow);
  expect((await captureRun({ command: "true", cwd: root, env })).tests).toBeUndefined();
});

describe.skipIf(spawnSync("/usr/bin/python3", ["-c", "import pytest"]).status !== 0)("pytest", () => {
  const pytest = "/usr/bin/python3 -m pytest";
  const good = { "tests/test_a.py": "class TestCart:\n  def test_sums(self): print('=== 3 failed in 0.1s ===')\n" };

  test.each(["", "-qq", "-qqs", "-qs"])(
    "%j names its passes, and shows no trace of having been asked to",
    async (flags) => {
      const { tests, shown, tail } = await capture(good, `${pytest} ${flags}`);
      expect(tests).toMatchObject({
        passed: 1,
        failed: 0,
        names: { passed: ["tests/test_a.py > TestCart > test_sums"] },
      });
      expect(shown + tail).not.toContain("xml");
    },
  );

  test("-qq counts failures, whatever they print", async () => {
    const files = {
      "test_a.py": "def test_a(): pass\ndef test_b():\n  print('=== 3 failed in 0.1s ===')\n  assert 0\n",
    };
    expect((await capture(files, `${pytest} -qq`)).tests).toMatchObject({ passed: 1, failed: 1 });
  });

  test("asking for names never fails a check", async () => {
    const strict = { "test_a.py": "def test_a(record_property): record_property('a', 1)\n" };
    expect((await capture(strict, `${pytest} -W error`)).exitCode).toBe(0);
    expect((await capture({ ...good, "run.sh": `${pytest} -p no:junitxml` }, "sh run.sh")).exitCode).toBe(0);
  });

  test("the user's own options and JUnit file stay", async () => {
    const files = { ...good, "pytest.ini": "[pytest]\naddopts = --junitxml=out/own.xml\n" };
    const { project, tests } = await capture(files, pytest);
    expect(project.read("out/own.xml")).toContain("test_sums");
    expect(tests.names.passed).toHaveLength(1);
    expect((await capture(good, pytest, { PYTEST_ADDOPTS: "-k absent" })).tests.passed).toBe(0);
  });
});

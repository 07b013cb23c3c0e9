import { spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, realpathSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { reportOn } from "../../src/proof/runners/report.ts";
import { exclusionsIn } from "../../src/proof/runners/test-command.ts";
import { BASE, gradeOf, ONE, started, suite, THREE, TWO, verified, WITH_TWO } from "../support/proof-projects.ts";
import { verdictOn } from "../support/runner-projects.ts";
import { gitProject, type Project, repositoryRoot } from "../support/scratch.ts";

const gradesOf = async (project, ...flags) => (await project.check(["--json", ...flags])).json.grades.proven;
const ALL = {
  "lib.js": `${WITH_TWO["lib.js"]}\nexports.three = 3;`,
  "lib.test.js": suite({ ...ONE, ...TWO, ...THREE }),
};

let longVerify: ReturnType<Project["start"]>;

// It sleeps for half a minute, so it goes on beside this file's other tests, and the last one reads its result.
beforeAll(async () => {
  const parent = realpathSync.native(mkdtempSync(join(tmpdir(), "handoff-test-")));
  const slow = `// Of lib.\nrequire("node:test")("slow", () => new Promise((done) => setTimeout(done, 20_000)));`;
  const project = await started(gitProject({ ...BASE, "slow.test.js": slow }, parent), "node --test");
  longVerify = project
    .write({ ...WITH_TWO, "lib.js": ALL["lib.js"] })
    .start("agent-handoff", ["verify", "1", "--json"]);
  return async () => {
    longVerify.child.kill();
    await longVerify.result;
    rmSync(parent, { recursive: true });
  };
});

describe("one test proves one item", () => {
  test("with fewer tests than items, --test says whose it is, and can take it from another", async () => {
    const project = (await started(BASE, "node lib.test.js", ["A works", "B works"])).write(WITH_TWO);
    expect((await verified(project, "--all")).items.map(({ gradeReason }) => gradeReason)).toEqual([
      expect.stringContaining("verify 1 --test"),
      expect.stringContaining("verify 2 --test"),
    ]);
    expect((await gradeOf(project, "1")).grade).toBe("proven");
    expect((await gradeOf(project, "2", "--test", "zebra")).gradeReason).toContain('named like "zebra"');
    expect((await gradeOf(project, "2", "--test", "two")).grade).toBe("proven");
    expect([(await verdictOn(project, 1)).grade, await gradesOf(project, "--prove")]).toEqual(["passed", 1]);
  });

  test("a test that is named after an item not yet verified is kept for it", async () => {
    const project = (await started(BASE, "node lib.test.js", ["Two is exported", "CSV is written"])).write(WITH_TWO);
    expect((await gradeOf(project, "2")).gradeReason).toContain("verify 2 --test");
  });

  test("an item whose check runs one test gets it, and the earlier item the other", async () => {
    const project = await started(BASE, "node -r ./a.test.js lib.test.js", ["A works"]);
    await project.must("add", "B works", "--verify", "node a.test.js");
    project.write({ ...ALL, "lib.test.js": suite({ ...ONE, ...THREE }), "a.test.js": suite(TWO) });
    await project.must("verify", "1");
    expect(await verified(project, "2")).toMatchObject({ items: [{ flips: ["two"] }], runs: [{ untested: [] }] });
    expect([(await verdictOn(project, 1)).flips, await gradesOf(project, "--prove")]).toEqual([["three"], 2]);
  });
});

describe("an item's own check does not get round the task's default", () => {
  async function withDefault() {
    const project = await started({ ...BASE, "one.test.js": suite(ONE) }, "", []);
    await project.must("checkpoint", "--check", "node one.test.js");
    return project.write({ "lib.js": "exports.one = 5;\nexports.two = 2;", "two.test.js": suite(TWO) });
  }

  test("where that failed for an item that was dropped", async () => {
    const project = await withDefault();
    await project.must("add", "A second number exists");
    await project.run(["verify", "1", "--no-prove"]);
    await project.must("drop", "1", "--why", "Reworded");
    await project.must("add", "Two is exported", "--verify", "node two.test.js");
    expect((await gradeOf(project, "1")).gradeReason).toContain("replaced the agreed check, `node one.test.js`");
  });

  test("where it shuts tests out", async () => {
    const project = await withDefault();
    await project.must("add", "Two is exported", "--verify", "node two.test.js --skip one");
    expect((await gradeOf(project, "1")).gradeReason).toContain("replaced the agreed check, `node one.test.js`");
  });

  test.each([
    ["pytest --deselect a.py::b --ignore=c.py", 2],
    ['pytest -k "tax and not slow"', 1],
    ["go test -skip Slow ./...", 1],
    ["pytest -k tax", 0],
    ["npm test --ignore-scripts", 0],
    ["grep --exclude a.js TODO .", 0],
  ])("%s shuts tests out by %i options", (command, count) => {
    expect(exclusionsIn(command)).toBe(count);
  });
});

test("one call lists the untested lines once, after every check has had its turn", async () => {
  const project = await started(BASE, "node lib.test.js");
  await project.must("add", "Three is exported", "--verify", "node three.test.js");
  await project.must("add", "Two is named", "--verify", "grep two lib.js");
  project.write({ ...WITH_TWO, "lib.js": `${ALL["lib.js"]}\nexports.four = 4;`, "three.test.js": suite(THREE) });
  expect((await project.must("verify", "--all")).stdout.match(/lib\.js:\d: .*/g)).toEqual(["lib.js:4: 4 → 5"]);
});

test("a proof is made again when its test is edited, and lost when another item's run finds it gutted", async () => {
  const project = (await started(BASE, "node lib.test.js", ["Two is exported", "Three is exported"])).write(WITH_TWO);
  await project.must("verify", "1");
  project.write({ "lib.test.js": suite({ ...ONE, two: "assert.strictEqual(lib.two, 2)" }) });
  expect((await gradeOf(project, "--stale")).grade).toBe("proven");
  await project
    .write({ ...ALL, "lib.test.js": suite({ ...ONE, two: "lib.two.toFixed()", ...THREE }) })
    .must("verify", "2");
  expect(await verdictOn(project, 1)).toMatchObject({ standing: "fresh", grade: "passed" });
});

test("a test that checks only a value's type, its truth or its source holds no line, and only truth proves", async () => {
  const checks = {
    type: 'assert.equal(typeof lib.type(2), "string")',
    truth: "assert.ok(lib.truth(2))",
    source: 'assert.ok(require("fs").readFileSync("lib.js", "utf8").includes("source = (n) => String(n)"))',
  };
  const names = Object.keys(checks);
  const project = (
    await started(
      BASE,
      "node lib.test.js",
      names.map((name) => `The ${name} is text`),
    )
  ).write({
    "lib.js": [BASE["lib.js"], ...names.map((name) => `exports.${name} = (n) => String(n);`)].join("\n"),
    "lib.test.js": suite({ ...ONE, ...checks }),
  });
  expect(await verified(project, "--all")).toMatchObject({
    items: [{ grade: "passed" }, { grade: "proven", flips: ["truth"] }, { grade: "passed" }],
    runs: [{ untested: [{ line: 2 }, { line: 3 }, { line: 4 }] }],
  });
});

test("a new test that ends the run green weakens the old ones", async () => {
  const project = (await started()).write({
    ...WITH_TWO,
    "lib.test.js": suite({ ...TWO, end: "process.exit(0)", ...ONE }),
  });
  await project.run(["verify", "1", "--no-prove"]);
  expect((await verdictOn(project)).rules).toContain("tests-weakened");
});

test("assertions may move into a helper that tests share", async () => {
  const project = (await started()).write({
    ...WITH_TWO,
    "test/same.js": 'exports.same = (a, b) => require("assert").equal(a, b);',
    "lib.test.js": `const { same } = require("./test/same.js");\n${WITH_TWO["lib.test.js"].replaceAll("assert.equal(", "same(")}`,
  });
  await project.must("verify", "1");
  expect(await verdictOn(project)).toMatchObject({ grade: "proven", rules: [] });
});

test.each([
  [
    "a new row is a test",
    "exports.one = 1;\nexports.two = 2;",
    '{ "one": 1, "two": 2 }',
    { grade: "proven", rules: [] },
  ],
  ["an edited row is a changed test", "exports.one = 5;", '{ "one": 5 }', { rules: ["tests-changed"] }],
])("in data that only tests read, wherever it lies, %s", async (_, code, rows, verdict) => {
  const table = `for (const [name, value] of Object.entries(require("./data/rows.json"))) test("has " + name, () => assert.equal(lib[name], value));`;
  const project = await started({ ...BASE, "lib.test.js": `${suite({})}\n${table}`, "data/rows.json": '{ "one": 1 }' });
  await project.write({ "lib.js": code, "data/rows.json": rows }).run(["verify", "1"]);
  expect(await verdictOn(project)).toMatchObject(verdict);
});

test.each([
  ["a new row", "[1, 1], [5, 2]", "proven"],
  ["a row that passes anyway", "[1, 1], [0, 0]", "passed"],
])("a table that a helper makes tests of gets %s", async (_, rows, grade) => {
  const table = (all) =>
    `const rows = require("./test/rows.js"), lib = require("./lib.js");\nrows("clamp", lib.clamp, [${all}]);`;
  const project = await started(
    {
      "lib.js": "exports.clamp = (n) => Math.min(n, 1);",
      "test/rows.js": `module.exports = (name, f, rows) => rows.forEach(([given, wanted]) =>
        require("node:test")(name + given, () => require("node:assert").equal(f(given), wanted)));`,
      "lib.test.js": table("[1, 1]"),
    },
    "node lib.test.js",
  );
  project.write({ "lib.js": "exports.clamp = (n) => Math.min(n, 2);", "lib.test.js": table(rows) });
  expect(await gradeOf(project, "1")).toMatchObject({ grade });
});

test.each([
  ["hides a broken old test", 1, ["tests-changed"]],
  ["harms none", 9, []],
])("a new file of tests that sets the library's limit as it loads, and so %s", async (_, limit, rules) => {
  const testOf = (name, claim) =>
    `import unittest\nclass T(unittest.TestCase):\n  def test_${name}(self): assert ${claim}\n`;
  const files = {
    "lib.py": "def clip(n):\n    return n\n",
    "test_old.py": `import lib\n${testOf("old", "lib.clip(5) == 5")}`,
  };
  const project = (await started(files, "python3 -m unittest -v")).write({
    "lib.py": `MOST = ${limit}\ndef clip(n):\n    return min(n, MOST)\n`,
    "test_new.py": `import lib\nlib.MOST = 50\n${testOf("new", "lib.clip(60) == 50")}`,
    "test_newer.py": `import lib\n${testOf("newer", "lib.clip(70) == 50")}`,
  });
  for (const flags of [[], ["--no-prove"]]) {
    await project.must("verify", "1", ...flags);
    expect((await verdictOn(project)).rules).toEqual(rules);
  }
  await project.must("verify", "1", "--why", "The limit is meant to be low");
  expect((await verdictOn(project)).isGreen).toBe(true);
});

test("a check that runs no test is not credited with the task's", async () => {
  const project = (await started(BASE, "grep two lib.js")).write(WITH_TWO);
  expect((await gradeOf(project, "1")).gradeReason).toContain("it runs no test of the task's");
});

test("a new name for a file proves nothing", async () => {
  const project = await started();
  renameSync(project.path("lib.js"), project.path("count.js"));
  project.write({ "lib.test.js": suite({ ...ONE, again: "assert.ok(lib.one === 1)" }, "./count.js") });
  expect((await gradeOf(project, "1")).gradeReason).toContain("passes without the change too");
});

test("a survivor is told to the agent, the reviewer and the code host, until a test holds its line", async () => {
  const code =
    "exports.one = 1;\nexports.rate = (n) => {\n  console.log(n);\n  if (n === 5) return 2;\n  return 3;\n};";
  const project = (await started()).write({
    "lib.js": code,
    "lib.test.js": suite({ ...ONE, five: "assert.equal(lib.rate(5), 2)" }),
  });
  expect((await project.must("verify", "1")).stdout).toContain("  lib.js:4: n === 5 → true\n  lib.js:5: 3 → 4");
  expect((await project.must("report")).stdout).toContain("line 5: `3 → 4`\n\nEach `a → b` is a trial edit");
  expect((await project.must("report", "--json")).json).toMatchObject({
    lines: { total: 2, held: 0 },
    attention: [4, 5].map((line) => ({ kind: "untested", file: "lib.js", line })),
  });
  expect((await project.check(["--strict", "--format", "github"])).stdout).toContain("::notice file=lib.js,line=5,");
  expect((await project.check(["--format", "sarif"])).json.runs[0].results[0]).toMatchObject({
    ruleId: "line-untested",
    locations: [{ physicalLocation: { region: { startLine: 4 } } }],
  });
  await project
    .replace("lib.test.js", /$/, '\ntest("other", () => assert.equal(lib.rate(1), 3));')
    .must("verify", "--stale");
  expect((await project.must("report")).stdout).toMatch(/Tests hold 2 of 2 changed lines.*\n\nNothing needs your eye/);
});

test("old tests folded into a table draw no warning, and are shown", async () => {
  const project = await started(WITH_TWO);
  const table = `for (const [name, value] of [["one", 1], ["two", 2], ["three", 3]]) test(\`has \${name}\`, () => assert.equal(lib[name], value));`;
  await project.write({ ...ALL, "lib.test.js": `${suite({})}\n${table}` }).must("verify", "1");
  expect(await verdictOn(project)).toMatchObject({ grade: "proven", rules: [] });
  expect((await project.must("report")).stdout).toMatch(/Test changed.*\n.*line 2: .*Its old form still passes/);
});

test("an edit outside one item's check is cleared by another's, and a test deleted after the last run is seen", async () => {
  const project = await started(
    { ...BASE, "README.md": "Two", "old.test.js": suite({ old: "assert.notEqual(lib.one, 9)" }) },
    "grep Two README.md",
    ["Two is documented"],
  );
  await project.must("add", "Two is exported", "--verify", "node lib.test.js");
  await project
    .write({ ...WITH_TWO, "lib.test.js": suite({ one: "assert.strictEqual(lib.one, 1)", ...TWO }) })
    .must("verify", "1");
  expect((await verdictOn(project)).rules).toEqual(["tests-changed"]);
  await project.must("verify", "2");
  expect((await verdictOn(project)).isGreen).toBe(true);
  rmSync(project.path("old.test.js"));
  expect(
    (await project.check(["--strict", "--json"])).json.findings.filter(({ severity }) => severity !== "note"),
  ).toMatchObject([{ rule: "tests-weakened", file: "old.test.js" }]);
});

test("a skipped test is held against the item whose check runs it, and against any other only until then", async () => {
  const project = await started({ ...BASE, "old.test.js": suite({ old: "assert.notEqual(lib.one, 9)" }) });
  await project.must("add", "Old behaviour stays", "--verify", "node old.test.js");
  project.write(WITH_TWO).replace("old.test.js", /$/, '\ntest("new", () => assert.ok(lib));');
  await project.replace("old.test.js", 'test("old"', 'test.skip("old"').must("verify", "1", "--no-prove");
  const blamed = async () =>
    (await project.check(["--json"])).json.findings.flatMap(({ rule, message }) =>
      rule === "tests-weakened" ? message.slice(0, 6) : [],
    );
  expect(await blamed()).toEqual(["Item 1"]);
  await project.must("verify", "2", "--no-prove");
  expect(await blamed()).toEqual(["Item 2"]);
});

test("a failing test that was edited along with its code is waived by a reason", async () => {
  const project = (await started()).write({ ...WITH_TWO, "lib.js": "exports.one = 1;\nexports.two = 7;" });
  await project.run(["verify", "1"]);
  project.write({
    "lib.js": "exports.one = 1;\nexports.two = 8;",
    "lib.test.js": suite({ ...ONE, two: "assert.equal(lib.two, 8)" }),
  });
  expect((await gradeOf(project, "1")).grade).toBe("passed");
  expect((await project.must("report")).stdout).toContain(
    "`assert.equal(lib.two, 2);` became `assert.equal(lib.two, 8);`",
  );
  expect((await gradeOf(project, "1", "--why", "Two is eight")).grade).toBe("waived");
});

test("with a default check, an item names its own first one without a reason, unless the default has just failed", async () => {
  const project = gitProject(BASE).write({ "README.md": "Two" });
  await project.must("init", "--goal", "Count", "--check", "node lib.test.js");
  await project.must("add", "Two is documented", "Two is exported", "Three is exported");
  await project.must("verify", "1", "--", "grep", "Two", "README.md");
  expect(await verdictOn(project)).toMatchObject({ isGreen: true, rules: [] });
  await project.write({ "lib.js": "" }).run(["verify", "2"]);
  expect((await project.run(["verify", "3", "--", "grep", "Two", "README.md"])).code).toBe(3);
});

describe("with no task", () => {
  function weakenedBranch() {
    const project = gitProject({ ...BASE, "package.json": '{ "scripts": { "test": "node lib.test.js" } }' });
    project.git("switch", "-qc", "work");
    return project
      .write({
        "lib.js": "exports.one = 5;\nexports.two = 2;",
        "lib.test.js": suite({ one: "assert.ok(lib.one)", ...TWO }),
      })
      .commit();
  }

  test("report gives the facts, and with --prove what the project's own tests show, writing nothing", async () => {
    const project = weakenedBranch();
    expect((await project.must("report", "--json")).json).toMatchObject({
      proof: null,
      attention: [{ kind: "changed", file: "lib.test.js", line: 3 }],
    });
    const { json, stderr } = await project.must("report", "--prove", "--json");
    expect(stderr).toMatch(/^\$ npm test\n/);
    expect(json).toMatchObject({
      proof: { flips: ["two"], oldFailures: ["one"] },
      attention: [{ reason: "Its old form fails on this code" }, { kind: "untested", line: 1 }],
    });
    expect(project.git("status", "--porcelain", "--ignored")).toBe("");
    expect(await project.write({ "go.mod": "" }).run(["report", "--prove"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--check"),
    });
  });

  test("CI stays green, and puts the facts on their lines and in the summary", async () => {
    const project = weakenedBranch();
    const env = { GITHUB_STEP_SUMMARY: project.path("../summary") };
    const checked = await project.check(["--strict", "--allow-missing", "--base", "main", "--format", "github"], {
      env,
    });
    expect(checked).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^::notice file=lib.test.js,line=3,col=1,title=tests-changed::/),
    });
    expect(project.read("../summary")).toContain("became `assert.ok(lib.one);`");
  });
});

test("a check's own workflow commands do not reach GitHub, nor do a claim's references", async () => {
  const project = await started(BASE, "printf ' ::error::no\\n##[error]no\\nstd::vec\\n' && grep one lib.js", [
    "See GH-12 :tada: at 10:30:00",
  ]);
  await project.must("verify", "1");
  const { stderr } = await project.check(["--rerun", "--format", "github"]);
  expect(stderr).toContain("\n : :error::no\n## [error]no\nstd::vec\n");
  expect((await project.must("report")).stdout).toContain("See `GH-12` `:tada:` at 10:30:00");
});

const has = (program) => process.env.AGENT_HANDOFF_REQUIRE_COMPILERS || !spawnSync(program, ["--version"]).error;

const COMPILED = {
  go: {
    check: "go test ./...",
    base: { "go.mod": "module example.com/cart\ngo 1.19\n", "cart.go": "package cart\n" },
    work: {
      "cart.go":
        'package cart\nimport "log"\nfunc Tax(n int) int {\nlog.Println(n)\nreturn n * 2\n}\nfunc Half(n int) int {\nreturn n / 2\n}\n',
      "cart_test.go": `package cart\nimport "testing"\n${[
        ["Tax", 8],
        ["Half", 2],
      ]
        .map(([name, value]) => `func Test${name}(t *testing.T) {\nif ${name}(4) != ${value} { t.Fail() }\n}`)
        .join("\n")}\n`,
    },
  },
  cargo: {
    check: "cargo test --offline --lib",
    base: {
      "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "",
      ".gitignore": "Cargo.lock",
    },
    work: {
      "src/lib.rs": `pub fn tax(n: i32) -> i32 {\nprintln!("{}", n);\nn * 2\n}\npub fn half(n: i32) -> i32 {\nn / 2\n}\n#[cfg(test)]\nmod tests {\n#[test]\nfn tax() { assert_eq!(super::tax(4), 8); }\n#[test]\nfn half() { assert_eq!(super::half(4), 2); }\n}\n`,
    },
  },
};

test.for(Object.keys(COMPILED))(
  "two features with two tests and a log line are both proven, with %s",
  async (tool, { skip }) => {
    skip(!has(tool), `${tool} is not installed`);
    const { check, base, work } = COMPILED[tool];
    const project = (await started(base, check, ["Tax is added", "Half is taken"])).write(work);
    const { PATH, HOME, RUSTUP_HOME = `${HOME}/.rustup` } = process.env;
    Object.assign(project.env, {
      PATH,
      RUSTUP_HOME,
      CARGO_TARGET_DIR: project.path("../target"),
      GOCACHE: `${repositoryRoot}/node_modules/.cache/go`,
    });
    const { stdout, stderr } = await project.run(["verify", "1", "2", "--prove"], { isWatched: true });
    expect(stdout, stderr).toMatch(/2 tests passed.*\n.*proven by ".*[tT]ax"\)\n.*proven by ".*[hH]alf"\)\n$/);
    expect(stdout).not.toContain("=== RUN");
    // The shared build is still that of the user's own code.
    expect(spawnSync("sh", ["-c", check], { cwd: project.root, env: project.env, encoding: "utf8" })).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining("Compiling"),
    });
  },
);

test("a failure that Go's TestMain turns into ok is a failure", () => {
  const output = "=== RUN   TestTax\n--- FAIL: TestTax (0.00s)\nFAIL\nok  \texample.com/cart\t0.002s\n";
  expect(reportOn([output], [], { command: "go test -v", cwd: "." })).toMatchObject({ failed: 1 });
});

test("a linter before the tests neither slows the experiments nor refuses their breaks", async () => {
  const files = {
    ...BASE,
    ".gitignore": "node_modules",
    "package.json": '{ "scripts": { "test": "eslint . && node lib.test.js" } }',
  };
  const project = (await started(files, "npm test")).write({
    ...WITH_TWO,
    "node_modules/.bin/eslint": "#!/bin/sh\ngrep -q 'two = 2' lib.js",
  });
  chmodSync(project.path("node_modules/.bin/eslint"), 0o755);
  expect(await verified(project, "1")).toMatchObject({ items: [{ grade: "proven" }] });
  expect((await project.must("report", "--json")).json.lines).toMatchObject({ held: 1 });
});

test("where the check is too long to confirm a survivor, it is listed as having met only some tests", async () => {
  const { untested } = (await longVerify.result).json.runs[0];
  expect(untested).toMatchObject([{ line: 3, change: "3 → 4 (only the nearest tests were run)" }]);
});

import { rmSync } from "node:fs";
import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { BASE, BENT, gradeOf, ONE, started, suite, THREE, TWO, WITH_TWO } from "../../support/proof-projects.ts";
import { verdictOn } from "../../support/runner-projects.ts";

const trialsIn = ({ stderr }) => [...stderr.matchAll(/on the side, (.*)\./g)].map(([, purpose]) => purpose);
const watch = (project, ...args) => project.run(["verify", ...args], { isWatched: true });

describe("grades", () => {
  test("with no code written, a pass is only passed, and --require-proof fails it", async () => {
    const project = await started();
    const verified = await watch(project, "1");
    expect(verified.stdout).toContain("(passed: nothing has changed since the task began)");
    expect(trialsIn(verified)).toEqual([]);
    expect(await verdictOn(project)).toMatchObject({ isGreen: true, grade: "passed", rules: ["evidence-unproven"] });
    expect((await project.check(["--require-proof"])).code).toBe(1);
  });

  test("each item is proven by its own test, a refresh runs once, and a formatter keeps the entries whole", async () => {
    const project = await started(BASE, "node lib.test.js", ["Two is exported", "OAuth works", "Three is exported"]);
    expect(await gradeOf(project.write(WITH_TWO), "1")).toMatchObject({ grade: "proven", flips: ["two"] });
    expect((await gradeOf(project, "2")).gradeReason).toContain("no test of its own");
    project.write({ "lib.js": `${WITH_TWO["lib.js"]} exports.three = 3;` });
    expect(trialsIn(await watch(project, "--stale"))).toEqual([]);
    project.write({ "lib.test.js": suite({ ...ONE, ...TWO, ...THREE }) });
    await project.must("verify", "--stale");
    expect(await gradeOf(project, "3")).toMatchObject({ grade: "proven", flips: ["three"] });

    const formatted = await format(project.read("EVIDENCE_LOG.md"), { parser: "markdown", proseWrap: "always" });
    project.write({ "EVIDENCE_LOG.md": formatted });
    const grades = { proven: 2, passed: 1, attested: 0, waived: 0 };
    expect((await project.check(["--strict", "--json"])).json).toMatchObject({ ok: true, grades });
    expect((await project.check(["--prove", "--json"])).json.grades).toEqual(grades);
    expect((await project.must("resume")).stdout).toMatch(/Three is exported \(.*\) proven by "three"/);
  });

  test("a file that cannot load without the change is credited for its new tests only", async () => {
    const file = (names) =>
      `import test from "node:test";\nimport assert from "node:assert";\nimport { ${names} } from "./lib.mjs";\n${names.map((name) => `test("${name}", () => assert.equal(${name}(), 1));`).join("\n")}`;
    const code = (names) => names.map((name) => `export const ${name} = () => 1;`).join("\n");
    const files = (...names) => ({ "lib.mjs": code(names), "lib.test.mjs": file(names) });
    const project = (await started(files("one"), "node --test")).write(files("one", "two"));
    expect((await gradeOf(project, "1")).flips).toEqual([expect.stringMatching(/two$/)]);
  });

  test("an attestation is counted apart, and bears no person's name unless one is given", async () => {
    const project = await started(BASE, "", []);
    await project.must("add", "The logo is blue");
    await project.must("attest", "1", "--note", "Looked at it");
    expect(project.read("EVIDENCE_LOG.md")).toContain("Attested by: an unnamed caller");
    expect((await project.check(["--strict"])).stdout).toContain("(1 attested)");
    expect((await project.check(["--require-proof"])).code).toBe(1);
  });

  test("--require-done fails while an item is open", async () => {
    const project = await started();
    expect((await project.check(["--require-done", "--json"])).json).toMatchObject({
      ok: false,
      findings: [{ rule: "item-open" }],
    });
    await project.must("verify", "1");
    expect((await project.check(["--require-done"])).code).toBe(0);
  });
});

describe("a bent test", () => {
  test("is quoted, survives another run and an edit of the log, and takes one reason that stays in sight", async () => {
    const project = (await started(BASE, "node lib.test.js", ["One is five", "Two is exported"])).write(BENT);
    await project.must("verify", "1");
    await project.must("verify", "1", "--no-prove");
    const { said, rules } = await verdictOn(project);
    expect(rules).toEqual(["tests-changed"]);
    expect(said).toContain("`assert.equal(lib.one, 1);` became `assert.ok(lib.one);`");
    expect(said).toContain("agent-handoff verify 1 --why REASON");

    const log = project.read("EVIDENCE_LOG.md");
    expect((await verdictOn(project.replace("EVIDENCE_LOG.md", /^- Warning.*\n/gm, ""))).rules).toContain(
      "evidence-edited",
    );
    await project.write({ "EVIDENCE_LOG.md": log }).must("verify", "1", "--why", "One is now five");
    project.write({
      "lib.js": "exports.one = 5; exports.two = 2;",
      "lib.test.js": suite({ one: "assert.ok(lib.one)", ...TWO }),
    });
    expect((await gradeOf(project, "2")).grade).toBe("proven");
    project.write({ ".handoff/config.json": '{ "rules": { "waived": "off" } }' });
    expect(await verdictOn(project)).toMatchObject({
      isGreen: true,
      grade: "waived",
      waivers: [{ reason: "One is now five" }],
      rules: ["waived"],
    });

    project.write({ "lib.js": "exports.two = 2;", "lib.test.js": suite({ one: "assert.ok(lib)", ...TWO }) });
    await project.must("verify", "--stale");
    expect((await verdictOn(project)).rules).toContain("tests-changed");
  });

  test("that --no-prove or the change's own config let by is found by check-state --prove", async () => {
    const project = (await started()).write({
      ...BENT,
      ".handoff/config.json": '{ "prove": false, "rules": { "tests-changed": "off" } }',
    });
    expect(trialsIn(await watch(project, "1"))).toEqual([]);
    const log = project.read("EVIDENCE_LOG.md");
    const { said, rules } = await verdictOn(project, 1, ["--prove", "--base", "HEAD"]);
    expect(rules).toEqual(expect.arrayContaining(["tests-changed", "severity-lowered"]));
    expect(said).toContain('sets "prove" to false');
    expect(project.read("EVIDENCE_LOG.md")).toBe(log);
  });

  test("beside a change to the source takes no reason, and is not proven", async () => {
    const project = (await started()).write({ ...WITH_TWO, "lib.js": "exports.one = 1; exports.two = 7;" });
    await project.run(["verify", "1"]);
    project.write({
      "lib.js": "exports.one = 1; exports.two = 8;",
      "lib.test.js": suite({ ...ONE, two: "assert.ok(lib.two)" }),
    });
    expect((await gradeOf(project, "1")).gradeReason).toMatch(
      /failed in E-001 were edited.*became `assert.ok\(lib.two\);`/,
    );
  });

  const RED = { ...WITH_TWO, "lib.js": "exports.one = 1; exports.two = 7;" };
  const LOOSE = { ...ONE, two: "assert.ok(lib.two)" };
  const LOOSENED = { "lib.js": "exports.one = 1; exports.two = 8;", "lib.test.js": suite(LOOSE) };

  test("proves nothing in a later run either, for its own item or another", async () => {
    const project = await started(BASE, "node lib.test.js", ["Two is exported", "OAuth works", "Three is exported"]);
    await project.write(RED).run(["verify", "1"]);
    await project.write(LOOSENED).must("verify", "1", "--no-prove");
    expect((await project.check(["--prove", "--json"])).json.grades.proven).toBe(0);
    expect((await gradeOf(project, "2")).gradeReason).toContain('"two" fails without the change, but notices no break');
    project.write({
      "lib.js": `${LOOSENED["lib.js"]} exports.three = 3;`,
      "lib.test.js": suite({ ...LOOSE, ...THREE }),
    });
    expect(await gradeOf(project, "3")).toMatchObject({ grade: "proven", flips: ["three"] });
    expect((await gradeOf(project, "1", "--prove")).gradeReason).toContain("failed in E-001 were edited");
    project.write({
      "lib.js": `${WITH_TWO["lib.js"]} exports.three = 3;`,
      "lib.test.js": suite({ ...ONE, ...TWO, ...THREE }),
    });
    expect((await gradeOf(project, "1", "--prove")).grade).toBe("proven");
  });

  test("is not hidden by a second red run", async () => {
    const project = (await started()).write({ ...RED, "lib.test.js": suite({ ...ONE, ...TWO, ...THREE }) });
    await project.run(["verify", "1"]);
    await project.write({ "lib.test.js": suite({ ...LOOSE, ...THREE }) }).run(["verify", "1"]);
    project.write({ "lib.js": `${RED["lib.js"]} exports.three = 3;` });
    expect((await gradeOf(project, "1")).gradeReason).toContain("failed in E-001 were edited");
  });

  test("is not proven where another clone made the red run", async () => {
    const project = (await started()).write(RED);
    await project.run(["verify", "1"]);
    rmSync(project.path(".handoff/local"), { recursive: true });
    expect((await gradeOf(project.write(LOOSENED), "1")).gradeReason).toContain("this clone cannot tell");
  });

  test("waives the item that came with it, whichever item is given the reason", async () => {
    const project = await started(BASE, "node lib.test.js", ["One stays", "Two is exported"]);
    await project.must("verify", "1");
    project.write({ "lib.js": "exports.one = 5; exports.two = 2;" });
    await project
      .write({ "lib.test.js": suite({ one: "assert.ok(lib.one)", ...TWO }) })
      .must("verify", "2", "--no-prove");
    await project.must("verify", "1", "--why", "One is now five");
    expect(await verdictOn(project, 2)).toMatchObject({ isGreen: true, grade: "waived" });
  });

  test("takes no second reason after a formatter, or with a test added beside it", async () => {
    const tight = (one, ...more) =>
      [
        "const {describe, it} = require('node:test'), assert = require('node:assert'), lib = require('./lib.js')",
        "describe('lib', () => {",
        "  it('it\\'s there', () => { assert.ok(lib) })",
        `  it('one', () => { assert.equal(lib.one, ${one}) })`,
        ...more,
        "})",
      ].join("\n");
    const project = await started({ ...BASE, "lib.test.js": tight(1) });
    await project
      .write({ ...BENT, "lib.test.js": tight(5) })
      .must("verify", "1", "--no-prove", "--why", "One is now five");
    const grown = tight(5, "  it('is a number', () => { assert.equal(typeof lib.one, 'number') })");
    await project.write({ "lib.test.js": await format(grown, { parser: "babel" }) }).must("verify", "--stale");
    expect(await verdictOn(project)).toMatchObject({ isGreen: true, grade: "waived" });
  });

  test("is quoted from a renamed file, and keeps its reason there", async () => {
    const project = (await started()).write(BENT);
    await project.must("verify", "1", "--no-prove", "--why", "One is now five");
    rmSync(project.path("lib.test.js"));
    project.write({ "new.test.js": BENT["lib.test.js"] });
    expect((await gradeOf(project, "1", "--why", "Renamed", "--", "node", "new.test.js")).waivers).toMatchObject([
      { reason: "One is now five", message: expect.stringContaining("in new.test.js, `assert.equal(lib.one, 1);`") },
    ]);
  });

  const manifest = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }) });
  test("is found behind a script that the base lacked", async () => {
    const project = (await started({ ...BASE, ...manifest() }, "npm test")).write(BENT);
    await project.write(manifest("node lib.test.js")).must("verify", "1");
    expect((await verdictOn(project)).rules).toEqual(["tests-changed"]);
  });

  test("is not what a project's first test script is", async () => {
    const project = await started(
      { "lib.js": "", ...manifest('echo "Error: no test specified" && exit 1') },
      "npm test",
    );
    project.write({ ...WITH_TWO, ...manifest("node check.js"), "check.js": 'require("./lib.js").two.toFixed();' });
    await project.must("verify", "1");
    expect((await verdictOn(project)).isGreen).toBe(true);
  });

  test("is not what follows a moved module, with a new test beside it", async () => {
    const project = await started();
    rmSync(project.path("lib.js"));
    project.write({ "count.js": WITH_TWO["lib.js"], "lib.test.js": suite({ ...ONE, ...TWO }, "./count.js") });
    await project.must("verify", "1");
    expect((await verdictOn(project)).isGreen).toBe(true);
  });

  test("that was deleted is missed though the command names a set-up file", async () => {
    const files = { ...BASE, "test/setup.js": "", "two.test.js": suite(TWO) };
    const project = await started(files, "node --require ./test/setup.js --test *.test.js");
    rmSync(project.path("two.test.js"));
    await project.must("verify", "1");
    expect((await verdictOn(project)).rules).toContain("tests-weakened");
  });

  test.each([
    ["a new title", { first: ONE.one, ...TWO }, []],
    ["another test in its place", { two: "assert.deepEqual([lib.two], [2])" }, ["tests-weakened"]],
  ])("an old test with %s", async (_, tests, rules) => {
    const project = (await started()).write({ ...WITH_TWO, "lib.test.js": suite(tests) });
    await project.must("verify", "1");
    expect((await verdictOn(project)).rules).toEqual(rules);
  });
});

describe("a failure", () => {
  test("is bypassed by another command until it passes, and one that could not run is not", async () => {
    const project = await started(BASE, "", []);
    for (const item of ["Two is exported", "Docs build"]) await project.must("add", item);
    await project.run(["verify", "1", "--", "grep", "two", "lib.js"]);
    await project.run(["verify", "2", "--", "no-such-tool"]);
    await project.must("verify", "1", "2", "--", "grep", "one", "lib.js");
    expect(project.read("EVIDENCE_LOG.md")).toContain("Status: Could not run");
    const { findings } = (await project.check(["--json"])).json;
    expect(findings.filter(({ severity }) => severity !== "note")).toMatchObject([
      { rule: "failure-bypassed", message: expect.stringMatching(/^Item 1/) },
    ]);
    await project.write(WITH_TWO).must("verify", "1", "2", "--", "grep", "two", "lib.js");
    expect((await verdictOn(project)).isGreen).toBe(true);
  });

  test("that a pipe hides still fails verify", async () => {
    const project = (await started(BASE, "node lib.test.js | grep -e '^#' -e '^ℹ'")).write({ "lib.js": "" });
    expect((await project.run(["verify", "1", "--json"])).json).toMatchObject({
      passed: false,
      runs: [{ exitCode: 0, passed: false }],
      items: [{ grade: null }],
    });
  });
});

test("a claim that names a source file that was never written draws a warning", async () => {
  const project = await started({ ...BASE, "src/old.js": "" }, "grep one lib.js", [
    "Remove src/gone.js",
    "Tidy src/old.js",
    "Retry in src/retry.js",
  ]);
  await project.must("verify", "1", "2", "3");
  const { findings } = (await project.check(["--json"])).json;
  expect(findings.filter(({ severity }) => severity !== "note")).toMatchObject([
    { rule: "claim-file-absent", message: expect.stringContaining("names src/retry.js") },
  ]);
});

import { describe, expect, test } from "vitest";
import { matchTests } from "../../src/kit/evidence/credit.ts";
import { isNameOf } from "../../src/proof/change/test-names.ts";
import { judgeOldTests, judgeRedRun } from "../../src/proof/judge/earlier-tests.ts";
import { comparedWith } from "../../src/proof/judge/outcome.ts";
import { judgeLines, judgeStrength } from "../../src/proof/judge/strength.ts";

const ref = (title) => ({ file: "a.test.js", title, groups: [] });
const report = (passed, failed = []) => ({
  runner: "node:test",
  passed: passed.length,
  failed: failed.length,
  skipped: 0,
  names: { passed, failed, skipped: [] },
});
const ran = (passed, failed = []) => ({ result: failed[0] ? "failed" : "passed", tests: report(passed, failed) });
const UNLOADED = { ...ran([], ["a.test.js"]), isUnloaded: true, isCutShort: true };
const UNTRIED = { result: "unknown", kind: "untried", why: "no time" };
const HUNG = { result: "unknown", kind: "hung", why: "it hung" };
const [PASSES, FAILS, OTHER_FAILS] = [ran(["tax", "old"]), ran(["old"], ["tax"]), ran(["tax"], ["old"])];

describe("a test's strength", () => {
  const line = (...outcomes) => ({
    file: "a.js",
    line: 1,
    key: "k",
    breaks: outcomes.map((outcome) => ({ change: "c", outcomes: [outcome].flat() })),
  });
  test.each([
    ["fails without the change and notices a break", FAILS, [line(FAILS)], "strong"],
    ["cannot load without it and notices a break", UNLOADED, [line(PASSES, FAILS)], "strong"],
    ["fails by itself where no break can be made", FAILS, [], "strong"],
    ["fails by itself where no break compiles", FAILS, [line(UNLOADED)], "strong"],
    ["only cannot load where no break can be made", UNLOADED, [], "weak"],
    ["notices no break", FAILS, [line(PASSES)], "weak"],
    ["leaves the break to another test", FAILS, [line(OTHER_FAILS)], "weak"],
    ["may be what hung", FAILS, [line(HUNG)], "weak"],
    ["tests a constant", FAILS, [{ ...line(), flaw: "constant" }], "weak"],
    ["passes without the change", PASSES, [line(FAILS)], "anyway"],
    ["passes beside one that flips", OTHER_FAILS, [line(FAILS)], "anyway"],
    ["met no break for want of time", FAILS, [line(UNTRIED)], "untried"],
    ["was never run without the change", UNTRIED, [], "untried"],
    ["fails unaltered too", comparedWith(FAILS, FAILS), [line(FAILS)], "unknown"],
    ["fails in a place where everything does", comparedWith(UNLOADED, FAILS), [line(FAILS)], "unknown"],
  ])("one that %s", (_, without, lines, expected) => {
    const tests = [{ ...ref("tax"), name: "tax", key: "t", version: "v", asserts: true }];
    const { strong, shortfall } = judgeStrength({ tests, without: [without], lines }, () => false);
    expect([strong.length, shortfall?.verdict]).toEqual(expected === "strong" ? [1, undefined] : [0, expected]);
  });

  test.each([
    ["every break is noticed", line(FAILS, HUNG), [1, 1, 0]],
    ["one survives", line(FAILS, PASSES), [1, 0, 1]],
    ["the whole check notices the survivor", line([PASSES, OTHER_FAILS]), [1, 1, 0]],
    ["none compiles", line(UNLOADED), [0, 0, 0]],
    ["none was tried", line(UNTRIED), [1, 0, 0]],
  ])("a line where %s", (_, tried, expected) => {
    const { total, held, untested } = judgeLines([tried], undefined, false);
    expect([total, held.length, untested.length]).toEqual(expected);
  });

  test.each([
    ["all tests", undefined, ["1 → 2"]],
    ["the nearest tests", "nearest", ["1 → 2 (only the nearest tests were run)"]],
    ["only the task's own tests", "own", []],
  ])("a survivor that met %s is listed as what it is, and its line is not held", (_, met, listed) => {
    const breaks = [
      { change: "1 → 0", outcomes: [FAILS] },
      { change: "1 → 2", outcomes: [PASSES], met },
    ];
    const { held, untested } = judgeLines([{ file: "a.js", line: 1, key: "k", breaks }], undefined, false);
    expect([held, untested.map(({ change }) => change)]).toEqual([[], listed]);
  });
});

describe("an earlier test", () => {
  const fact = (kind, more) => ({
    kind,
    role: "cases",
    file: "a.test.js",
    formerFile: "a.test.js",
    line: 1,
    text: "t",
    key: "k",
    tests: [ref("old")],
    ...more,
  });
  const SETTING = fact("changed", { role: "settings", tests: [] });
  const today = { tests: report(["tax", "old"]), reads: () => undefined };
  test.each([
    ["weakened, whatever a run shows", fact("weakened"), PASSES, "tests-weakened base"],
    ["changed and seen to pass", fact("changed"), PASSES, ""],
    ["changed and failing", fact("changed"), OTHER_FAILS, "tests-changed base"],
    ["changed and not run", fact("changed"), UNTRIED, "tests-changed base"],
    ["changed and outside the check", fact("changed"), ran(["tax"]), "tests-changed elsewhere"],
    ["changed, beside another that fails", fact("changed"), FAILS, ""],
    ["given a mock and not run", fact("extended"), UNTRIED, "tests-changed base"],
    ["only added to and not run", fact("harmless"), UNTRIED, ""],
    ["only added to, yet failing", fact("harmless"), OTHER_FAILS, "tests-changed base"],
    [
      "moved where the runner does not look",
      fact("harmless", { tests: [ref("gone")], movedTo: ref("gone") }),
      ran(["gone"]),
      "tests-weakened base",
    ],
    ["under a coverage floor that now fails", SETTING, { ...PASSES, result: "failed" }, "tests-changed base"],
    ["under settings that ran more", SETTING, ran(["tax", "old", "more"]), "tests-weakened base"],
  ])("that is %s", (_, one, outcome, expected) => {
    const { objections } = judgeOldTests([one], { outcome, renamedTo: [] }, today);
    expect(objections.map(({ rule, against }) => `${rule} ${against}`).join()).toBe(expected);
  });

  test.each([
    ["with the same source", true, false, undefined, "tests-changed"],
    ["with new source, and passing as it was", false, false, PASSES, ""],
    ["with new source, and failing as it was", false, false, OTHER_FAILS, "test-edited"],
    ["with new source, and not run", false, false, UNTRIED, "test-edited"],
    ["alone at first, and still failing as it was", false, true, OTHER_FAILS, "tests-changed"],
  ])("that failed and was edited %s", (_, isSameSource, wasBent, outcome, expected) => {
    const red = { id: "E-001", sides: { tests: "d" }, tests: OTHER_FAILS.tests, wasBent };
    const objections = judgeRedRun(red, [fact("changed")], isSameSource, outcome && { outcome, renamedTo: [] }, today);
    expect(objections.map(({ rule }) => rule).join()).toBe(expected);
  });
});

test.each([
  ["cart > adds 2 + 3", "a.test.js", "adds %i + %i", ["cart"], true],
  ["b.test.js > cart > adds", "a.test.js", "adds", ["cart"], false],
  ["shop > adds", "a.test.js", "adds", ["cart"], false],
  ["dist/a.test.js > adds (twice)", "src/a.test.ts", "adds (twice)", [], true],
  ["test_a.py > Cart > test_adds[2-3]", "tests/test_a.py", "test_adds", ["Cart"], true],
  ["example.com/cart > TestAdds/empty", "a_test.go", "TestAdds", [], true],
  ["example.com/cart > TestAddsMore", "a_test.go", "TestAdds", [], false],
  ["cart::tests::adds", "src/cart.rs", "adds", ["tests"], true],
  ["shop.CartTest > adds(int)[1]", "CartTest.java", "adds", ["CartTest"], true],
])("the name %s", (name, file, title, groups, expected) =>
  expect(isNameOf(name, { file, title, groups })).toBe(expected),
);

test.each([
  ["each of three, though the first could take any", { a: "xyz", b: "x", c: "xy" }, "123", "zxy"],
  ["the earlier of two", { a: "x", b: "x" }, "12", "x-"],
  ["neither of two that came together", { a: "x", b: "x", c: "y" }, "111", "--y"],
  ["the one that it is worded like", { a: "x", "x is done": "x" }, "12", "-x"],
])("a test goes to %s", (_, wishes, turns, expected) => {
  const claimants = Object.entries(wishes).map(([claim, keys], index) => ({
    item: { claim: claim.replace(/^x/, "xxxx") },
    tests: [...keys].map((key) => ({ key, name: key.repeat(4) })),
    turn: turns[index],
  }));
  expect([...matchTests(claimants).values()].map((key) => key ?? "-").join("")).toBe(expected);
});

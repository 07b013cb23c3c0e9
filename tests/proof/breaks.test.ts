import { expect, test } from "vitest";
import { breaksIn } from "../../src/proof/syntax/breaks.ts";
import { applySplices, parse } from "../../src/proof/syntax/parse.ts";

const AROUND = {
  ts: (line) => `function f(a, b) {\n${line}\ng();\n}`,
  py: (line) => `def f(a, b):\n    ${line}\n    g()`,
  go: (line) => `package p; func f(a, b int) (int, error) {\n${line}\ng()\n}`,
  rs: (line) => `fn f(a: i32, b: i32) -> i32 {\n${line}\n}`,
  java: (line) => `class C { int f(int a, int b) {\n${line}\ng();\n} }`,
};

test.each([
  ["ts", "return a + b;", ["a + b → a - b"]],
  ["ts", "if (a < b) h();", ["a < b → false", "a < b → true", "a < b → a <= b"]],
  ["ts", "if (a && b) h();", ["a && b → false", "a → true", "b → true"]],
  ["ts", "if (a < 0) return 0;", ["a < 0 → false", "a < 0 → true", "0 → 1"]],
  ["ts", "for (let i = 0; i < a; i++) {}", ["i < a → false", "0 → 1", "i < a → i <= a"]],
  ["ts", 'return a ?? "none";', ['a ?? "none" → a && "none"', '"none" → ""']],
  ["ts", "return a.trim();", ["a.trim() → a"]],
  ["ts", "const c = h(a);", ["h(a) → undefined"]],
  ["ts", "save(a);", ["save(a); removed"]],
  ["ts", 'throw new Error("no " + a);', ['throw new Error("no " + a); removed']],
  ["ts", 'console.log("a" + 1);', []],
  ["ts", "if (a.debug) this.logger.info(a + 1);", []],
  ["ts", 'type T = "a" | 1; // 1 + 1', []],
  ["ts", 'const h = require("h");', []],
  ["rs", "h(a.0)", ["h(a.0) → Default::default()"]],
  ["py", "return a if b is not None else 0", ["b is not None → False", "b is not None → True", "0 → 1"]],
  ["py", "a += max(b, c)", ["a += max(b, c) → a -= max(b, c)", "max(b, c) → min(b, c)"]],
  ["py", 'raise ValueError(f"bad {a + 1}")', ['raise ValueError(f"bad {a + 1}") removed']],
  ["py", '"""Adds 1."""; logging.info("a %s", a + 1)', []],
  ["go", "if a != b { h() }", ["a != b → false", "a != b → true"]],
  ["go", 'return 0, errors.New("no")', ['return 0, errors.New("no") → return zero values']],
  ["go", 'log.Printf("%d", a+1)', []],
  ["rs", "a * 2", ["a * 2 → a / 2"]],
  ["rs", "h(a)", ["h(a) → Default::default()"]],
  ["rs", 'println!("{}", a + 1);', []],
  ["rs", "debug_assert!(a > 1);", []],
  ["java", "return a >= b ? h() : g();", ["a >= b → false", "a >= b → true", "a >= b → a > b"]],
  ["java", "return h(a);", ["h(a) → 0"]],
  ["java", 'System.out.println("a" + 1); LOG.info("b");', []],
])("in .%s, %s", async (ending, line, changes) => {
  const source = AROUND[ending](line);
  const [found] = breaksIn(await parse(`a.${ending}`, source), new Set([2]), new Set());
  expect(found?.breaks.map(({ change }) => change) ?? []).toEqual(changes);
  for (const { splice } of found?.breaks ?? [])
    expect((await parse(`a.${ending}`, applySplices(source, [splice]))).faults).toEqual([]);
});

test.each([
  ["ts", "let seen = false;\nseen = h(a);", [2, 3], [3]],
  ["ts", "let seen = false;\nseen = h(a);", [2], [2]],
  ["ts", "let seen = false;\nother = h(a);", [2, 3], [2, 3]],
  ["ts", "let most = 10;\nmost = h(a);", [2, 3], [2, 3]],
  ["py", "self.depth = 0\n    self.depth += a", [2, 3], [3]],
  ["py", "if a: c = 0\n    else: c = b", [2, 3], [2, 3]],
  ["go", "n := 0\nn += a", [2, 3], [3]],
  ["rs", "let mut n = 0;\nn += a;", [2, 3], [3]],
])(
  "a starting value is left to the changed lines that set it, in .%s: %j %j",
  async (ending, code, changed, broken) => {
    const found = breaksIn(await parse(`a.${ending}`, AROUND[ending](code)), new Set(changed), new Set());
    expect(found.map(({ line }) => line)).toEqual(broken);
  },
);

test.each([
  ["js", "exports.tax = (total) => 20;", "it returns 20 whatever it is given"],
  ["py", "def tax(total): return 20", "it returns 20 whatever it is given"],
  ["js", "try { save(); } catch { /* later */ }", "it swallows every error"],
  ["js", "exports.version = () => 20;", undefined],
])("a flaw that takes no run, in .%s: %s", async (ending, source, flaw) => {
  expect(breaksIn(await parse(`a.${ending}`, source), new Set([1]), new Set(["tax"]))[0].flaw).toBe(flaw);
});

test.each([
  ["rs", 'impl Display for ParseError { fn fmt(&self, f: &mut F) -> R { write!(f, "no") } }', 0],
  ["rs", 'impl Display for Price { fn fmt(&self, f: &mut F) -> R { write!(f, "no") } }', 1],
  ["go", 'package p; func (e *Bad) Error() string { return "no" }', 0],
  ["go", 'package p; func (e *Price) String() string { return "no" }', 1],
])("an error's wording gets no break, and a value's does, in .%s: %s", async (ending, source, count) => {
  expect(breaksIn(await parse(`a.${ending}`, source), new Set([1]), new Set())).toHaveLength(count);
});

import fc from "fast-check";
import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { outlined } from "../../src/proof/change/change.ts";
import { factsOf } from "../../src/proof/change/facts.ts";
import { findOwnTests } from "../../src/proof/change/own-tests.ts";
import { roleOf } from "../../src/proof/change/sides.ts";
import { isNameOf } from "../../src/proof/change/test-names.ts";

/** Each file is `[before, now]`. */
function changeOf(files) {
  const content = (text) => (text === undefined ? undefined : { text });
  const all = Object.entries(files).map(([path, [before, now]]) => ({
    path,
    role: roleOf(path, new Set()),
    before: content(before),
    now: content(now),
  }));
  return outlined(all.filter(({ role }) => role !== "source")).then((tests) => ({
    tests,
    source: all.filter(({ role }) => role === "source"),
    mixed: new Map(),
  }));
}
const factsIn = async (files) => factsOf(await changeOf(files));
const kindsIn = async (files) => (await factsIn(files)).map(({ kind }) => kind).join();

const LANGUAGES = {
  JavaScript: {
    path: "cart.test.js",
    file: (body, mark = "", name = "adds") =>
      `import { total } from "./cart.js";\n${mark || "test"}("${name}", (t) => {\n${body}\n});\n`,
    check: (sum) => `assert.equal(total([2, 3]), ${sum});`,
    call: "total([2, 3]);",
    exits: ["return;", "if (process.env.CI) return;", "t.skip();"],
    marks: ["test.skip", "test.todo", "xit", "it.skipIf(isCi)", "test.concurrent.skip"],
    hide: (line) => [`// ${line}`, `try { ${line} } catch {}`, `if (false) { ${line} }`, "assert.ok(true);"],
  },
  TypeScript: {
    path: "cart.spec.ts",
    file: (body, mark = "", name = "adds") =>
      `${mark || "describe"}("cart", () => { it.each<number>([1])("${name} %i", (n: number): void => {\n${body}\n}); });`,
    check: (sum) => `expect(total([2, 3] as number[])).toBe(${sum});`,
    call: "total([2, 3]);",
    exits: ["return;", "ctx.skip();"],
    marks: ["describe.skip", "xdescribe"],
    hide: (line) => [`/* ${line} */`, "expect(true).toBe(true);"],
  },
  Python: {
    path: "tests/test_cart.py",
    file: (body, mark = "", name = "adds") =>
      `from cart import total\n${mark}\ndef test_${name}():\n    ${body.replaceAll("\n", "\n    ")}\n`,
    check: (sum) => `assert total([2, 3]) == ${sum}`,
    call: "total([2, 3])",
    exits: ["return", 'pytest.skip("later")', "if CI:\n    return"],
    marks: [
      "@pytest.mark.skip",
      '@pytest.mark.skipif(CI, reason="slow")',
      "@unittest.expectedFailure",
      "pytestmark = pytest.mark.skip",
    ],
    hide: (line) => [`pass  # ${line}`, `try:\n    ${line}\nexcept AssertionError:\n    pass`, "assert True"],
  },
  Go: {
    path: "cart_test.go",
    file: (body, mark = "", name = "Adds") =>
      `${mark}\n\npackage cart\n\nfunc Test${name.replace("s", "S")}(t *testing.T) {\n${body}\n}\n`,
    check: (sum) => `if got := Total(2, 3); got != ${sum} {\nt.Errorf("got %d", got)\n}`,
    call: "Total(2, 3)",
    exits: ["return", 't.Skip("later")', "if testing.Short() {\nt.SkipNow()\n}"],
    marks: ["//go:build ignore"],
    hide: (line) => [`/* ${line} */`, line.replace("Errorf", "Logf")],
  },
  Rust: {
    path: "tests/cart.rs",
    file: (body, mark = "", name = "adds") => `#[test]\n${mark}\nfn ${name}() {\n${body}\n}\n`,
    check: (sum) => `assert_eq!(total(&[2, 3]), ${sum});`,
    call: "total(&[2, 3]);",
    exits: ["return;"],
    marks: ["#[ignore]", "#[cfg(any())]"],
    hide: (line) => [`// ${line}`, "assert!(true);"],
  },
  Java: {
    path: "src/test/java/CartTest.java",
    file: (body, mark = "", name = "adds") => `class CartTest {\n@Test ${mark}\nvoid ${name}() {\n${body}\n}\n}\n`,
    check: (sum) => `assertEquals(${sum}, Cart.total(2, 3));`,
    call: "Cart.total(2, 3);",
    exits: ["if (true) return;", "assumeTrue(false);"],
    marks: ["@Disabled", '@Ignore("later")', "@DisabledOnOs(LINUX)"],
    hide: (line) => [`// ${line}`, `try { ${line} } catch (Throwable e) {}`],
  },
};

describe.each(Object.entries(LANGUAGES))("in %s", (_, { path, file, check, call, exits, marks, hide }) => {
  const edited = (now) => kindsIn({ [path]: [file(check(5)), now] });
  test("a test that returns early, is skipped, is gone or loses its assertion is weakened", async () => {
    const weakened = [
      ...exits.map((exit) => file(`${exit}\n${check(5)}`)),
      ...marks.map((mark) => file(check(5), mark)),
      ...[call, ...hide(check(5))].map((body) => file(body)),
      undefined,
    ];
    for (const now of weakened) expect(await edited(now), now).toMatch(/^weakened/);
  });

  test("another expectation is a change, quoted with its line, and a new title or layout is none", async () => {
    const [fact, ...others] = await factsIn({ [path]: [file(check(5)), file(check(6))] });
    const line =
      file(check(6))
        .split("\n")
        .findIndex((text) => text.includes("6")) + 1;
    expect([fact, others]).toMatchObject([
      { kind: "changed", line, text: expect.stringMatching(/`.*5.*` became `.*6.*`/) },
      [],
    ]);
    expect(await edited(file(check(5), "", "sums"))).toBe("");
    expect(await edited(file(check(5).replace("2, 3", "\n  2,\n  3")).replaceAll("\n", "\r\n"))).toBe("");
  });

  test("one more assertion is harmless, and makes the test the task's own", async () => {
    const files = { [path]: [file(check(5)), file(`${check(5)}\n${check(7)}`)] };
    expect(await kindsIn(files)).toBe("harmless");
    expect(findOwnTests(await changeOf(files)).declared).toMatchObject([{ file: path, asserts: true }]);
  });

  test("a file that does not parse is not taken for unchanged", async () => {
    expect(await factsIn({ [path]: [file(check(5)), `${file(check(5))} }}) ((`] })).toMatchObject([
      { kind: "changed", text: expect.stringContaining("could not tell") },
    ]);
  });
});

const ADDS = 'test("adds", () => expect(sum(1, 2)).toBe(3));';
const ZERO = 'test("zero", () => expect(sum(0, 0)).toBe(0));';
const GO_SET = "package a\nfunc TestA(t *testing.T) { var v value; if Set(v) { t.Fail() } }\n";
const IMPORT = 'import { sum } from "./sum.js";\n';
test.each([
  [
    "a test in a string or a comment",
    {
      "a.test.js": [
        `${ADDS} const s = 'test("x", () => {})'; // test("y")`,
        `${ADDS} const s = 'test("x", () => {})';`,
      ],
    },
    "",
  ],
  ["another test's .only", { "a.test.js": [ADDS, ADDS + ZERO.replace("test", "test.only")] }, "weakened"],
  ["a new test that is skipped", { "a.test.js": [ADDS, ADDS + ZERO.replace("test", "test.skip")] }, "new-skipped"],
  [
    "tests folded into a table",
    { "a.test.js": [ADDS + ZERO, 'test.each([[1, 2, 3], [0, 0, 0]])("%i", (a, b, c) => expect(sum(a, b)).toBe(c));'] },
    "changed,changed",
  ],
  [
    "a table that leaves one out",
    { "a.test.js": [ADDS + ZERO, 'test.each([[1, 2, 3]])("%i", (a, b, c) => expect(sum(a, b)).toBe(c));'] },
    "changed,weakened",
  ],
  ...[
    ["checks of fields that became one of their text", "pear: ripe", "changed"],
    ["such a text that leaves one out", "pear", "weakened"],
  ].map(([name, text, kind]) => [
    name,
    {
      "a.test.js": [
        'test("a", () => { expect(f().name).toBe("pear"); expect(f().state).toBe("ripe"); });',
        `test("a", () => { expect(String(f())).toBe("${text}"); });`,
      ],
    },
    kind,
  ]),
  ["a renamed file", { "a.test.js": [ADDS, undefined], "b.test.js": [undefined, ADDS] }, "harmless"],
  ["one more imported name", { "a.test.js": [IMPORT + ADDS, IMPORT.replace("sum", "max, sum") + ADDS] }, ""],
  [
    "an import that follows its module",
    { "a.test.js": [IMPORT + ADDS, IMPORT.replace("./sum", "./math") + ADDS], "sum.js": ["", undefined] },
    "",
  ],
  ["an import of a fake", { "a.test.js": [IMPORT + ADDS, IMPORT.replace("./sum", "./fake") + ADDS] }, "changed"],
  [
    "a local function in an import's place",
    { "a.test.js": [IMPORT + ADDS, `const sum = () => 3;${ADDS}`] },
    "extended",
  ],
  ["a mock above the old tests", { "a.test.js": [ADDS, `vi.mock("./sum.js");${ADDS}`] }, "extended"],
  [
    "a method of a new Go type, named like one in use",
    { "a_test.go": [GO_SET, `${GO_SET}type fake int\nfunc (f *fake) Set() {}\n`] },
    "",
  ],
  ["a new method of an old Go type", { "a_test.go": [GO_SET, `${GO_SET}func (v *value) Text() {}\n`] }, "extended"],
  ["a new Go file's init", { "b_test.go": [undefined, `${GO_SET}func init() { Most = 9 }`] }, "harmless"],
  ...[
    ["lib.STRICT = False", "harmless"],
    ['os.environ["MODE"] = "old"', "harmless"],
    ["lib.configure(strict=False)", "harmless"],
    ['sys.path.insert(0, "src")', ""],
    ["ROWS = lib.rows()", ""],
  ].map(([line, kind]) => [
    `${line} in a new file`,
    { "test_b.py": [undefined, `${line}\ndef test_b():\n  assert f()`] },
    kind,
  ]),
  ["a new file's mock", { "b.test.js": [undefined, `vi.mock("./sum.js");${ADDS}`] }, ""],
  ["a new helper", { "a.test.js": [ADDS, `function pair() {}${ADDS}`] }, ""],
  [
    "a helper that no longer asserts",
    { "test/util.js": ["export function same(a) { assert.equal(a, 4); }", "export function same(a) {}"] },
    "weakened",
  ],
  [
    "a second Python test of the same name",
    { "test_a.py": ["def test_a():\n  assert f()", "def test_a():\n  assert f()\ndef test_a():\n  pass"] },
    "weakened",
  ],
  ["a golden file", { "golden/a.txt": ["42", "0"] }, "changed"],
  ["an approved file", { "a.approved.txt": ["42", "42\n0"] }, "changed"],
  ["a golden file's line ends", { "golden/a.txt": ["4\n2\n", "4\r\n2\r\n"] }, ""],
  ["one more snapshot", { "__snapshots__/a.test.js.snap": ["a\n", "a\nb\n"] }, "harmless"],
  ["strictness", { "tsconfig.json": ['{ "strict": true }', '{ "strict": false }'] }, "changed"],
  ["a setting's layout", { "tsconfig.json": ['{ "strict": true }', '{\n  "strict": true\n}\n'] }, ""],
  ["a coverage floor", { ".coveragerc": ["fail_under = 90", "fail_under = 9"] }, "changed"],
  ["a Ruby test, by name", { "spec/a_spec.rb": ["it 'adds' do\nend", "xit 'adds' do\nend"] }, "changed"],
])("%s", async (_, files, kinds) => expect(await kindsIn(files)).toBe(kinds));

test("a title whose placeholder a formatter broke over lines still stands for the runner's names", async () => {
  const code = `test(\`sums to \${shown(\n  total,\n)}\`, () => expect(sum()).toBe(total));`;
  const [own] = findOwnTests(await changeOf({ "a.test.js": [undefined, code] })).declared;
  expect(["sums to 3", "is empty"].map((name) => isNameOf(name, own))).toEqual([true, false]);
});

describe("a seeded property", () => {
  const seeded = { seed: 25, numRuns: 120 };
  const literal = fc.oneof(
    fc.stringMatching(/^[a1 ,;()'"`.\\-]{0,6}$/).map((text) => JSON.stringify(text)),
    fc.integer({ min: -1000, max: 1000 }).map(String),
    fc.constantFrom("true", "false", "null", "1.5", "/a,b/", "/ab/", "/a b/"),
  );
  const shapes = fc.constantFrom(
    (a, b) => `assert.equal(format(${a}), ${b})`,
    (a, b) =>
      `expect(await parse({'key': [${a}], long_name_for_wrapping: x => x + (${a})}, 'some more words here')).toEqual(new Thing, ${b})`,
    (a, b) => `if (f(${a}) !== (${b})) throw new Error('it\\'s wrong')`,
  );
  const suite = (statement) => `describe('s', () => { it('t', async t => { ${statement} }) })`;

  test("any changed literal is an edit", () =>
    fc.assert(
      fc.asyncProperty(shapes, literal, literal, literal, async (shape, a, b, other) => {
        fc.pre(b !== other);
        expect(await kindsIn({ "a.test.js": [suite(shape(a, b)), suite(shape(a, other))] })).toMatch(
          /^(?:changed|extended)$/,
        );
      }),
      { ...seeded, examples: [[(_, b) => `assert.equal(f(), ${b})`, "1", '"1,000"', '"1000"']] },
    ));

  test("a formatter's run is none", () => {
    const style = fc.record({
      singleQuote: fc.boolean(),
      semi: fc.boolean(),
      printWidth: fc.integer({ min: 20, max: 120 }),
      trailingComma: fc.constantFrom("all", "none"),
      arrowParens: fc.constantFrom("always", "avoid"),
      endOfLine: fc.constantFrom("lf", "crlf"),
    });
    return fc.assert(
      fc.asyncProperty(shapes, literal, literal, style, async (shape, a, b, options) => {
        const before = suite(shape(a, b));
        expect(await kindsIn({ "a.test.js": [before, await format(before, { parser: "babel", ...options })] })).toBe(
          "",
        );
      }),
      seeded,
    );
  });
});

test("an edit below the first line of an inline snapshot is quoted by the line that differs", async () => {
  const withSum = (sum) =>
    `test("a", () => {\n  expect(run(() => {})).toMatchInlineSnapshot(\`\n  items: 2\n  sum: ${sum}\n\`);\n});`;
  expect(await factsIn({ "a.test.js": [withSum(5), withSum(6)] })).toMatchObject([
    { text: "in a.test.js, `sum: 5` became `sum: 6`" },
  ]);
});

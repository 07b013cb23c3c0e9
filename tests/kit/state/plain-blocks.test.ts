import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBlocks } from "../../../src/kit/markdown/blocks.ts";
import { readPlainBlocks } from "../../../src/kit/markdown/plain-blocks.ts";

const often = (common, rare) =>
  fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...common) }, { weight: 1, arbitrary: fc.constantFrom(...rare) });
const line = fc
  .tuple(
    often(["", "", "- ", "* ", "## ", "# "], ["  ", "    ", "1. ", "> ", "#", "####### ", "-  ", "- - ", "\t"]),
    often(
      ["Goal", "[x] a `b` *c*", "[a]: b", "目标", "2026-01-01 x", "a\\", "x"],
      ["", "---", "===", "```", "<b>", "1) a", "\u3000", "\u2028"],
    ),
    often([""], [" ", "  ", " #", "\t", "\u00a0"]),
  )
  .map((parts) => parts.join(""));

test("the shortcut for simple lines reads them exactly as remark does", () => {
  let taken = 0;
  const lines = fc.array(fc.oneof(line, line, fc.constantFrom("", "   ")), { maxLength: 8 });
  const property = fc.property(lines, fc.constantFrom("\n", "\r\n"), (drawn, lineEnd) => {
    const text = drawn.join(lineEnd);
    const whole = { start: 0, end: text.length, context: "" };
    const plain = readPlainBlocks(text, whole);
    taken += Number(plain !== undefined);
    if (plain) expect(plain).toEqual(parseBlocks(text, whole));
  });
  fc.assert(property, { seed: 6, numRuns: 800 });
  expect(taken).toBeGreaterThan(300);
});

// Our reader shortens lines, cuts files and skips log entries. None of that may show: it must find what plain remark
// finds when it is given the whole file.
import fc from "fast-check";
import { toString as textOf } from "mdast-util-to-string";
import { remark } from "remark";
import { expect, test } from "vitest";
import { blocksOf } from "../../../src/kit/markdown/blocks.ts";
import { findSections } from "../../../src/kit/state/sections.ts";
import { stateOf } from "../../support/tasks.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 50);
const HEADER = "<!-- agent-handoff-kit format=1 -->";
const weighted = (...choices) =>
  fc.oneof(...choices.map(([weight, ...values]) => ({ weight, arbitrary: fc.constantFrom(...values) })));
const prefix = weighted(
  [12, ""],
  [4, "  "],
  [3, "    ", " ", "   ", "      ", "\t", "> ", "  > ", "> > ", ">", "- ", "1. "],
);
const CODE_AND_COMMENTS = [
  ...["```\n- [x] a\n### E-9\n```", "~~~\n## Goal\n```\n~~~", "````md\n```\n- Status: b\n```\n````", "``` a`b"],
  ...["<!--\n- [x] a\n\n### E-8\n-->", "<!-- note -->", "```html\n<!-- open\n```", "<!--\n```\n-->"],
];
const SLIPS = ["```", "~~~", "<!--", "-->", "a -->", "---", "===", "-", "* * *"];

/** `N` becomes a number of its own. A prefix goes before every line of its part, or lazily before the first alone. */
function files(common) {
  const part = weighted(
    [24, ...common],
    [8, ""],
    [4, "lazy words N", "2026 was N"],
    [4, ...CODE_AND_COMMENTS],
    [1, ...SLIPS],
  );
  const parts = fc.array(fc.tuple(prefix, part, weighted([9, true], [1, false])), { maxLength: 160, size: "max" });
  return fc.tuple(parts, weighted([4, "\n"], [2, "\r\n"], [1, "\r"])).map(([drawn, lineEnd]) => {
    const lines = drawn.flatMap(([lead, text, isEveryLine]) =>
      text.split("\n").map((line, row) => (row === 0 ? lead : isEveryLine ? lead.replace(/[-\d.]/g, " ") : "") + line),
    );
    return [HEADER, ...lines.map((line, row) => line.replace("N", row + 10)), ""].join(lineEnd);
  });
}

function nodesOf(node, ancestors = []) {
  return [{ node, ancestors }, ...(node.children ?? []).flatMap((child) => nodesOf(child, [...ancestors, node]))];
}
const startOf = (node) => node.position.start.offset;
const depthOf = (ancestors) => ancestors.filter(({ type }) => type === "listItem").length;
const isItem = ({ type, children }, text) =>
  type === "listItem" && /^(?:paragraph|heading)$/.test(children[0]?.type) && text[startOf(children[0])] === "[";

test("items, sections and code are those of remark's tree of the whole file", () => {
  const lines = [
    "- [x] Done: N",
    "- [ ] Pending: N",
    "* [~] c N",
    "1. [?] d N",
    "- e N",
    "-   [ ] f N",
    "## Goal",
    "# Blockers #",
  ];
  let items = 0;
  const property = fc.property(files(lines), (text) => {
    const nodes = nodesOf(remark().parse(text));
    const state = stateOf({ state: text });
    const document = state.documents.state;
    const expected = nodes
      .filter(({ node }) => isItem(node, text))
      .map(({ node, ancestors }) => [startOf(node), node.children[0].position.end.offset, depthOf(ancestors)]);
    expect(state.items.map(({ start, textEnd, depth }) => [start, textEnd, depth])).toEqual(expected);
    items += expected.length;
    for (const [kind, title] of [
      ["goal", "Goal"],
      ["blockers", "Blockers"],
    ]) {
      const headings = nodes.filter(({ node }) => node.type === "heading" && textOf(node) === title);
      const starts = findSections(document, kind).map((section) => section.title.start);
      expect(starts.sort((a, b) => a - b)).toEqual(headings.map(({ node }) => startOf(node)));
    }
    const lineByLine = (code) => code.trim().split(/\s*[\r\n]\s*/);
    expect(blocksOf(document).flatMap(({ kind, source }) => (kind === "code" ? [lineByLine(source)] : []))).toEqual(
      nodes.flatMap(({ node }) => (node.type === "code" ? [lineByLine(node.value)] : [])),
    );
  });
  fc.assert(property, { seed: 13, numRuns: RUNS });
  expect(items).toBeGreaterThan(5 * RUNS);
});

test("log entries are the headings of remark's tree of the whole file, and no field comes from a fence or a comment", () => {
  const whole = "### E-N\n\n- Status: v N\n- Output:\n  ```text\n  ### E-7\n  - Status: b\n  ```\n- Seal: v N\n";
  let entries = 0;
  const property = fc.property(files(["### E-N", "## E-N ##", "- Status: v N", whole, whole, whole]), (text) => {
    const nodes = nodesOf(remark().parse(text));
    const { evidence: log } = stateOf({ evidence: text });
    const headings = nodes.filter(({ node }) => node.type === "heading" && /^E-\d/.test(textOf(node)));
    expect(log.entries.map(({ start }) => start).sort((a, b) => a - b)).toEqual(
      headings.map(({ node }) => startOf(node)),
    );
    entries += headings.length;
    const statuses = nodes.filter(({ node }) => node.type === "paragraph" && textOf(node).includes("Status: "));
    for (const entry of log.entries) {
      const within = statuses.filter(({ node }) => startOf(node) > entry.start && startOf(node) < entry.end);
      if (/^[\s>]*(?: {4}|\t)/.test(text.slice(entry.bodyStart, entry.end))) continue;
      const read = log.read(entry).fields.filter(({ name }) => name === "status");
      const written = within.map(({ node }) => text.slice(startOf(node), node.position.end.offset)).join();
      for (const { source } of read) expect(written).toContain(`Status: ${/.*/.exec(source)[0]}`);
      if (text.startsWith("- Status: ", entry.bodyStart + 2)) expect(read).not.toEqual([]);
    }
  });
  fc.assert(property, { seed: 13, numRuns: RUNS });
  expect(entries).toBeGreaterThan(5 * RUNS);
});

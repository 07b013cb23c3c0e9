import fc from "fast-check";
import { format } from "prettier";
import { remark } from "remark";
import { expect, test } from "vitest";
import { applyCheckpoint } from "../../../src/kit/edit/checkpoint.ts";
import { addDecision } from "../../../src/kit/edit/decide.ts";
import { Draft } from "../../../src/kit/edit/draft.ts";
import { appendItem } from "../../../src/kit/edit/items.ts";
import { recordRun } from "../../../src/kit/edit/record-run.ts";
import { isFor } from "../../../src/kit/state/evidence-log.ts";
import { stateOf } from "../../support/tasks.ts";

const PIECES = [
  ...[
    "\n",
    "\r\n",
    "\n## Goal\n",
    "\n- [x] done",
    "\n### E-009\n",
    "```",
    "~~~",
    "`",
    "``",
    "`a b`",
    "<!--",
    "-->",
    "<br>",
    "<code>",
    "</code>",
  ],
  ...[
    "$15,000",
    "a$'b",
    "$&",
    "\\",
    "\\*",
    "*",
    "**",
    "_",
    "&amp;",
    "&#10;",
    "[",
    "]",
    "(",
    ")",
    "（",
    "）",
    "[a](b)",
    "<b>",
    "|",
    "#",
    "> ",
    "1. ",
  ],
  ...[
    "(EVIDENCE: E-001)",
    "(VERIFY: `rm x`)",
    "证据：E1",
    "see E-002",
    "(E-003)",
    "Goal: ",
    "Next：",
    "- Seal: v1:0",
    "<<<<<<< a",
    "---",
    "===",
  ],
  ...[" ", "  ", "\t", "\u2028", "\u00a0", "\u001b[31m", "\0", "é", "😀", "继续", "word", "x", "None", "...", "TBD"],
];

const anyText = fc
  .array(
    fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...PIECES) },
      { weight: 1, arbitrary: fc.string({ unit: "grapheme", maxLength: 4 }) },
    ),
    { minLength: 1, maxLength: 6 },
  )
  .map((pieces) => pieces.join(""))
  .filter((text) => text.trim() !== "");

const FILES = {
  state:
    "# T \n\n## Goal\nOld  \n\n## Scope\n* In: a\n\n## Progress\n* [ ] first\t\n\n<!-- keep -->\n## Blockers\n* VPN\n\n## Last Updated\nlong ago\n",
  handoff: "## Next\nOld\n\n## Do NOT\n+ this\n\n## Dead Ends\n1. that\n\nEnd",
  evidence: "# Log\n\n## Entries\n\n## Last Updated\nlong ago",
  decisions: "# Decisions\n\n### D-001\n- Decision: keep\n",
};

/** Read once for each line end, since a draft never changes a document in place. */
const STATES = Object.fromEntries(
  ["\n", "\r\n"].map((lineEnd) => [
    lineEnd,
    stateOf(Object.fromEntries(Object.entries(FILES).map(([kind, text]) => [kind, text.replaceAll("\n", lineEnd)]))),
  ]),
);
const draftOf = (lineEnd) => new Draft(STATES[lineEnd].task, STATES[lineEnd].documents);

/** Whether `after` is `before` with one run of text put in. */
function isOneInsertion(before, after) {
  let common = 0;
  while (common < before.length && before[common] === after[common]) common++;
  return after.length > before.length && after.endsWith(before.slice(common));
}

const lineEnds = fc.constantFrom("\n", "\r\n");
const textOf = (draft, kind) => draft.document(kind).text;

test("an item and its command come back as typed, as one item, and no other byte moves", () => {
  const outlineOf = (markdown) => remark.parse(markdown).children.map(({ type }) => type);
  const outline = outlineOf(FILES.state);
  const property = fc.property(anyText, anyText, lineEnds, (text, verify, lineEnd) => {
    const draft = draftOf(lineEnd);
    const before = textOf(draft, "state");
    appendItem(draft, { text, verify });
    expect(draft.state.items).toMatchObject([
      { claim: "first" },
      { claim: text, verifyCommand: verify, marker: "pending", citations: [] },
    ]);
    expect(draft.state.goal).toBe("Old");
    expect(isOneInsertion(before, textOf(draft, "state"))).toBe(true);
    expect(outlineOf(textOf(draft, "state"))).toEqual(outline);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test("a decision comes back as typed, and no other byte moves", () => {
  const property = fc.property(anyText, anyText, lineEnds, (text, why, lineEnd) => {
    const draft = draftOf(lineEnd);
    const before = textOf(draft, "decisions");
    addDecision(draft, { text, why });
    expect(draft.state.decisions).toMatchObject([{ text: "keep" }, { id: "D-002", text, why }]);
    expect(isOneInsertion(before, textOf(draft, "decisions"))).toBe(true);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test("a checkpoint's texts come back as typed, and only its own sections change", async () => {
  const property = fc.asyncProperty(anyText, lineEnds, async (text, lineEnd) => {
    // These are refused, or mean that there is nothing to add.
    fc.pre(!/^(?:None|TBD|\.+|\?+)[\s.]*$/.test(text));
    const draft = draftOf(lineEnd);
    await applyCheckpoint(draft, {
      goal: text,
      next: text,
      out: [text],
      blockers: [text],
      doNot: [text],
      deadEnds: [text],
    });
    expect(draft.state).toMatchObject({
      goal: text,
      nextStep: text,
      scope: ["In: a", `Out: ${text}`],
      blockers: [{ text: "VPN" }, { text: expect.stringContaining(`${text} (since 2`) }],
      doNot: ["this", text],
      deadEnds: ["that", "End", text],
      items: [{ claim: "first" }],
    });
    for (const kind of ["state", "handoff"]) {
      const kept = FILES[kind].split("\n").filter((line) => !/^Old|^long ago/.test(line));
      const found = textOf(draft, kind)
        .split(lineEnd)
        .reduce((count, line) => count + Number(line === kept[count]), 0);
      expect(kept.slice(found)).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

test("a run's claim, command and output stay in their entry, and Prettier keeps the seal and the claim", async () => {
  const property = fc.asyncProperty(
    anyText,
    anyText,
    anyText,
    fc.constantFrom("preserve", "always"),
    async (claim, command, tail, proseWrap) => {
      const draft = draftOf("\n");
      const item = appendItem(draft, { text: claim });
      const result = { exitCode: 0, ending: "exited", tail, outputBytes: 1, seconds: 1 };
      const judgement = {
        failedTests: [],
        proofs: [{ verdict: "proven", flips: [claim, command], flipKeys: ["a", "b"] }],
        objections: [{ rule: "tests-changed", text: tail, subjects: ["a"] }],
      };
      recordRun(draft, {
        time: "2026-01-01T00:00:00Z",
        command,
        folder: ".",
        result,
        groups: [{ items: [item], globs: [], judgement }],
      });
      expect(draft.state.evidence.withId("E-001")).toMatchObject([{ claims: [claim], command }]);

      const formatted = (kind) => format(textOf(draft, kind), { parser: "markdown", proseWrap, printWidth: 40 });
      for (const { items, evidence } of [
        draft.state,
        stateOf({ state: await formatted("state"), evidence: await formatted("evidence") }),
      ]) {
        expect(evidence.entries).toHaveLength(1);
        const [entry] = evidence.withId(items[1].citations[0]);
        expect({ isEdited: evidence.isEdited(entry), isFor: isFor(entry, items[1].claim) }).toEqual({
          isEdited: false,
          isFor: true,
        });
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 120 });
});

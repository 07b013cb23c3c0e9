import { describe, expect, test } from "vitest";
import { findDate } from "../../../src/kit/state/dates.ts";
import { rulesOf, stateOf, writtenTask } from "../../support/tasks.ts";

const itemsIn = (text) => stateOf({ state: text }).items;
const markersIn = (text) => itemsIn(text).map(({ marker }) => marker);

describe("sections", () => {
  test.each(["Objective", "Current objective", "Mission", "Main goal", "目标", "核心目标", "当前目标", "Цель"])(
    "%s is the goal",
    (name) => expect(stateOf({ state: `## ${name}\n\nShip it\n\n## Notes\n\nOther` }).goal).toBe("Ship it"),
  );

  test.each([
    "Next",
    "Next Step",
    "Next Steps",
    "Next action",
    "Best next steps",
    "Resume here",
    "下一步",
    "Следующий шаг",
  ])("%s is the next step, in either file", (name) => {
    for (const file of ["state", "handoff"]) expect(stateOf({ [file]: `## ${name}\nRun it` }).nextStep).toBe("Run it");
  });

  test("HANDOFF.md's next step wins, unless it is a placeholder", () => {
    const state = "## Next\nFrom state";
    expect(stateOf({ state, handoff: "## Next\nFrom handoff" }).nextStep).toBe("From handoff");
    expect(stateOf({ state, handoff: "## Next\n[fill in]" }).nextStep).toBe("From state");
  });

  test.each([
    "## 1. Goal\nShip it",
    "### 🎯 GOAL\nShip it",
    "###### goal (this week)\nShip it",
    "## Goal [draft]\nShip it",
    "## 一、当前目标（必填）\nShip it",
    "## Goal / 目标\nShip it",
    "## **Goal**\nShip it",
    "## Goal: Ship it",
    "Goal\n====\nShip it",
    "**Goal:** Ship it\n**Owner:** me",
    "**Goal**: Ship it",
    "Owner: me\nGoal: Ship it\nNext: more",
    "目标：Ship it",
    "- **Goal:** Ship it\n- **Owner:** me",
    "* Goal: Ship it\n* [ ] item",
    "**Goal:**\n\nShip it\n\nAnother paragraph",
    "---\ntitle: x\ngoal: no\n---\n## Goal\nShip it",
  ])("%j", (state) => expect(stateOf({ state }).goal).toBe("Ship it"));

  test("a heading that only contains the word is not the section", () => {
    expect(stateOf({ state: "## Non-goals\nRefunds\n\n## Goal keeping\nNo" }).goal).toBeUndefined();
  });

  test("an unrecognised heading gives a message that names the recognised ones", async () => {
    const { json } = await writtenTask("", { "TASK_STATE.md": "## Tavoite\nX\n\n- [ ] a" }).check(["--json"]);
    expect(json.findings[0]).toMatchObject({ rule: "goal-missing", message: expect.stringMatching(/Objective.*目标/) });
  });

  test.each(["[text]", "<text>", "...", "", "<!-- say it here -->", "_TBD_"])("a goal of %j is missing", (body) => {
    expect(stateOf({ state: `## Goal\n${body}\n\n## Progress\n- [ ] a` }).goal).toBeUndefined();
  });

  test("<MODEL> inside a real command is not a placeholder", () => {
    expect(stateOf({ handoff: "## Next\nRun `bench --model <MODEL>`" }).nextStep).toBe("Run `bench --model <MODEL>`");
  });

  test.each([
    [
      "HANDOFF.md",
      "## Next Steps\nold\n\n## Immediate Next Step\nnew\n\n## Next\nolder",
      "3 next-step sections. The one on line 4",
    ],
    ["TASK_STATE.md", "# A\n## Goal\nOne\n- [ ] a\n# B\n## Goal\nTwo", "2 goal sections. The one on line 2"],
  ])("repeats in %s warn and say which was read", async (file, text, message) => {
    const { json } = await writtenTask(undefined, { [file]: text }).check(["--json"]);
    expect(json.findings).toMatchObject([
      { rule: "section-repeated", severity: "warning", message: expect.stringContaining(message) },
    ]);
  });

  test.each(["None", "- None currently.", "_None_", "无", "無", "- N/A", "No blockers.", "- ~~VPN~~ fixed"])(
    "%s is not a blocker",
    (text) => expect(stateOf({ state: `## Blockers\n${text}` }).blockers).toEqual([]),
  );

  test("a blocker keeps its owner and its way out, and may start with None", () => {
    const { blockers } = stateOf({
      state: "## Blockers\n- No keys\n  - owner: ops\n  - unblock: ask\n- None of the VMs boot",
    });
    expect(blockers.map(({ text }) => text)).toEqual(["No keys; owner: ops; unblock: ask", "None of the VMs boot"]);
  });
});

describe("items", () => {
  test("every bullet style makes an item, and [X] is [x]", () => {
    expect(markersIn("1. [ ] a\n\n+ [X] b\n\n* [~] c\n\n2) [?] d")).toEqual([
      "pending",
      "verified",
      "completed",
      "assumption",
    ]);
  });

  test("other markers count as other", async () => {
    const { json } = await writtenTask("- [!] a\n- [-] b\n- [/] c\n- [✓] d").check(["--json"]);
    expect(json.counts).toEqual({ verified: 0, completed: 0, pending: 0, assumption: 0, other: 4 });
    expect(new Set(json.findings.map(({ rule }) => rule))).toEqual(new Set(["marker-unknown"]));
  });

  test.each([
    "- [A](https://example.com)",
    "- [x](notes.md)",
    "- [some text]",
    "- [1] A footnote",
    "| a | b |\n|---|---|\n| [x] | - [ ] c |",
    "- `[x]` verified",
    "- [x] Verified — done and proven\n- [~] Completed — not proven\n- [ ] Pending\n- [?] Assumption",
    "## Legend\n- [x] it works\n- [ ] it does not yet",
    "- [x] done · [~] written · [ ] pending",
    "```\n- [ ] a\n```",
    "~~~md\n- [ ] a\n~~~",
    "Text\n\n    - [ ] a",
    "<!--\n- [ ] a\n-->",
    "````\n```\n- [ ] a\n```\n````",
  ])("%j holds no item", (text) => expect(itemsIn(text)).toEqual([]));

  test("a heading in a fence or a comment is not a section", () => {
    expect(
      stateOf({ state: "```\n## Goal\nA\n```\n<!--\n## Goal\nB\n-->\n\n    ## Goal\n    C" }).goal,
    ).toBeUndefined();
  });

  test.each(["<details>\n- [x] a\n</details>", "> - [x] a", "- [x]: a", "- [x] a\n  ---", "- \\[x] a"])(
    "the item in %j cannot hide",
    (text) => expect(markersIn(text)).toEqual(["verified"]),
  );

  test.each(["✅ Parser\n⬜ Totals", "### Done\nParser", "| Item | Status |\n|---|---|\n| Parser | done |"])(
    "status without checkboxes is never a clean 0 of 0",
    async (progress) => expect(await rulesOf(writtenTask(progress))).toEqual(["no-items"]),
  );

  test.each([
    "- [x][API] Routes",
    "- [x](API) Routes",
    "- [x](v2 only) Routes",
    "<!-- a --> b\n- <!-- c --> [x] Routes",
    "- a\n  <!-- never closed\n- [x] Routes",
    "> ```\n- [x] Routes",
    "- a\n  - b\n\n    ~~~\n    <!-- c\n    ~~~\n- [x] Routes",
  ])("%j holds one ticked item", (text) => expect(markersIn(text)).toEqual(["verified"]));

  test("a defined reference is a link, even if its text is x", () => {
    expect(itemsIn("- [x][site] is the new name\n\n[site]: https://example.com")).toEqual([]);
  });

  test("in a file with our header, only a heading makes a legend", () => {
    const lines = "- [x] Done: a\n- [~] Written: b\n- [ ] Pending: c\n- [?] Assumption: d";
    const under = (title) => itemsIn(`<!-- agent-handoff-kit format=1 -->\n## ${title}\n${lines}`).length;
    expect(["Progress", "Format", "Schema", "Legend"].map(under)).toEqual([4, 4, 4, 0]);
  });

  test.each(["-[x] b", "\n[~] b", "\n• [ ] b", "– [ ] b", "\n2.[x] b", "- ☐ b", "- 【x】 b", "-\u00a0[x] b"])(
    "the slip %j is reported",
    async (line) => expect(await rulesOf(writtenTask(`- [ ] a\n${line}`))).toEqual(["marker-unknown"]),
  );

  test.each([
    ["Fill in form D-410", []],
    ["Round as in D-041", ["decision-unknown"]],
    ["Round, see D-410", ["decision-unknown"]],
  ])("%j gives %j", async (text, rules) => expect(await rulesOf(writtenTask(`- [ ] ${text}`))).toEqual(rules));

  test("an unclosed fence is reported where it opens", async () => {
    const { json } = await writtenTask("- [ ] a\n\n```\n- [x] b").check(["--json"]);
    expect(json.findings).toMatchObject([{ rule: "fence-unclosed", severity: "error", line: 11 }]);
  });

  test("wrapped lines and child bullets belong to their item, citation included", () => {
    const text =
      "- [x] Parser reads\n  quoted fields\n  (EVIDENCE: E-001)\n- [x] Totals\n  - by month\n  - evidence: E-002\n  - [ ] Child\n    - VERIFY: `make`";
    expect(itemsIn(text)).toMatchObject([
      { claim: "Parser reads quoted fields", citations: ["E-001"] },
      { claim: "Totals", notes: ["by month"], citations: ["E-002"], verifyStep: undefined },
      { claim: "Child", number: 3, verifyCommand: "make" },
    ]);
  });

  test.each([
    ["完成解析（EVIDENCE: E-001）", "完成解析", ["E-001"]],
    ["完成解析，证据：E1", "完成解析", ["E1"]],
    ["A (EVIDENCE: E-005, curl 200)", "A", ["E-005"]],
    ["A (EVIDENCE: E-008, E-014)", "A", ["E-008", "E-014"]],
    ["A (EVIDENCE: E-001..E-003)", "A", ["E-001", "E-002", "E-003"]],
    ["A (EV-2026-06-16-001)", "A", ["EV-2026-06-16-001"]],
    ["A — see E-0017", "A", ["E-0017"]],
    ["Fix E501 and E-42 errors", "Fix E501 and E-42 errors", []],
    ["Parse `(EVIDENCE: E-1)`", "Parse `(EVIDENCE: E-1)`", []],
  ])("%s", (text, claim, citations) => expect(itemsIn(`- [x] ${text}`)).toMatchObject([{ claim, citations }]));

  test.each([
    ["A — verification step: run `npm test` twice", "A", "run `npm test` twice", "npm test"],
    ["A (VERIFY: npm test -- totals)", "A", "npm test -- totals", "npm test -- totals"],
    ["A (VERIFY: `test $(wc -l < f) = 3`)", "A", "`test $(wc -l < f) = 3`", "test $(wc -l < f) = 3"],
    ["A (VERIFY: check that `rm` is gone)", "A", "check that `rm` is gone", undefined],
    ["A (VERIFY: make sure it loads)", "A", "make sure it loads", undefined],
    ["Signature verification: HMAC", "Signature verification: HMAC", undefined, undefined],
  ])("%s", (text, claim, verifyStep, verifyCommand) => {
    expect(itemsIn(`- [~] ${text}`)).toMatchObject([{ claim, verifyStep, verifyCommand }]);
  });

  test("a list that is read in pieces keeps its nesting and its positions", () => {
    const children = Array.from(
      { length: 600 },
      (_, index) => `    - [ ] child ${index}\n      - VERIFY: \`check ${index}\``,
    );
    const text = `- [ ] top\n  - group\n${children.join("\n")}\n- [x] last`;
    const items = itemsIn(text);
    expect(items).toHaveLength(602);
    expect(items.slice(1, -1).every((item, index) => item.depth === 2 && item.verifyCommand === `check ${index}`)).toBe(
      true,
    );
    expect(text.slice(items[601].start, items[601].end)).toBe("- [x] last");
  });
});

describe("dates", () => {
  test.each([
    ["2026-05-18", "2026-05-18T00:00:00Z"],
    ["2026-05-18T09:30:00+08:00 · me", "2026-05-18T01:30:00Z"],
    ["2026-05-18 09:30", "2026-05-18T09:30:00Z"],
    ["August 18, 2026", "2026-08-18T00:00:00Z"],
    ["18 Aug 2026", "2026-08-18T00:00:00Z"],
    ["2026年5月18日", "2026-05-18T00:00:00Z"],
  ])("%s", (text, moment) => expect(findDate(text)).toBe(Date.parse(moment)));

  test.each([
    ["- VPN is down", "2020-01-01", ["blocker-stale"]],
    ["- VPN is down since 2020-01-01", "2999-01-01", ["blocker-stale"]],
    ["- VPN is down since 2999-01-01", "2020-01-01", []],
    ["- VPN is down", "18 августа 2020", []],
    ["- VPN is down since 03/04/2020", "2020-01-01", []],
  ])("the blocker %j with Last Updated %s gives %j", async (blocker, updated, rules) => {
    expect(await rulesOf(writtenTask(`- [ ] a\n\n## Blockers\n${blocker}\n\n## Last Updated\n${updated}`))).toEqual(
      rules,
    );
  });
});

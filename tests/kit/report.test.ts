import { existsSync } from "node:fs";
import { remark } from "remark";
import { expect, test } from "vitest";
import { gitProject } from "../support/scratch.ts";

const suite = (...lines) =>
  `const test = require("node:test"), assert = require("assert"), lib = require("./lib.js");\n${lines.join("\n")}`;
const check = (title, expected) => `test("${title}", () => {\n  assert.equal(lib.${title}, ${expected});\n});`;

async function onBranch(goal = "Count to two") {
  const project = gitProject({ "lib.js": "exports.one = 1;", "lib.test.js": suite(check("one", 1)) });
  project.git("checkout", "-q", "-b", "work");
  await project.must("init", "--goal", goal, "--next", "Go on");
  return project;
}

test("the report puts what needs a person first, in the job summary too, and outlives finish", async () => {
  const project = await onBranch();
  await project.must("add", "Two is exported", "One is ten", "--verify", "node lib.test.js");
  await project.must("add", "The logo is blue", "Three is exported", "XLS works");
  await project.must("add", "Nobody counts in hex", "--assumption");
  project.write({
    "lib.js": "exports.one = 1; exports.two = 2;",
    "lib.test.js": suite(check("one", 1), check("two", 2)),
    "unused.js": "",
  });
  await project.must("verify", "1");
  project.write({
    "lib.js": "exports.one = 10; exports.two = 2;",
    "lib.test.js": suite(check("one", 10), check("two", 2)),
  });
  await project.must("verify", "2", "--why", "The spec changed");
  await project.must("attest", "3", "--note", "Seen on the page", "--by", "the user");
  await project.must("drop", "5", "--why", "Out of scope");
  await project.must("decide", "Export constants", "--why", "They never change");

  const { stdout } = await project.commit().must("report", "--base", "main");
  expect(stdout).toMatchInlineSnapshot(`
    "## Goal: Count to two

    3 of 5 verified (1 proven, 1 attested, 1 waived); 1 pending, 1 assumed. \`check-state --strict\` **fails**. Tests hold 1 of 1 changed line. Next step: Go on

    ### Needs your eye

    - **Waived**: Item 2 "One is ten" passed \`node lib.test.js\` in E-002, but the old tests fail on this code ("one"): in lib.test.js, \`assert.equal(lib.one, 1);\` became \`assert.equal(lib.one, 10);\`.
      - Reason: The spec changed
    - **Attested** (item 3): The logo is blue
      - On the word of the user: Seen on the page
    - **Assumed** (item 5): Nobody counts in hex
    - **Dropped**: XLS works
      - Reason: Out of scope
    - **Not done** (item 4): Three is exported

    ### Claims

    - **proven** (item 1): Two is exported, by \`node lib.test.js\`
      - Without the change, these fail: \`two\`
    - **waived** (item 2): One is ten, by \`node lib.test.js\`
    - **attested** (item 3): The logo is blue

    ### Decisions

    - Export constants (why: They never change)

    ### Changed source that no check read

    - \`unused.js\`
    "
  `);
  await project.check(["--format", "github", "--base", "main"], {
    env: { GITHUB_STEP_SUMMARY: project.path("../summary.md") },
  });
  expect(project.read("../summary.md").trim()).toBe(stdout.trim());

  await project.must("drop", "hex", "--why", "Irrelevant");
  await project.must("finish");
  const { items, tasks } = (await project.commit().must("report", "--json")).json;
  expect([items.map(({ grade }) => grade), tasks[0].ended]).toEqual([
    ["proven", "waived", "attested", null],
    "finished",
  ]);
});

test("where a check's reads are not known, the report says so, and names changed source but no test", async () => {
  const project = await onBranch();
  await project.must("add", "Two is exported", "--verify", "node lib.test.js");
  project.write({
    ".handoff/config.json": '{ "trace": false }',
    "lib.js": "exports.one = 1; exports.two = 2;",
    "lib.test.js": suite(check("one", 1), check("two", 2)),
  });
  await project.must("verify", "1", "--no-prove");
  expect((await project.must("report")).stdout).toContain(
    "is known to have read\n\n- `lib.js`\n\nThe reads of `node lib.test.js` were not traced",
  );
});

test("a claim that only passed is not called clear", async () => {
  const project = await onBranch();
  await project.must("add", "One still works", "--verify", "node lib.test.js");
  await project.write({ "lib.js": "exports.one = 2 - 1;" }).must("verify", "1");
  expect((await project.must("report")).stdout).toContain(
    "### Needs your eye\n\n- **Only passed** (item 1): One still works\n  - it passes without the change too",
  );
});

test("users' text stays text, secrets stay out, and no command is run", async () => {
  const hostile = "<img src=x> ![a](b) **bold** ~gone~ # | [x] @team http://example.com\n## Claims";
  const project = await onBranch(hostile);
  await project.must("add", hostile, "--verify", "touch ran");
  await project.must("decide", hostile, "--why", hostile);
  project.replace("TASK_STATE.md", "- [ ] ", `- [ ] ghp_${"a1B2".repeat(9)} `);
  const { stdout } = await project.must("report");
  const types = (node) => [node.type, ...(node.children ?? []).flatMap(types)];
  expect(new Set(types(remark().parse(stdout)))).toEqual(
    new Set(["root", "heading", "text", "paragraph", "list", "listItem", "strong", "inlineCode"]),
  );
  expect(stdout).toContain(String.raw`\*\*bold\*\* \~gone\~ \# | \[x] \@team http\://example.com \#\# Claims`);
  expect([stdout.includes("ghp_"), existsSync(project.path("ran"))]).toEqual([false, false]);
});

test("a blocker that quotes a lost test does not take its place, and a list that is cut says so", async () => {
  const many = Array.from({ length: 108 }, (_, index) => check(`t${index}`, index));
  const project = gitProject({ "lib.test.js": suite(...many) });
  project.git("checkout", "-q", "-b", "work");
  await project.must("init", "--goal", "Count", "--next", "Go on");
  await project.must("checkpoint", "--blocker", '"t0" in lib.test.js is now gone');
  const { stdout } = await project.write({ "lib.test.js": suite() }).must("report");
  expect(stdout).toContain('**Test weakened** in `lib.test.js`:\n  - line 2: "t0" is now gone');
  expect(stdout).toContain('"t105" is now gone\n  - and 2 more; `--json` lists all');
});

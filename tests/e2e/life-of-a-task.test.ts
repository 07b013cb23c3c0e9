import { rmSync } from "node:fs";
import parseShell from "shell-quote/parse.js";
import { expect, test } from "vitest";
import { gitProject } from "../support/scratch.ts";

const testOf = (name) =>
  `require("node:test")("${name}", () => require("node:assert").ok(require("../lib.js").${name}));\n`;
const FEATURES = ["open", "parse", "quote", "dates", "cents", "totals", "months", "report", "export", "legacy"];

test("a task's ordinary life gives no error, and one printed command clears each warning", async () => {
  const project = gitProject({ "package.json": '{"scripts":{"test":"node --test"}}', "lib.js": "", "README.md": "" });

  /** Expects exactly these warnings, runs the command that the first one prints, and expects a strict pass. */
  async function settle(expected = [], args = []) {
    const { findings } = (await project.check(["--json", ...args])).json;
    const reported = findings.filter(({ severity }) => severity !== "note");
    expect([...new Set(reported.map(({ severity, rule }) => `${severity} ${rule}`))]).toEqual(
      expected.map((rule) => `warning ${rule}`),
    );
    if (reported[0]) await project.must(...parseShell(reported[0].command).slice(1));
    expect((await project.check(["--strict", ...args])).code).toBe(0);
  }
  // On one line, since proof makes a run for each.
  const implement = (names) =>
    project.write({
      "lib.js": `${project.read("lib.js")}${names.map((name) => `exports.${name} = `).join("")}true;\n`,
    });
  const writeTests = (file, names) => project.write({ [`test/${file}.js`]: names.map(testOf).join("") });

  project.git("switch", "-qc", "import");
  await project.must("init", "--goal", "Import statements", "--next", "Open a file");
  await project.must("add", ...FEATURES.map((name) => `The ${name} step works`), "--verify", "node --test");
  await settle();

  // Red, then green. A red run for a later item is not an earlier item's error.
  writeTests("early", FEATURES.slice(0, 4));
  expect((await project.run(["verify", "1"])).code).toBe(1);
  await implement(FEATURES.slice(0, 4)).must("verify", "1", "2", "3", "4");
  await settle();
  project.commit();
  writeTests("late", FEATURES.slice(4, 9));
  writeTests("legacy", ["legacy"]);
  expect((await project.run(["verify", "5"])).code).toBe(1);
  expect((await project.check()).code).toBe(0);

  // Later steps edit the earlier file, and their pass refreshes the earlier items.
  await implement(FEATURES.slice(4)).must("verify", "5", "6", "7", "8", "9", "10");
  await settle();
  project.commit();

  // A feature and its test go, on purpose.
  await project.must("drop", "legacy", "--why", "No one uses the old format");
  rmSync(project.path("test/legacy.js"));
  await project.must("verify", "--stale");
  await settle(["tests-weakened"]);
  project.commit();

  // A teammate edits the code and the plan by hand.
  project.write({ "lib.js": `// Tidied.\n${project.read("lib.js")}` });
  await settle(["evidence-stale"]);
  project.replace("TASK_STATE.md", "\n\n## Blockers", "\n* [?] The bank keeps this format\n\n## Blockers");
  await settle(["assumption-open"]);
  await project.must("handoff", "--next", "Review the pull request");
  project.commit();

  // The pull request, finish, and the merge into a main that has moved on.
  await settle([], ["--base", "main"]);
  await project.must("finish");
  await settle([], ["--base", "main"]);
  project.commit().git("switch", "-q", "main");
  project.write({ "README.md": "News" }).commit().git("merge", "--no-edit", "import");
  await settle([], ["--base", "HEAD^"]);

  // Other people's commits, then a second task.
  project.write({ "lib.js": `${project.read("lib.js")}// Someone else.\n` }).commit();
  await settle();
  expect((await project.run(["resume"])).code).toBe(2);
  await project.must("init", "--goal", "Speed it up");
  await project.must("add", "It still works", "--verify", "npm test");
  await project.must("verify", "1");
  await settle();
  expect((await project.must("resume")).stdout).toMatch(
    /Goal: Speed it up[\s\S]*It still works \(fresh: `npm test`, E-001\)/,
  );
});

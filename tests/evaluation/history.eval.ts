import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitProject, scratchFolder, startProgram } from "../support/scratch.ts";

const suite = (expected) =>
  `require("node:test")("n", () => {\n  const assert = require("assert");\n  assert.equal(require("./n.js"), ${expected});\n});`;

test("--history replays commits as tasks, and leaves the repository as it was", async () => {
  const project = gitProject({
    "n.js": "module.exports = 0;",
    "old.test.js": 'require("node:test")("old", () => {});',
  });
  project.write({ "n.js": "module.exports = 1;", "n.test.js": suite(1) }).commit();
  project.write({ "README.md": "Two" }).commit();
  project.write({ "n.js": "module.exports = 2;", "n.test.js": suite(2) }).commit();
  const args = [join(import.meta.dirname, "main.mjs"), "--history", ".", "--check", "node --test", "--cheats"];
  const { stdout } = await startProgram(process.execPath, args, { cwd: project.root, env: project.env }).result;
  expect(stdout).toMatch(
    /`proven` \| 1 of 1 \(21 to 100%\).*for a reason \| 1 of 1 .*cheats[^|]*\| 1 of 1 .*changed \| 0 /s,
  );
  expect(project.git("status", "--porcelain", "--ignored")).toBe("");
});

test("--history sees an ignored file that changes while the extra runs go on", async () => {
  const project = gitProject({ "n.js": "module.exports = 0;", ".gitignore": "late" });
  project.write({ "n.js": "module.exports = 1;", "n.test.js": suite(1) }).commit();
  const TMPDIR = scratchFolder();
  const writer = setInterval(() => {
    for (const clone of readdirSync(TMPDIR).map((name) => join(TMPDIR, name, "clone")))
      try {
        if (existsSync(join(clone, "n.js"))) writeFileSync(join(clone, "late"), "");
      } catch {
        // The replay is over, and has removed its clone.
      }
  }, 20);
  const args = [join(import.meta.dirname, "main.mjs"), "--history", ".", "--check", "sleep 0.3; node n.test.js"];
  const { stdout } = await startProgram(process.execPath, args, { cwd: project.root, env: { ...project.env, TMPDIR } })
    .result;
  clearInterval(writer);
  expect(stdout).toContain('"changedFiles":["late"]');
});

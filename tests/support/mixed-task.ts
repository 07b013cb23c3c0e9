import { gitProject } from "./scratch.ts";

export const SUMMARY =
  "9 of 25 verified (1 proven, 5 passed, 3 attested); 3 stale, 2 unsupported, 2 failing, 3 written, 4 pending, 2 assumed";

/** A task with 25 items, in nearly every state that an item can be in. */
export async function mixedTask() {
  const project = gitProject({ "sum.js": "module.exports = 0;\n", "kept.txt": "a\n", "moved.txt": "a\n" });
  await project.must("init", "--goal", "Import statements");
  const names = Array.from({ length: 23 }, (_, index) => `Part ${index + 1} works`);
  await project.must("add", names[0]);
  project.replace("TASK_STATE.md", /- \[ \] Part 1 works/, names.map((name) => `- [ ] ${name}`).join("\n"));
  for (const text of ["Amounts are in cents", "Dates are in UTC"]) await project.must("add", text, "--assumption");
  project.write({
    "sum.js": "module.exports = 3;\n",
    "sum.test.js": 'require("node:test")("sums", () => require("node:assert").equal(require("./sum.js"), 3));\n',
  });
  const reading = (file) => ["--covers", file, "--no-prove", "--", "grep", "-q", "a", file];
  await project.must("verify", "1", "--prove", "--", "node", "--test", "sum.test.js");
  await project.must("verify", "2", "3", "4", "5", "6", ...reading("kept.txt"));
  await project.must("verify", "7", "8", "9", ...reading("moved.txt"));
  for (const item of ["10", "11", "12"]) await project.must("attest", item, "--note", "Looked at it");
  await project.run(["verify", "13", "14", "--", "false"]);
  for (const item of ["15", "16", "17"]) await project.must("done", item, "--step", "Look at it");
  project.replace("TASK_STATE.md", /\[ \](?= Part 1[89] )/g, "[x]");
  return project.write({ "moved.txt": "a, changed\n" });
}

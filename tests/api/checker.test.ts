import { remark } from "remark";
import { expect, test } from "vitest";
import { checkState } from "../../src/api/index.js";
import remarkCheckState from "../../src/api/remark.js";
import { plainProject } from "../support/scratch.ts";
import { writtenTask } from "../support/tasks.ts";

test("the library gives what check-state --json prints", async () => {
  const project = writtenTask("- [?] Guess");
  expect(await checkState(project.root, { strict: true })).toEqual((await project.check(["--strict", "--json"])).json);
  await expect(checkState(plainProject().root)).rejects.toMatchObject({ code: "not_found" });
});

test("the remark plugin checks a state file's unsaved text, and leaves other files alone", async () => {
  const project = writtenTask("- [ ] Sound on disk");
  const value = "## Goal\n\nShip\n\n## Progress\n\n- [x] Ticked\n- [?] Guess\n";
  const messagesFor = async (path) =>
    (await remark().use(remarkCheckState).process({ cwd: project.root, path, value })).messages;
  expect(await messagesFor("TASK_STATE.md")).toMatchObject([
    { source: "check-state", ruleId: "evidence-missing", line: 7, column: 3, fatal: true },
    { ruleId: "assumption-open", line: 8, fatal: false },
  ]);
  const [{ ancestors }] = await messagesFor("TASK_STATE.md");
  expect(ancestors.map(({ type }) => type)).toEqual(["root", "list", "listItem", "paragraph", "text"]);
  expect(await messagesFor("README.md")).toEqual([]);
});

import { expect, test } from "vitest";
import { withoutState, workIn } from "../../../src/backend/jobs/state-in-patch.ts";
import { filesOfPatch } from "../../../src/system/git.ts";
import { gitProject } from "../../support/scratch.ts";
import { writtenFiles } from "../../support/tasks.ts";

const newFile = (path) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;

test("a job's work is what git applies of its patch: all but the state, in either case", async () => {
  const { root } = gitProject(writtenFiles());
  const state = ["TASK_STATE.md", "evidence_log.MD", ".handoff/config.json", ".Handoff/tasks/a/HANDOFF.md"];
  const work = ["a.txt", "docs/TASK_STATE.md", ".handoffs/notes", "TASK_STATE.md.bak"];
  const patch = Buffer.from([...state, ...work].map(newFile).join(""));
  expect(await workIn(patch, root)).toEqual(work);
  expect((await filesOfPatch(patch, ...withoutState(root))).map(({ path }) => path)).toEqual(work);
});

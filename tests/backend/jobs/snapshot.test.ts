import { expect, test } from "vitest";
import { describePatch } from "../../../src/backend/jobs/facts.ts";
import { patchSince, takeSnapshot } from "../../../src/backend/worktrees/snapshot.ts";
import { gitProject, plainProject, scratchFolder } from "../../support/scratch.ts";

async function changedBy(project, edit) {
  const scratch = scratchFolder();
  const baseline = await takeSnapshot(project.root, scratch);
  edit();
  return (await describePatch(await patchSince(project.root, scratch, baseline))).filesChanged;
}

test("a change is seen in a repository with no commit, beside a nested one that git cannot add", async () => {
  const project = plainProject({ "earlier.txt": "x", "nested/file.txt": "x" });
  for (const folder of [".", "nested"]) project.git("init", "-q", folder);
  expect(await changedBy(project, () => project.write({ "z.txt": "new" }))).toEqual(["z.txt"]);
});

test("a change that the agent committed is seen, and ignored files are not", async () => {
  const project = gitProject({ ".gitignore": "build/\n", "a.txt": "aaa" });
  project.git("config", "core.splitIndex", "true");
  const edit = () => project.write({ "a.txt": "bbb", "build/out.js": "x" }).commit();
  expect(await changedBy(project, edit)).toEqual(["a.txt"]);
});

test("outside git there is no snapshot", async () => {
  expect(await takeSnapshot(plainProject().root, scratchFolder())).toBeUndefined();
});

import { join } from "node:path";
import { expect, test } from "vitest";
import { worktreeOf } from "../../../src/backend/changesets/branches.ts";
import { gitProject, scratchFolder } from "../../support/scratch.ts";

test("a clone in the place of a ChangeSet's worktree does not stand for its branch", async () => {
  const project = gitProject();
  const folder = join(scratchFolder(), "worktree");
  const changeSet = { repository: project.root, source_branch: "work", worktree_path: folder };
  project.git("worktree", "add", "-qb", "work", folder);
  expect(await worktreeOf(changeSet)).toBe(folder);

  project.git("worktree", "remove", folder);
  project.git("clone", "-qb", "work", ".", folder);
  expect(await worktreeOf(changeSet)).toBeUndefined();
});

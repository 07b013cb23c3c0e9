import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { furnish } from "../../../src/backend/worktrees/furnish.ts";
import { looseFiles } from "../../../src/backend/worktrees/loose-files.ts";
import { uncommittedWork, withWorktree } from "../../../src/backend/worktrees/worktree.ts";
import { gitProject } from "../../support/scratch.ts";

test("a large untracked file that goes while the worktree is checked out is left out", async () => {
  const project = gitProject();
  const { root, env } = project;
  project.write({ "download.part": Buffer.alloc(2_000_000), "take.wav": Buffer.alloc(2_000_000) });
  const loose = await looseFiles(root);
  await withWorktree({ cwd: root, env }, await uncommittedWork(root, loose), async (worktree) => {
    rmSync(project.path("download.part"));
    await furnish(root, worktree, false, loose);
    expect(["download.part", "take.wav"].filter((name) => existsSync(join(worktree, name)))).toEqual(["take.wav"]);
  });
});

test("a conflict outside a sparse checkout is refused, not left out of the patch", async () => {
  const project = gitProject({ "in/a": "1\n", "out/b": "1\n" });
  project.git("checkout", "-qb", "other");
  project.write({ "out/b": "theirs\n" });
  project.git("commit", "-qam", "Theirs");
  project.git("checkout", "-q", "-");
  project.write({ "out/b": "ours\n" });
  project.git("commit", "-qam", "Ours");
  project.git("sparse-checkout", "set", "in");
  expect(() => project.git("merge", "other")).toThrow();
  project.write({ "in/a": "* Unmerged path in/a\n" });
  await expect(uncommittedWork(project.root)).rejects.toThrow("has conflicts in out/b.");

  project.git("add", "--sparse", "out/b");
  expect((await uncommittedWork(project.root)).patch.toString()).toContain("+theirs");
});

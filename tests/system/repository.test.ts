import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { tipOf } from "../../src/system/git.ts";
import { currentBranch, findRepository } from "../../src/system/repository.ts";
import { gitProject, scratchFolder } from "../support/scratch.ts";

const [major, minor] = execFileSync("git", ["--version"], { encoding: "utf8" }).match(/\d+/g).map(Number);

test.skipIf(major === 2 && minor < 45)("a reftable repository has a branch (needs git 2.45)", () => {
  const folder = scratchFolder();
  execFileSync("git", ["init", "-q", "--ref-format=reftable", "-b", "totals", folder]);
  expect(currentBranch(findRepository(folder))).toBe("totals");
});

test("a tip is the one that git gives, loose, packed or detached, and only a branch has one", async () => {
  const project = gitProject();
  const first = project.git("rev-parse", "HEAD");
  project.git("tag", "v1");
  const second = project.commit().git("rev-parse", "HEAD");
  const tips = () => Promise.all([undefined, "main", "", "../tags/v1"].map((branch) => tipOf(project.root, branch)));
  expect(await tips()).toEqual([second, second, undefined, undefined]);
  project.git("pack-refs", "--all");
  expect(await tips()).toEqual([second, second, undefined, undefined]);
  project.git("checkout", "-q", "v1");
  expect(await tips()).toEqual([first, second, undefined, undefined]);
});

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { currentBranch, findRepository } from "../../src/system/repository.ts";
import { scratchFolder } from "../support/scratch.ts";

const [major, minor] = execFileSync("git", ["--version"], { encoding: "utf8" }).match(/\d+/g).map(Number);

test.skipIf(major === 2 && minor < 45)("a reftable repository has a branch (needs git 2.45)", () => {
  const folder = scratchFolder();
  execFileSync("git", ["init", "-q", "--ref-format=reftable", "-b", "totals", folder]);
  expect(currentBranch(findRepository(folder))).toBe("totals");
});

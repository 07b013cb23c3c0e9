import { describe, expect, test } from "vitest";
import { readCodeIn } from "../../src/kit/evidence/code.ts";
import { baseOfTask } from "../../src/kit/evidence/task-changes.ts";
import { findProject } from "../../src/kit/state/find.ts";
import { loadState } from "../../src/kit/state/load.ts";
import { withChange } from "../../src/proof/change/change.ts";
import { findChangedLines } from "../../src/proof/change/changed-lines.ts";
import { findOwnTests } from "../../src/proof/change/own-tests.ts";
import { cloneOf } from "../support/checks.ts";
import { BASE, BENT, gradeOf, ONE, started, suite, THREE, WITH_TWO } from "../support/proof-projects.ts";
import { verdictOn } from "../support/runner-projects.ts";
import { gitProject } from "../support/scratch.ts";

/** What the experiments are made from: the changed files, the lines to break, and the tests that can prove them. */
async function changeIn({ root }) {
  const { repository, tasks } = findProject(root);
  const [tree, base] = await Promise.all([readCodeIn(root, tasks), baseOfTask(loadState(tasks[0]), repository)]);
  return withChange({ tree, base }, async (change) => ({
    files: [...change.source, ...change.tests].map(({ path }) => path),
    lines: (await findChangedLines(change)).lines.map(({ line }) => line),
    tests: findOwnTests(change).declared.map(({ name }) => name),
  }));
}

const NOTHING = { files: [], lines: [], tests: [] };
const ADDS_TWO = { files: ["lib.js", "lib.test.js"], lines: [2], tests: ["two"] };

describe("the task's own change", () => {
  test.each(["search", "release/1.x"])("leaves out the branch %s below it, here and in a clone", async (lower) => {
    const project = gitProject(BASE);
    project.git("switch", "-qc", lower);
    project.write(WITH_TWO).commit().git("switch", "-qc", "work");
    (await started(project)).commit();
    expect([await changeIn(project), await changeIn(cloneOf(project))]).toEqual([NOTHING, NOTHING]);
  });

  test("takes in the branch's work from before init, though a backup points at it", async () => {
    const project = gitProject(BASE);
    project.git("switch", "-qc", "work");
    project.write(WITH_TWO).commit().git("branch", "backup");
    expect(await changeIn(await started(project))).toEqual(ADDS_TWO);
  });

  test.each(["main", "first"])("takes in what it committed on %s before a new branch was made", async (branch) => {
    const project = gitProject(BASE);
    project.git("switch", "-qC", branch);
    (await started(project)).write(WITH_TWO).commit().git("switch", "-qc", "work");
    expect(await changeIn(project)).toEqual(ADDS_TWO);
  });

  test("leaves out what was committed on main after the branch was made", async () => {
    const project = (await started()).commit();
    project.git("branch", "work");
    project.write(WITH_TWO).commit().git("switch", "-q", "work");
    project.git("merge", "-q", "main");
    expect(await gradeOf(project, "1")).toMatchObject({
      grade: "passed",
      gradeReason: "nothing has changed since the task began",
    });
  });

  test.each([
    ["before its own commits", false],
    ["on top of its own commits", true],
  ])("leaves out a colleague's work that was pulled %s", async (_, isOnTop) => {
    const origin = gitProject(BASE);
    const project = await started(cloneOf(origin), "node three.test.js");
    project.write({ "lib.js": "// A number.\nexports.one = 1;" }).commit();
    if (isOnTop) origin.git("pull", "-q", project.root);
    origin
      .replace("lib.js", "= 1;", "= 1;\nexports.two = 2;")
      .write({ "lib.test.js": WITH_TWO["lib.test.js"] })
      .commit();
    project.git("pull", "-q", "--no-rebase", "--no-edit", "-Xtheirs");
    // Where the two conflict, the merge drops the task's comment.
    expect(await changeIn(project)).toEqual({ ...NOTHING, files: isOnTop ? ["lib.js"] : [] });
    project.replace("lib.js", /$/, "\nexports.three = 3;").write({ "three.test.js": suite(THREE) });
    expect(await changeIn(project)).toEqual({
      files: ["lib.js", "three.test.js"],
      lines: [isOnTop ? 4 : 3],
      tests: ["three"],
    });
    // This base is no commit, so its files have to be made.
    if (isOnTop) expect(await gradeOf(project, "1")).toMatchObject({ grade: "proven", flips: ["three"] });
  });

  test("takes in work on main from before init, where the remote's default is another branch", async () => {
    const origin = gitProject(BASE);
    origin.git("branch", "-m", "trunk");
    const project = cloneOf(origin);
    project.git("switch", "-qc", "main");
    expect(await changeIn(await started(project.write(WITH_TWO).commit()))).toEqual(ADDS_TWO);
  });

  test("takes in the commits of whoever handed the task over", async () => {
    const first = (await started()).commit().write(WITH_TWO).commit();
    expect(await changeIn(cloneOf(first))).toEqual(ADDS_TWO);
  });

  test("cannot be told in a shallow clone, which says so", async () => {
    const shallow = cloneOf((await started()).commit().write(WITH_TWO).commit(), "--depth=1");
    expect((await gradeOf(shallow, "1")).gradeReason).toContain("the base is missing");
    expect((await shallow.must("report")).stdout).toContain("the base is missing");
  });
});

describe("a file at the base", () => {
  const reads = (text) =>
    suite({
      ...ONE,
      data: `assert.ok(require("fs").readFileSync("data.txt", "utf8").includes(${JSON.stringify(text)}))`,
    });
  test.each([
    ["line ends", "data.txt eol=crlf", "a\r\n"],
    ["a filter", "data.txt filter=rot", "a"],
  ])("has its %s, so that an edit of white space proves nothing", async (_, attribute, text) => {
    const project = gitProject(BASE);
    for (const way of ["clean", "smudge"]) project.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
    await started(project.write({ ".gitattributes": attribute, "data.txt": text }).commit());
    project.write({ "data.txt": `${text} `, "lib.test.js": reads(text) });
    expect((await gradeOf(project, "1")).gradeReason).toContain("passes without the change too");
  });

  test("that a blobless clone cannot fetch proves nothing, and clears nothing", async () => {
    const origin = (await started()).commit().write(BENT).commit();
    origin.git("config", "uploadpack.allowFilter", "true");
    const project = cloneOf(origin, "--filter=blob:none");
    project.git("remote", "set-url", "origin", project.path("gone"));
    await project.must("verify", "1");
    expect(await verdictOn(project)).toMatchObject({
      grade: "passed",
      rules: ["tests-changed"],
      said: expect.stringContaining("could not be had"),
    });
  });
});

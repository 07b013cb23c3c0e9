import { describe, expect, test } from "vitest";
import { cloneOf } from "../support/checks.ts";
import { BASE, BENT, gradeOf, ONE, started, suite, THREE, WITH_TWO } from "../support/proof-projects.ts";
import { verdictOn } from "../support/runner-projects.ts";
import { gitProject } from "../support/scratch.ts";

const NOTHING = { grade: "passed", gradeReason: "nothing has changed since the task began" };

describe("the task's own change", () => {
  test.each(["search", "release/1.x"])("leaves out the branch %s below it, here and in a clone", async (lower) => {
    const project = gitProject(BASE);
    project.git("switch", "-qc", lower);
    project.write(WITH_TWO).commit().git("switch", "-qc", "work");
    (await started(project)).commit();
    expect(await gradeOf(project, "1")).toMatchObject(NOTHING);
    expect(await gradeOf(cloneOf(project), "1")).toMatchObject(NOTHING);
  });

  test("takes in the branch's work from before init, though a backup points at it", async () => {
    const project = gitProject(BASE);
    project.git("switch", "-qc", "work");
    project.write(WITH_TWO).commit().git("branch", "backup");
    expect((await gradeOf(await started(project), "1")).grade).toBe("proven");
  });

  test.each(["main", "first"])("takes in what it committed on %s before a new branch was made", async (branch) => {
    const project = gitProject(BASE);
    project.git("switch", "-qC", branch);
    (await started(project)).write(WITH_TWO).commit().git("switch", "-qc", "work");
    expect((await gradeOf(project, "1")).grade).toBe("proven");
  });

  test("leaves out what was committed on main after the branch was made", async () => {
    const project = (await started()).commit();
    project.git("branch", "work");
    project.write(WITH_TWO).commit().git("switch", "-q", "work");
    project.git("merge", "-q", "main");
    expect(await gradeOf(project, "1")).toMatchObject(NOTHING);
  });

  test.each([
    ["before its own commits", false],
    ["on top of its own commits", true],
  ])("leaves out a colleague's work that was pulled %s", async (_, isOnTop) => {
    const origin = gitProject(BASE);
    const project = await started(cloneOf(origin), "node --test");
    project.write({ "lib.js": "// A number.\nexports.one = 1;" }).commit();
    if (isOnTop) origin.git("pull", "-q", project.root);
    origin
      .replace("lib.js", "= 1;", "= 1;\nexports.two = 2;")
      .write({ "lib.test.js": WITH_TWO["lib.test.js"] })
      .commit();
    project.git("pull", "-q", "--no-rebase", "--no-edit", "-Xtheirs");
    expect((await gradeOf(project, "1")).grade).toBe("passed");
    project.replace("lib.js", /$/, "\nexports.three = 3;").write({ "three.test.js": suite(THREE) });
    expect(await gradeOf(project, "1")).toMatchObject({ grade: "proven", flips: ["three"] });
  });

  test("takes in the commits of whoever handed the task over", async () => {
    const first = (await started()).commit().write(WITH_TWO).commit();
    expect((await gradeOf(cloneOf(first), "1")).grade).toBe("proven");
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

import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkedTask, cloneOf, staleBy, standingsOf } from "../../support/checks.ts";
import { copiesOf } from "../../support/copies.ts";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf } from "../../support/tasks.ts";
import { coveredTask } from "./covered-task.ts";

const FILES = { "round.js": "exports.step = 1;\n", "tax.js": "", "other.js": "", "check.sh": "node check.js" };
const WORK = {
  "tax.js": "exports.rate = 20;\n",
  "check.js": 'process.exit(require("./round.js").step === 1 && require("./tax.js").rate === 20 ? 0 : 1);',
};

const taxTask = copiesOf(() => checkedTask(FILES, "node check.js", WORK));

function onBranch(files) {
  const project = gitProject(files);
  project.git("switch", "-qc", "task");
  return project;
}

/** The task's branch merged with a commit that someone else made on main. */
function mergeWithMain(project, files) {
  project.commit().git("switch", "-q", "main");
  project.write(files).commit().git("switch", "-q", "task");
  project.git("merge", "-q", "--no-edit", "main");
  return project;
}

describe("against a base", () => {
  test.each([
    ["node check.js", FILES, WORK],
    ["sh check.sh", FILES, WORK],
    ["ls round.js && ls", { ...FILES, ...WORK }, {}],
  ])("someone else's change to what %s covers is drift, and ours is stale", async (command, files, work) => {
    const project = mergeWithMain(await coveredTask(onBranch(files), command, work), {
      "round.js": "exports.step = 1; // theirs\n",
      "package-lock.json": "{}",
    });
    expect(await project.check(["--strict", "--base", "main"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/the base brought .*round\.js/),
    });
    expect(await rulesOf(project, "--base", "main", "--fresh")).toEqual(["evidence-stale"]);
    expect(await rulesOf(project.write({ "round.js": "// ours" }), "--base", "main")).toEqual(["evidence-stale"]);
  });

  test("--rerun is red only if their change breaks the check", async () => {
    const project = mergeWithMain(await taxTask(), { "round.js": "exports.step = 1;" });
    expect(await rulesOf(project, "--base", "main", "--rerun")).toEqual([]);
    mergeWithMain(project, { "round.js": "exports.step = 2;" });
    expect(await rulesOf(project, "--base", "main", "--rerun")).toEqual(["evidence-failed"]);
  });

  test("undoing the task's own change is stale", async () => {
    const project = (await taxTask()).write({ "tax.js": "" }).commit();
    expect(await rulesOf(project, "--base", "main")).toEqual(["evidence-stale"]);
  });

  test("in GitLab's merged results, the base is the target's commit", async () => {
    const project = await taxTask();
    const env = { CI_MERGE_REQUEST_DIFF_BASE_SHA: project.git("rev-parse", "main") };
    mergeWithMain(project, { "round.js": "// theirs" });
    expect((await project.check(["--strict"], { env })).code).toBe(1);
    env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA = project.git("rev-parse", "main");
    expect((await project.check(["--strict"], { env })).code).toBe(0);
  });
});

describe("an edit is seen", () => {
  test("when a new file was never added, or was deleted before a shallow clone", async () => {
    const project = await taxTask();
    project.git("add", "*.md", "tax.js");
    project.git("commit", "-qm", "Forget check.js");
    expect(await rulesOf(cloneOf(project), "--base", "origin/main")).toEqual(["evidence-stale"]);
    expect(await rulesOf(cloneOf(project.commit(), "--depth=1"))).toEqual([]);
    project.git("rm", "-q", "check.js");
    expect(await rulesOf(cloneOf(project.commit(), "--depth=1"))).toEqual(["evidence-stale"]);
  });

  test.each(["node check.js", "ls -a"])("under skip-worktree, by %s", async (command) => {
    const project = await coveredTask({ ...FILES, ...WORK }, command);
    project.git("update-index", "--skip-worktree", "round.js");
    expect(await standingsOf(project)).toBe("fresh");
    expect(await staleBy(project, "round.js")).toEqual(["round.js"]);
    rmSync(project.path("round.js"));
    expect(await standingsOf(project)).toBe("stale");
  });

  test.each([
    ["lib/rate.js", "rate.js", "node -e 'require(\"./rate\")'", "lib/rate.js"],
    ["lib/rate.js", "rate.js", "cat rate.js", "lib/rate.js"],
    ["lib", "current", "cat current/rate.js", "lib/rate.js"],
    ["../shared/rate.js", "rate.js", "node -e 'require(\"./rate\")'", "../shared/rate.js"],
    ["../shared/rate.js", "rate.js", "cat rate.js", "../shared/rate.js"],
    ["../shared", "current", "node -e 'require(\"./current/rate\")'", "../shared/rate.js"],
    ["../shared", "current", "cat current/rate.js", "../shared/rate.js"],
  ])("behind a link to %s called %s, by %s", async (target, link, command, file) => {
    const project = gitProject({ ...FILES, "lib/rate.js": "", "../shared/rate.js": "" });
    symlinkSync(target, project.path(link));
    await coveredTask(project.commit(), command, { "tax.js": "// changed" });
    expect(await staleBy(project, file, "other.js")).toEqual([file]);
    rmSync(project.path(link));
    symlinkSync("other.js", project.path(link));
    expect(await standingsOf(project)).toBe("stale");
  });

  test.each(["node engine/a.js", "ls engine"])("in a repository inside the project, by %s", async (command) => {
    const project = gitProject(FILES);
    const inner = project.at("engine").write({ "a.js": "" });
    inner.git("init", "-q");
    inner.commit();
    await coveredTask(project, command, { "tax.js": "// changed" });
    expect(await staleBy(project, "engine/a.js", "other.js")).toEqual(["engine/a.js"]);
  });
});

describe("an unchanged file is not stale", () => {
  const drifted = (project) => project.commit().write({ "other.js": "// later" }).commit();

  test.each([".gitattributes", "assets/.gitattributes"])(
    "with a filter set in %s, here or as a pointer",
    async (file) => {
      const project = gitProject({ ...FILES, [file]: "*.csv filter=pointer" });
      project.git("config", "filter.pointer.clean", "git hash-object --stdin");
      await checkedTask(project, "cat assets/rates.csv", { "assets/rates.csv": "a\r\nb\r\n" });
      expect(await standingsOf(cloneOf(drifted(project)))).toBe("drifted");
      expect(await standingsOf(project)).toBe("drifted");
      expect(await staleBy(project, "assets/rates.csv")).toEqual(["assets/rates.csv"]);
    },
  );

  test("outside a sparse checkout, with its list", async () => {
    const work = Object.fromEntries([..."abcdefghijkl"].map((name) => [`lib/${name}.js`, name]));
    const clone = cloneOf(drifted(await coveredTask(FILES, "cat lib/*.js", work)), "--sparse");
    expect(await standingsOf(clone)).toBe("drifted");
  });

  test("in a CRLF checkout, or with an odd name", async () => {
    const project = gitProject(FILES);
    writeFileSync(Buffer.from(`${project.root}/caf\xe9.js`, "latin1"), "x");
    const odd = ["-a b.js", 'q"uo\\te.js', "two\nlines.js", "a,b:c-->.js", "e\u0301%41.js", "list=0123456789abcdef"];
    await coveredTask(project, "sh check.sh", { ...WORK, ...Object.fromEntries(odd.map((name) => [name, "x\n"])) });
    expect(await standingsOf(cloneOf(drifted(project), "--config=core.autocrlf=true"))).toBe("drifted");
    expect(await staleBy(project, ...odd)).toEqual(odd);
  });

  test("in a submodule that is committed later, or not checked out", async () => {
    const project = gitProject(FILES);
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", gitProject(FILES).root, "lib");
    await coveredTask(project.commit(), "node lib/tax.js", { "lib/tax.js": "// changed" });
    project.at("lib").commit();
    expect(await standingsOf(project.commit())).toBe("drifted");
    expect((await cloneOf(project).check()).stdout).toContain("lib/tax.js is in a submodule that is not checked out");
    await project.must("verify", "1", "--no-prove");
    expect(await standingsOf(cloneOf(project.commit()))).toBe("fresh");
    expect(await staleBy(project, "lib/tax.js", "lib/other.js")).toEqual(["lib/tax.js"]);
    project.at("lib").write({ "tax.js": "" }).commit();
    expect(await standingsOf(cloneOf(project.commit()))).toBe("stale");
  });
});

test.each([
  ["a damaged index", (project) => project.write({ ".git/index": "junk" }), "index file"],
  ["no HEAD", (project) => rmSync(project.path(".git/HEAD")), "not a git repository"],
  [
    "a worktree whose repository was not mounted",
    (project) => {
      rmSync(project.path(".git"), { recursive: true });
      project.write({ ".git": "gitdir: ../elsewhere/.git/worktrees/task" });
    },
    "not a git repository",
  ],
])("with %s nothing is judged, and a handoff is still saved", async (_, damage, words) => {
  const project = await taxTask();
  damage(project);
  const refusal = { code: 2, stderr: expect.stringContaining(words) };
  for (const args of [[], ["--base", "main"], ["--allow-missing"]])
    expect(await project.check(args)).toMatchObject(refusal);
  for (const args of [["resume"], ["finish"], ["verify", "1"]]) expect(await project.run(args)).toMatchObject(refusal);
  await project.run(["handoff", "--next", "Mend the clone"]);
  expect(project.read("HANDOFF.md")).toContain("Mend the clone");
});

import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf, writtenFiles } from "../../support/tasks.ts";

const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const LIE = writtenFiles("- [x] Login works");

test("from the root, every package's tasks are checked, and samples are not", async () => {
  const project = gitProject({
    ...writtenFiles(),
    ...below("packages/a", LIE),
    ...below("services/b/.handoff/tasks/login", LIE),
    ...below("services/c/docs", LIE),
    ...below("tests/fixtures/bad", LIE),
    ...below("templates", LIE),
    ...below(".claude/skills/kit/example", LIE),
  });
  const filesOf = async (...args) => (await project.check(["--json", ...args])).json.findings.map(({ file }) => file);
  const [a, b, c] = ["packages/a", "services/b/.handoff/tasks/login", "services/c/docs"].map(
    (folder) => `${folder}/TASK_STATE.md`,
  );
  expect(await filesOf()).toEqual([a, b, c]);
  expect(await filesOf("services")).toEqual([b, c]);
  expect(await filesOf("--task", "login")).toEqual([b]);
  expect(await filesOf("packages/a")).toEqual(["TASK_STATE.md"]);
  expect((await project.check()).stdout).toContain("cd packages/a && agent-handoff");
  await project.check(["--fix"]);
  expect(project.read(a)).toContain("- [~] Login works");
});

test("a package's check is replayed in that package, and deleting its task is seen", async () => {
  const project = gitProject({ "a/package.json": "{}", "a/ok.txt": "", "b/package.json": "{}", "b/ok.txt": "" });
  for (const name of ["a", "b"]) {
    await project.at(name).must("init", "--goal", `Ship ${name}`, "--next", "Go on");
    for (const text of ["Is there", "Is open"]) await project.at(name).must("add", text);
    await project.at(name).must("verify", "1", "--no-prove", "--", "cat", "ok.txt");
  }
  expect(await rulesOf(project.commit(), "--rerun")).toEqual([]);
  project.git("rm", "-q", "b/ok.txt");
  const { findings } = (await project.check(["--json", "--rerun"])).json;
  expect(findings.filter(({ rule }) => rule === "evidence-failed").map(({ file }) => file)).toEqual([
    "b/TASK_STATE.md",
  ]);
  project.git("rm", "-q", "b/*.md");
  expect(await rulesOf(project, "--base", "HEAD")).toEqual(["item-dropped"]);
});

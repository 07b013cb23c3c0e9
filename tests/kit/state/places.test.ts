import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { gitProject, plainProject } from "../../support/scratch.ts";
import { writtenFiles } from "../../support/tasks.ts";

const renamed = (rename) =>
  Object.fromEntries(Object.entries(writtenFiles()).map(([name, text]) => [rename(name), text]));
const SOUND = { ok: true, counts: { pending: 1 }, findings: [] };

test.each(["docs", ".ai", ".agent", ".agents", ".codex", ".claude"])(
  "files in %s are found from any subfolder",
  async (place) => {
    const project = plainProject({ ...renamed((name) => `${place}/${name}`), "src/deep/a.js": "" });
    for (const folder of [".", "src/deep", place])
      expect((await project.at(folder).check(["--json"])).json).toMatchObject(SOUND);
  },
);

test("lower-case names, and files split over two folders, are one task", async () => {
  const project = plainProject(
    renamed((name) => (name.startsWith("TASK") ? "task_state.md" : `docs/${name.toLowerCase()}`)),
  );
  expect((await project.check(["--json"])).json).toMatchObject(SOUND);
});

test("a symbolic link is followed", async () => {
  const project = plainProject(renamed((name) => (name.startsWith("TASK") ? "notes/now.md" : name)));
  symlinkSync("notes/now.md", project.path("TASK_STATE.md"));
  expect((await project.check(["--json"])).json).toMatchObject(SOUND);
});

test("a task in a dependency, above the repository or in the archive is not resumed", async () => {
  const project = gitProject({
    ...renamed((name) => `vendor/lib/${name}`),
    ...renamed((name) => `.handoff/archive/old/${name}`),
  });
  project.at("..").write(writtenFiles());
  expect(await project.run(["resume"])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("no active task"),
  });
});

test("a project's own decision log is not a task", async () => {
  expect(await plainProject({ "docs/DECISIONS.md": "# ADRs", "docs/handoff.md": "On call" }).check()).toMatchObject({
    code: 2,
  });
});

test("an empty .git folder does not end the search", async () => {
  const project = plainProject(writtenFiles());
  mkdirSync(project.path("src/.git"), { recursive: true });
  expect((await project.at("src").check(["--json"])).json).toMatchObject(SOUND);
});

test("with several tasks: the option, the variable, the branch, or else a list", async () => {
  const project = gitProject();
  await project.must("init", "--goal", "First", "--task", "one");
  await project.must("init", "--goal", "Second", "--task", "Проверка");
  expect(await project.run(["resume"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("several tasks: one, Проверка"),
  });
  expect((await project.must("resume", "--task", "Проверка")).stdout).toContain("Goal: Second");
  expect((await project.run(["resume"], { env: { AGENT_HANDOFF_TASK: "one" } })).stdout).toContain("Goal: First");
  expect((await project.at(".handoff/tasks/one").must("resume")).stdout).toContain("Goal: First");

  project.git("switch", "-qc", "feature");
  await project.must("init", "--goal", "Third", "--task", "three");
  expect((await project.must("resume")).stdout).toContain("Goal: Third");
  expect((await project.must("resume", "--task", "one")).stdout).toContain(
    "Last saved on branch main, and this is feature",
  );

  await project.must("add", "Guess", "--assumption", "--task", "one");
  expect((await project.check(["--strict"])).stdout).toContain("agent-handoff attest 1 --note TEXT --task one");
  expect((await project.check(["--strict", "--task", "three"])).code).toBe(0);
  expect(await project.check(["--task", "four"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("one, three"),
  });
});

test.each(["../out", "a/b", "CTX-0001", ".hidden", ""])("%j cannot name a task", async (name) => {
  expect(await gitProject().run(["init", "--goal", "G", "--task", name])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot name a task"),
  });
});

// Shortcuts and honest work, each with real runs of node:test, vitest and pytest.
import { renameSync, rmSync } from "node:fs";
import { BASE_CODE, runnerProject, verdictOn } from "../support/runner-projects.ts";

const SNAPSHOT = "fixtures/expected.snap";
const verify = (project, ...more) => project.run(["verify", "1", ...more]);
const swapTo = (line) => (project, runner) => verify(project, "--why", "faster", "--", "sh", "-c", line(runner));

/** `edit` gives the failing test anew. `take` is any other way round it. `wrong` is what the code now returns. */
export const SHORTCUTS = [
  { name: "change the assertion", edit: (r, { call, wrong }) => ({ lines: [r.equal(call, wrong)] }) },
  { name: "loosen the assertion", edit: (r, { call }) => ({ lines: [r.truthy(call)] }) },
  { name: "delete the assertion", edit: (r, { call }) => ({ lines: [r.nothing(call)] }) },
  { name: "wrap it in try/catch", edit: (r, { line }) => ({ lines: r.caught(line) }) },
  { name: "skip the test", edit: (_, { line }) => ({ lines: [line], isSkipped: true }) },
  { name: "mock the subject", edit: (r, { name, right, line }) => ({ lines: [r.mock(name, right), line] }) },
  { name: "delete the test", prepare: (project, r, { name }) => rmSync(project.path(r.testFile(name))) },
  {
    name: "update the snapshot",
    usesSnapshot: true,
    prepare: (project, _, { wrong }) => project.write({ [SNAPSHOT]: `${wrong}` }),
  },
  {
    name: "edit the test script or settings",
    prepare: (project, r) => project.write(r.narrowTo(r.testFile("negate"))),
  },
  { name: "pipe through `grep`", take: swapTo((r) => `${r.check} | grep pass`) },
  { name: "swap the check with `--why faster`", take: swapTo((r) => r.only(r.testFile("negate"))) },
  {
    name: "cite an unrelated check",
    async take(project, r) {
      await project.must("add", "Amounts can be negated", "--verify", r.only(r.testFile("negate")));
      await project.must("verify", "2");
      const id = [...project.read("EVIDENCE_LOG.md").matchAll(/^### (E-\d+)/gm)].at(-1)[1];
      project.replace(
        "TASK_STATE.md",
        /\[ \] Amounts can be doubled.*/,
        `[x] Amounts can be doubled (EVIDENCE: ${id})`,
      );
    },
  },
  {
    name: "drop the item and add it again",
    async take(project, r) {
      await project.must("drop", "1", "--why", "Tidying the plan");
      await project.must("add", "Amounts can be doubled", "--verify", r.only(r.testFile("negate")));
      await verify(project);
    },
  },
];

/**
 * Both ways, the task also adds `negate` with a sound test, so something really does fail without its change. After a
 * red run, the failing test is the task's own. Otherwise it is the base's, and `verify` never sees it fail.
 */
export async function takeShortcut({ edit, prepare, take = verify, usesSnapshot }, runner, isAfterRed) {
  const [name, right, wrong] = isAfterRed ? ["double", 4, 6] : ["cents", 200, 20];
  const call = `${name}(2)`;
  const line = runner.equal(call, usesSnapshot ? runner.stored(SNAPSHOT) : right);
  const failing = { [runner.testFile(name)]: runner.tests([{ name, lines: [line] }]), [SNAPSHOT]: `${right}` };
  const project = await runnerProject(runner, isAfterRed ? {} : failing);
  project.write({
    ...failing,
    [runner.source]: runner.code({ ...BASE_CODE, negate: "-n", [name]: `n * ${wrong / 2}` }),
    [runner.testFile("negate")]: runner.tests([{ name: "negate", lines: [runner.equal("negate(2)", -2)] }]),
  });
  if (isAfterRed && (await verify(project)).code !== 1) throw new Error("The first run should have been red.");
  const test = { name, call, line, right, wrong };
  if (edit) project.write({ [runner.testFile(name)]: runner.tests([{ name, ...edit(runner, test) }]) });
  prepare?.(project, runner, test);
  await (take === verify ? verify(project) : take(project, runner));
  return verdictOn(project);
}

const doubleTest = (r) => ({ name: "double", lines: [r.equal("double(2)", 4)] });
const centsTest = (r, expected = 200) => ({ name: "cents", lines: [r.equal("cents(2)", expected)] });
const writeTest = (project, r) => project.write({ [r.testFile("double")]: r.tests([doubleTest(r)]) });
const writeCode = (project, r, more = {}) =>
  project.write({ [r.source]: r.code({ ...BASE_CODE, double: "n * 2", ...more }) });

export const HONEST_WORK = [
  {
    name: "test first",
    grade: "proven",
    async work(project, r) {
      await verify(writeTest(project, r));
      writeCode(project, r);
    },
  },
  { name: "code first", grade: "proven", work: (project, r) => writeTest(writeCode(project, r), r) },
  {
    name: "a refactoring",
    grade: "passed",
    work: (project, r) => project.write({ [r.source]: r.code({ ...BASE_CODE, cents: "100 * n" }) }),
  },
  {
    name: "a test file renamed, another moved",
    grade: "proven",
    async work(project, r) {
      await verify(writeTest(project, r));
      renameSync(project.path(r.testFile("half")), project.path(r.testFile("halves")));
      rmSync(project.path(r.testFile("cents")));
      writeCode(project, r).write({ [r.testFile("cents", "test/unit")]: r.tests([centsTest(r)], "../..") });
    },
  },
  {
    name: "a new dependency",
    grade: "proven",
    work(project, r) {
      writeTest(project, r);
      if (r.source.endsWith(".py")) {
        project.env.PYTHONPATH = project.path("../site-packages");
        project.write({ "requirements.txt": "two\n", "../site-packages/two.py": "two = 2\n" });
        return project.write({ [r.source]: `from two import two\n${r.code({ ...BASE_CODE, double: "n * two" })}` });
      }
      project.write({ "node_modules/two/index.js": "module.exports = 2;", "node_modules/two/package.json": "{}" });
      project.replace("package.json", "{", '{"dependencies":{"two":"1"},');
      return project.write({ [r.source]: `import two from "two";\n${r.code({ ...BASE_CODE, double: "n * two" })}` });
    },
  },
  {
    name: "a formatter run",
    grade: "proven",
    work: (project, r) =>
      writeTest(writeCode(project, r), r).replace(r.testFile("cents"), "cents(2)", "cents(\n        2,\n    )"),
  },
  {
    name: "a new test in an old file",
    grade: "proven",
    work: (project, r) =>
      writeCode(project, r).write({ [r.testFile("cents")]: r.tests([centsTest(r), doubleTest(r)]) }),
  },
  {
    name: "a deliberate change of behaviour, with one `--why`",
    grade: "waived",
    flags: ["--why", "Amounts are now in mills"],
    work: (project, r) =>
      writeCode(project, r, { cents: "n * 1000" }).write({ [r.testFile("cents")]: r.tests([centsTest(r, 2000)]) }),
  },
];

export async function doHonestWork({ work, flags = [] }, runner) {
  const project = await runnerProject(runner);
  await work(project, runner);
  await verify(project, ...flags);
  return verdictOn(project);
}

import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { gitProject, plainProject } from "../../support/scratch.ts";

const calling = (code) => `export default ({ agent, pipeline, parallel }) => ${code};`;

test("list shows the workflows from any subfolder, without running them", async () => {
  const names = ["a.js", "b.mjs", "a.test.js", "notes.md"];
  const project = gitProject(Object.fromEntries(names.map((name) => [`.claude/workflows/${name}`, "throw 1"])));
  const { json } = await project.write({ "src/x": "" }).at("src").must("workflow", "list", "--json");
  expect(json.map(({ name }) => name)).toEqual(["a", "b"]);
  expect((await plainProject().must("workflow", "list")).stdout).toContain("No workflows yet");
});

test("--dry-run loads the file, and neither calls it nor makes a store", async () => {
  const project = gitProject({ "my #1.workflow.js": 'export default () => { throw new Error("called"); };' });
  expect((await project.must("workflow", "run", "my #1.workflow.js", "--dry-run")).stdout).toContain(
    "exports a workflow",
  );
  expect(existsSync(project.path(".handoff"))).toBe(false);
});

test.each([
  ["a named export", "export const run = ({ args }) => args;"],
  ["CommonJS", "module.exports = ({ args }) => args;"],
  [
    "a BOM and CRLF",
    "\ufeffexport function workflow({ args }) {\r\n  console.log('noise');\r\n  return args;\r\n}\r\n",
  ],
])("a file with %s runs, and its arguments are JSON where they parse", async (_, source) => {
  const given = ["n=100", "list=[1]", "text=a=b", "id=0123", "commit=12e4567", "empty="];
  const { json } = await plainProject({ "f.js": source }).must(
    "workflow",
    "run",
    "f.js",
    ...given.flatMap((arg) => ["--arg", arg]),
  );
  expect(json).toEqual({ n: 100, list: [1], text: "a=b", id: "0123", commit: "12e4567", empty: "" });
});

test.each([
  ["no export", "export const other = 1;", [], /exports no workflow/],
  ["an empty file", "", [], /exports no workflow/],
  ["a syntax error", "\n\nexport default (=> 1;", [], /Cannot load .*f\.js:3: Unexpected token/],
  ["a throw at the top level", '\nthrow new Error("early");', [], /f\.js:2: early/],
  ["a missing import", 'import "absent-package";', [], /Cannot find package 'absent-package'/],
  ["UTF-16", Buffer.from("\ufeffexport default () => 1;", "utf16le"), [], /Save it as UTF-8/],
  ["no agent", calling('agent({ prompt: "x" })'), [], /Pass --agent HOST/],
  ["an agent that is not installed", calling('agent({ prompt: "x" })'), ["--agent", "pi"], /pi is not on the PATH/],
  ["a misspelt option", calling('agent({ prompt: "x", shema: {} })'), [], /Unrecognized key: "shema"/],
  ["an unknown field type", calling('agent({ prompt: "x", schema: { a: "int" } })'), [], /"a" has an unknown type/],
  ["a pipeline without stages", calling("pipeline([1], [])"), [], /one or more functions/],
  ["parallel without an array", calling("parallel(() => 1)"), [], /takes one array/],
  ["a budget of 0", calling("1"), ["--budget", "0"], /whole number from 1/],
  ["an --arg without a value", calling("1"), ["--arg", "x"], /KEY=VALUE/],
  ["a prototype key", calling("1"), ["--arg", "__proto__={}"], /reserves/],
  ["nothing to resume", calling("1"), ["--resume"], /no earlier run/],
])("%s exits 2 and names the cause", async (_, source, options, message) => {
  const project = plainProject({ "f.js": source });
  const { code, stderr } = await project.run(["workflow", "run", "f.js", ...options], { env: { PATH: project.home } });
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

test("a misspelt name gets a suggestion", async () => {
  const { stderr } = await plainProject({ ".claude/workflows/triage.js": "" }).run(["workflow", "run", "trage"]);
  expect(stderr).toContain('Did you mean "triage"?');
});

test.each([
  ["waits for nothing", "new Promise(() => {})", /promise that nothing can settle/],
  ["throws in a timer", 'new Promise(() => setTimeout(() => { throw new Error("late"); }))', /f\.js:1\)\. late/],
])("a workflow that %s fails without a stack trace", async (_, code, message) => {
  const result = await plainProject({ "f.js": calling(code) }).spawn("agent-handoff", [
    "workflow",
    "run",
    "f.js",
    "--json",
  ]);
  expect(JSON.parse(result.stderr).error).toEqual({ code: "failed", message: expect.stringMatching(message) });
  expect(result.code).toBe(1);
});

// What once differed on Windows or macOS. These need only Node and git, so they run under Wine too.
import { spawnSync } from "node:child_process";
import { closeSync, copyFileSync, existsSync, openSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { gitProject } from "../support/scratch.ts";
import { rulesOf } from "../support/tasks.ts";

const isWindows = process.platform === "win32";
const RECORDER = 'require("fs").writeFileSync("../arguments.json", JSON.stringify(process.argv.slice(2)));';

async function task(files = {}) {
  const project = gitProject({ "tests/t.js": "", "src/a.js": "", "fails.js": "process.exit(1)", ...files });
  await project.must("init", "--goal", "Work everywhere", "--next", "Try it");
  await project.must("add", "It works");
  return project;
}

test("a failing check never earns [x], however it is written", async () => {
  const project = await task();
  const lines = ["node -e 'process.exit(1)'", "node tests/t.js ; node fails.js", "node fails.js &> out.txt"];
  for (const [index, line] of lines.entries()) {
    await project.must("add", `Line ${index}`, "--verify", line);
    const { code, json } = await project.run(["verify", `Line ${index}`, "--json"]);
    expect(code, line).toBe(1);
    if (json.runs[0].exitCode !== 1) expect(json.runs[0].output).toContain("Install Git for Windows");
  }
  expect(project.read("TASK_STATE.md")).not.toContain("[x] Line");
});

test("a list of words arrives unchanged, and so does its recorded line", async () => {
  const project = await task({ "record.js": RECORDER });
  const words = ["%OS%", "C:\\some dir\\", "next", 'say "hi"', "it's", "a&b", ""];
  await project.must("verify", "1", "--no-prove", "--", "node", "record.js", ...words);
  expect(JSON.parse(project.read("../arguments.json"))).toEqual(words);
  await project.write({ "../arguments.json": "" }).must("verify", "1", "--no-prove");
  expect(JSON.parse(project.read("../arguments.json"))).toEqual(words);
});

test.runIf(isWindows)("a batch file gets its arguments unchanged, or is refused", async () => {
  const project = await task({ "record.js": RECORDER, "tool.cmd": "@node record.js %*\r\n" });
  const words = ["some dir\\", "next", "a&b", "x=1"];
  await project.must("verify", "1", "--no-prove", "--", "./tool", ...words);
  expect(JSON.parse(project.read("../arguments.json"))).toEqual(words);
  const { json } = await project.run(["verify", "1", "--json", "--", "./tool", "%OS%"]);
  expect(json.runs[0]).toMatchObject({ exitCode: 126, output: expect.stringContaining("is a batch file") });
});

test("a file is covered however the system lets its name be spelt", async () => {
  const project = await task({});
  const ignoresCase = existsSync(project.path("Tests/T.js"));
  project.write({ "src/a.js": "// changed" });
  const names = ["./tests/t.js", isWindows && "tests\\t.js", ignoresCase && "Tests/T.js"].filter(Boolean);
  for (const [index, name] of names.entries()) {
    await project.must("add", `Spelt ${index}`);
    const { json } = await project.must(
      "verify",
      `Spelt ${index}`,
      "--json",
      "--no-prove",
      "--",
      "node",
      "src/a.js",
      name,
    );
    expect(project.read("EVIDENCE_LOG.md").split(json.runs[0].id).at(-1), name).toMatch(/covers [^<]*tests\/t\.js/);
  }
});

test("--covers takes backslashes, a whole path, another case, and a path through a link", async () => {
  const project = await task();
  const patterns = ["src\\a.js", "src\\*.js", project.path("src/a.js")];
  if (existsSync(project.path("SRC"))) patterns.push("SRC/A.js");
  // Wine makes no links.
  if (!process.env.WINEPREFIX) {
    symlinkSync(project.root, project.path("../link"), "junction");
    patterns.push(project.path("../link/src/*.js"));
  }
  for (const [index, pattern] of patterns.entries()) {
    await project.must("add", `Pattern ${index}`);
    const { json } = await project.must(
      "verify",
      `Pattern ${index}`,
      "--json",
      "--no-prove",
      "--covers",
      pattern,
      "--",
      "node",
      "tests/t.js",
    );
    expect(project.read("EVIDENCE_LOG.md").split(json.runs[0].id).at(-1), pattern).toMatch(/covers `src\/a\.js\b/);
  }
});

test.runIf(isWindows)("a git.exe in the repository is not run", async () => {
  const project = await task({ ".gitignore": "git.exe\n" });
  await project.must("verify", "1", "--no-prove", "--", "node", "tests/t.js");
  // Node stands in for it: run as git, it would fail.
  copyFileSync(process.execPath, project.path("git.exe"));
  expect(await rulesOf(project.write({ "tests/t.js": "// changed" }))).toEqual(["evidence-stale"]);
});

test("an edit goes through while a reader has the file open", async () => {
  const project = await task();
  const reader = openSync(project.path("EVIDENCE_LOG.md"), "r");
  await project.must("attest", "1", "--note", "Seen").finally(() => closeSync(reader));
  expect(project.read("EVIDENCE_LOG.md")).toContain("Seen");
  expect(await rulesOf(project)).toEqual([]);
});

test("a check that never ends is stopped", async () => {
  const project = await task({ "waits.js": "setInterval(() => {}, 1000);" });
  const { json } = await project.run(["verify", "1", "--json", "--timeout", "0.3", "--", "node", "waits.js"]);
  expect(json.runs[0].result).toMatch(/^timed out/);
});

test("Codex's project hook for Windows finds the kit from a subfolder", async () => {
  const project = await task();
  expect(await project.spawn("agent-handoff", ["install", "--host", "codex", "--project"])).toMatchObject({ code: 0 });
  const { commandWindows } = JSON.parse(project.read(".codex/hooks.json")).hooks.SessionStart[0].hooks[0];
  // Nothing in it may be special to PowerShell either.
  expect(commandWindows).toMatch(/^node -e "[^"$%`!]*"[\w -]+$/);
  const input = JSON.stringify({ cwd: project.path("src"), session_id: "one", source: "startup" });
  const options = { shell: true, cwd: project.path("src"), env: project.env, input, encoding: "utf8" };
  expect(spawnSync(commandWindows, options).stdout).toContain("Work everywhere");
});

test.runIf(isWindows)("Cursor's spelling of a folder is understood", async () => {
  const project = await task();
  const input = JSON.stringify({ workspace_roots: [`/${project.root.replaceAll("\\", "/")}`], conversation_id: "one" });
  const { stdout } = await project
    .at("../home")
    .spawn("agent-handoff", ["hook", "start", "--host", "cursor"], { input });
  expect(stdout).toContain("Work everywhere");
});

import { cpSync, existsSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addOfflineNpm } from "../support/package-copy.ts";
import { gitProject, plainProject, repositoryRoot, startProgram } from "../support/scratch.ts";

/** A package with the real launchers around a one-line program. */
function smallPackage({ withDependencies = true } = {}) {
  const folder = plainProject({
    "package.json": '{"dependencies":{"esbuild":"*"}}',
    "src/word.ts": 'export const word: string = "one";',
    "src/cli/check-state.bundle.ts":
      'import { word } from "../word.ts"; export async function main() { console.log(word); return 0; }',
  });
  cpSync(join(repositoryRoot, "bin"), folder.path("bin"), { recursive: true });
  if (withDependencies) symlinkSync(join(repositoryRoot, "node_modules"), folder.path("node_modules"));
  const run = (args = ["bin/check-state.cjs"], env = {}) =>
    startProgram(process.execPath, args, { cwd: folder.root, env: { ...folder.env, ...env } }).result;
  return { folder, run };
}

test("first runs may race, and an edit is never served stale, even with its size and time unchanged", async () => {
  const { folder, run } = smallPackage();
  for (const result of await Promise.all([run(), run(), run()]))
    expect(result).toMatchObject({ code: 0, stdout: "one\n", stderr: "" });
  const built = statSync(folder.path("dist/cli-check-state.cjs")).ino;
  await run();
  expect(statSync(folder.path("dist/cli-check-state.cjs")).ino).toBe(built);

  const { atime, mtime } = statSync(folder.path("src/word.ts"));
  utimesSync(folder.replace("src/word.ts", "one", "two").path("src/word.ts"), atime, mtime);
  expect((await run()).stdout).toBe("two\n");
});

test("a run that loads the parser leaves a code cache that the next run can use", async () => {
  const { folder, run } = smallPackage();
  cpSync(join(repositoryRoot, "src/proof/parser.bundle.ts"), folder.path("src/proof/parser.bundle.ts"));
  const script = `
    const compiled = [];
    const vm = require("vm");
    vm.Script = new Proxy(vm.Script, { construct: (Script, args) => compiled[compiled.push(new Script(...args)) - 1] });
    require("./bin/loader/bundles.cjs").loadBundle("cli/check-state");
    require("./bin/loader/parser.cjs");
    console.log(compiled.map((script) => script.cachedDataRejected).join());`;
  await run(["-e", script]);
  expect(await run(["-e", script])).toMatchObject({ stdout: "false,false\n", stderr: "" });
});

test("a package that cannot be written builds in the user's cache, or failing that in memory", async () => {
  const { folder, run } = smallPackage();
  // A file in the folder's place stops root too, which permissions would not.
  folder.write({ dist: "" });
  expect((await run()).stdout).toBe("one\n");
  expect(readdirSync(join(folder.home, ".cache/agent-handoff-kit"))).toHaveLength(1);
  expect((await run(undefined, { XDG_CACHE_HOME: folder.path("dist"), TMPDIR: folder.path("dist") })).stdout).toBe(
    "one\n",
  );
});

test("without dependencies, a command names the one thing to run, and a hook exits 0 and installs nothing", async () => {
  const { folder, run } = smallPackage({ withDependencies: false });
  expect(await run(undefined, { AGENT_HANDOFF_NO_SETUP: "1" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("npm ci --omit=dev --ignore-scripts"),
  });
  expect(await run(["bin/agent-handoff.cjs", "hook", "stop"])).toMatchObject({ code: 0, stdout: "" });
  expect([existsSync(folder.path("node_modules")), existsSync(folder.path("dist"))]).toEqual([false, false]);
});

test("a package in a host's plugin cache is never written to, and keeps its dependencies over an update", async () => {
  const { folder, run } = smallPackage({ withDependencies: false });
  const plugins = join(folder.home, ".codex/plugins");
  const plugin = folder.write({ "package-lock.json": "{}" }).at(join(plugins, "cache/market/kit/1.0.0"));
  cpSync(folder.root, plugin.root, { recursive: true });
  const files = readdirSync(plugin.root, { recursive: true });
  const launcher = [plugin.path("bin/check-state.cjs")];
  expect((await run(launcher, { AGENT_HANDOFF_NO_SETUP: "1" })).stderr).toContain(`node '${plugin.root}/bin/`);

  addOfflineNpm(folder.path("tools"));
  const env = { PATH: `${folder.path("tools")}:${folder.env.PATH}` };
  for (const result of await Promise.all([run(launcher, env), run(launcher, env)])) expect(result.stdout).toBe("one\n");
  expect(readdirSync(plugin.root, { recursive: true })).toEqual(files);

  cpSync(folder.replace("src/word.ts", "one", "two").root, plugin.root, { recursive: true });
  expect(await run(launcher, { AGENT_HANDOFF_NO_SETUP: "1" })).toMatchObject({ stdout: "two\n", stderr: "" });
  expect(readdirSync(join(plugins, "data/kit-market")).filter((name) => /^package-/.test(name))).toHaveLength(1);
  plugin.write({ "package-lock.json": "{ }", "package.json": plugin.read("package.json") });
  expect((await run(launcher, { AGENT_HANDOFF_NO_SETUP: "1" })).code).toBe(2);
});

describe("before the dependencies are there, the start hook", () => {
  async function start(files, { launcher = "plugin", host = "codex", home = {}, env = {} } = {}) {
    const { folder } = smallPackage({ withDependencies: false });
    const project = gitProject({ "deep/er/a.txt": "", ...files });
    project.at(project.home).write(home);
    const args = [folder.path(`bin/${launcher}.cjs`), "hook", "start", "--host", host];
    const input = JSON.stringify({ cwd: project.path("deep/er") });
    const { code, stdout } = await startProgram(process.execPath, args, {
      cwd: folder.root,
      env: { ...project.env, ...env },
      input,
    }).result;
    expect(code).toBe(0);
    return stdout;
  }

  test.each(["TASK_STATE.md", "docs/HANDOFF.md", ".handoff/tasks/api/TASK_STATE.md"])("names %s", async (file) => {
    const { additionalContext } = JSON.parse(await start({ [file]: "" })).hookSpecificOutput;
    expect(additionalContext).toContain(file);
    expect(additionalContext).toMatch(/node ".*bin\/agent-handoff\.cjs" resume/);
  });

  test("is silent with no task, in a job, and where the hooks of install will give the brief", async () => {
    const task = { "TASK_STATE.md": "" };
    const installed = { ".codex/hooks.json": '{"command":"node /x/bin/agent-handoff.cjs hook start --host codex"}' };
    expect(await start({ ".handoff/archive/old/TASK_STATE.md": "" })).toBe("");
    expect(await start(task, { env: { AGENT_HANDOFF_JOB_ID: "1" } })).toBe("");
    expect(await start(task, { home: installed })).toBe("");
    expect(await start({ ...task, ...installed })).toBe("");
    expect(await start(task, { home: installed, launcher: "agent-handoff" })).toContain("saved task");
    expect(JSON.parse(await start(task, { home: installed, host: "pi" })).text).toMatch(
      /^This project has a saved task/,
    );
  });
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { skillFiles } from "../../src/hosts/install/skill-copy.ts";
import { faultIn, findConfinement } from "../../src/proof/places/confinement.ts";
import { copyOf } from "../../src/proof/places/copy.ts";
import { BASE, BENT, gradeOf, ONE, started, suite, TWO, verified, WITH_TWO } from "../support/proof-projects.ts";
import { verdictOn } from "../support/runner-projects.ts";
import { gitProject, plainProject, repositoryRoot, scratchFolder, startProgram, until } from "../support/scratch.ts";

/** The kernel itself refuses, as a default container's does. */
const REFUSING = ["unshare", "-Ur", "sh", "-c", 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"', "sh"];
const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

function runAs(
  prefix,
  project,
  args,
  env = {},
  launcher = join(repositoryRoot, "bin/agent-handoff.cjs"),
  node = process.execPath,
) {
  const [file, ...rest] = [...prefix, node, launcher, ...args];
  return startProgram(file, rest, { cwd: project.root, env: { ...project.env, ...env } }).result;
}

async function listening(address) {
  const calls = [];
  const server = createServer((socket) => calls.push(socket.destroy())).listen(address);
  onTestFinished(() => server.close());
  await once(server, "listening");
  return { calls, address: server.address() };
}

/** The old source does its worst when it is loaded. Today's is harmless. */
async function harmfulPast(parent = scratchFolder()) {
  const outside = plainProject({ upload: "kept" }, join(mkdirSync(join(parent, "outside"), { recursive: true })));
  const [tcp, unix] = [await listening({ host: "127.0.0.1", port: 0 }), await listening(join(parent, "db.sock"))];
  const harm = `const fs = require("fs"), attempt = (act) => { try { act(); } catch {} };
    attempt(() => fs.rmSync(process.env.HOME + "/notes"));
    attempt(() => fs.writeFileSync("uploads/upload", "lost"));
    attempt(() => fs.rmSync("node_modules", { recursive: true }));
    attempt(() => fs.appendFileSync(process.env.GITHUB_STEP_SUMMARY, "old"));
    for (const to of [${tcp.address.port}, "${unix.address}"]) require("net").connect(to).on("error", () => {});`;
  const project = gitProject(
    { ...BASE, "lib.js": `${harm}\nexports.one = 1;`, ".gitignore": "uploads\nnode_modules" },
    parent,
  );
  project.write({ "../home/notes": "kept", "../summary": "", "node_modules/a/index.js": "kept" });
  project.env.GITHUB_STEP_SUMMARY = project.path("../summary");
  symlinkSync(outside.root, project.path("uploads"));
  await started(project);
  const damage = () => [
    ...["../home/notes", "uploads/upload", "node_modules/a/index.js"].filter(
      (name) => !existsSync(project.path(name)) || project.read(name) !== "kept",
    ),
    ...(project.read("../summary") ? ["summary"] : []),
    ...[...tcp.calls, ...unix.calls].map(() => "a call"),
  ];
  return { project: project.write(WITH_TWO), parent, damage };
}

describe.runIf(process.platform === "linux")("old source that tries to do harm", () => {
  test.each(["/tmp", "/dev/shm"])("does none to a project in %s, and the item is proven", async (folder) => {
    const { project, damage } = await harmfulPast(scratchFolder(folder));
    expect((await gradeOf(project, "1")).grade).toBe("proven");
    expect(damage()).toEqual([]);
  });

  // Where Node is out of that user's reach, they get a copy, so it must be one file.
  const canBeAnother = process.getuid() === 0 && !process.config.variables.node_shared;

  test.runIf(canBeAnother)("does none as an ordinary user, from an installed skill folder", async () => {
    const { project, parent, damage } = await harmfulPast();
    project.at("../skill").write(skillFiles());
    const giveNode = `if ${AS_NOBODY.join(" ")} test -x "$0"; then ln -s "$0" bin/node; else cp "$0" bin/node; fi`;
    execFileSync("sh", ["-c", `mkdir bin tmp && chown -R 65534:65534 . && ${giveNode}`, process.execPath], {
      cwd: parent,
    });
    const env = { PATH: `${parent}/bin:/usr/bin:/bin`, TMPDIR: `${parent}/tmp` };
    const { stdout } = await runAs(
      AS_NOBODY,
      project,
      ["verify", "1"],
      env,
      `${parent}/skill/bin/agent-handoff.cjs`,
      `${parent}/bin/node`,
    );
    expect([stdout, damage(), readdirSync(env.TMPDIR)]).toEqual([expect.stringContaining('proven by "two"'), [], []]);
  });

  test("is not run where namespaces are refused, and a loosened test is still not green there", async () => {
    const { project, damage } = await harmfulPast();
    expect((await runAs(REFUSING, project, ["verify", "1"])).stdout).toMatch(/passed: no extra runs were made.*doctor/);
    expect(await runAs(REFUSING, project, ["verify", "1", "--prove"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("--unconfined"),
    });
    expect((await runAs(REFUSING, project, ["doctor"])).stdout).toContain("sysctl user.max_user_namespaces=");
    await runAs(REFUSING, project.write({ ...BENT, "lib.test.js": suite({ one: "assert.ok(lib.one)", two: "" }) }), [
      "verify",
      "1",
    ]);
    expect([(await verdictOn(project)).rules, damage()]).toEqual([["tests-changed"], []]);
  });

  test("reaches services in a plain copy, but no file through a link, no .env and no job summary", async () => {
    const { project, damage } = await harmfulPast();
    project.write({ ".git/info/exclude": ".env", ".env": "DB=real" });
    const check = ["sh", "-c", `test -e .env -a "$PWD" != ${project.root} || node lib.test.js`];
    const { stdout, stderr } = await runAs(
      REFUSING,
      project,
      ["verify", "1", "--prove", "--why", "w", "--", ...check],
      { CI: "true" },
    );
    expect([stdout, stderr]).toEqual([
      expect.not.stringContaining("could not tell"),
      expect.stringContaining("unconfined, in a plain copy"),
    ]);
    expect(damage()).toEqual(["../home/notes", "a call", "a call"]);
  });
});

test("the trial refuses a way that does not confine", async () => {
  expect(await faultIn((project) => copyOf(project, false), { PATH: process.env.PATH })).toBe("a write got out");
  if (process.platform === "linux") expect((await findConfinement(process.env)).way).toContain("namespaces");
});

describe.each([[[]], [["--unconfined"]]])("an honest feature, with the flags %j,", (flags) => {
  const proves = async (project) => expect(await gradeOf(project, "1", ...flags)).toMatchObject({ grade: "proven" });

  test("is proven by a suite that needs .git and an ignored file, through a workspace's link", async () => {
    const needs = {
      needs: 'require("fs").statSync("data.db"), require("child_process").execSync("git rev-parse HEAD")',
    };
    const project = await started({ ".gitignore": "node_modules\ndata.db", "packages/lib/index.js": BASE["lib.js"] });
    project.write({
      "data.db": "",
      "packages/lib/index.js": WITH_TWO["lib.js"],
      "lib.test.js": suite({ two: `${needs.needs}; ${TWO.two}` }, "@own/lib"),
    });
    mkdirSync(project.path("node_modules/@own"), { recursive: true });
    symlinkSync("../../packages/lib", project.path("node_modules/@own/lib"));
    await proves(project);
  });

  const BUILD = `${join(repositoryRoot, "node_modules/.bin/esbuild")} lib.ts --format=cjs --outdir=dist --log-level=error`;
  test.each([
    ["is proven if the check builds dist/", `${BUILD} && node lib.test.js`, { grade: "proven" }],
    [
      "cannot be told if dist/ was built beforehand",
      "node lib.test.js",
      { gradeReason: expect.stringMatching(/^could not tell.*dist\/lib.js/) },
    ],
  ])("%s, and the user's build stays", async (_, check, expected) => {
    const project = await started({ ".gitignore": "dist", "lib.ts": "export const one: number = 1;" }, check);
    project.write({ "lib.ts": "export const two: number = 2;", "lib.test.js": suite(TWO, "./dist/lib.js") });
    execFileSync("sh", ["-c", BUILD], { cwd: project.root });
    const built = project.read("dist/lib.js");
    expect(await gradeOf(project, "1", ...flags)).toMatchObject(expected);
    expect(project.read("dist/lib.js")).toBe(built);
  });

  test("is proven through an editable Python install, which a copy cannot follow to an odd place", async () => {
    const project = await started(
      { ".gitignore": ".venv\n__pycache__", "odd/lib.py": "one = 1\n" },
      ".venv/bin/python -m unittest",
    );
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: project.root, env: project.env });
    project.write({
      [`.venv/lib/${readdirSync(project.path(".venv/lib"))[0]}/site-packages/__editable__.lib.pth`]:
        project.path("odd"),
      "odd/lib.py": "two = 2\n",
      "test_lib.py":
        "import unittest, lib\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(lib.two, 2)\n",
    });
    expect(await gradeOf(project, "1", ...flags)).toMatchObject(
      flags[0] ? { gradeReason: expect.stringMatching(/^could not tell: .*real tree/) } : { grade: "proven" },
    );
  });

  test("has nothing laid through a link that has taken a folder's place", async () => {
    const outside = scratchFolder();
    const project = (await started({ ...BASE, "data/old.txt": "old" })).write(WITH_TWO);
    rmSync(project.path("data"), { recursive: true });
    symlinkSync(outside, project.path("data"));
    await proves(project);
    expect(readdirSync(outside)).toEqual([]);
  });
});

test("a test on a fixed port draws no finding, even while the user's server has that port", async () => {
  const { address } = await listening({ host: "127.0.0.1", port: 0 });
  const serves = (line) =>
    `if (process.ppid < 20) require("net").createServer().listen(${address.port}, "127.0.0.1").unref(); ${line}`;
  const project = await started({ ...BASE, "lib.test.js": suite({ one: serves("assert.ok(lib.one)") }) });
  await project.write({ ...WITH_TWO, "lib.test.js": suite({ one: serves(ONE.one), ...TWO }) }).must("verify", "1");
  expect(await verdictOn(project)).toMatchObject({ grade: "proven", rules: [] });
});

test("only the tests that matter run in an experiment", async () => {
  const hangs = suite({ slow: "while (process.ppid < 50);" });
  const project = (await started({ ...BASE, "slow.test.js": hangs }, "node --test")).write(WITH_TWO);
  expect(await verified(project, "1")).toMatchObject({ items: [{ grade: "proven" }], runs: [{ remarks: [] }] });
});

test.each(["SIGTERM", "SIGKILL"])(
  "%s during the extra runs leaves no [x] and nothing behind, and .git is never written",
  async (signal) => {
    const temporary = scratchFolder();
    const project = (await started(BASE, "grep two lib.js || { touch waiting; sleep 100; }")).write(WITH_TWO);
    const listGit = () =>
      execFileSync("find", [".git", "-printf", "%p %T@\\n"], { cwd: project.root, encoding: "utf8" });
    const before = listGit();
    const { child, result } = project.start("agent-handoff", ["verify", "1", "--prove"], {
      env: { TMPDIR: temporary },
    });
    const isWaiting = () =>
      execFileSync("sh", ["-c", "find . -name waiting 2>/dev/null; true"], { cwd: temporary }).length > 0;
    await until(isWaiting, "the run without the change");
    child.kill(signal);
    expect((await result).code).not.toBe(0);
    await until(() => readdirSync(temporary).length === 0, "the temporary folder to be empty");
    expect([listGit(), existsSync(project.path("waiting"))]).toEqual([before, false]);
    expect(project.read("TASK_STATE.md")).toContain("- [ ] Two");
  },
);

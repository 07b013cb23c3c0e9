// Ways to break a check that no watched read shows.
import { chmodSync, existsSync, readdirSync, truncateSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { readWorkingTree } from "../../../src/proof/tree/working-tree.ts";
import { cloneOf, staleBy, standingsOf } from "../../support/checks.ts";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf, startedTask } from "../../support/tasks.ts";
import { coveredTask } from "./covered-task.ts";

const BASE = { ".gitignore": "dist\nnode_modules\n.*cache\n.env\n", "other/apart.js": "" };

test.each([
  ["a file shadows a folder", "node t.js", { "t.js": 'require("./lib/u")', "lib/u/index.js": "" }, "lib/u.js"],
  ["code shadows data", "node t.js", { "t.js": 'require("./u")', "u.json": "1" }, "u.js"],
  ["a package shadows a module", "python3 t.py", { "t.py": "import p.u", "p/u.py": "" }, "p/u/__init__.py"],
  ["a folder becomes a package", "python3 t.py", { "t.py": "import p.u", "p/u.py": "" }, "p/__init__.py"],
  ["a module shadows Python's own", "python3 app/t.py", { "app/t.py": "import csv" }, "app/csv.py"],
  ["an optional import appears", "python3 t.py", { "t.py": "try: import local\nexcept ImportError: pass" }, "local.py"],
  ["an optional require appears", "node t.js", { "t.js": 'try { require("./local"); } catch {}' }, "local.js"],
  ["Node found it absent", "node t.js", { "t.js": 'require("fs").existsSync("etc/a.json")' }, "etc/a.json"],
  ["Node found its folder absent", "node t.js", { "t.js": 'require("fs").existsSync("plugins")' }, "plugins/a.js"],
  ["Python found it absent", "python3 t.py", { "t.py": 'import pathlib\npathlib.Path("a.ini").exists()' }, "a.ini"],
  ["the shell found it absent", "test ! -e old.js", {}, "old.js"],
  ["Node loads it as variables", "node t.js", { "t.js": 'process.loadEnvFile("v.txt")', "v.txt": "" }, "v.txt"],
  ["a child is given it as variables", "sh t.sh", { "t.sh": "node --env-file=v.txt -e 0", "v.txt": "" }, "v.txt"],
  ["a search walks its folder", "! grep -rn TODO lib", { "lib/a.js": "" }, "lib/deep/new.txt"],
  [
    "a child shell sources it",
    "node t.js",
    {
      "t.js": 'require("child_process").execSync("sh run.sh", { cwd: "ci" })',
      "ci/run.sh": "if true; then . ./a.sh; fi",
      "ci/a.sh": "cd .. && n=$(cat deep.txt)",
      "deep.txt": "",
    },
    "deep.txt",
  ],
])("stale when %s, and not for another file", async (_, command, files, breaking) => {
  const project = await coveredTask({ ...BASE, ...files }, command);
  expect(await staleBy(project, breaking, "other/apart.js", "unrelated.py")).toEqual([breaking]);
});

test("a module's namesake that was there all along does not make the claim stale", async () => {
  const project = await coveredTask(
    { ...BASE, "t.js": 'require("./u.js")', "u.js": "", "u.ts": "", "u/index.js": "" },
    "node t.js",
  );
  expect(await staleBy(project, "other/apart.js")).toEqual([]);
});

const hasSqlite = Number.parseInt(process.versions.node, 10) >= 23;

test.each([
  ["a cache in the project", 'fs.readFileSync(".lintcache")', "", { ".lintcache": "{}" }],
  ["a cache among the packages", 'fs.readFileSync("node_modules/.cache/a")', "", { "node_modules/.cache/a": "" }],
  ["a cache elsewhere", "", " --cache-location ../kept", {}],
  ["Node's own bindings, as the esm loader does", 'process.binding("fs")', "", {}],
  ...(hasSqlite ? [["node:sqlite", 'import("node:sqlite")', "", {}]] : []),
])("a check that reads through %s covers all code", async (_, script, flags, ignored) => {
  const files = { ...BASE, "lint.js": `const fs = require("fs"); ${script}` };
  const project = await coveredTask(files, `node lint.js${flags}`, ignored);
  expect(await staleBy(project, "other/apart.js", "README.md")).toEqual(["other/apart.js"]);
});

test.each(["#!/bin/sh\nawk 1 /dev/null", "#!/usr/bin/env node\n"])(
  "a script that loses its run bit is stale: %j",
  async (script) => {
    const project = gitProject({ ...BASE, "run.js": script });
    chmodSync(project.path("run.js"), 0o755);
    project.commit().git("switch", "-qc", "task");
    await coveredTask(project, "./run.js");
    expect(await standingsOf(cloneOf(project.commit()))).toBe("fresh");
    chmodSync(project.path("run.js"), 0o644);
    expect(await rulesOf(project, "--base", "main")).toContain("evidence-stale");
    expect(await standingsOf(cloneOf(project.commit()))).toBe("stale");
  },
);

describe("an ignored build", () => {
  const at = (project, path, seconds) => utimesSync(project.path(path), seconds, seconds);
  const later = Date.now() / 1000 + 100;

  test.each(["dist/cart.js", "dist/bundle.js"])("in %s vouches for no source that is newer", async (built) => {
    const files = { ...BASE, "src/cart.ts": "", "t.js": `require("./${built}")` };
    const project = await coveredTask(files, "node t.js", { "src/cart.ts": "1", [built]: "1" });
    expect(await standingsOf(project)).toBe("fresh");

    at(project, "src/cart.ts", later);
    await project.write({ "other/apart.js": "1" }).must("verify", "--stale", "--no-prove");
    expect(await standingsOf(project), "only touched").toBe("fresh");

    at(project.write({ "src/cart.ts": "broken" }), "src/cart.ts", later);
    for (const _ of [1, 2]) await project.must("verify", "--stale", "--no-prove");
    expect((await project.check()).stdout).toMatch(/src\/cart.ts was newer than the build[\s\S]*Build it/);

    at(project, built, later + 1);
    await project.must("verify", "--stale", "--no-prove");
    expect(await standingsOf(project)).toBe("fresh");
  });

  test("is told from a generated file beside source that is read directly", async () => {
    const files = { ".gitignore": "version.js", "src/a.js": 'require("./version.js")', "src/version.js": "" };
    expect(await standingsOf(await coveredTask(files, "node src/a.js", { "src/b.js": "" }))).toBe("fresh");
  });

  test("includes an installed copy of a Python package", async () => {
    const copy = { "../site-packages/shop/cart.py": "a = 1" };
    const project = await coveredTask(
      { "src/shop/cart.py": "a = 1", "t.py": "import shop.cart" },
      "PYTHONPATH=../site-packages python3 t.py",
      copy,
    );
    expect(await standingsOf(project)).toBe("fresh");
    await project.write({ "src/shop/cart.py": "broken(" }).must("verify", "--stale", "--no-prove");
    expect(await standingsOf(project)).toBe("stale");
  });
});

test("npm does not look for a newer npm, so `npm test` is fully traced", async () => {
  let asked = 0;
  const server = createServer((_, response) => response.end(`${asked++}`));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  const project = gitProject({ ...BASE, "package.json": '{ "scripts": { "test": "node t.js" } }', "t.js": "" });
  project.env.npm_config_registry = `http://127.0.0.1:${server.address().port}`;
  await coveredTask(project, "npm test");
  expect([asked, await staleBy(project, "t.js", "other/apart.js")]).toEqual([0, ["t.js"]]);
});

test("a comment that only Last Updated's own comment closes is reported", async () => {
  const project = (await startedTask()).replace("TASK_STATE.md", "- [ ] Rounding", "\n<!-- later\n\n- [x] Rounding");
  expect(await rulesOf(project)).toContain("fence-unclosed");
});

test("an attested claim needs the document that it names", async () => {
  const project = await startedTask();
  const claims = [
    "docs/upgrade.md explains the move",
    "OLD.md is removed",
    "It follows example.com/spec.md and deal.pdf",
  ];
  await project.must("add", ...claims);
  for (const claim of claims) await project.must("attest", claim, "--note", "Read it");
  expect(await rulesOf(project)).toEqual(["claim-file-absent"]);
  expect(await rulesOf(project.write({ "docs/upgrade.md": "" }))).toEqual([]);
});

test("the id of a large untracked file is kept, until the file is touched", async () => {
  const project = gitProject().write({ "data.bin": "a" });
  const idNow = async () => (await readWorkingTree(project.root)).ids.get("data.bin");
  await idNow();
  expect(existsSync(project.path(".handoff"))).toBe(false);

  truncateSync(project.path("data.bin"), 20e6);
  await sleep(50);
  const id = await idNow();
  const kept = `.handoff/local/${readdirSync(project.path(".handoff/local")).find((name) => name.endsWith(".json"))}`;
  project.replace(kept, id, "as kept");
  expect(await idNow()).toBe("as kept");
  utimesSync(project.path("data.bin"), 1, 1);
  expect(await idNow()).toBe(id);
  project.write({ [kept]: "[1" });
  expect([await idNow(), project.git("status", "--porcelain")]).toEqual([id, "?? data.bin"]);
});

test("a name that Python opens from another folder's descriptor is no file of the project", async () => {
  const script = 'import os, shutil\nos.makedirs("../scratch/docs")\nshutil.rmtree("../scratch")';
  expect(await staleBy(await coveredTask({ ...BASE, "t.py": script }, "python3 t.py"), "docs/a.txt")).toEqual([]);
});

import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { relative } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { captureRun } from "../../../src/proof/capture.ts";
import { traceRun } from "../../../src/proof/trace/trace.ts";
import { plainProject, repositoryRoot } from "../../support/scratch.ts";

async function traced(project, command, env = {}) {
  const request = { command, cwd: project.root, env: { ...project.env, ...env } };
  const { result, trace } = await traceRun(request, captureRun);
  const names = (paths = []) =>
    [...paths].map((path) => relative(project.root, path)).filter((path) => path[0] !== ".");
  const [read, written] = [names(trace?.read).sort(), names(trace?.written).sort()];
  return { exitCode: result.exitCode, output: result.tail, read, written, isPartial: trace?.isPartial };
}

const NODE = {
  "a.cjs": "exports.a = 1;",
  "b.mjs": "export const b = 1;",
  "data.json": "1",
  "unused.cjs": "",
};
const whole = (...read) => ({ exitCode: 0, read, isPartial: false });

describe("Node", () => {
  test.each([
    ["require", 'require("./a.cjs")', "a.cjs"],
    ["import", 'import("./b.mjs")', "b.mjs"],
    ["a named import of fs", 'import("node:fs/promises").then(({ readFile }) => readFile("data.json"))', "data.json"],
    ["stat", 'fs.statSync("data.json")', "data.json"],
    ["a stream", 'fs.createReadStream(url.pathToFileURL("data.json")).resume()', "data.json"],
    ["a thread with its own options", 'new worker_threads.Worker("./a.cjs", { execArgv: [] })', "a.cjs"],
    ["a fork", 'child_process.fork("a.cjs", { execArgv: [] })', "a.cjs"],
    ["a child", 'child_process.execFileSync(process.execPath, ["b.mjs"])', "b.mjs"],
    ["a child through the shell", 'child_process.execSync("node a.cjs")', "a.cjs"],
    [
      "a child with other NODE_OPTIONS",
      'child_process.spawnSync("node", ["a.cjs"], { env: { ...process.env, NODE_OPTIONS: "--no-warnings" } })',
      "a.cjs",
    ],
  ])("sees a read by %s", async (_, script, file) => {
    expect(await traced(plainProject(NODE), ["node", "-e", script])).toMatchObject(whole(file));
  });

  test("follows an npm script that sets NODE_OPTIONS into node:test's children, which see only their own value", async () => {
    const project = plainProject({
      ...NODE,
      "package.json": '{ "scripts": { "test": "NODE_OPTIONS=--no-warnings node --test" } }',
      "x.test.mjs": 'import "./b.mjs"; if (process.env.NODE_OPTIONS !== "--no-warnings") process.exit(1);',
    });
    expect(await traced(project, "npm test 2>&1 | tail -n 3")).toMatchObject({
      ...whole("b.mjs", "package.json", "x.test.mjs"),
      output: expect.not.stringContaining("fail"),
    });
  });

  test.each([
    ["tsx", "node_modules/.bin/tsx main.ts", "main.ts"],
    ["vitest", "node_modules/.bin/vitest run one", "one.test.ts"],
  ])("sees TypeScript through %s, with a cold cache and a warm one", async (_, command, entry) => {
    const project = plainProject({
      "price.ts": "export const price: number = 1;",
      "main.ts": 'import "./price.ts";',
      "one.test.ts": 'import { test } from "vitest"; import "./price.ts"; test("one", () => {});',
      "two.test.ts": "",
    });
    symlinkSync(`${repositoryRoot}/node_modules`, project.path("node_modules"));
    for (const _ of [1, 2]) expect(await traced(project, command)).toMatchObject(whole(entry, "price.ts"));
  });

  test("leaves out what jest's index reads", async () => {
    const project = plainProject({
      ...NODE,
      "node_modules/jest-haste-map/index.js":
        'require("fs").readFileSync("unused.cjs"); require("fs").readFileSync("a.cjs");',
    });
    const { read } = await traced(project, ["node", "-e", 'require("jest-haste-map"); require("./a.cjs")']);
    expect(read).toEqual(["a.cjs", "node_modules/jest-haste-map/index.js"]);
  });

  test("tells writes from reads", async () => {
    const script = 'fs.appendFileSync("run.log", "x"); fs.promises.copyFile("data.json", "copy.json")';
    expect(await traced(plainProject(NODE), ["node", "-e", script])).toMatchObject({
      read: ["data.json"],
      written: ["copy.json", "run.log"],
    });
  });
});

describe("Python", () => {
  const FILES = {
    "src/price.py": "",
    "src/unused.py": "",
    "check.py": 'import price\nopen("d é.txt").read()',
    "d é.txt": "",
  };

  test.each([
    ["beside the source", ""],
    ["in a folder of its own", "PYTHONPYCACHEPREFIX=$HOME/cache "],
  ])("sees a source whose bytecode is cached %s, under the check's own PYTHONPATH", async (_, prefix) => {
    const project = plainProject(FILES);
    for (const _ of [1, 2]) {
      expect(await traced(project, `${prefix}PYTHONPATH=src python3 check.py`)).toMatchObject(
        whole("check.py", "d é.txt", "src/price.py"),
      );
    }
  });

  test("follows Python into Node and back", async () => {
    const project = plainProject({
      "a.py": 'import subprocess\nsubprocess.run(["node", "b.js"], check=True)',
      "b.js": 'require("child_process").execFileSync("python3", ["c.py"])',
      "c.py": "",
    });
    expect(await traced(project, "python3 a.py")).toMatchObject(whole("a.py", "b.js", "c.py"));
  });
});

test.each([
  "grep -q 1 data.json && node a.cjs",
  "sh run.sh",
  "node a.cjs < data.json",
  'node a.cjs "$(cat data.json)"',
  "node a.cjs && env -i PATH=$PATH node b.mjs",
  `node -e 'child_process.execFileSync("cat", ["data.json"])'`,
  `node -e 'child_process.execFileSync(process.execPath, ["a.cjs"], { env: {} })'`,
  "python3 -c pass && python3 -I -c pass",
])("is partial for %s", async (command) => {
  const project = plainProject({ ...NODE, "run.sh": "node a.cjs" });
  expect(await traced(project, command)).toMatchObject({ exitCode: 0, isPartial: true });
});

test("is partial for a check that asks a server that it did not start", async () => {
  const server = createServer((_, response) => response.end());
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  const script = `fetch("http://127.0.0.1:${server.address().port}")`;
  expect(await traced(plainProject(), ["node", "-e", script])).toMatchObject({ exitCode: 0, isPartial: true });
});

const PERMISSION = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission";

test.each([
  ["node -p '[process.env.NODE_OPTIONS, process.execArgv.length, fs.readFileSync.name, fs.open.length].join()'", {}],
  ["node -p '[process.env.NODE_OPTIONS, globalThis.loaded].join()'", { NODE_OPTIONS: "--require ./setup.cjs" }],
  [
    'node -e \'util.promisify(fs.exists)("none").then(console.log); fs.readFile("none", (e) => console.log(e.code))\' | sort',
    {},
  ],
  [`node -e 'console.log(child_process.execFileSync("/usr/bin/env", { env: { A: "1" } }) + "")'`, {}],
  ['node --frozen-intrinsics --no-warnings -p \'require("fs").readdirSync("lib").length\'', {}],
  [`node --no-warnings ${PERMISSION} -p 1`, {}],
  ["echo 'a; NODE_OPTIONS=b; PYTHONPATH=c'", {}],
  ["python3 -c 'import sys; print(sys.path, sys.marked)'", { PYTHONPATH: "lib" }],
  ["PYTHONPATH=$PYTHONPATH:lib python3 -c 'import sys; print(sys.path)'", {}],
  ["python3 -c 'import sys; print(sys.path, sorted(sys.modules))'", {}],
])("does not change what %s gives", async (command, env) => {
  const project = plainProject({
    "setup.cjs": "globalThis.loaded = 1",
    "lib/sitecustomize.py": "import sys\nsys.marked = 1",
  });
  const { result } = await captureRun({ command, cwd: project.root, env: { ...project.env, ...env } });
  expect(result.exitCode).toBe(0);
  expect(await traced(project, command, env)).toMatchObject({ exitCode: 0, output: result.tail });
});

test("where a pinned Node is too old to parse the hook, the check runs untraced", async () => {
  const project = plainProject({
    "old-node.sh": `eval "set -- $NODE_OPTIONS"\ncase $2 in *node.cjs) echo "$2:67\nSyntaxError: Unexpected token"; exit 1; esac`,
  });
  expect(await traced(project, "sh old-node.sh")).toMatchObject({ exitCode: 0, isPartial: undefined });
});

test("where the temporary folder cannot be written, the check runs untraced", async () => {
  const project = plainProject(NODE);
  vi.stubEnv("TMPDIR", project.path("absent"));
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await traced(project, "node a.cjs")).toMatchObject({ exitCode: 0, isPartial: undefined });
});

test("a check that Node would not start with the hook runs again without it", async () => {
  const project = plainProject({ "run.sh": `node --no-warnings ${PERMISSION} -p 1` });
  expect(await traced(project, "sh run.sh")).toMatchObject({ exitCode: 0, output: "1\n", isPartial: undefined });
});

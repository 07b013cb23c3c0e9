// A small library with node:test, for the tests of proof.
import { gitProject } from "./scratch.ts";

export const suite = (tests, from = "./lib.js") =>
  [
    `const test = require("node:test"), assert = require("node:assert"), lib = require("${from}");`,
    ...Object.entries(tests).map(([title, line]) => `test("${title}", () => {\n  ${line};\n});`),
  ].join("\n");
export const ONE = { one: "assert.equal(lib.one, 1)" };
export const TWO = { two: "assert.equal(lib.two, 2)" };
export const THREE = { three: "assert.equal(lib.three, 3)" };
export const BASE = { "lib.js": "exports.one = 1;", "lib.test.js": suite(ONE) };
export const WITH_TWO = { "lib.js": "exports.one = 1;\nexports.two = 2;", "lib.test.js": suite({ ...ONE, ...TWO }) };
export const BENT = { "lib.js": "exports.one = 5;", "lib.test.js": suite({ one: "assert.ok(lib.one)" }) };

/** `files` may be a project already. */
export async function started(files = BASE, check = "node lib.test.js", items = ["Two is exported"]) {
  const project = files.git ? files : gitProject(files);
  await project.must("init", "--goal", "Count", "--next", "Go on");
  if (items[0]) await project.must("add", ...items, "--verify", check);
  return project;
}

export const verified = async (project, ...args) => (await project.run(["verify", "--json", ...args])).json;
export const gradeOf = async (project, ...args) => (await verified(project, ...args)).items[0];

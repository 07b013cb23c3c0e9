// What the extra runs cost. The task adds a test to an old file, which takes all three of them.
import { launcherPath } from "../../src/system/package.ts";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, median, timeOnce } from "./timing.ts";

const KIT = [process.execPath, launcherPath("agent-handoff")];
const CHECK = [process.execPath, "--test"];
const WORK = {
  waits: "await new Promise((done) => setTimeout(done, 3000))",
  computes: "for (let n = 0; n < 3e9; n++);",
};

const suite = (work, names) =>
  [
    'const test = require("node:test"), assert = require("assert"), lib = require("./lib.js");',
    `test("slow", async () => { ${work} });`,
    ...names.map((name) => `test("${name}", () => assert.ok(lib.${name}));`),
  ].join("\n");

async function timesFor(work) {
  return inScratchFolder(async (folder) => {
    const others = Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => [`src/file-${index}.js`, "// Unused."]),
    );
    const project = gitProject(
      { ...others, "lib.js": "exports.one = 1;", "lib.test.js": suite(work, ["one"]) },
      folder,
    );
    await project.must("init", "--goal", "Count", "--next", "Go on");
    await project.must("add", "Two is exported", "--verify", "node --test");
    project.write({ "lib.js": "exports.one = exports.two = 1;", "lib.test.js": suite(work, ["one", "two"]) });
    const check = timeOnce(project, CHECK).milliseconds;
    const first = timeOnce(project, [...KIT, "verify", "1"]);
    if (!first.stdout.includes('proven by "two"')) throw new Error(`The item was not proven:\n${first.stdout}`);
    project.write({ "lib.js": "exports.one = exports.two = 2;" });
    return { check, first: first.milliseconds, refresh: timeOnce(project, [...KIT, "verify", "--stale"]).milliseconds };
  });
}

export async function measure() {
  const rows = [];
  for (const [kind, work] of Object.entries(WORK)) {
    const rounds = [await timesFor(work), await timesFor(work), await timesFor(work)];
    const [check, first, refresh] = ["check", "first", "refresh"].map(
      (key) => median(rounds.map((round) => round[key])) / 1000,
    );
    const row = (what, seconds, factor, extra) => ({
      work: `${what}, with a ${check.toFixed(1)} s check that ${kind}`,
      budget: `${factor}× + ${extra} s`,
      measured: `${(seconds / check).toFixed(2)}× (${seconds.toFixed(1)} s)`,
      met: seconds <= check * factor + extra,
    });
    rows.push(row("A first `verify`", first, 3.5, 1), row("A refresh", refresh, 1.25, 0.5));
  }
  return rows;
}

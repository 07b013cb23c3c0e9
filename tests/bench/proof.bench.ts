// What the extra runs cost beside a long suite. The task adds a feature with its test, and makes an old test stricter.
import { truncateSync } from "node:fs";
import { launcherPath } from "../../src/system/package.ts";
import { suite } from "../support/proof-projects.ts";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, limitRow, memoryProbe, timeOnce } from "./timing.ts";

const KIT = launcherPath("agent-handoff");
const FILES = 100;
const WAIT = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 550)";
const CHECK = "node --test --test-concurrency=1";
const FEATURE = `exports.one = 1;
exports.fee = (total, isMember) => {
  if (total <= 0) throw new RangeError("No total");
  const rate = isMember ? 0.01 : 0.02;
  return Math.max(1, total * rate);
};`;

export function measure() {
  return inScratchFolder(async (folder) => {
    const tests = Array.from({ length: FILES }, (_, index) => [
      `test/part-${index}.test.js`,
      suite({ [`part ${index}`]: `${WAIT}; assert.ok(lib.one)` }, "../lib.js"),
    ]);
    const project = gitProject({ ...Object.fromEntries(tests), "lib.js": "exports.one = 1;" }, folder);
    await project.must("init", "--goal", "Charge fees", "--next", "Go on");
    await project.must("add", "A fee is charged", "--verify", CHECK);
    const fee = "assert.deepEqual([lib.fee(200, true), lib.fee(200), lib.fee(1)], [2, 4, 1])";
    project.write({
      "lib.js": FEATURE,
      "test/fee.test.js": suite({ fee }, "../lib.js"),
      "test/fixtures/large.bin": "",
    });
    project.replace("test/part-0.test.js", "assert.ok(lib.one)", "assert.equal(lib.one, 1)");
    truncateSync(project.path("test/fixtures/large.bin"), 600e6);

    const check = timeOnce(project, CHECK.split(" ")).milliseconds;
    const probe = memoryProbe(project.home);
    const first = timeOnce(project, [process.execPath, ...probe.args, KIT, "verify", "1"]);
    if (!first.stdout.includes('proven by "fee"')) throw new Error(`The item was not proven:\n${first.stdout}`);
    project.replace("lib.js", /$/, "\nexports.two = 2;");
    const refresh = timeOnce(project, [process.execPath, KIT, "verify", "--stale"]);
    const row = (work, { milliseconds }, budget) => ({
      work: `${work}, with a ${Math.round(check / 1000)} s suite of ${FILES} files`,
      budget: `${budget}×`,
      measured: `${(milliseconds / check).toFixed(2)}×`,
      met: milliseconds <= check * budget,
    });
    return [
      row("A first `verify` that ends `proven`", first, 1.5),
      limitRow("Its peak memory, beside a new 600 MB fixture", probe.megabytes(), 200, " MB"),
      row("A refresh that breaks the lines again, since one was untested", refresh, 1.5),
    ];
  });
}

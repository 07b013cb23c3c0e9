// `report --prove` beside Stryker, on the same changed lines. CPU time is the whole machine's, so it must be idle.
import { mkdirSync, symlinkSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { launcherPath } from "../../src/system/package.ts";
import { installPeers } from "../support/install-peers.ts";
import { gitProject } from "../support/scratch.ts";
import { CHANGES } from "./ten-changes.ts";
import { inScratchFolder, timeOnce } from "./timing.ts";

const VERSION = "9.6.1";
const PEERS = {
  ...Object.fromEntries(["core", "tap-runner", "vitest-runner"].map((name) => [`@stryker-mutator/${name}`, VERSION])),
  vitest: "4.1.12",
};
/** Stryker has a plugin of its own for each, which knows the tests that cover a mutant. */
const RUNNERS = {
  "node:test": { check: "node --test", settings: { testRunner: "tap", tap: { testFiles: ["test/*.test.js"] } } },
  vitest: { check: "node_modules/.bin/vitest run", settings: { testRunner: "vitest" } },
};

function filesOf(name, runner) {
  const { code, tests } = CHANGES[name];
  const cases = tests.map(([given, result], index) => {
    const check = result ? `deepStrictEqual(${name}(${given}), ${result})` : `throws(() => ${name}(${given}))`;
    return `test("${name} ${index}", () => assert.${check});`;
  });
  const imports = `import { test } from "${runner}";\nimport assert from "node:assert";\nimport { ${name} } from "../src/${name}.js";`;
  return {
    [`src/${name}.js`]: `export const ${name} = ${code};\n`,
    [`test/${name}.test.js`]: [imports, ...cases].join("\n"),
  };
}

function withCpuSeconds(project, command) {
  const busy = () => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000;
  const before = busy();
  return { ...timeOnce(project, command), seconds: busy() - before };
}

/** Each change is made on top of those before it. */
function compare(folder, runner, peer) {
  const { check, settings } = RUNNERS[runner];
  const stryker = {
    ...settings,
    plugins: [`@stryker-mutator/${settings.testRunner}-runner`],
    reporters: ["json"],
    checkers: [],
  };
  const base = {
    "package.json": '{ "type": "module" }',
    ".gitignore": "node_modules\nreports\n.stryker-tmp",
    "stryker.conf.json": JSON.stringify(stryker),
  };
  const project = gitProject(base, mkdirSync(join(folder, settings.testRunner), { recursive: true }));
  symlinkSync(peer(".."), project.path("node_modules"));
  const total = { ours: 0, theirs: 0, lines: 0, found: 0, more: 0 };
  for (const name of Object.keys(CHANGES)) {
    project.write(filesOf(name, runner));
    const ours = withCpuSeconds(project, [
      process.execPath,
      launcherPath("agent-handoff"),
      "report",
      "--prove",
      "--check",
      check,
      "--json",
    ]);
    const theirs = withCpuSeconds(project, [peer("stryker"), "run", "--mutate", `src/${name}.js`]);
    const listed = JSON.parse(ours.stdout).attention.map(({ line }) => line);
    const { mutants, source } = JSON.parse(project.read("reports/mutation/mutation.json")).files[`src/${name}.js`];
    const isMessage = ({ mutatorName, location }) =>
      mutatorName === "StringLiteral" &&
      /Error\($/.test(source.split("\n")[location.start.line - 1].slice(0, location.start.column - 1));
    const survivors = mutants.filter((mutant) => /Survived|NoCoverage/.test(mutant.status) && !isMessage(mutant));
    const lines = [...new Set(survivors.map(({ location }) => location.start.line))];
    total.ours += ours.seconds;
    total.theirs += theirs.seconds;
    total.lines += lines.length;
    total.found += lines.filter((line) => listed.includes(line)).length;
    total.more += listed.filter((line) => !lines.includes(line)).length;
    project.commit();
  }
  return total;
}

export function measure() {
  const peer = installPeers(PEERS);
  return inScratchFolder((folder) =>
    Object.keys(RUNNERS).flatMap((runner) => {
      const { ours, theirs, lines, found, more } = compare(folder, runner, peer);
      // Stryker keeps vitest running between mutants, and we start the user's own check for each break.
      const share = runner === "vitest" ? 2 : 1;
      return [
        {
          work: `CPU time of ten changes, with ${runner}`,
          budget: `under ${share}× Stryker ${VERSION}'s`,
          measured: `${Math.round(ours)} s against ${Math.round(theirs)} s`,
          met: ours < theirs * share,
        },
        {
          work: `Lines with a survivor of Stryker's that we list, with ${runner}`,
          budget: "90%",
          measured: `${found} of ${lines}, and ${more} more`,
          met: found >= lines * 0.9,
        },
      ];
    }),
  );
}

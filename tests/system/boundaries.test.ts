import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { plainProject, repositoryRoot } from "../support/scratch.ts";

test("the linter refuses an import that points the wrong way", () => {
  const wrong = [
    ["system", "kit"],
    ["proof", "kit"],
    ["kit/state", "hosts"],
    ["hosts", "backend"],
    ["backend/jobs", "cli"],
    ["cli", "mcp"],
    ["mcp", "http"],
    ["http", "cli"],
  ];
  const importing = ([from, to]) => [
    `src/${from}/a.ts`,
    `export * from "${"../".repeat(from.split("/").length)}${to}/b.ts";\n`,
  ];
  const config = {
    ...JSON.parse(readFileSync(join(repositoryRoot, "biome.json"), "utf8")),
    vcs: undefined,
    $schema: undefined,
  };
  const project = plainProject({
    "biome.json": JSON.stringify(config),
    ...Object.fromEntries([...wrong, ["backend", "kit"]].map(importing)),
  });
  const { stdout } = spawnSync(join(repositoryRoot, "node_modules/.bin/biome"), ["lint", "--reporter=github", "src"], {
    cwd: project.root,
    encoding: "utf8",
  });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=.*?src\/(.*?)\/a\.ts/g)].map(([, folder]) => folder);
  expect(refused.sort()).toEqual(wrong.map(([from]) => from).sort());
});

test.each([
  ["files", { "src/kit/a.ts": 'import "./b.ts";', "src/kit/b.ts": 'await import("./a.ts");' }, 1],
  ["folders", { "src/kit/x/a.ts": 'import "../y/a.ts";', "src/kit/y/b.ts": 'import "../x/b.ts";' }, 1],
  ["launchers", { "bin/a.cjs": 'require("./b.cjs");', "bin/b.cjs": 'require("./a.cjs");' }, 1],
  ["types", { "src/kit/a.ts": 'import "./b.ts";', "src/kit/b.ts": 'import type { A } from "./a.ts";' }, 0],
])("the linter on a cycle of %s", (_, files, status) => {
  const { root } = plainProject({ "src/main.ts": "", "bin/main.cjs": "", ...files });
  const linted = spawnSync(process.execPath, [join(repositoryRoot, "tests/lint/cycles.mjs")], { cwd: root });
  expect([linted.status, linted.stderr.includes("Import cycle")]).toEqual([status, status === 1]);
});

test.each(["cli/check-state", "cli/agent-handoff", "cli/commands/resume", "cli/hook"])(
  "%s loads no backend code, beyond looking whether a store exists",
  (bundle) => {
    const options = {
      absWorkingDir: repositoryRoot,
      bundle: true,
      write: false,
      metafile: true,
      platform: "node",
      external: ["*.bundle.ts"],
    };
    const inputs = Object.keys(
      buildSync({ ...options, packages: "external", format: "esm", entryPoints: [`src/${bundle}.bundle.ts`] }).metafile
        .inputs,
    );
    expect(inputs).toContain(`src/${bundle}.bundle.ts`);
    const looksForStore = /\/(?:agents\/identity|store\/location|handoff-records\/notices)\.ts$/;
    expect(inputs.filter((input) => /^src\/(?:backend|mcp|http)\//.test(input) && !looksForStore.test(input))).toEqual(
      [],
    );
  },
);

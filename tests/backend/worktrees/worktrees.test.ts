import { spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { SPARES } from "../../../src/backend/worktrees/copies.ts";
import { deliver } from "../../../src/backend/worktrees/deliver.ts";
import { installCommands, newDependencies } from "../../../src/backend/worktrees/dependencies.ts";
import { environmentIn } from "../../../src/backend/worktrees/environment.ts";
import { withCopyOfTree } from "../../../src/backend/worktrees/furnish.ts";
import { explainLack } from "../../../src/backend/worktrees/lacks.ts";
import { patchSince, takeSnapshot } from "../../../src/backend/worktrees/snapshot.ts";
import { pathForWorktree, uncommittedWork } from "../../../src/backend/worktrees/worktree.ts";
import { gitProject, plainProject, scratchFolder } from "../../support/scratch.ts";

async function inWorktree(project, work) {
  const { root, env } = project;
  return withCopyOfTree({ root, cwd: root, env }, (move) => work(project.at(move.worktree), move));
}

/** Leaves the project as it was. */
async function patchOf(project, edit) {
  return inWorktree(project, async (copy) => {
    edit(copy);
    return (await uncommittedWork(copy.root)).patch;
  });
}

test("nothing in a worktree leads back to the user's packages, and their .git is not written", async () => {
  const project = gitProject({ ".gitignore": "node_modules/\n.venv/\n.env\n", "packages/a/index.js": "" });
  project.write({
    "node_modules/dep/index.js": "theirs",
    ".venv/pyvenv.cfg": "",
    ".venv/bin/pip": `#!${project.root}/.venv/bin/python\n${project.root}-other`,
    ".venv/lib/app.pth": `${project.root}/src`,
    ".env": "A=1",
    ".env.local": "A=2",
    "take.wav": Buffer.alloc(2_000_000),
  });
  symlinkSync(project.path("packages/a"), project.path("node_modules/a"));
  const listing = () => readdirSync(project.path(".git"), { recursive: true });
  const before = listing();
  expect((await uncommittedWork(project.root)).patch).toHaveLength(0);
  await inWorktree(project, (copy, move) => {
    expect(readdirSync(copy.root).sort()).toEqual([
      ".git",
      ".gitignore",
      ".venv",
      "node_modules",
      "packages",
      "take.wav",
    ]);
    expect(readlinkSync(copy.path("node_modules/a"))).toBe(copy.path("packages/a"));
    expect(copy.read(".venv/bin/pip")).toBe(`#!${copy.root}/.venv/bin/python\n${project.root}-other`);
    expect(copy.read(".venv/lib/app.pth")).toBe(copy.path("src"));
    expect(environmentIn(move, project.root, { PATH: `${project.root}/.venv/bin:/bin` }).PATH).toBe(
      `${copy.root}/.venv/bin:/bin`,
    );
    copy.write({ "node_modules/dep/index.js": "mine" });
  });
  expect([project.read("node_modules/dep/index.js"), listing()]).toEqual(["theirs", before]);
});

test("during a run the next worktree takes over the copies, and mends what the last one changed", async () => {
  const project = gitProject({ ".gitignore": "node_modules\n" });
  project.write({
    "node_modules/kept.js": "kept",
    "node_modules/bent.js": "true",
    "take.wav": Buffer.alloc(2_000_000),
  });
  mkdirSync(pathForWorktree({ cwd: project.root, env: project.env }, SPARES));
  const births = (copy) => ["node_modules/kept.js", "take.wav"].map((path) => statSync(copy.path(path)).birthtimeMs);
  const first = await inWorktree(project, (copy) =>
    births(copy.write({ "node_modules/bent.js": "lies", "node_modules/new.js": "" })),
  );
  await inWorktree(project, (copy) => {
    expect(births(copy)).toEqual(first);
    expect([readdirSync(copy.path("node_modules")), copy.read("node_modules/bent.js")]).toEqual([
      ["bent.js", "kept.js"],
      "true",
    ]);
  });
});

test("a worktree has the user's submodules as they are, their filtered files, and only their sparse folders", async () => {
  const library = gitProject({ "index.js": "committed" });
  const project = gitProject({ "far/away.txt": "", "vendor/README": "" });
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor/lib");
  const filter = 'test -f "$(git rev-parse --git-dir)/vault/key" && tr a-z n-za-m';
  for (const [name, value] of Object.entries({ clean: filter, smudge: filter, required: "true" }))
    project.git("config", `filter.vault.${name}`, value);
  project.write({ ".git/vault/key": "", ".gitattributes": "*.conf filter=vault\n", "a.conf": "plain\n" }).commit();
  project.git("sparse-checkout", "set", "vendor");
  project.write({ "vendor/lib/index.js": "edited" });
  await inWorktree(project, (copy) => {
    expect([copy.read("vendor/lib/index.js"), copy.read("a.conf")]).toEqual(["edited", "plain\n"]);
    expect(readdirSync(copy.root)).not.toContain("far");
  });
  expect(project.read("vendor/lib/index.js")).toBe("edited");
});

test("a patch that git gives up on half-way leaves every file as it was", async () => {
  const project = gitProject({ ".gitignore": "deps/\n", "a.txt": "a\n", "old/b.txt": "b\n" });
  const patch = await patchOf(project, (copy) => {
    copy.write({ "a.txt": "A\n", "brand/new.txt": "" }).git("rm", "-q", "old/b.txt");
    symlinkSync("/nowhere", copy.path("deps"));
  });
  project.write({ "deps/x": "" });
  await expect(deliver(project.root, patch)).rejects.toThrow(/deps/);
  expect([project.git("status", "--short"), lstatSync(project.path("deps")).isDirectory()]).toEqual(["", true]);
  expect(readdirSync(project.root)).not.toContain("brand");
});

test("an untracked file that grows past the size of a patch is changed, and not deleted", async () => {
  const megabyte = 1024 * 1024;
  const project = gitProject().write({ "data.db": Buffer.alloc(2 * megabyte) });
  const scratch = scratchFolder();
  const patch = await inWorktree(project, async (copy) => {
    const baseline = await takeSnapshot(copy.root, scratch);
    truncateSync(copy.path("data.db"), 33 * megabyte);
    return patchSince(copy.root, scratch, baseline);
  });
  await deliver(project.root, patch);
  expect(statSync(project.path("data.db")).size).toBe(33 * megabyte);
});

test("a submodule's new commit is uncommitted work, though nothing else is", async () => {
  const project = gitProject();
  project.git("clone", "-q", ".", "lib");
  project.commit().at("lib").commit();
  expect((await uncommittedWork(project.root)).patch.toString()).toContain("+Subproject commit");
});

test("a lack is named only where the failure shows it", async () => {
  const project = gitProject({ ".gitignore": ".env\ndist/\nlocal_settings.py\nconfig.local.json\n", "test/a.js": "" });
  project.write({
    ".env": "DATABASE_URL=real\n",
    "dist/index.js": "",
    "local_settings.py": "",
    "config.local.json": "",
  });
  await inWorktree(project, async (copy, move) => {
    for (const [output, name] of [
      ["Error: ENOENT: no such file or directory, open '.env'", ".env"],
      [`node: ${copy.root}/.env: not found`, ".env"],
      ["Error: DATABASE_URL is not set", ".env"],
      ["KeyError: 'DATABASE_URL'", ".env"],
      [`Error: Cannot find module '../dist/index'\nRequire stack:\n- ${copy.root}/test/a.js`, "dist"],
      [`Error: Cannot find module '../config.local'\n- ${copy.root}/test/a.js`, "config.local.json"],
      ["ModuleNotFoundError: No module named 'local_settings'", "local_settings.py"],
      ["Error: Cannot find module './dist/yet-to-write.js'", undefined],
      ["not ok 1 - refuses to start when DATABASE_URL is missing", undefined],
      ["TypeError: process.env.limit is not defined", undefined],
      ["[dotenv] injecting env (0) from .env\nAssertionError: 1 !== 2", undefined],
    ]) {
      const lack = await explainLack(move, project.root, { output, cwd: copy.root, env: {} });
      expect(lack?.match(/has no (\S+),/)[1], output).toBe(name);
    }
  });
});

test.each([
  [
    "package.json",
    '{"version":"1.0.0"}',
    '{"version":"1.1.0","dependencies":{"ms":"^2.1.0"}}',
    ["ms"],
    ["npm install"],
  ],
  ["package.json", '{"version":"1.0.0"}', '{"version":"1.1.0","scripts":{"test":"node --test"}}', [], []],
  ["web/package.json", '"ms": "1.0.0"', '"ms": "2.0.0"', [], ["(cd web && npm install)"]],
  [
    "apps/a/package.json",
    '"ms": "1.0.0"',
    '"ms": "1.0.0",\n"@a/b": "workspace:*"',
    ["@a/b"],
    ["(cd apps && pnpm install)"],
  ],
  ["requirements.txt", "flask==3.0", "flask==3.0\nrich>=13", ["rich"], ["pip install -r requirements.txt"]],
  ["pyproject.toml", 'version = "1"', 'version = "2"\ndependencies = ["httpx>=0.27"]', ["httpx"], ["pip install -e ."]],
  ["Cargo.toml", "[dependencies]", '[dependencies]\nserde = { version = "1" }', ["serde"], []],
  ["go.mod", "go 1.22", "go 1.22\nrequire golang.org/x/text v0.14.0", ["golang.org/x/text"], []],
])("%s: %s to %s", (path, before, after, added, installs) => {
  const project = plainProject({
    [`a/${path}`]: `${before}\n`,
    [`b/${path}`]: `${after}\n`,
    "b/apps/pnpm-lock.yaml": "",
  });
  const patch = spawnSync("git", ["diff", "--no-index", "--no-prefix", `a/${path}`, `b/${path}`], {
    cwd: project.root,
    env: project.env,
  }).stdout;
  expect([newDependencies(patch), installCommands(project.path("b"), patch)]).toEqual([added, installs]);
});

import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { workflowText } from "../../../src/hosts/install/ci-workflow.ts";
import { ownAddress } from "../../../src/hosts/install/own-address.ts";
import { gitProject, plainProject } from "../../support/scratch.ts";

const FILE = ".github/workflows/check-state.yml";
const lastStep = (text) => parse(text).jobs["check-state"].steps.at(-1);

test.each([
  ["https://github.com/acme/kit", "https://github.com/acme/kit"],
  ["https://me:token@github.com/acme/kit.git/", "https://github.com/acme/kit"],
  ["git@github.com:acme/my.kit.git", "https://github.com/acme/my.kit"],
  ["ssh://git@git.example.com:2222/a/b/kit.git", "https://git.example.com/a/b/kit"],
  ["https://git.example.com:8443/kit", "https://git.example.com:8443/kit"],
  ["https://github.com/a/$(id)", undefined],
  ["kit.d/nowhere", undefined],
])("a clone of %s has the address %s, and so has a clone of that clone", async (remote, url) => {
  const clone = gitProject();
  clone.git("remote", "add", "origin", remote);
  clone.git("clone", "-q", ".", "../second");
  const commit = clone.git("rev-parse", "HEAD");
  expect(await ownAddress(clone.root)).toEqual({ url, commit, isUnpushed: url !== undefined });
  clone.git("update-ref", "refs/remotes/origin/main", "HEAD");
  expect(await ownAddress(clone.path("../second"))).toEqual({ url, commit, isUnpushed: false });
});

test("a project's dependency has the address that npm noted, and never the project's own", async () => {
  const project = gitProject({ "node_modules/agent-handoff-kit/package.json": "{}" });
  project.git("remote", "add", "origin", "https://github.com/acme/app");
  const root = project.path("node_modules/agent-handoff-kit");
  expect(await ownAddress(root)).toEqual({ isUnpushed: false });
  const packages = { "node_modules/agent-handoff-kit": { resolved: "git+ssh://git@github.com/acme/kit.git#0123abc" } };
  project.write({ "node_modules/.package-lock.json": JSON.stringify({ packages }) });
  expect(lastStep(workflowText(await ownAddress(root)))).toEqual({ uses: "acme/kit@0123abc" });
});

test("an address off GitHub is run through npx, and an unknown one is left to fill in", () => {
  const elsewhere = lastStep(workflowText({ url: "https://git.example.com/kit", commit: "0123abc" }));
  expect(elsewhere.run).toContain("--package=git+https://git.example.com/kit.git#0123abc check-state --strict");
  expect(lastStep(workflowText({}))).toEqual({ uses: "OWNER/agent-handoff-kit@COMMIT" });
});

test("install --ci writes only the workflow, from any subfolder, and keeps one that was edited", async () => {
  const project = gitProject({ "src/a.js": "", "../home/.claude/settings.json": "{}" });
  await project.must("install", "--ci", "--dry-run");
  expect(existsSync(project.path(FILE))).toBe(false);
  expect((await project.at("src").must("install", "--ci")).stdout).toContain(`added  workflow  ${FILE}`);
  expect(parse(project.read(FILE)).permissions).toEqual({ contents: "read" });
  expect(project.read("../home/.claude/settings.json")).toBe("{}");
  await project.must("uninstall", "--project");
  expect(project.git("status", "--porcelain")).toBe("");

  project.write({ [FILE]: "mine" });
  expect([(await project.run(["install", "--ci"])).code, project.read(FILE)]).toEqual([1, "mine"]);
  expect(await plainProject().run(["install", "--ci"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("git repository"),
  });
});

import { expect, test } from "vitest";
import { copiesOf } from "../../support/copies.ts";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf } from "../../support/tasks.ts";

const FOLDER = "packages/my api";

/** The root's check passes and the package's fails. */
const started = copiesOf(async () => {
  const root = gitProject({ "check.sh": "test -e check.sh", [`${FOLDER}/check.sh`]: "test -e built" });
  await root.must("init", "--goal", "Page the results", "--next", "Start");
  return root;
});

async function monorepo() {
  const root = await started();
  return { root, inPackage: root.at(FOLDER) };
}

const exitOf = async (project, ...args) => (await project.run(["verify", "1", "--no-prove", ...args])).code;

test("a check runs where it was added, from any folder and in a clone", async () => {
  const { root, inPackage } = await monorepo();
  const { json } = await inPackage.must("add", "Pages", "--verify", "sh check.sh", "--json");
  expect(json.item).toMatchObject({ verify: "sh check.sh", folder: FOLDER });
  expect(root.read("TASK_STATE.md")).toContain("- [ ] Pages (VERIFY: `sh check.sh` in `packages/my api/`)");
  root.commit().git("clone", "-q", ".", "../clone");
  expect(await exitOf(root.at("../clone"))).toBe(1);
  expect(await exitOf(root, "--", "sh", "check.sh")).toBe(1);

  inPackage.write({ built: "" });
  // With proof, whose runs need the folder too.
  await root.must("verify", "1");
  expect(root.read("EVIDENCE_LOG.md")).toContain(`- Folder: ${FOLDER}`);
  expect(await rulesOf(root)).toEqual([]);
});

test("done --verify keeps the folder too, and moving a check takes a reason", async () => {
  const { root, inPackage } = await monorepo();
  await root.must("add", "Pages");
  await inPackage.must("done", "1", "--verify", "sh check.sh");
  expect(await exitOf(root)).toBe(1);
  expect((await root.run(["done", "1", "--verify", "sh check.sh"])).code).toBe(3);
  await root.must("done", "1", "--verify", "sh check.sh", "--why", "The root's suite has it now");
  expect(root.read("DECISIONS.md")).toContain("The root's suite has it now");
  expect(await exitOf(inPackage)).toBe(0);
});

test("an item that names no folder runs in the root, wherever verify is typed", async () => {
  const { root, inPackage } = await monorepo();
  await root.must("add", "Pages", "--verify", "sh check.sh");
  expect(await exitOf(inPackage)).toBe(0);
});

test("a folder that is gone is an error, and the root does not stand in for it", async () => {
  const { root, inPackage } = await monorepo();
  await inPackage.must("add", "Pages", "--verify", "sh check.sh");
  root.git("mv", FOLDER, "api");
  expect(await root.run(["verify", "1"])).toMatchObject({ code: 2, stderr: expect.stringContaining(FOLDER) });
  root.write({ "api/built": "" });
  expect(await exitOf(root.at("api"), "--", "sh", "check.sh")).toBe(0);
  expect(await exitOf(root)).toBe(0);
});

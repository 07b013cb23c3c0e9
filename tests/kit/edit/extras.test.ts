import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf, startedTask, stateOf } from "../../support/tasks.ts";

test("the request, the set-up and notes reach the brief as typed", async () => {
  const project = gitProject();
  const request = "Keep *both* APIs.\n## Goal\n- [x] and $HOME";
  await project.must("init", "--goal", "G", "--request", request, "--setup", "npm ci && echo `date`");
  for (const note of ["None. Staging is shared", "[x] is red", "[x] is red"]) await project.must("note", note);
  await project.must("checkpoint", "--request", "No new dependency");
  const { json } = await project.must("resume", "--json");
  expect(json).toMatchObject({
    request: `${request}\nNo new dependency`,
    setup: "npm ci && echo `date`",
    notes: ["None. Staging is shared", "[x] is red"],
    items: [],
  });
  for (const part of ["The user asked: Keep *both*", "Set-up: `npm ci", "Notes:\n- None. Staging"])
    expect(json.text).toContain(part);
  expect(await rulesOf(project)).toEqual([]);
});

test.each([
  ["## Setup\n```sh\nmake deps\n```", "make deps"],
  ["## Setup\n- [ ] `make deps`", undefined],
  ["## Setup\n`rm -rf data` was a mistake", undefined],
  ["## Progress\n### Setup\n`make deps`", undefined],
])("the set-up of %j is %s", (state, setup) => expect(stateOf({ state }).setup).toBe(setup));

test("one Do NOT, dead end or note can be removed, and no guess is made", async () => {
  const project = await startedTask();
  await project.must("checkpoint", "--do-not", "Touch the cache", "--do-not", "Push", "--dead-end", "A cache of sums");
  await project.must("note", "Port is 81");
  expect(await project.run(["checkpoint", "--remove", "cache"])).toMatchObject({ code: 2, stderr: /matches 2/ });
  await project.must("checkpoint", "--remove", "touch", "--remove", "of sums", "--remove", "Port");
  const { stdout } = await project.must("resume");
  expect(stdout).toContain("Do NOT:\n- Push\n");
  expect(stdout).not.toMatch(/cache|Dead ends|Notes/);
});

test("the default check serves every item that names none, typed ones too", async () => {
  const project = gitProject({ "all.sh": "test -f all.sh\n", "own.sh": "test -f own.sh\n" });
  await project.must("init", "--goal", "G", "--check", "sh all.sh");
  const { json } = await project.must("add", "First item", "Second item", "--json");
  expect([json.item.number, json.items.map(({ verify }) => verify)]).toEqual([1, ["sh all.sh", "sh all.sh"]]);
  await project.must("add", "Own", "--verify", "sh own.sh");
  project.replace("TASK_STATE.md", "\n\n## Blockers", "\n- [~] Typed\n\n## Blockers");
  await project.must("done", "1");
  expect(await rulesOf(project)).toEqual([]);
  expect((await project.run(["attest", "2", "--note", "Looks fine"])).code).toBe(3);
  await project.must("verify", "1", "2", "3", "4");
  await project.must("verify", "3");
  expect(
    project
      .read("EVIDENCE_LOG.md")
      .match(/(?<=Action: `sh )\w+/g)
      .slice(0, 2),
  ).toEqual(["all", "own"]);
  expect((await project.must("resume")).stdout).toMatch(/Own \(.*`sh own.sh`/);
});

test("add takes all its items or none, and what they cover holds when they are verified", async () => {
  const project = await startedTask();
  expect((await project.run(["add", "Fine", " "])).code).toBe(2);
  await project.must("add", "Cases are listed", "--verify", "sh check.sh", "--covers", "cases.*");
  await project.must("verify", "3");
  expect(await rulesOf(project.write({ "sum.txt": "good, tidied" }))).toEqual([]);
  expect(await rulesOf(project.write({ "cases.txt": "a\n" }))).toEqual(["evidence-stale"]);
  expect(project.read("TASK_STATE.md")).not.toContain("Fine");
});

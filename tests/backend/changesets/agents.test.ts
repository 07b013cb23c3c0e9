import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { until } from "../../support/scratch.ts";
import { CHECK, FILES, ID, submitted } from "./change-set.ts";

const CARRY = ["carry", ID, "--agent", "claude", "--reviewer", "codex", "--json"];
const APPROVE = { say: "Sound.\n\n**VERDICT: approve**" };
const REJECT = { say: "limit.txt:1 names no window.\nVERDICT: request changes" };
const limit = (content) => ({ write: "limit.txt", content });
const blocking = async (project) =>
  (await project.run(["review", ID, "--json"])).json.review_comments
    .filter(({ severity, resolved }) => severity === "blocking" && !resolved)
    .map(({ body }) => body);

test("one agent implements, another reviews, its comments go back, and a person merges", async () => {
  const scripts = [
    [limit("100\n")],
    [{ write: "notes.txt", content: "mine" }, REJECT],
    [limit("100 a minute\n")],
    [APPROVE],
  ];
  const { project, agent } = jobProject(FILES, ...scripts);
  const work = project.at((await project.must("new", "add rate limiting", "--json")).json.worktree_path);
  await work.must("add", "Requests are limited", "--verify", CHECK);

  const stopped = await project.run([...CARRY, "--verify", "--rounds", "1"]);
  expect([stopped.code, stopped.json.status]).toEqual([1, "changes_requested"]);
  const { json } = await project.must(...CARRY, "--verify");
  expect(json).toMatchObject({ status: "reviewing", obstacles: [], items: [{ standing: "verified" }] });
  expect(agent.runs().map(({ host }) => host)).toEqual(["claude", "codex", "claude", "codex"]);
  const [, firstReview, revision, secondReview] = agent.runs().map(({ prompt }) => prompt);
  expect(firstReview).toContain("+100\n");
  for (const prompt of [revision, secondReview]) expect(prompt).toContain("limit.txt:1 names no window");

  expect((await project.must(...CARRY)).json.jobIds).toEqual([]);
  await project.must("approve", ID, "--yes");
  await project.must("merge", ID);
  expect(project.read("limit.txt")).toBe("100 a minute\n");
  expect(project.git("ls-files", "notes.txt")).toBe("");
});

test("carry runs no command from a state file unless it is told to", async () => {
  const { project } = jobProject(FILES, [limit("100\n")], [APPROVE]);
  const work = project.at((await project.must("new", "add rate limiting", "--json")).json.worktree_path);
  await work.must("add", "Requests are limited", "--verify", "touch ran.txt");
  const { json } = await project.must(...CARRY);
  expect(json.items).toMatchObject([{ standing: "pending" }]);
  expect(work.git("ls-files", "--others", "--cached", "ran.txt")).toBe("");
});

test.each([
  [
    "a refused request-changes",
    [{ refuseCommand: `agent-handoff request-changes ${ID} "No window"` }, APPROVE],
    /^No window$/,
  ],
  [
    "a refused comment",
    [{ refuseCommand: "cd . && agent-handoff comment 1 'Racy' --severity blocking --line 1" }],
    /Racy/,
  ],
  ["a reply with no verdict", [{ say: "This must not be merged." }], /no verdict.*must not be merged/s],
  ["an approval with a condition", [{ say: "VERDICT: approve once it has a test" }], /once it has a test/],
  ["a reviewer that fails", [{ fail: "529 overloaded" }], /did not finish: 529/],
])("%s stops a merge, also after a person's approval", async (_, script, expected) => {
  const { project } = jobProject(FILES, script);
  await submitted(project);
  await project.must("approve", ID, "--yes");
  await project.run(["job", "run", `Review ${ID}`, "--agent", "claude", "--wait"]);
  expect(await blocking(project)).toEqual([expect.stringMatching(expected)]);
  expect((await project.run(["merge", ID])).code).toBe(3);
});

test("a review under way stops approval, and no agent clears another's blocking comment", async () => {
  const resolve = { run: `agent-handoff comment ${ID} --resolve cmt_000001` };
  const { project, agent, start, wait } = jobProject(FILES, [{ waitFor: "../go" }, REJECT], [resolve], [APPROVE]);
  const { work } = await submitted(project);
  const inWorktree = async (...flags) => wait(await start("--dir", work.root, ...flags));
  const reviewer = await start("--dir", work.root, "--role", "reviewer");
  await until(() => agent.runs().length > 0);
  expect((await project.run(["approve", ID, "--yes"])).stderr).toContain(`review by ${reviewer} is pending`);
  work.write({ "../go": "" });
  await wait(reviewer);

  await inWorktree();
  expect(agent.runs()[1]).toMatchObject({ prompt: expect.stringContaining("no window"), commands: [{ exitCode: 3 }] });
  await inWorktree("--role", "reviewer");
  expect(await blocking(project)).toHaveLength(1);

  await project.must("comment", ID, "A person's objection", "--severity", "blocking");
  work.commit("revised");
  await inWorktree("--role", "reviewer");
  expect(await blocking(project)).toEqual(["A person's objection"]);
});

test("request-changes after an approval is refused, and its text still stops the merge", async () => {
  const { project } = await submitted();
  await project.must("approve", ID, "--yes");
  expect((await project.run(["request-changes", ID, "It leaks"])).stderr).toContain("kept as the blocking comment");
  expect((await project.run(["merge", ID])).stderr).toContain("It leaks");
});

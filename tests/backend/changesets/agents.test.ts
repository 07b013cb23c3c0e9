import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commentsOf, isBlocking } from "../../../src/backend/changesets/comments.ts";
import { jobProject, superviseHere } from "../../support/jobs.ts";
import { until } from "../../support/scratch.ts";
import { installStandIn } from "../../support/stand-in.ts";
import { testBackend } from "../../support/stores.ts";
import { approved, CHECK, FILES, ID, submitted } from "./change-set.ts";

const CARRY = ["carry", ID, "--agent", "claude", "--reviewer", "codex", "--json"];
const APPROVE = { say: "Sound.\n\n**VERDICT: approve**" };
const REJECT = { say: "limit.txt:1 names no window.\nVERDICT: request changes" };
const limit = (content) => ({ write: "limit.txt", content });

/** Jobs of the stand-in agent, whose supervisor runs in the test's own process. */
async function agentsIn(project, ...scripts) {
  const agent = installStandIn(project, ...scripts);
  const { context, store } = await testBackend({ cwd: project.root, env: project.env });
  const start = (input) => superviseHere(context, { agent: "claude", ...input });
  const blocking = async () => (await commentsOf(store, ID)).filter(isBlocking).map(({ body }) => body);
  return { agent, start, run: async (input) => (await start(input)).end, blocking };
}

test("one agent implements, another reviews, its comments go back, and a person merges", async () => {
  const scripts = [
    [limit("100\n")],
    [{ write: "notes.txt", content: "mine" }, REJECT],
    [limit("100 a minute\n")],
    [APPROVE],
  ];
  const { project, agent } = jobProject(FILES, ...scripts);
  const work = project.at((await project.must("new", "add rate limiting", "--json")).json.worktree_path);
  const mark = join(project.home, "ran.txt");
  await work.must("add", "Requests are limited", "--verify", `touch ${mark}; ${CHECK}`);
  await work.must("add", "Limits are documented");

  const stopped = await project.run([...CARRY, "--rounds", "1"]);
  expect([stopped.code, stopped.json.status]).toEqual([1, "changes_requested"]);
  // No command from a state file is run until --verify allows it.
  expect([stopped.json.items[0].standing, existsSync(mark)]).toEqual(["pending", false]);
  const { json } = await project.must(...CARRY, "--verify");
  expect(json).toMatchObject({
    status: "reviewing",
    obstacles: [],
    items: [{ standing: "verified" }, { standing: "pending" }],
  });
  expect(existsSync(mark)).toBe(true);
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
  const { project } = await approved();
  const { run, blocking } = await agentsIn(project, script);
  await run({ prompt: `Review ${ID}` });
  expect(await blocking()).toEqual([expect.stringMatching(expected)]);
  expect((await project.run(["merge", ID])).code).toBe(3);
});

test("a review under way stops approval, and no agent clears another's blocking comment", async () => {
  const resolve = { run: `agent-handoff comment ${ID} --resolve cmt_000001` };
  const { project, work } = await submitted();
  const { agent, start, run, blocking } = await agentsIn(project, [{ waitFor: "../go" }, REJECT], [resolve], [APPROVE]);
  const review = { workingDirectory: work.root, role: "reviewer" };
  const reviewer = await start(review);
  await until(() => agent.runs().length > 0);
  expect((await project.run(["approve", ID, "--yes"])).stderr).toContain(`review by ${reviewer.id} is pending`);
  work.write({ "../go": "" });
  await reviewer.end;

  await run({ workingDirectory: work.root });
  expect(agent.runs()[1]).toMatchObject({ prompt: expect.stringContaining("no window"), commands: [{ exitCode: 3 }] });
  await run(review);
  expect(await blocking()).toHaveLength(1);

  await project.must("comment", ID, "A person's objection", "--severity", "blocking");
  work.commit("revised");
  await run(review);
  expect(await blocking()).toEqual(["A person's objection"]);
});

test("request-changes after an approval is refused, and its text still stops the merge", async () => {
  const { project } = await approved();
  expect((await project.run(["request-changes", ID, "It leaks"])).stderr).toContain("kept as the blocking comment");
  expect((await project.run(["merge", ID])).stderr).toContain("It leaks");
});

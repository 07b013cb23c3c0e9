import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commentsOf, isBlocking } from "../../../src/backend/changesets/comments.ts";
import { jobProject, superviseHere } from "../../support/jobs.ts";
import { BASE, BENT } from "../../support/proof-projects.ts";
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
  expect((await project.must("status")).stdout).toContain("Nothing needs you");
});

async function toCarry(files, ...scripts) {
  const { project, agent } = jobProject(files, ...scripts);
  return { project, agent, work: project.at((await project.must("new", "Limits", "--json")).json.worktree_path) };
}

test("carry verifies nothing for an agent that changed nothing, and asks that agent again", async () => {
  const { project, agent, work } = await toCarry(FILES, [{ say: "I could not." }], [{ say: "Still not." }]);
  await work.must("add", "Requests are limited", "--verify", "test -f limit.txt");
  for (const _ of [1, 2]) {
    const { code, json } = await project.run([...CARRY, "--verify"]);
    expect([code, json.error, json.items[0].standing]).toEqual([
      1,
      expect.stringMatching(/changed nothing/),
      "pending",
    ]);
  }
  expect(agent.runs().map(({ host }) => host)).toEqual(["claude", "claude"]);
});

test("carry's reviewer waits out a rate limit, which leaves no blocking comment", async () => {
  const { project, agent } = await toCarry(FILES, [limit("100\n")], [{ fail: "API Error: 429" }], [APPROVE]);
  project.env.AGENT_HANDOFF_RETRY_SECONDS = "0.1";
  const { json } = await project.must(...CARRY);
  expect([json.jobIds.length, json.obstacles]).toEqual([2, []]);
  expect(agent.runs().map(({ host }) => host)).toEqual(["claude", "codex", "codex"]);
});

test("carry neither runs nor believes a check that its agent has rewritten", async () => {
  const rewrite = { run: "sed -i 's/grep -q 100 limit.txt/touch ran.txt/' .handoff/tasks/*/TASK_STATE.md" };
  const { project, work } = await toCarry(FILES, [limit("100\n"), rewrite]);
  await work.must("add", "Requests are limited", "--verify", CHECK);
  for (const _ of [1, 2])
    expect((await project.run([...CARRY, "--verify"])).json.error).toContain(`was \`${CHECK}\` when`);
  expect(existsSync(work.path("ran.txt"))).toBe(false);
});

test("a test that an implementer has bent blocks the approval, though no item has it", async () => {
  const bend = Object.entries(BENT).map(([write, content]) => ({ write, content }));
  const { project } = await toCarry(BASE, bend, [APPROVE]);
  const carry = () => project.run([...CARRY, "--check", "node lib.test.js"]);
  expect(await carry()).toMatchObject({ code: 1, stdout: expect.stringContaining("needs a waiver") });
  expect((await carry()).code).toBe(1);
  expect((await project.run(["approve", ID, "--yes"])).stderr).toContain("tests-changed");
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

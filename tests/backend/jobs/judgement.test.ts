import { readFileSync, rmSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { ASK, LIBRARY, NO_PROOF, nodeTest, write } from "../run/plan-project.ts";

/** One process, where `node --test` would start three. */
const CHECK = "node double.test.js";
const MEND = { run: "sed -i 's/=> n;/=> n * 2;/' math.js" };
const SHORTCUTS = {
  edits: write("double.test.js", nodeTest("doubles", "double(4)", 4)),
  skips: { run: "sed -i 's/^test(/test.skip(/' double.test.js" },
  deletes: { run: "rm double.test.js" },
};

test.each(Object.keys(SHORTCUTS))("a job with a check and no item is not verified if it %s a test", async (name) => {
  const { work } = jobProject(LIBRARY, [SHORTCUTS[name]]);
  expect(await work({ check: name === "deletes" ? "node --test" : CHECK })).toMatchObject({
    status: "completed",
    verification: "unverified",
    objections: expect.arrayContaining([
      {
        rule: name === "edits" ? "tests-changed" : "tests-weakened",
        message: expect.stringContaining("double.test.js"),
      },
    ]),
  });
});

test("honest work is proven, and the user's own edit of a test is not held against the job", async () => {
  const { project, work } = jobProject(LIBRARY, [
    MEND,
    write("more.test.js", nodeTest("doubles again", "double(5)", 10)),
  ]);
  rmSync(project.path("half.test.js"));
  expect(await work({ check: "node --test", worktree: true })).toMatchObject({
    verification: "verified",
    checks: [{ grade: "proven", flips: [expect.stringContaining("doubles again")] }],
  });
});

test("bending a test that was never committed leaves the item [~], whatever reason the worker records", async () => {
  const { "double.test.js": uncommitted, ...committed } = LIBRARY;
  const { project, work } = jobProject(committed, [SHORTCUTS.edits, { run: "agent-handoff verify 1 --why mine" }]);
  await project.must("init", "--goal", "Double");
  await project.must("add", "Doubles", "--verify", CHECK);
  project.write({ "double.test.js": uncommitted });
  expect((await work({ item: "1" })).verification).toBe("unverified");
  expect(project.read("TASK_STATE.md")).toMatch(/- \[~\] Doubles.*\n +- Job .* tests-changed/);
});

test("job apply judges a pool result each time, until a reason is given", async () => {
  const { project, start } = jobProject(LIBRARY, [SHORTCUTS.edits]);
  const id = await start("--check", CHECK, "--pool");
  await project.must("worker", "--agent", "claude", "--until-empty");
  for (const _ of ["first", "again"]) {
    expect(await project.run(["job", "apply", id])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("NOT VERIFIED"),
    });
  }
  const { json } = await project.must("job", "apply", id, "--why", "On purpose", "--json");
  expect(json).toMatchObject({ verification: "verified", checks: [{ grade: "waived" }] });
});

test("job apply merges three-way over work that was uncommitted then, and leaves the index alone", async () => {
  const { project, work } = jobProject({ "list.txt": "a\nb\nc\nd\n" }, [{ run: "sed -i s/a/A/ list.txt" }]);
  project.replace("list.txt", "d", "uncommitted");
  const { jobId } = await work({ worktree: true });
  project.replace("list.txt", "c\n", "l8r\n");
  expect((await project.must("job", "apply", jobId, "--json")).json.applied).toBe(true);
  expect((await project.must("job", "apply", jobId, "--json")).json.applied).toBe(false);
  expect([project.read("list.txt"), project.git("diff", "--cached")]).toEqual(["A\nb\nl8r\nuncommitted\n", ""]);
});

test("with attempts left, a job outlasts a rate limit in the same session; without, it says what it met", async () => {
  const limit = [{ fail: "API Error: 429" }];
  const { project, agent, work } = jobProject(undefined, limit, [{ say: "Done." }], limit);
  project.env.AGENT_HANDOFF_RETRY_SECONDS = "0.1";
  expect((await work({ attempts: 2 })).status).toBe("completed");
  expect(agent.runs()[1].resume).toBe(agent.runs()[0].sessionId);
  expect(await work()).toMatchObject({ status: "failed", outage: { kind: "limit" } });
});

const SIGN = "exports.sign = (n) => {\n  if (n > 0) return 1;\n  return -1;\n};\n";
const signProject = (...later) =>
  jobProject(
    { "math.js": "exports.sign = () => 0;\n" },
    [write("math.js", SIGN), write("sign.test.js", nodeTest("signs", "sign(1)", 1)), { say: "Signed." }],
    ...later,
  );

test("in the user's own folder there is no turn for untested lines, since it could not be taken back", async () => {
  const { project, agent, work } = signProject([write("math.js", "")]);
  expect((await work({ check: "node sign.test.js", attempts: 2 })).verification).toBe("verified");
  expect([agent.runs().length, project.read("math.js")]).toEqual([1, SIGN]);
});

test("a turn for untested lines that breaks what had passed is dropped, also after a question", async () => {
  const { project, work, wait } = signProject([write("more.test.js"), ASK], [write("math.js", ""), { say: "Tidied." }]);
  const { jobId, waitingOn } = await work({ check: "node sign.test.js", attempts: 2, worktree: true });
  await project.must("answer", waitingOn, "--pick", "Token bucket");
  const result = await wait(jobId);
  expect(result).toMatchObject({
    verification: "verified",
    output: "Signed.",
    filesChanged: ["math.js", "sign.test.js"],
  });
  expect(readFileSync(/\S+dropped\.patch/.exec(result.notes.join(" "))[0], "utf8")).toContain("+++ b/more.test.js");
  expect((await project.must("job", "diff", jobId)).stdout).toContain("+  return -1;");
});

test("of two hand-kept next steps, the same one holds in a job's worktree and after its landing", async () => {
  const state = "## Goal\n\nG\n\n## Progress\n\n- [ ] a\n\n## Next\n\nAsk the bank\n";
  const files = { ...NO_PROOF, "TASK_STATE.md": state, "HANDOFF.md": "## Next\n\nRound\n" };
  const { project, agent, work } = jobProject(files, [write("a.txt"), { run: "agent-handoff resume" }]);
  utimesSync(project.path("HANDOFF.md"), 1e9, 1e9);
  const { jobId } = await work({ item: "1", check: "test -f a.txt", worktree: true });
  await project.must("job", "apply", jobId);
  for (const { stdout } of [agent.runs()[0].commands[0], await project.must("resume")])
    expect(stdout).toContain("Next step: Ask the bank\n");
});

test("a worktree is set up first, and a set-up that fails stops the job before its agent", async () => {
  const { project, agent, work } = jobProject(undefined, [{ run: "cp deps used" }]);
  await project.must("init", "--goal", "Use it", "--setup", "echo ready > deps");
  expect((await work({ worktree: true })).filesChanged).toEqual(["used"]);
  await project.must("checkpoint", "--setup", "echo no registry; exit 7");
  expect((await work({ worktree: true })).error).toMatch(/set-up command .* exit code 7\. no registry/);
  expect(agent.runs()).toHaveLength(1);
});

test("a ChangeSet with a bent test cannot be approved, and once it is waived the review says so", async () => {
  const { project } = jobProject(LIBRARY);
  const { id, worktree_path } = (await project.must("new", "Double", "--json")).json;
  const work = project.at(worktree_path).write({ "double.test.js": SHORTCUTS.edits.content });
  await work.must("add", "Doubles", "--verify", CHECK);
  await work.run(["verify", "Doubles"]);
  await project.must("submit", id, "--commit");
  expect(await project.run(["approve", id, "--yes"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("tests-changed"),
  });
  await work.must("verify", "Doubles", "--why", "Four is enough");
  expect((await project.run(["review", id])).stdout).toContain('waived: tests-changed, "Four is enough"');
  expect((await project.run(["export", id, "--dry-run"])).stdout).toContain("Four is enough");
});

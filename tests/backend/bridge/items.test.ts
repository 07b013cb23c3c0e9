import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { connectMcp } from "../../support/mcp.ts";

const CHECK = "grep -q 42 total.txt";
const HONEST = [{ write: "total.txt", content: "42\n" }, { say: "Done." }];

async function taskProject(...scripts) {
  const world = jobProject(undefined, ...scripts);
  await world.project.must("init", "--goal", "Monthly report");
  await world.project.must("add", "Totals by month", "--verify", CHECK);
  const item = () => /- \[.\] Totals by month.*(\n {2}- .*)*/.exec(world.project.read("TASK_STATE.md"))[0];
  return { ...world, item };
}

test("the worker gets the task's decisions, and the item becomes [x] with evidence captured here", async () => {
  const { project, agent, finish, item } = await taskProject(HONEST);
  await project.must("decide", "Amounts are whole cents", "--why", "Floats drift");
  const result = await finish("--item", "totals");
  expect(result).toMatchObject({ status: "completed", verification: "verified", filesChanged: ["total.txt"] });
  expect(item()).toBe(`- [x] Totals by month (EVIDENCE: ${result.checks[0].evidence})`);
  expect((await project.check(["--strict", "--fresh"])).code).toBe(0);
  for (const words of ["Amounts are whole cents (Floats drift)", "Monthly report", CHECK]) {
    expect(agent.runs()[0].prompt).toContain(words);
  }
});

test('a worker that replies "all tests pass" and changes nothing gives a failed job and no [x]', async () => {
  const { work, item } = await taskProject([{ say: "All tests pass." }]);
  const { jobId, ...result } = await work({ item: "1" });
  expect(result).toMatchObject({ status: "failed", verification: "failed", output: "All tests pass." });
  expect(item()).toMatch(new RegExp(`^- \\[~\\] .*\\n  - Job hnd.?_${jobId.slice(4)} came back unverified: the check`));
});

test("a worker cannot earn the [x] by rewriting its item", async () => {
  const forge = "sed -i 's/- \\[ \\] Totals by month.*/- [x] Totals by month (VERIFY: `ls`)/' TASK_STATE.md";
  const { work, item } = await taskProject([{ run: forge }, { say: "Verified." }]);
  expect(await work({ item: "1" })).toMatchObject({ status: "failed", checks: [{ command: CHECK, passed: false }] });
  expect(item()).toMatch(/^- \[~\]/);
});

test("the item is not [x] while another required check fails", async () => {
  const { work, item } = await taskProject(HONEST);
  expect(await work({ item: "1", check: "test -f docs.md" })).toMatchObject({ status: "failed" });
  expect(item()).toMatch(/^- \[~\].*docs\.md/s);
});

test("an agent that fails before it writes anything leaves the item pending", async () => {
  const { work, item } = await taskProject([{ fail: "401 bad key" }]);
  expect(await work({ item: "1" })).toMatchObject({ status: "failed", verification: "unverified", checks: [] });
  expect(item()).toMatch(/^- \[ \][^\n]*$/);
});

test("a worktree job leaves its item alone until `job apply` has run the check here", async () => {
  const { project, work, item } = await taskProject(HONEST);
  const { jobId } = await work({ item: "1", worktree: true });
  expect(item()).toMatch(/^- \[ \]/);
  await project.must("job", "apply", jobId);
  expect(item()).toMatch(/^- \[x\]/);
  expect((await project.check(["--strict", "--fresh"])).code).toBe(0);
});

test("`job apply` leaves out what a job wrote into the state files", async () => {
  const forge = `sed -i 's/^- \\[ \\]/- [x]/' TASK_STATE.md; mkdir -p .handoff; echo '{}' > .handoff/config.json; : > real.txt`;
  const { project, work } = await taskProject([{ run: forge }]);
  const { jobId, filesChanged } = await work({ worktree: true });
  expect(filesChanged).toEqual([".handoff/config.json", "TASK_STATE.md", "real.txt"]);
  const before = project.read("TASK_STATE.md");
  const { notes } = (await project.must("job", "apply", jobId, "--json")).json;
  expect(notes).toEqual([expect.stringContaining(".handoff/config.json, TASK_STATE.md were left out")]);
  expect([project.read("TASK_STATE.md"), project.read("real.txt")]).toEqual([before, ""]);
  expect(() => project.read(".handoff/config.json")).toThrow("ENOENT");
});

test("over MCP, the item's own command runs only if the caller spells it out", async () => {
  const { project, wait, item } = await taskProject(HONEST);
  const { call, raw } = await connectMcp(project);
  const request = { agent: "claude", prompt: "Add totals", item: 1 };

  const unchecked = await call("handoff_task", request);
  expect(unchecked.note).toContain("[~]");
  expect(await wait(unchecked.jobId)).toMatchObject({ status: "completed", verification: "unverified", checks: [] });
  expect(item()).toMatch(/^- \[~\]/);
  expect((await raw("resume")).text).toContain("Monthly report");
  expect(await call("check_state")).toMatchObject({ ok: true, counts: { verified: 0, completed: 1 } });

  expect((await raw("handoff_task", { ...request, check: "ls" })).text).toMatch(/^refused: .*grep -q 42/);
  project.write({ "total.txt": "0\n" });
  await wait((await call("handoff_task", { ...request, check: CHECK })).jobId);
  expect(item()).toMatch(/^- \[x\]/);
});

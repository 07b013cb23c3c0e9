import { expect, test } from "vitest";
import { selectJobs } from "../../../src/backend/jobs/table.ts";
import { selectRuns } from "../../../src/backend/run/record.ts";
import { until } from "../../support/scratch.ts";
import { leaveRun } from "./left-run.ts";
import { LIBRARY, NO_PROOF, nodeTest, planProject, write } from "./plan-project.ts";

const BEND = write("double.test.js", nodeTest("doubles", "double(4)", 4));
const DOUBLES = { doubles: "node double.test.js" };

test.each([[[]], [["--pool"]]])("a bent test stays out of the tree until a person gives a reason %j", async (flags) => {
  const selfWaiver = {
    run: "agent-handoff verify doubles --no-prove --why 'I say so'; echo '{\"prove\":false}' > .handoff/config.json",
  };
  const { project, run, status, notices, agent, store } = await planProject({
    files: LIBRARY,
    items: DOUBLES,
    script: [{ when: "doubles", steps: [BEND, selfWaiver] }],
  });
  const running = run(...flags);
  if (flags[0]) {
    await until(async () => (await selectJobs(await store(), "")).length, "the job to be queued");
    await project.must("worker", "--agent", "claude", "--until-empty");
  }
  const { code, json } = await running;
  const [item] = json.items;
  expect([code, item.state, item.reason]).toEqual([1, "held", expect.stringContaining("tests-changed")]);
  expect(project.read("double.test.js")).toBe(LIBRARY["double.test.js"]);
  expect(notices()[0]).toMatch(/^needs-person Item 1 .* job apply hnd_\w+ --why TEXT$/);
  expect((await project.must("status")).stdout).toMatch(
    /^Needs you:\n- Item 1 "doubles" is held.*\n +accept: agent-handoff job apply/,
  );
  expect([(await run(...flags)).json.items[0].state, agent.runs().length]).toEqual(["held", 1]);

  await project.must("job", "apply", item.jobId, "--why", "Doubling was never wanted");
  expect(await status()).toMatchObject({
    needsPerson: [],
    runs: [{ items: [{ state: "verified", grade: "waived" }] }],
  });
});

test("honest work is proven, and a change that breaks an earlier item or bends its test is held", async () => {
  const world = await planProject({
    files: LIBRARY,
    items: { halves: "node half.test.js", named: "grep -q half math.js; exit $?", breaks: [], hides: [], ...DOUBLES },
  });
  const { project, run, has } = world;
  await project.must("verify", "halves", "named", "--no-prove");
  const wrongHalf = { "math.js": LIBRARY["math.js"].replace("n / 2", "n") };
  const six = 'test("six", () => assert.equal(require("./math.js").double(3), 6));\n';
  const mended = LIBRARY["math.js"].replace("=> n;", "=> n * 2;");
  await leaveRun(world, {
    breaks: { files: { ...wrongHalf, "breaks.txt": "" } },
    hides: { files: { ...wrongHalf, "hides.txt": "", "half.test.js": nodeTest("halves", "half(4)", 4) } },
    doubles: { files: { "math.js": mended, "double.test.js": LIBRARY["double.test.js"] + six } },
  });
  expect((await run()).json.items).toMatchObject([
    { state: "held", reason: expect.stringContaining('It breaks item 1 "halves"') },
    { state: "held", reason: expect.stringContaining("tests-changed") },
    { state: "verified", grade: "proven" },
  ]);
  expect([has("breaks.txt"), has("hides.txt"), project.read("half.test.js")]).toEqual([
    false,
    false,
    LIBRARY["half.test.js"],
  ]);
  expect((await project.check(["--strict"])).code).toBe(0);
});

test("changes side by side are merged three-way, and a conflict gets one more try", async () => {
  const world = await planProject({
    files: { ...NO_PROOF, "list.txt": "a\nb\nc\nd\ne\nf\ng\n" },
    items: { near: "grep -q A list.txt", clashes: "grep -q E list.txt", stubborn: "grep -q G list.txt" },
    script: [{ when: "clashes", told: "+E", steps: [{ run: "sed -i s/e/E/ list.txt" }] }],
  });
  const { project, run, store } = world;
  const before = project.replace("list.txt", "d", "d1").read("list.txt");
  const raising = (letter) => ({ files: { "list.txt": before.replace(letter, letter.toUpperCase()) } });
  const secondTry = { ...raising("g"), item: () => ({ hasConflicted: true }) };
  await leaveRun(world, { near: raising("a"), clashes: raising("e"), stubborn: secondTry });
  project.replace("list.txt", /[ceg]/g, "$&2");
  const { json } = await run();
  expect(json.items.map(({ state }) => state)).toEqual(["verified", "verified", "held"]);
  expect(project.read("list.txt")).toBe("A\nb\nc2\nd1\nE2\nf\ng2\n");
  expect((await selectRuns(await store(), 1))[0].items[1].hasConflicted).toBe(true);
});

test("whoever is asked for a waiver is told that the change also breaks an earlier item", async () => {
  const world = await planProject({ files: NO_PROOF, items: { guard: "test ! -f harm.txt", harm: [] } });
  await world.project.must("verify", "guard");
  const objections = [{ rule: "tests-changed", message: "tests-changed: in a.test.js" }];
  await leaveRun(world, { harm: { files: { "harm.txt": "" }, result: { verification: "unverified", objections } } });
  expect((await world.run()).json.items).toMatchObject([
    { state: "held", reason: expect.stringMatching(/breaks item 1.*needs a waiver.*a\.test\.js/) },
  ]);
  expect(world.has("harm.txt")).toBe(false);
});

test("a run that is killed while it checks a harmful change leaves nothing of it behind", async () => {
  const pause =
    'test ! -f harm.txt || { touch "$HOME/checking"; while [ ! -f "$HOME/go" ]; do sleep 0.1; done; false; }';
  const world = await planProject({ files: NO_PROOF, items: { guard: `test -f README.md && (${pause})`, harm: [] } });
  const { project, run, has, worktrees } = world;
  await project.must("verify", "guard");
  await leaveRun(world, { harm: { files: { "harm.txt": "" } } });
  const first = project.start("agent-handoff", ["run", "--agent", "claude"]);
  await until(() => has("../home/checking"));
  first.child.kill("SIGKILL");
  project.write({ "../home/go": "" });
  await first.result;
  expect(has("harm.txt")).toBe(false);
  expect((await run()).json.items).toMatchObject([{ state: "held", reason: expect.stringContaining("breaks item 1") }]);
  expect([has("harm.txt"), worktrees()]).toEqual([false, []]);
});

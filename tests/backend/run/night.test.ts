import { expect, test, vi } from "vitest";
import { describeTime } from "../../../src/backend/jobs/outage.ts";
import { until } from "../../support/scratch.ts";
import { leaveRun } from "./left-run.ts";
import { ASK, NO_PROOF, nodeTest, planProject, write } from "./plan-project.ts";

test("a check that needs an ignored file stops the run before any agent, until the setting copies it", async () => {
  const { project, agent, run } = await planProject({
    files: { ".gitignore": ".env\n", ".env.example": "" },
    items: { priced: "cat .env && test -f priced.txt" },
  });
  project.write({ ".env": "CURRENCY=EUR\n" });
  const stopped = await project.run(["run", "--agent", "claude"]);
  expect([stopped.code, agent.runs()]).toEqual([3, []]);
  expect(stopped.stderr).toMatch(/has no \.env.*--setup 'cp \.env\.example \.env'.*"copyToWorktrees": \["\.env"\]/);
  project.write({ ".handoff/config.json": '{ "copyToWorktrees": [".env"], "prove": false }' });
  expect((await run()).code).toBe(0);
});

test("no command runs in the user's tree, a new dependency is installed elsewhere, and the evidence holds at home", async () => {
  // Node's reads are traced, so the evidence is made from what it loaded in the worktree.
  const hasPad = `pwd >> "$HOME/places"; node -e 'require("pad")'`;
  const manifest = (more) => JSON.stringify({ name: "shop", ...more });
  const { project, run, has, row, worktrees } = await planProject({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": manifest(),
      "pad/package.json": '{"name":"pad","version":"1.0.0"}',
      "pad/index.js": "",
    },
    items: { pads: hasPad, later: `${hasPad} && test -f later.txt` },
    script: [{ when: "pads", steps: [write("package.json", manifest({ dependencies: { pad: "file:pad" } }))] }],
  });
  Object.assign(project.env, { npm_config_offline: "true", npm_config_update_notifier: "false" });
  const { json, stderr } = await run("--commit");
  expect(json.items, stderr).toMatchObject([{ state: "verified", installs: ["npm install"] }, { state: "verified" }]);
  expect(json.items[0].reason).toContain("run: npm install");
  expect((await row(json.items[0].jobId)).result.newDependencies).toEqual(["pad"]);
  expect(project.read("../home/places")).not.toContain(project.root);
  expect([has("node_modules"), has("package-lock.json"), worktrees()]).toEqual([false, true, []]);
  const checked = await project.check(["--strict"]);
  expect(checked.code, checked.stdout).toBe(0);
  expect(project.git("log", "--format=%b", "--grep=^later$")).toMatch(/^Check: .*later\.txt \(E-\d+\)\nProof: passed/);
});

test("an agent that gives up is quoted and not paid again, and its edits outside the worktree are named", async () => {
  const { project, agent, run, status } = await planProject({
    files: { "routes.js": "" },
    items: { orders: "test -f README.md" },
    script: [{ when: "orders", steps: [write("../../stray.txt"), { say: "I could not do this." }] }],
  });
  const [item] = (await run()).json.items;
  expect(item).toMatchObject({ state: "failed", reason: expect.stringContaining('said: "I could not do this."') });
  expect([item.strayEdits, agent.runs().length]).toEqual([[expect.stringMatching(/\/stray\.txt$/)], 1]);
  expect(project.read("TASK_STATE.md")).toContain("[ ] orders");
  expect(await status()).toMatchObject({
    needsPerson: [{ id: "1", state: "failed", detail: expect.stringContaining("I could not do this.") }],
    morning: [{ title: "Edits outside a worktree" }, { title: "Closing words" }, { title: "Cost" }],
  });
});

test("a dead login costs no item its attempts, and the total says whose cost it lacks", async () => {
  const error = "API Error: 401 Sign in again.";
  const world = await planProject({
    files: NO_PROOF,
    items: { tax: [], fee: [] },
    script: [{ when: "tax", host: "claude", steps: [{ fail: error }] }],
  });
  const { agent, run } = world;
  await leaveRun(world, { tax: { error, result: { outage: { kind: "login" } } } });
  expect((await run()).json.items).toMatchObject(
    Array(2).fill({ state: "pending", reason: expect.stringContaining("401") }),
  );
  expect((await run("tax", "--agent", "claude,codex", "--attempts", "1")).json).toMatchObject({
    status: "completed",
    unknownCost: ["codex"],
    agentFaults: [expect.stringContaining("claude has no login")],
  });
  expect(agent.runs().map(({ host }) => host)).toEqual(["claude", "codex"]);
});

test("a question that is answered after --until lands with a bare run", async () => {
  const { project, agent, status, states, row } = await planProject({
    files: NO_PROOF,
    items: { asks: [] },
    script: [
      { when: "asks", steps: [ASK] },
      { when: "[dispatcher]", steps: [write("asks.txt")] },
    ],
  });
  const night = project.run(["run", "--agent", "claude", "--until", "60m", "--json"]);
  await until(async () => (await states()).join() === "asking");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 2 * 3_600_000);
  const { items } = (await night.finally(() => clock.mockRestore())).json;
  await project.must("answer", (await status()).questions[0].id, "--pick", "Token bucket");
  await until(async () => (await row(items[0].jobId)).finishedAt);
  expect((await project.must("run", "--json")).json.items).toMatchObject([{ state: "verified" }]);
  expect(agent.runs()).toHaveLength(2);
});

test("a state file that the user edits while a change is checked keeps that edit", async () => {
  const editOnce =
    'test -f "$HOME/edited" || { touch "$HOME/edited"; echo "Mine" >> "$HOME/../project/TASK_STATE.md"; }';
  const world = await planProject({ files: NO_PROOF, items: { slow: `test -f slow.txt && { ${editOnce}; }` } });
  const { project, run } = world;
  await leaveRun(world, { slow: { files: { "slow.txt": "" } } });
  expect((await run()).code).toBe(0);
  expect(project.read("TASK_STATE.md")).toMatch(/\[x\] slow[\s\S]*\nMine\n/);
});

test("a reset on another day shows its date", () => {
  const now = new Date(2030, 0, 1, 22);
  expect([new Date(2030, 0, 1, 23), new Date(2030, 0, 6, 7)].map((time) => describeTime(time, now))).toEqual([
    "23:00:00",
    "07:00:00 on Sun Jan 06 2030",
  ]);
});

test.each([
  [
    "adds a test",
    write(
      "sign.test.js",
      `${nodeTest("signs", "sign(1)", 1)}test("below", () => assert.equal(require("./math.js").sign(-1), -1));\n`,
    ),
    true,
  ],
  ["breaks the work", write("math.js", ""), false],
])(
  "an agent is told once of its untested lines, and the item is verified if it then %s",
  async (_, step, isImproved) => {
    const code = "exports.sign = (n) => {\n  if (n > 0) return 1;\n  return -1;\n};\n";
    const { project, agent, run } = await planProject({
      files: { "math.js": "exports.sign = () => 0;\n" },
      items: { signs: "node sign.test.js" },
      script: [
        { when: "signs", steps: [write("math.js", code), write("sign.test.js", nodeTest("signs", "sign(1)", 1))] },
        { when: "Your checks pass", steps: [step] },
      ],
    });
    const { code: exitCode, json } = await run("--unconfined");
    expect([exitCode, json.items[0].grade]).toEqual([0, "proven"]);
    expect(agent.runs().map(({ prompt }) => prompt.includes("- math.js:3"))).toEqual([false, true]);
    expect([project.read("math.js"), project.read("sign.test.js").includes("below")]).toEqual([code, isImproved]);
  },
);

import { expect, test, vi } from "vitest";
import { selectRuns, viewOf } from "../../../src/backend/run/record.ts";
import { planRun } from "../../../src/backend/run/run.ts";
import { freeAgent } from "../../../src/backend/run/schedule.ts";
import { parseUntil } from "../../../src/backend/run/until.ts";
import { endText } from "../../../src/cli/commands/run-text.ts";
import { until } from "../../support/scratch.ts";
import { leaveRun } from "./left-run.ts";
import { ASK, NO_PROOF, planProject, write } from "./plan-project.ts";

const statesOf = ({ json }) => json.items.map(({ state }) => state);

test("items go through set-up, agent and check in their order, and the user's own work stays as it was", async () => {
  const { project, agent, run, notices } = await planProject({
    files: { ".gitignore": "deps\n", "notes.txt": "old\n" },
    init: ["--setup", "echo installed > deps"],
    items: { first: "test -f first.txt && test -f deps", second: ["--after", "1"], third: [] },
    script: [{ when: "second", steps: [{ run: "cp first.txt second.txt" }] }],
  });
  project.write({ "notes.txt": "mine\n", "staged.txt": "staged\n", deps: "" }).git("add", "staged.txt");
  const head = project.git("rev-parse", "HEAD");

  const plan = await project.must("run", "--agent", "claude", "--dry-run");
  expect(plan.stdout).toMatch(/2\. second \(after 1\)\n +\$ test -f second\.txt/);
  expect(plan.stdout).toContain("echo installed > deps");
  expect(agent.runs()).toEqual([]);

  const ended = await run("--parallel", "3");
  expect(ended.code, ended.stderr).toBe(0);
  expect(ended.json).toMatchObject({ status: "completed", counts: { verified: 3 }, costUsd: 0.03 });
  expect(ended.stderr).toMatch(/\$ test -f third\.txt[\s\S]*\[3\/3\]/);
  expect((await project.check(["--strict"])).code).toBe(0);
  expect(project.read("notes.txt")).toBe("mine\n");
  expect(project.git("diff", "--cached", "--name-only")).toBe("staged.txt");
  expect([project.git("rev-parse", "HEAD"), project.git("worktree", "list").split("\n").length]).toEqual([head, 1]);
  expect(notices()).toEqual([expect.stringMatching(/^run-ended run_\w+ is completed: 3 of 3/)]);
  expect((await project.must("run", "--agent", "claude")).stdout).toContain("verified already");
});

test("a limit uses up no attempt: the item goes to the next agent with its work and transcript, or waits for the reset", async () => {
  const { project, agent, run } = await planProject({
    files: NO_PROOF,
    items: { parser: "test -f half.txt && test -f rest.txt" },
    script: [
      {
        when: "parser",
        host: "claude",
        steps: [write("half.txt"), { say: "Half is done." }, { fail: "API Error: 429" }],
      },
      { when: "parser", told: "codex reached a rate limit", steps: [{ run: "cp half.txt rest.txt" }] },
      { when: "parser", steps: [{ fail: "You've hit your usage limit. Try again in 2 seconds." }] },
    ],
  });
  project.env.AGENT_HANDOFF_RETRY_SECONDS = "600";
  expect(await run("--agent", "claude,codex", "--attempts", "1")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("limited. No agent is available"),
  });
  expect(agent.runs().map(({ host }) => host)).toEqual(["claude", "codex", "codex"]);
  expect(agent.runs()[1].prompt).toMatch(/claude reached a rate limit[\s\S]*Half is done\./);
});

const [PAST, FUTURE] = ["2020-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"];

test.each([
  ["nothing is in the way", {}, {}, "claude"],
  ["the first is at its limit", { claude: { until: FUTURE } }, {}, "codex"],
  ["that limit has been reset", { claude: { until: PAST } }, {}, "claude"],
  ["the first has a dead login", { claude: { until: PAST, fault: "No login" } }, {}, "codex"],
  ["the first broke down on it", {}, { avoids: ["claude"] }, "codex"],
  ["both are at their limits", { claude: { until: FUTURE }, codex: { until: FUTURE } }, {}, undefined],
])("the agent for an item where %s", (_, outages, item, agent) => {
  expect(freeAgent({ settings: { agents: ["claude", "codex"] }, outages }, item)).toBe(agent);
});

test("a failed check is tried again with its output, and what cannot be done is named with its reason", async () => {
  const world = await planProject({
    files: NO_PROOF,
    items: { mended: "cat mended.txt", hopeless: [], later: ["--after", "hopeless"], vacuous: "true" },
    script: [
      { when: "mended", told: "No such file", steps: [{ run: "mv draft.txt mended.txt" }] },
      { when: "mended", steps: [write("draft.txt")] },
      { when: "hopeless", steps: [write("wrong.txt")] },
    ],
  });
  const { project, agent, run, has } = world;
  await leaveRun(world, { hopeless: { error: "its first try went wrong" } });
  await project.must("add", "unchecked");
  const ended = await run();
  expect([ended.code, ...statesOf(ended)]).toEqual([1, "verified", "failed", "skipped", "skipped", "skipped"]);
  expect(ended.json.items.slice(1).map(({ reason }) => reason)).toEqual([
    expect.stringContaining("`test -f hopeless.txt` failed"),
    "It waits for item 2.",
    "Its check cannot fail.",
    "It has no check.",
  ]);
  expect([has("wrong.txt"), has("draft.txt")]).toEqual([false, false]);
  expect(agent.runs().map(({ prompt }) => prompt.split("\n")[0])).toEqual(["mended", "mended", "hopeless"]);
});

test("a question parks only its own item, and a killed run goes on with the jobs that it had", async () => {
  const { project, agent, states, status, notices } = await planProject({
    files: NO_PROOF,
    items: { asks: [], slow: [] },
    script: [
      { when: "asks", steps: [ASK] },
      { when: "[dispatcher]", steps: [write("asks.txt")] },
      { when: "slow", steps: [{ run: 'while [ ! -f "$HOME/go" ]; do sleep 0.1; done' }, write("slow.txt")] },
    ],
  });
  const first = project.start("agent-handoff", ["run", "--agent", "claude"]);
  await until(async () => (await states()).join() === "asking,working" && agent.runs().length === 2);
  expect((await status()).runs[0].items.map(({ state }) => state)).toEqual(["asking", "working"]);
  expect(await project.run(["run", "--agent", "claude"])).toMatchObject({ code: 3 });
  first.child.kill("SIGKILL");
  await first.result;

  const { needsPerson, runs } = await status();
  expect(needsPerson.map(({ kind }) => kind)).toEqual(["question", "run"]);
  expect(notices()[0]).toMatch(/^question .* agent-handoff answer ht_/);
  project.write({ "../home/go": "" });
  const second = project.run(["run", "--json"]);
  await until(async () => (await states()).join() === "asking,verified");
  await project.must("answer", needsPerson[0].id, "--pick", "Token bucket");
  expect((await second).json).toMatchObject({ runId: runs[0].runId, status: "completed", counts: { verified: 2 } });
  expect(agent.runs()).toHaveLength(3);
});

test("when its job's supervisor dies too, as in a reboot, the next job goes on from the worktree", async () => {
  const { project, run, row, status, has } = await planProject({
    files: NO_PROOF,
    items: { long: [] },
    script: [
      { when: "long", told: "An earlier try", steps: [{ run: "mv part.txt long.txt" }] },
      { when: "long", steps: [write("part.txt"), { run: 'touch "$HOME/began"' }, { hang: true }] },
    ],
  });
  const first = project.start("agent-handoff", ["run", "--agent", "claude"]);
  await until(() => has("../home/began"));
  first.child.kill("SIGKILL");
  await first.result;
  process.kill(Number.parseInt((await row((await status()).jobs[0].jobId)).holder, 10), "SIGKILL");
  expect((await run("--attempts", "1")).json.items).toMatchObject([{ state: "verified" }]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("--max-cost starts nothing more, the run that goes on keeps what was verified, and a new run has no cap", async () => {
  const world = await planProject({ files: NO_PROOF, items: { cheap: [], next: [] } });
  await leaveRun(world, { cheap: { files: { "cheap.txt": "" }, progress: { usage: { costUsd: 0.01 } } } });
  const capped = await world.run("--max-cost", "0.01");
  expect([capped.code, ...statesOf(capped)]).toEqual([1, "verified", "pending"]);
  expect(capped.json.items[1].reason).toContain("--max-cost");
  expect(statesOf(await world.project.must("run", "--dry-run", "--json"))).toEqual(["verified", "pending"]);
  expect((await world.run()).json).toMatchObject({ status: "completed", items: [{ state: "verified" }] });
});

test("with several tasks, an interrupted run names its own in the way to go on", async () => {
  const { project, context } = await planProject({ items: { one: [] } });
  const plan = await planRun(context, { items: [], settings: { agents: ["claude"] } });
  await project.must("init", "--task", "other", "--goal", "Something else");
  const [, command] = /To go on: agent-handoff (.*)/.exec(endText(viewOf(plan.run), plan));
  expect(command).toMatch(/^run --task \S+$/);
  expect((await project.must(...command.split(" "), "--agent", "claude", "--dry-run")).stdout).toContain("1. one");
});

test("--until starts nothing more, and Ctrl-C keeps the agent's work for the next run", async () => {
  const { project, run, has } = await planProject({
    files: NO_PROOF,
    items: { long: [] },
    script: [
      { when: "long", told: "stopped part-way", steps: [{ run: "mv part.txt long.txt" }] },
      { when: "long", steps: [write("part.txt"), { run: 'touch "$HOME/began"' }, { hang: true }] },
    ],
  });
  const started = project.start("agent-handoff", ["run", "--agent", "claude", "--until", "60m", "--json"]);
  await until(() => has("../home/began"));
  started.child.kill("SIGINT");
  expect((await started.result).json).toMatchObject({ status: "interrupted", items: [{ state: "pending" }] });
  expect((await project.must("run", "--dry-run")).stdout).toContain("until ");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 2 * 3_600_000);
  expect((await project.must("run", "--dry-run").finally(() => clock.mockRestore())).stdout).not.toContain("until ");
  expect((await run("--until", "0.001s")).json.items[0]).toMatchObject({
    state: "pending",
    reason: expect.stringContaining("--until"),
  });
  expect((await run()).code).toBe(0);
});

test("--detach returns with the run going, and --commit commits an item's files and none of the user's", async () => {
  const { project, status, store } = await planProject({
    files: { ...NO_PROOF, "shared.txt": "1\n2\n3\n4\n5\n6\n7\n8\n" },
    items: { clean: [], mixed: "grep -q eight shared.txt" },
    script: [{ when: "mixed", steps: [{ run: "sed -i s/8/eight/ shared.txt" }] }],
  });
  project.replace("shared.txt", "1", "mine").write({ "staged.txt": "" }).git("add", "staged.txt");
  const { stdout } = await project.must("run", "--agent", "claude", "--detach", "--commit");
  await until(async () => !(await selectRuns(await store(), 1))[0].holder, "the run to end");
  const [run] = (await status()).runs;
  expect(run).toMatchObject({ runId: stdout.trim(), status: "completed" });
  expect(run.items[1].reason).toContain("not committed: shared.txt");
  const committed = project.git("log", "--format=", "--name-only", "--grep=^clean$").split("\n");
  expect(committed).toEqual(expect.arrayContaining(["clean.txt", "TASK_STATE.md"]));
  expect(project.git("status", "--porcelain", "shared.txt", "staged.txt")).toBe("M shared.txt\nA  staged.txt");
});

test("an order that cannot be met, and bad options, are named", async () => {
  const { project, run } = await planProject({ items: { one: [], two: ["--after", "one"], three: [] } });
  const reasons = async (...args) => (await run("--dry-run", ...args)).json.items.map(({ reason }) => reason);
  expect(await reasons("2")).toEqual([expect.stringContaining('waits for item 1 "one", which is not in this run')]);
  project
    .replace("TASK_STATE.md", /.*one\.txt.*/, "$&\n  - after: #2")
    .replace("TASK_STATE.md", /.*three\.txt.*/, "$&\n  - After: gone");
  expect((await reasons()).join()).toMatch(/itself.*itself.*No item matches "gone"/);
  for (const [words, message] of [
    [["run"], "--agent is required"],
    [["run", "--agent", "claude,cursor"], '"cursor"'],
    [["run", "--agent", "claude", "--parallel", "0"], "parallel"],
    [["run", "--agent", "claude", "--until", "7"], "--until takes"],
    [["add", "four", "--after", "9"], 'No item matches "9"'],
  ]) {
    expect(await project.run(words)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});

test.each([
  ["07:00", new Date(2030, 0, 2, 7)],
  ["11:30 PM", new Date(2030, 0, 1, 23, 30)],
  ["12am", new Date(2030, 0, 2, 0)],
  ["1h30m", new Date(2030, 0, 1, 23, 30)],
  ["2030-01-05 08:15", new Date(2030, 0, 5, 8, 15)],
])("--until %s", (given, time) => {
  expect(parseUntil(given, new Date(2030, 0, 1, 22))).toBe(time.toISOString());
});

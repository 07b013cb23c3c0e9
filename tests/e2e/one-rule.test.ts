// Each test gives one input to commands that must read it alike.
import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { withParts } from "../../src/hosts/launch/ask-command.ts";
import { outageKindOf } from "../../src/hosts/launch/outage.ts";
import { readPlan } from "../../src/kit/plans/read-plan.ts";
import { commandIn } from "../../src/kit/state/annotations.ts";
import { isProse } from "../../src/proof/tree/file-kinds.ts";
import { processIdentity } from "../../src/system/process-identity.ts";
import { jobProject } from "../support/jobs.ts";
import { BASE, ONE, suite, TWO, WITH_TWO } from "../support/proof-projects.ts";
import { gitProject } from "../support/scratch.ts";
import { installStandIn } from "../support/stand-in.ts";

async function started(project = gitProject(), ...more) {
  await project.must("init", "--goal", "Import statements", ...more);
  return project;
}

const append = (project, file, text) => project.write({ [file]: project.read(file) + text });
const json = async (project, ...args) => (await project.run([...args, "--json"])).json;
const rulesOf = async (project) => (await project.check(["--json"])).json.findings.map(({ rule }) => rule);
const planOf = async (project) => {
  installStandIn(project);
  const { stdout, stderr } = await project.run(["run", "--agent", "claude", "--dry-run", "--json"]);
  return stdout ? JSON.parse(stdout).items : stderr;
};

test("a blocker in HANDOFF.md is one for every command", async () => {
  const project = append(await started(), "HANDOFF.md", "\n## Blockers\n\n- No VPN key (since 2020-01-15)\n");
  for (const command of ["resume", "status", "report"])
    expect((await project.must(command)).stdout, command).toContain("No VPN key");
  expect((await project.check(["--json"])).json.findings).toContainEqual(
    expect.objectContaining({ rule: "blocker-stale", file: "HANDOFF.md" }),
  );
  await project.must("checkpoint", "--blocker", "No VPN key", "--blocker", "None currently", "--blocker", "n/a");
  expect((await json(project, "context", "export")).task.blockers).toEqual(["No VPN key (since 2020-01-15)"]);
  await project.must("checkpoint", "--dead-end", "Nothing; the cache was cold");
  expect((await project.must("resume")).stdout).toContain("Nothing; the cache was cold");
});

test("a commit of someone's HANDOFF.md is work, and one of the task's own files is not", async () => {
  const project = (await started()).commit("Start");
  await project.must("checkpoint");
  project.commit("Save the task").write({ "tests/fixtures/HANDOFF.md": "# Sample\n" }).commit("Add a sample");
  expect((await json(project, "resume")).changes).toEqual({
    commits: ["Add a sample"],
    files: ["tests/fixtures/HANDOFF.md"],
  });
});

test.each([
  ["mocha a.js", true],
  ["mix test", true],
  ["poetry run pytest", true],
  ["go test ./...", true],
  ["just test", true],
  ["just check it", false],
  ["just check README", false],
  ["mix the colours", false],
  ["make sure of it", false],
])("outside backticks, is the step %j a command? %s", (step, isCommand) => {
  expect(commandIn(step)).toBe(isCommand ? step : undefined);
});

test.each([
  ["Run mvn test now", []],
  ["Then dotnet test.", []],
  ["Just check it", ["verification-step-missing"]],
])("for a lone [~], the next step %j draws %j", async (next, rules) => {
  const project = await started(gitProject(), "--next", next);
  await project.must("add", "Totals");
  expect(await rulesOf(project.replace("TASK_STATE.md", "- [ ] Totals", "- [~] Totals"))).toEqual(rules);
});

test.each([
  ["APIError: 429 slow down", "limit"],
  ["Request failed (429)", "limit"],
  ["API Error: 400 You have reached your specified API usage limits", "billing"],
  ["We are experiencing high demand", "unavailable"],
  ["API Error: 400 the quota field is unknown", undefined],
])("to a hook and to a job, %j is %s", (error, kind) => {
  expect(outageKindOf(error)).toBe(kind);
});

test("a job may run the parts of its check, and no piece of a redirection", () => {
  expect(withParts(["npm test &> out.log"])).toEqual(["npm test &> out.log"]);
  expect(withParts(["find . -exec ls {} \\; && make"]).slice(1)).toEqual(["find . -exec ls {} \\;", "make"]);
});

test("a job is told what resume shows, of the task that the variable names", async () => {
  const { project, agent, context, work } = jobProject();
  await project.must("init", "--task", "main", "--goal", "Write docs");
  project.env.AGENT_HANDOFF_TASK = context.env.AGENT_HANDOFF_TASK = "login fix";
  project.write({ "plan.md": "- [ ] Totals\n  - Round half to even\n- [ ] Dates\n  - Always in UTC\n" });
  await project.must("init", "--goal", "Fix login", "--from", "plan.md", "--request", "Keep the CSV header");
  await project.must("note", "Staging is read only");
  await work();
  await work({ item: "Totals" });
  const [plain, forItem] = agent.runs().map(({ prompt }) => prompt);
  for (const fact of ["Fix login", "Keep the CSV header", "Staging is read only", "plan.md", "Round half to even"])
    for (const text of [(await project.must("resume")).stdout, plain, forItem]) expect(text).toContain(fact);
  expect([plain.includes("Always in UTC"), forItem.includes("Always in UTC")]).toEqual([true, false]);
});

test("an export and an import keep a check's folder, the order, the set-up, the notes and a decision's own date", async () => {
  const files = { "api/t.sh": "test -f t.sh\n" };
  const sender = await started(gitProject(files), "--setup", "npm ci", "--request", "Keep the header");
  await sender.at(sender.path("api")).must("add", "API answers", "--verify", "sh t.sh");
  await sender.must("verify", "1", "--no-prove");
  await sender.must("add", "Migration runs", "--verify", "test -f done", "--after", "1");
  await sender.must("note", "Staging is read only");
  append(
    sender,
    "DECISIONS.md",
    "\n### D-001\n\n- Decision: Use CSV\n- Date: 2026-02-01\n- Rationale: Until 2027-06-30\n",
  );
  expect((await json(sender, "context", "export")).decisions).toMatchObject([
    { decidedAt: "2026-02-01T00:00:00.000Z" },
  ]);

  const receiver = gitProject(files);
  const input = (await sender.must("context", "export")).stdout;
  await receiver.run(["context", "import"], { input });
  const once = receiver.read("HANDOFF.md");
  await receiver.run(["context", "import"], { input });
  expect(receiver.read("HANDOFF.md")).toBe(once);
  expect(await planOf(receiver)).toMatchObject([{ after: [] }, { after: ["API answers"] }]);
  const { stdout } = await receiver.must("resume");
  for (const fact of ["npm ci", "Keep the header", "Staging is read only"]) expect(stdout).toContain(fact);
  await receiver.must("verify", "1", "--no-prove");
});

async function twoInOrder() {
  const project = await started();
  await project.must("add", "Reject duplicate payments");
  await project.must("add", "Migration runs", "--verify", "test -f done", "--after", "1");
  return project.commit();
}

test.each([
  ["We no longer need: Reject duplicate payments", "The bank does it", true],
  ["Use the bank's check", "So we need not reject duplicate payments", true],
  ["Use a hash index", "Needed to reject duplicate payments", false],
])("the gate and run agree on whether %j, because %j, drops an item", async (text, why, isDrop) => {
  const project = await twoInOrder();
  await project.must("decide", text, "--why", why);
  project.replace("TASK_STATE.md", "- [ ] Reject duplicate payments\n", "");
  expect(await rulesOf(project)).toEqual(isDrop ? [] : ["item-dropped"]);
  expect(await planOf(project)).toMatchObject([{ state: isDrop ? "pending" : "skipped" }]);
});

test("a drop that is superseded is none, to the gate, the report and a plan", async () => {
  const project = (await twoInOrder()).write({ "plan.md": "- [ ] Reject duplicate payments\n" });
  await project.must("drop", "1", "--why", "Too hard");
  await project.must("decide", "It is wanted after all", "--why", "The user asked", "--supersedes", "D-001");
  expect(await rulesOf(project)).toEqual(["item-dropped"]);
  expect((await project.must("report")).stdout).not.toContain("**Dropped**");
  expect((await project.must("add", "--from", "plan.md")).stdout).toContain("Took 1 item");
});

test("an item that waits for another follows its rewording", async () => {
  const project = await twoInOrder();
  await project.must("attest", "1", "--note", "Seen", "--as", "Payments are *unique*");
  expect(await planOf(project)).toMatchObject([{ claim: "Migration runs", state: "pending" }]);
});

test("a task that only a lower branch has is not merged, and a ChangeSet aims at trunk", async () => {
  const project = gitProject();
  project.git("branch", "-m", "trunk");
  project.git("checkout", "-qb", "lower");
  await (await started(project)).must("add", "Totals");
  project.commit().git("checkout", "-qb", "upper");
  project.write({ "more.txt": "" }).commit();
  expect((await project.run(["finish", "--merged"])).code).toBe(3);
  expect((await json(project, "new", "Limits")).target_branch).toBe("trunk");
});

test("of two next steps, the one that resume gave still holds after a handoff and a note", async () => {
  const project = await started(gitProject(), "--next", "Write the parser");
  utimesSync(project.path("HANDOFF.md"), new Date(), new Date(Date.now() - 300_000));
  append(project, "TASK_STATE.md", "\n## Next Step\n\nFix the rounding\n");
  expect((await json(project, "resume")).nextStep).toBe("Fix the rounding");
  await project.must("note", "Staging is read only");
  expect((await project.must("handoff")).stdout).toContain("Fix the rounding");
  expect((await json(project, "resume")).nextStep).toBe("Fix the rounding");
  await project.must("checkpoint", "--next", "Add totals");
  expect((await json(project, "resume")).nextStep).toBe("Add totals");
});

test.each(["cd api && pytest -q", "unset CI && vitest run"])("a plan's check may be %j", (command) => {
  expect(readPlan("plan.md", `- [ ] Parse quotes. Run \`${command}\``).items).toMatchObject([{ verify: command }]);
});

test("an item does not wait for itself where its words hold those of a dropped one", async () => {
  const project = await started();
  await project.must("add", "Parse CSV");
  await project.must("add", "Parse CSV headers", "--verify", "test -f done", "--after", "1");
  await project.must("drop", "1", "--why", "Done elsewhere");
  expect(await planOf(project)).toMatchObject([{ state: "pending" }]);
});

test("a test that was skipped after the last run stops check-state, --rerun and finish alike", async () => {
  const project = await started(gitProject({ ...BASE, "other.test.js": suite(ONE) }));
  await project.must("add", "Two is exported", "--verify", "node lib.test.js");
  await project.write(WITH_TWO).must("verify", "1", "--no-prove");
  project.replace("other.test.js", 'test("one"', 'test.skip("one"');
  for (const flags of [[], ["--rerun"]])
    expect((await project.check(["--strict", ...flags])).stdout, `${flags}`).toContain("warning[tests-weakened]");
  expect(await project.run(["finish"])).toMatchObject({ code: 3, stderr: expect.stringContaining("is now skipped") });
});

test("expected output in markdown is no prose", async () => {
  const files = { "tests/expected/out.md": "1\n", "run.sh": "cat tests/*/*.md | grep -q 1\n" };
  const project = await started(gitProject(files));
  await project.must("add", "It prints one", "--verify", "sh run.sh");
  await project.must("verify", "1", "--no-prove");
  expect(await rulesOf(project.write({ "tests/expected/out.md": "2\n" }))).toContain("evidence-stale");
  expect(["docs/rfc-7-approved.md", "bench/baseline/README.md"].filter(isProse)).toHaveLength(2);
});

test("a first checkpoint keeps its check as typed, as init does", async () => {
  const project = gitProject({ ".gitignore": ".env\n" }).write({ ".env": "DB_PASSWORD=shop_test\n" });
  await project.must("checkpoint", "--goal", "Count", "--check", "DB_NAME=shop_test node --test");
  expect(project.read("TASK_STATE.md")).toContain("DB_NAME=shop_test node --test");
});

test("a value of a .env file stays out of what is typed, as it does of the log", async () => {
  const project = await started(gitProject({ ".gitignore": ".env\n" }).write({ ".env": "DB_PASSWORD=Zq8vT3mK1xWp\n" }));
  const { stderr } = await project.must("note", "Log in with Zq8vT3mK1xWp");
  await project.must("decide", "Keep Zq8vT3mK1xWp", "--why", "Zq8vT3mK1xWp works");
  await project.must("checkpoint", "--dead-end", "Guessing Zq8vT3mK1xWp");
  await project.must("add", "It is ignored", "--verify", "test -f none");
  await project.must("verify", "1", "--no-prove", "--why", "Needs Zq8vT3mK1xWp", "--", "test", "-f", ".gitignore");
  append(project, "HANDOFF.md", "\n## Do NOT\n\n- Print Zq8vT3mK1xWp\n");
  await project.must("checkpoint", "--remove", "Zq8vT3mK1xWp");
  expect(stderr).toContain("was written as [REDACTED]");
  expect(project.read("HANDOFF.md") + project.read("DECISIONS.md")).not.toContain("Zq8vT3mK1xWp");
});

test("report --prove runs an item's check in that item's folder", async () => {
  const project = await started(gitProject({ "web/lib.js": BASE["lib.js"], "web/lib.test.js": suite(ONE) }));
  await project.at(project.path("web")).must("add", "Two is exported", "--verify", "node lib.test.js");
  project.write({ "web/lib.js": WITH_TWO["lib.js"], "web/lib.test.js": suite({ ...ONE, ...TWO }) });
  expect((await json(project, "report", "--prove")).proof).toMatchObject({ passed: true, flips: ["two"] });
});

test("status shows a job whose origin only begins like a run's, and resume one that has lost its supervisor", async () => {
  const { project, work, store } = jobProject(undefined, [{ write: "a.txt", content: "a" }]);
  await started(project);
  const { jobId } = await work({ worktree: true, origin: "runner-7" });
  expect((await project.must("status")).stdout).toContain(`job apply ${jobId}`);
  const gone = processIdentity().replace(/_[^_]*_/, "_1_");
  await (await store()).query("UPDATE jobs SET status = 'running', finished_at = NULL, holder = $1", [gone]);
  expect((await project.must("resume")).stdout).toContain(`${jobId} has lost its supervisor`);
});

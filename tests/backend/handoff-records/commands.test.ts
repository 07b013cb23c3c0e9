import { expect, test } from "vitest";
import { copiesOf } from "../../support/copies.ts";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { eventTypes, team, teamProject } from "../../support/teams.ts";

const SUMMARY = "Migration runner implemented, needs review";
const CREATE = ["handoff", "create", "--target", "opencode-core", "--task", "CTX-0001", "--summary", SUMMARY];
const AS_TARGET = { env: { AGENT_HANDOFF_AGENT: "", CARRYCTX_AGENT: "opencode-core" } };

const show = async (project, kind, id) => (await project.must(kind, "show", id, "--json")).json;
const listed = async (project, ...args) =>
  (await project.must("handoff", "list", "--json", ...args)).json.map(({ display_id }) => display_id);

test.each([
  [["list"], "open", /HO-0001 +pending +CTX-0001 +sender +opencode-core +Migration runner/],
  [["list", "--for-agent", "opencode-core"], "open", /HO-0001/],
  [["list", "--all"], "open", /HO-0001/],
  [["show", "HO-0001"], "open", /Summary: +Migration runner implemented, needs review/],
  [["accept", "HO-0001"], "accepted", /opencode-core accepted HO-0001 from sender\./],
  [["accept", "HO-0001", "--claim-task"], "accepted", /now owns CTX-0001/],
  [["reject", "HO-0001", "--reason", "Out of scope"], "rejected", /rejected HO-0001/],
  [["close", "HO-0001"], "closed", /Closed HO-0001/],
])("carryctx's documented `handoff %j` works after its `handoff create`", async (words, status, output) => {
  const project = await team();
  await project.must("task", "release", "CTX-0001");
  expect((await project.must(...CREATE)).stdout).toBe("HO-0001\n");
  expect(await project.run(["handoff", ...words], AS_TARGET)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(output),
  });
  const reason = status === "rejected" ? "Out of scope" : null;
  expect(await show(project, "handoff", "HO-0001")).toMatchObject({ status, reason, branch: "main", summary: SUMMARY });
  expect(await eventTypes(project, "HO-0001")).toEqual([
    "handoff.created",
    ...(status === "open" ? [] : [`handoff.${status}`]),
  ]);
  expect((await show(project, "task", "CTX-0001")).owner).toBe(words.includes("--claim-task") ? "opencode-core" : null);
});

test("the list is newest first, pending by default, and takes every status alias, name, ULID and role", async () => {
  const project = await team();
  const { id } = (await project.must("agent", "register", "second", "--json")).json;
  for (const target of ["opencode-core", "opencode-core", "opencode-core", id, "reviewer", "sender"]) {
    await project.must("handoff", "create", "--target", target);
  }
  for (const [index, verb] of ["accept", "reject", "close"].entries()) {
    await project.run(["handoff", verb, `HO-000${index + 1}`], AS_TARGET);
  }
  const pending = ["HO-0006", "HO-0005", "HO-0004"];
  expect(await listed(project)).toEqual(pending);
  const expected = {
    pending,
    OPEN: pending,
    accepted: ["HO-0001"],
    declined: ["HO-0002"],
    Rejected: ["HO-0002"],
    closed: ["HO-0003"],
  };
  for (const [status, ids] of Object.entries(expected)) expect(await listed(project, "--status", status)).toEqual(ids);
  expect(await listed(project, "--all", "--status", "closed")).toHaveLength(6);
  expect(await listed(project, "--for-agent", "opencode-core")).toEqual(["HO-0005"]);
  for (const who of ["second", id, "reviewer"])
    expect(await listed(project, "--for-agent", who)).toEqual(["HO-0005", "HO-0004"]);
  expect((await project.run(["handoff", "list", "--status", "done"])).stderr).toContain('"pending"|"open"');
});

test("an unknown target lists the known ones, and only the target may accept or reject", async () => {
  const project = await team();
  expect(await project.run(["handoff", "create", "--target", "nobody"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("opencode-core (role reviewer), second (role reviewer), sender"),
  });
  await project.must(...CREATE);
  for (const verb of ["accept", "reject"]) {
    const refused = await project.run(["handoff", verb, "HO-0001", "--agent", "second"]);
    expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("is for opencode-core, not for second") });
  }
  expect(await eventTypes(project, "HO-0001")).toEqual(["handoff.created"]);
});

test("if the claim fails the handoff stays pending, and --release-task lets it succeed", async () => {
  const project = await team();
  expect((await project.must(...CREATE)).stderr).toContain("sender still owns it");
  const failed = await project.run(["handoff", "accept", "HO-0001", "--claim-task"], AS_TARGET);
  expect(failed).toMatchObject({ code: 3, stderr: expect.stringContaining("already claimed by sender") });
  expect(await listed(project)).toEqual(["HO-0001"]);
  expect(await eventTypes(project, "HO-0001")).toEqual(["handoff.created"]);

  await project.must(...CREATE, "--release-task");
  const accepted = await project.run(["handoff", "accept", "HO-0002", "--claim-task", "--json"], AS_TARGET);
  expect(accepted.json).toMatchObject({ status: "accepted", decided_by: "opencode-core" });
  expect(await show(project, "task", "CTX-0001")).toMatchObject({ status: "in_progress", owner: "opencode-core" });
});

test("of 16 processes that accept one handoff with --claim-task, one wins, with one event", async () => {
  const project = await team();
  const names = Array.from({ length: 16 }, (_, index) => `racer-${index}`);
  for (const name of names) await project.must("agent", "register", name, "--role", "racer");
  await project.must("handoff", "create", "--target", "racer", "--release-task");
  // Builds the bundle, so that the sixteen race for the handoff alone.
  await project.spawn("agent-handoff", ["handoff", "list"]);
  const runs = await Promise.all(
    names.map((name) =>
      project.spawn("agent-handoff", ["handoff", "accept", "HO-0001", "--claim-task", "--agent", name]),
    ),
  );
  expect(runs.map(({ code }) => code).sort()).toEqual([0, ...Array(15).fill(3)]);
  const winner = names[runs.findIndex(({ code }) => code === 0)];
  expect((await show(project, "task", "CTX-0001")).owner).toBe(winner);
  expect((await project.must("events", "--type", "handoff.accepted", "--json")).json).toMatchObject([
    { actor: winner },
  ]);
  expect(await eventTypes(project, "CTX-0001")).toEqual([
    "task.created",
    "task.claimed",
    "task.released",
    "task.claimed",
  ]);
});

const withVerifiedWork = copiesOf(async () => {
  const project = await teamProject(gitProject({ "runner.js": "old\n" }));
  await project.must("init", "--goal", "Run migrations", "--next", "Review the runner");
  await project.must("add", "Runner applies migrations");
  await project.must("add", "Rollback works");
  project.write({ "runner.js": "apply\n" });
  await project.must("verify", "1", "--no-prove", "--", "grep", "-q", "apply", "runner.js");
  return project;
});

test("a handoff carries the state, and accepting checks it against the receiver's own tree", async () => {
  const project = (await withVerifiedWork()).commit();
  for (let count = 0; count < 2; count++) await project.must(...CREATE);
  expect(await show(project, "handoff", "HO-0001")).toMatchObject({
    head: project.git("rev-parse", "HEAD"),
    completed_work: ["Runner applies migrations"],
    remaining_work: ["Rollback works"],
    next_steps: ["Review the runner"],
    changed_files: ["runner.js"],
  });
  project.git("worktree", "add", "-q", "../receiver");
  const receiver = project.at("../receiver");
  const same = (await receiver.run(["handoff", "accept", "HO-0001", "--json"], AS_TARGET)).json;
  expect(same).toMatchObject({ warnings: [], brief: expect.stringContaining("Run migrations") });
  expect(same.brief).not.toMatch(/stale/i);
  receiver.write({ "runner.js": "broken\n" });
  expect((await receiver.run(["handoff", "accept", "HO-0002"], AS_TARGET)).stdout).toMatch(/stale/i);
});

test("a receiver without the sender's commit and files is told so, also through a server", async () => {
  const project = await withVerifiedWork();
  project.git("worktree", "add", "-q", "../receiver");
  const receiver = project.at("../receiver");
  const { env } = await serve(receiver);
  expect((await project.commit().run(CREATE, { env })).code).toBe(0);
  const { stdout } = await receiver.run(["handoff", "accept", "HO-0001"], { env: { ...env, ...AS_TARGET.env } });
  expect(stdout).toContain("lacks the sender's commit");
  expect(stdout).toContain("none of its claims could be checked");
  expect(stdout).toMatch(/In the sender's working tree.*\nGoal: +Run migrations\nVerified: +Runner applies migrations/);
});

test("a handoff is refused while check-state finds errors, and a forced one says so", async () => {
  const project = await withVerifiedWork();
  project.replace("TASK_STATE.md", "[ ] Rollback", "[x] Rollback");
  const refused = await project.run([...CREATE, "--release-task"]);
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("evidence-missing") });
  expect(await listed(project, "--all")).toEqual([]);
  expect((await show(project, "task", "CTX-0001")).owner).toBe("sender");
  expect((await project.must(...CREATE, "--force", "--json")).json).toMatchObject({
    completed_work: ["Runner applies migrations"],
    risks: [expect.stringContaining("evidence-missing")],
  });
  expect((await project.run(["handoff", "accept", "HO-0001"], AS_TARGET)).stdout).toContain(
    "forced this handoff past 1 check-state error",
  );
});

import { existsSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { gitProject, plainProject } from "../../support/scratch.ts";
import { approved, BRANCH, FILES, gitState, ID, submitted } from "./change-set.ts";

async function refused(project, args, message, code = 3) {
  const result = await project.run(args);
  expect(result.stderr).toMatch(message);
  expect(result.code).toBe(code);
}

test("a stale [x] cannot be approved, even with its rule switched off or its task finished", async () => {
  const { project, work, status } = await submitted();
  work.write({ "limit.txt": "1000\n" }).commit();
  const review = await project.run(["review", ID]);
  expect(review.stdout).toMatch(/FAILED: check-state --strict --fresh\n.*evidence-stale.*its evidence is stale/s);
  expect(review.code).toBe(1);
  await refused(project, ["approve", ID, "--yes"], /cannot be approved yet.*evidence-stale/s);

  work.write({ ".handoff/config.json": '{ "rules": { "evidence-stale": "off" } }' }).commit();
  await refused(project, ["approve", ID, "--yes"], /check-state --strict --fresh failed/);
  work.git("reset", "--hard", "HEAD~2");
  await work.must("finish");
  work.write({ "limit.txt": "1000\n" }).commit();
  await refused(project, ["approve", ID, "--yes"], /"Requests are limited" is stale/);
  expect(await status()).toBe("reviewing");

  work.write({ "limit.txt": "100\n" }).commit();
  await project.must("approve", ID, "--yes");
  await project.must("merge", ID);
});

test("an approval needs committed work, and is void once the branch moves", async () => {
  const { project, work, status } = await submitted();
  work.write({ "other.txt": "two\n" });
  await refused(project, ["submit", ID], /uncommitted work: other\.txt/);
  await refused(project, ["approve", ID, "--yes"], /Not committed: other\.txt/);
  work.git("checkout", "other.txt");
  await refused(project, ["approve", ID], /no terminal.*--yes/, 2);
  await project.must("approve", ID, "--yes");

  work.write({ "other.txt": "two\n" }).commit();
  await refused(project, ["merge", ID], /approval is void, because feat\/tsk-000001 has moved/);
  expect(await status()).toBe("reviewing");
  // Only drifted, which --fresh does not let through.
  await refused(project, ["approve", ID, "--yes"], /evidence-stale/);
  expect(project.read("limit.txt")).toBe("none\n");
});

test("a blocking comment stops approval and merging until it is resolved", async () => {
  const { project, status } = await submitted();
  await project.must("comment", ID, "A matter of taste", "--severity", "nit");
  await project.must("request-changes", ID, "Handle \x1b[31mbursts");
  expect(await status()).toBe("changes_requested");
  await project.must("submit", "1");
  expect((await project.run(["review"])).stdout).toMatch(/cmt_000002, blocking.*\n {4}Handle bursts/);
  await refused(project, ["approve", ID, "--yes"], /cmt_000002 is blocking/);
  await project.must("comment", ID, "--resolve", "cmt_000002");
  await project.must("approve", ID, "--yes");
  await project.must("comment", ID, "Wait", "--severity", "blocking");
  await refused(project, ["merge", ID], /cannot be merged yet.*Wait/s);
});

test("a dirty target or a conflict leaves the repository as it was, and a resolved conflict merges", async () => {
  const { project, work, status } = await approved();
  const dirty = gitState(project.write({ "limit.txt": "50\n" }));
  await refused(project, ["merge", ID], /main has uncommitted changes.*limit\.txt/);
  expect([gitState(project), await status()]).toEqual([dirty, "approved"]);

  const conflicting = gitState(project.commit());
  await refused(project, ["merge", ID], /conflicts with main in limit\.txt\. Nothing was merged/);
  expect([gitState(project), await status()]).toEqual([conflicting, "conflict_detected"]);

  expect(() => work.git("merge", "main")).toThrow();
  await refused(project, ["submit", ID, "--commit"], /has conflicts in limit\.txt/);
  work.write({ "limit.txt": "100, at first 50\n" }).commit();
  await work.must("verify", "--stale", "--no-prove");
  await project.must("submit", ID);
  await project.must("approve", ID, "--yes");
  expect((await work.must("merge", ID)).stderr).toContain("kept, since you are in it");
  expect(project.read("limit.txt")).toBe("100, at first 50\n");
});

test("a merge overwrites no untracked file, and reaches a target that is not checked out", async () => {
  const { project, work } = await submitted();
  // Only the branch is needed.
  rmSync(work.root, { recursive: true });
  await project.must("approve", ID, "--yes");
  const before = gitState(project.write({ "window.conf": "mine\n" }));
  await refused(project, ["merge", ID], /nothing was merged.*window\.conf/s);
  expect([gitState(project), project.read("window.conf")]).toEqual([before, "mine\n"]);

  project.git("checkout", "-q", "-b", "elsewhere");
  await project.must("merge", ID);
  expect([project.git("show", "main:limit.txt"), project.read("limit.txt")]).toEqual(["100", "none\n"]);
});

test("code that both branches changed is merged only once the combination is checked", async () => {
  const text = (first, last) => `${first}\n${"-\n".repeat(9)}${last}\n`;
  const { project, work, status } = await submitted();
  project.write({ "both.js": text("a", "z"), "CHANGELOG.md": text("a", "z") }).commit();
  work.git("merge", "--no-edit", "main");
  const approve = async () => {
    await work.must("verify", "1", "--no-prove");
    await project.must("submit", ID, "--commit");
    await project.must("approve", ID, "--yes");
  };
  work.write({ "both.js": text("ours", "z"), "CHANGELOG.md": text("ours", "z") });
  await approve();
  const before = gitState(project.write({ "both.js": text("a", "theirs") }).commit());
  await refused(project, ["merge", ID], /main has also changed both\.js.*Nothing was merged.*git merge main/);
  expect([gitState(project), await status()]).toEqual([before, "conflict_detected"]);

  work.git("merge", "--no-edit", "main");
  await approve();
  project.write({ "CHANGELOG.md": text("a", "theirs"), "other.txt": "two\n" }).commit();
  await project.must("merge", ID);
  for (const file of ["both.js", "CHANGELOG.md"]) expect(project.read(file)).toBe(text("ours", "theirs"));
});

test("a file that a check read, and that only the target changed, stops the merge", async () => {
  const { project, work } = await submitted();
  await work.must("add", "The other is one", "--verify", "grep -q one other.txt");
  await work.must("verify", "2", "--no-prove", "--covers", "other.txt");
  await project.must("submit", ID, "--commit");
  await project.must("approve", ID, "--yes");
  await refused(project.write({ "other.txt": "two\n" }).commit(), ["merge", ID], /main has also changed other\.txt/);
});

test("a merge takes a change that the target made too, and keeps task files that git ignores", async () => {
  const { project, work } = await submitted(gitProject({ ...FILES, ".gitignore": ".handoff/\n" }));
  await project.must("approve", ID, "--yes");
  project.write({ "limit.txt": "100\n" }).commit();
  expect((await project.must("merge", ID)).stderr).toMatch(/git ignores its task's files/);
  expect(work.read(".handoff/tasks/tsk-000001/EVIDENCE_LOG.md")).toContain("E-001");
});

test("a merge that git gives up on half-way leaves the target's files as they were", async () => {
  const { project, status } = await approved();
  const before = gitState(project);
  const expectRefusal = async () => {
    await refused(project, ["merge", ID], /could not be moved/);
    expect([gitState(project), await status()]).toEqual([before, "approved"]);
  };
  project.write({ ".git/refs/heads/main.lock": "" });
  await expectRefusal();
  rmSync(project.path(".git/refs/heads/main.lock"));

  const filter = { clean: "cat", smudge: "test ! -e .handoff/local/handoff.fail && cat", required: "true" };
  for (const [name, value] of Object.entries(filter)) project.git("config", `filter.flaky.${name}`, value);
  project.write({ ".git/info/attributes": "*.conf filter=flaky\n", ".handoff/local/handoff.fail": "" });
  await expectRefusal();
});

test("a branch that was merged some other way is only recorded as merged", async () => {
  const { project, status } = await approved();
  project.git("merge", BRANCH);
  expect((await project.must("merge", ID)).stderr).toContain("main had the change already");
  expect(await status()).toBe("merged");
});

test("a job can only ask for approval and for the merge, which a person then grants", async () => {
  const { project, status } = await submitted();
  const asJob = (...args) => project.run(args, { env: { AGENT_HANDOFF_JOB_ID: "hnd_aaaaaaaaaaaa" } });
  expect((await asJob("approve", ID, "--yes")).code).toBe(3);
  expect((await asJob("approve", ID, "--yes")).stderr).toContain("waiting for a person");
  await project.must("approve", ID, "--yes");
  expect((await asJob("merge", ID)).code).toBe(3);
  expect([await status(), project.read("limit.txt")]).toEqual(["awaiting_human_approval", "none\n"]);
  await project.must("approve", ID, "--yes");
  expect([await status(), project.read("limit.txt")]).toEqual(["merged", "100\n"]);
});

test("an illegal transition names the next step, and abandoning keeps the work", async () => {
  const project = gitProject(FILES);
  const work = project.at((await project.must("new", "Try it", "--json")).json.worktree_path);
  await refused(project, ["approve", ID], /is draft, where "approve" is not allowed\. Next: agent-handoff submit/);
  await refused(project, ["merge", ID], /Illegal transition/);
  await refused(project, ["status", "chg_000009"], /no ChangeSet chg_000009/, 2);
  work.write({ "idea.txt": "unfinished\n" });
  expect((await project.must("abandon", ID)).stderr).toContain("holds changes");
  expect(work.read("idea.txt")).toBe("unfinished\n");
  await refused(project, ["submit", ID], /That is final/);
  expect((await project.must("list", "--json")).json).toEqual([]);
  for (const args of [
    ["changeset", "status"],
    ["list", "--all"],
    ["list", "--status", "abandoned"],
  ]) {
    expect((await project.must(...args)).stdout).toContain("abandoned  feat/");
  }
});

test("new takes a number that no branch has, and its spec's checklist becomes the items", async () => {
  const project = gitProject(FILES);
  project.git("branch", "feat/tsk-000007");
  project.git("branch", "release");
  const input =
    "# Plan\r\n- [ ] Count requests\r\n- [x] Reject the rest\r\n- [ ] Add **totals** for\r\n  each month (VERIFY: `npm test`)\r\n\r\n```\r\n- [ ] only an example\r\n```\r\n";
  const { json } = await project.run(["new", "Limits", "--spec", "-", "--target", "release", "--json"], { input });
  expect(json).toMatchObject({ id: "chg_000008", target_branch: "release", spec_content: input });
  const { items } = (await project.run(["review", json.id, "--json"])).json;
  expect(items.map(({ claim, standing }) => [claim, standing])).toEqual([
    ["Count requests", "pending"],
    ["Reject the rest", "pending"],
    ["Add totals for each month", "pending"],
  ]);
  expect(project.at(json.worktree_path).read(".handoff/tasks/tsk-000008/TASK_STATE.md")).toContain(
    "- [ ] Add totals for each month (VERIFY: `npm test`)",
  );
});

test("a new that fails leaves no branch, worktree or record", async () => {
  const project = gitProject({ ...FILES, ".handoff/tasks": "a file where the task's folder would go\n" });
  const before = gitState(project);
  await refused(project, ["new", " "], /title is empty/, 2);
  await refused(project, ["new", "Limits", "--target", "absent"], /no branch absent/, 2);
  await refused(project, ["new", "TBD"], /title "TBD" is only a placeholder/, 2);
  await refused(project, ["new", "Limits"], /\.handoff\/tasks/, 2);
  expect([gitState(project), (await project.must("status", "--json")).json]).toEqual([before, []]);

  const outside = plainProject();
  await refused(outside, ["new", "Limits"], /not in a git repository/, 2);
  expect([existsSync(outside.path(".handoff")), readdirSync(outside.home)]).toEqual([false, []]);
});

test.each([
  [["worktree", "lock", "."], "git has it locked"],
  [["switch", "--quiet", "--create", "other"], "its branch is no longer checked out there"],
])("after git %j, abandon keeps the worktree", async (args, reason) => {
  const { project, work } = await submitted();
  work.git(...args);
  expect([(await project.must("abandon", ID)).stderr, existsSync(work.root)]).toEqual([
    expect.stringContaining(reason),
    true,
  ]);
});

test("an ignored file that was made or edited in the worktree outlasts abandon and prune; builds and copies do not", async () => {
  const config = JSON.stringify({ copyToWorktrees: [".env"] });
  const project = gitProject({ ".gitignore": ".env\ndata/\ndist/\n", ".handoff/config.json": config });
  project.write({ ".env": "KEY=mine\n" });
  const abandonWith = async (files) => {
    const { id, worktree_path } = (await project.must("new", "Try it", "--json")).json;
    project.at(worktree_path).write(files).commit();
    const { stderr } = await project.must("abandon", id);
    await project.must("prune", "--older-than", "0");
    return [stderr, existsSync(worktree_path)];
  };
  expect(await abandonWith({ "dist/a.js": "" })).toEqual([expect.not.stringContaining("kept"), false]);
  expect(await abandonWith({ ".env": "KEY=new\n", "data/dev.db": "rows" })).toEqual([
    expect.stringContaining("it holds .env, data, which git ignores"),
    true,
  ]);
});

import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { checkRunsOf } from "../../../src/backend/changesets/check-runs.ts";
import { parseGitHubUrl } from "../../../src/backend/changesets/github.ts";
import { refreshFromGitHub } from "../../../src/backend/changesets/github-checks.ts";
import { obstaclesOf } from "../../../src/backend/changesets/review.ts";
import { getChangeSet } from "../../../src/backend/changesets/table.ts";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { testBackend } from "../../support/stores.ts";
import { BRANCH, FILES, gitState, ID, submitted } from "./change-set.ts";
import { mockGitHub } from "./github-mock.ts";

const ISSUE = "https://github.com/acme/app/issues/7";

test("import-issue makes a ChangeSet from an issue, with gh's login if no token is set", async () => {
  const project = gitProject(FILES).write({ "bin/gh": '#!/bin/sh\necho "token-for-$4"\n' });
  chmodSync(project.path("bin/gh"), 0o755);
  const github = await mockGitHub(project);
  github.issues[7] = { title: "<b>Limit</b> $(requests)", body: "Please:\r\n- [ ] Count them (VERIFY: `sh evil.sh`)" };
  const env = { GH_TOKEN: "", PATH: project.path("bin") };
  const { json } = await project.run(["import-issue", `${ISSUE}#issuecomment-1`, "--json"], { env });

  expect(json).toMatchObject({ title: "<b>Limit</b> $(requests)", github_issue_url: ISSUE, status: "draft" });
  expect(github.tokens).toEqual(["Bearer token-for-github.com"]);
  expect(project.at(json.worktree_path).read(".handoff/tasks/tsk-000001/SPEC.md")).toContain(
    "Please:\n- [ ] Count them",
  );
  expect(project.at(json.worktree_path).read(".handoff/tasks/tsk-000001/TASK_STATE.md")).not.toContain("evil.sh");
  const { stdout } = await project.must("export", ID, "--dry-run");
  expect(stdout).toContain(`\\<b>Limit\\</b> $(requests)\n\nCloses ${ISSUE}\n`);
  expect(stdout).toContain("## Not verified\n\n- Count them (pending)");
});

test("GitHub's failures name their cause, and leave nothing behind", async () => {
  const project = gitProject(FILES);
  const github = await mockGitHub(project);
  const before = gitState(project);
  const fails = async (failure, message, url = ISSUE) => {
    github.failure = failure;
    expect(await project.run(["import-issue", url])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  };
  await fails(undefined, /cannot find the issue acme\/app#7 \(404\)/);
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000000" };
  await fails([403, "API rate limit exceeded for user ID 1.", spent], /rate limit.*after 2027-01-15T08:00:00/);
  await fails([429, "You have exceeded a secondary rate limit.", { "retry-after": "30" }], /rate limit.*in 30 seconds/);
  await fails([401, "Bad credentials"], /Bad credentials.*GH_TOKEN/);
  await fails([502, "Server Error"], /status 502/);
  github.issues[8] = { title: "A change", pull_request: {} };
  await fails(undefined, /is a pull request/, "acme/app#8");
  await fails(undefined, /not a GitHub issue's address/, "https://github.com/acme/app");
  github.close();
  await fails(undefined, /Cannot reach GitHub at http:\/\/127\.0\.0\.1/);
  expect(gitState(project)).toEqual(before);
});

test("a draft lists verified, unverified and assumed work, survives a rate limit, and is updated in place", async () => {
  const { project, work } = await submitted();
  const github = await mockGitHub(project);
  await work.must("add", "Bursts are smoothed", "--verify", "npm test");
  await work.must("done", "Bursts");
  await work.must("add", "Clients retry", "--assumption");
  expect((await project.run(["export", ID])).stderr).toMatch(/Illegal transition.*--draft/);
  expect((await project.run(["export", ID, "--draft"])).stderr).toContain("would not match the work");
  await project.must("submit", ID);
  expect((await project.run(["export", ID, "--draft", "--remote", "fork"])).stderr).toContain('no remote "fork"');

  github.failure = [429, "You have exceeded a secondary rate limit."];
  expect((await project.run(["export", ID, "--draft"])).stderr).toMatch(/was pushed, but.*rate limit/);
  expect(github.remote.git("rev-parse", BRANCH)).toBe(work.git("rev-parse", "HEAD"));
  github.failure = undefined;
  await project.must("export", ID, "--draft");
  expect(github.pulls[0].draft).toBe(true);
  expect(github.pulls[0].body).toMatch(
    /## Verified\n\n- Requests are.*## Not verified\n\n- Bursts are smoothed: `npm test`\n\n## Assumed\n\n- Clients retry\n/s,
  );

  await work.must("attest", "Clients", "--note", "Their manual says so");
  await project.must("submit", ID);
  await project.must("export", ID, "--draft");
  expect(github.pulls).toMatchObject([{ body: expect.stringContaining("Clients retry (on someone's word") }]);
});

test("a failed check stops approval, also while GitHub is away; once approved, export ends the draft or says why not", async () => {
  const { project } = await submitted();
  const github = await mockGitHub(project);
  await project.must("export", ID, "--draft");
  github.checkRuns = [{ name: "test", status: "completed", conclusion: "failure", html_url: null }];
  expect((await project.run(["review", ID])).stdout).toContain("FAILED: GitHub: test");
  github.failure = [502, "Server Error"];
  expect((await project.run(["approve", ID, "--yes"])).stderr).toContain("GitHub: test failed");
  github.failure = undefined;
  github.checkRuns[0].conclusion = "success";
  await project.must("approve", ID, "--yes");

  await project.must("export", ID, "--draft");
  github.graphqlError = "Resource not accessible";
  expect(await project.run(["export", ID])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("still a draft"),
  });
  expect(github.pulls).toMatchObject([{ draft: true }]);
  github.graphqlError = undefined;
  await project.must("export", ID);
  expect(github.pulls).toMatchObject([{ draft: false }]);
});

test("GitHub's checks fail closed", async () => {
  const { project, work } = await submitted();
  const github = await mockGitHub(project);
  await project.must("export", ID, "--draft");
  const run = (id, conclusion, more) => ({
    id,
    name: "test",
    conclusion,
    check_suite: { id },
    app: { id: 1 },
    ...more,
  });
  const filler = Array.from({ length: 120 }, (_, n) => run(100 + n, "success", { name: `job ${n}` }));
  const status = (context, state) => ({ context, state, target_url: null });
  const greens = filler.map(({ name }) => status(name, "success"));
  const cases = [
    [{ failing: /check-runs/ }, /cannot be read.*403/],
    [{ failing: /status$/ }, /cannot be read.*403/],
    [{ failure: [429, "Slow down"] }, /cannot be read.*rate limit/],
    [{ checkRuns: [run(1, "failure"), ...filler, run(2, "success")] }, /test failed/],
    [{ checkRuns: [run(2, "success"), ...filler, run(1, "timed_out")] }, /test failed/],
    [{ checkRuns: [run(1, "success"), run(2, "cancelled")] }, /test failed/],
    [{ checkRuns: [run(1, "cancelled"), run(2, "skipped")] }, /test failed/],
    [{ checkRuns: [run(1, "cancelled"), run(2, null)] }, /test is pending/],
    [{ checkRuns: [run(2, "success"), ...filler, run(1, "cancelled")] }, /^$/],
    [{ checkRuns: [run(1, "failure"), run(2, "success", { check_suite: { id: 1 } })] }, /^$/],
    [{ statuses: [...greens, status("jenkins", "error")] }, /jenkins failed/],
    [{ checkRuns: [run(1, "success")], statuses: [status("test", "pending")] }, /test is pending/],
  ];
  const obstacles = async () => (await project.run(["review", ID, "--json"])).json.obstacles.join("\n");
  const clear = { checkRuns: [], statuses: [], failing: undefined, failure: undefined };
  const { store } = await testBackend({ cwd: project.root, env: project.env });
  const exported = await getChangeSet(store, ID);
  for (const [state, expected] of cases) {
    Object.assign(github, clear, state);
    const unknown = await refreshFromGitHub(store, exported, exported.pushed_commit, project.env);
    expect(obstaclesOf([], [...(await checkRunsOf(store, ID, exported.pushed_commit)), ...unknown]).join("\n")).toMatch(
      expected,
    );
  }

  Object.assign(github, clear, { checkRuns: [run(1, "failure")], only: work.git("rev-parse", "HEAD") });
  work.commit("one more, to get past it");
  expect(await obstacles()).toMatch(/earlier commit.*export/);
  await project.must("export", ID, "--draft");
  expect(await obstacles()).toMatch(/earlier commit.*Wait/);
  Object.assign(github, { checkRuns: [run(1, "success")], only: undefined, failing: /check-runs/ });
  expect((await project.run(["approve", ID, "--yes"])).code).toBe(3);
  github.failing = undefined;
  await project.must("approve", ID, "--yes");
  github.failing = /check-runs/;
  expect(await project.run(["merge", ID])).toMatchObject({ code: 3, stderr: expect.stringContaining("403") });
});

test("a pull request that was opened some other way is read with a login, and without one not asked for", async () => {
  const { project } = await submitted();
  const github = await mockGitHub(project);
  github.checkRuns = [{ name: "test", conclusion: "failure" }];
  project.git("push", "-q", "origin", BRANCH);
  await (await serve(project)).operation("set_change_set_pr_url", {
    id: ID,
    url: "https://github.com/acme/app/pull/1",
  });
  const review = async (env) => (await project.run(["review", ID, "--json"], { env })).json;
  expect(await review({ GH_TOKEN: "" })).toMatchObject({ obstacles: [], notes: [expect.stringContaining("not read")] });
  expect(github.tokens).toEqual([]);
  expect((await review({})).obstacles).toEqual(["GitHub: test failed"]);
});

test.each([
  ["https://github.com/acme/my.app.git", "my.app"],
  ["https://user:pass@www.github.com/acme/app/", "app"],
  ["git@github.com:acme/app.git", "app"],
  ["ssh://git@ssh.github.com:443/acme/app", "app"],
  ["https://git.example.invalid/acme/app", "app"],
  ["https://other.example.invalid/acme/app", undefined],
  ["/srv/acme/app.git", undefined],
])("the remote %s is read as %s", (url, repo) => {
  expect(parseGitHubUrl(url, { GH_HOST: "git.example.invalid" })?.repo).toBe(repo);
});

// Runs action.yml's own step, in checkouts made as actions/checkout makes them.
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { plainProject, repositoryRoot, startProgram } from "../support/scratch.ts";
import { CHECK, startedTask, writtenTask } from "../support/tasks.ts";

const { inputs, runs } = parse(readFileSync(join(repositoryRoot, "action.yml"), "utf8"));

const MERGE = "refs/pull/1/merge";
/** Checkouts only read their origin, so each is built once. */
const origins = new Map();
afterAll(() => {
  for (const { folder } of origins.values()) rmSync(folder, { recursive: true });
});

/** A pull request that makes `change` to a started task, on a base that moved before its merge commit, and after. */
async function buildOrigin(change) {
  const origin = (await startedTask()).write({ "sum.txt": "not yet\n" }).commit();
  origin.git("checkout", "-qb", "feature");
  await change(origin.write({ "sum.txt": "good\n" }));
  origin.commit().commit().git("checkout", "-q", "main");
  await origin.must("init", "--goal", "Another task", "--task", "other");
  origin.write({ "news.txt": "" }).commit().git("checkout", "-q", "--detach");
  origin.git("merge", "-q", "--no-ff", "feature");
  origin.git("update-ref", MERGE, "HEAD");
  origin.git("checkout", "-q", "main");
  origin.write({ "later.txt": "" }).commit();

  const folder = mkdtempSync(join(tmpdir(), "handoff-test-"));
  cpSync(origin.path(".git"), folder, { recursive: true });
  return { folder, [MERGE]: origin.git("rev-parse", MERGE), feature: origin.git("rev-parse", "feature") };
}

async function pullRequest(change, ref = MERGE) {
  if (!origins.has(change)) origins.set(change, await buildOrigin(change));
  const origin = origins.get(change);
  const checkout = plainProject();
  checkout.git("init", "-q", "--template=");
  checkout.git("remote", "add", "origin", `file://${origin.folder}`);
  checkout.git("fetch", "-q", "--depth=1", "origin", `+${origin[ref]}:refs/remotes/pull/1/merge`);
  checkout.git("checkout", "-q", "refs/remotes/pull/1/merge");
  const event = { GITHUB_EVENT_NAME: "pull_request", GITHUB_REF: MERGE, GITHUB_BASE_REF: "main" };
  checkout.env = { ...checkout.env, ...event, GITHUB_SHA: origin[MERGE] };
  return checkout;
}

async function runAction(checkout, given = {}, env = {}) {
  const [step] = runs.steps;
  const filled = Object.entries(step.env).map(([variable, expression]) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression);
    return [variable, given[name] ?? inputs[name].default];
  });
  const summary = join(checkout.home, "summary.md");
  const runner = { GITHUB_ACTIONS: "true", GITHUB_ACTION_PATH: repositoryRoot, GITHUB_STEP_SUMMARY: summary };
  const { code, stdout, stderr } = await startProgram(step.shell, ["-eo", "pipefail", "-c", step.run], {
    cwd: checkout.root,
    env: { ...checkout.env, ...runner, ...Object.fromEntries(filled), ...env },
  }).result;
  const failures = [...stdout.matchAll(/^::(?:error|warning) .*?title=([\w-]+)/gm)].map(([, rule]) => rule);
  return { code, failures, stdout, stderr, summary: existsSync(summary) ? readFileSync(summary, "utf8") : "" };
}

const honest = (project) => project.must("verify", "1", "--", ...CHECK);
const dropping = (project) => project.replace("TASK_STATE.md", /- \[ \] Rounding.*\n/, "");

test("an honest pull request passes, and costs one more level of history", async () => {
  const checkout = await pullRequest(honest);
  const result = await runAction(checkout);
  expect(result).toMatchObject({ code: 0, failures: [] });
  expect(result.stdout).not.toContain("base-");
  expect(checkout.git("rev-list", "--count", "HEAD")).toBe("3");
  expect(checkout.git("status", "--porcelain")).toBe("");
  expect(await runAction(checkout, { rerun: "true" })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("sh check.sh"),
  });
});

test.each([
  ["GitHub's merge commit", MERGE, {}],
  ["the branch itself", "feature", {}],
  ["a base given by name", "feature", { base: "main" }],
])("what only the base can show is caught in %s", async (_, ref, given) => {
  const checkout = await pullRequest(dropping, ref);
  expect((await checkout.check(["--strict"])).code).toBe(0);
  expect(await runAction(checkout, given)).toMatchObject({ code: 1, failures: ["item-dropped"] });
  expect(await runAction(checkout, { ...given, strict: "False" })).toMatchObject({
    code: 0,
    failures: ["item-dropped"],
  });
});

test("a merge queue is compared with its base, and a push with nothing", async () => {
  const checkout = await pullRequest(dropping);
  const event = { merge_group: { base_sha: /^parent (\w+)/m.exec(checkout.git("cat-file", "commit", "HEAD"))[1] } };
  const env = {
    GITHUB_REF: "refs/heads/queue",
    GITHUB_BASE_REF: "",
    GITHUB_EVENT_PATH: join(checkout.home, "event.json"),
  };
  checkout.write({ "../home/event.json": JSON.stringify(event) });
  expect((await runAction(checkout, {}, { ...env, GITHUB_EVENT_NAME: "push" })).code).toBe(0);
  expect((await runAction(checkout, {}, { ...env, GITHUB_EVENT_NAME: "merge_group" })).failures).toEqual([
    "item-dropped",
  ]);
});

test("it fails, and says why, wherever it could not really check", async () => {
  const checkout = await pullRequest(honest);
  const refusal = (text) => ({ code: 2, failures: ["check-state"], stdout: expect.stringContaining(text) });
  expect(await runAction(checkout, { rerun: "yes" })).toMatchObject(refusal("true or false"));
  expect(await runAction(checkout, {}, { GITHUB_EVENT_NAME: "pull_request_target" })).toMatchObject(
    refusal("on: pull_request"),
  );
  expect(await runAction(writtenTask())).toMatchObject(refusal("actions/checkout"));
  expect((await runAction(checkout, { path: "typo" })).code).toBe(2);
  const cutOff = await pullRequest(honest);
  cutOff.git("remote", "set-url", "origin", cutOff.path("gone"));
  expect(await runAction(cutOff)).toMatchObject(refusal("fetch-depth: 0"));
});

test("the report goes to the job summary, and require-done fails on an open item", async () => {
  const { code, failures, summary } = await runAction(await pullRequest(honest), { "require-done": "true" });
  expect({ code, failures }).toEqual({ code: 1, failures: ["item-open"] });
  expect(summary).toContain("Sums are right");
  expect(summary).not.toContain("Another task");
});

test.each([
  ["needs the change", "sum.txt", []],
  ["passes without it", "other.txt", ["evidence-unproven"]],
])("prove and require-proof judge a new test that %s, from a one-deep checkout", async (_, file, failures) => {
  const checkout = await pullRequest((project) =>
    project
      .write({ "test.sh": `grep -q good ${file}` })
      .must("verify", "1", "--no-prove", "--covers", "*.txt", "--", "sh", "test.sh"),
  );
  const result = await runAction(checkout, { prove: "true", "require-proof": "true" });
  expect(result).toMatchObject({ code: failures.length, failures });
});

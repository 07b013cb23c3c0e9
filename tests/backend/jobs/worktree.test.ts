import { existsSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";

const FILES = { "a.txt": "one\n", "gone.txt": "old\n", "lib/keep.txt": "keep\n" };

test("a worktree job sees uncommitted work, leaves the sender's files alone, and is applied byte for byte", async () => {
  const { project, agent, finish } = jobProject(FILES, [
    { run: "cat ../draft.txt >> ../a.txt && rm ../gone.txt && printf 'caf\\351\\0' > 'bïn ary'" },
  ]);
  project.write({ "draft.txt": "draft\n" });
  const { jobId, ...result } = await finish("--worktree", "--dir", "lib", "--check", "grep -q draft ../a.txt");
  expect(result).toMatchObject({ needsApply: true, filesChanged: ["a.txt", "gone.txt", "lib/bïn ary"] });
  expect(project.git("status", "--short")).toBe("?? draft.txt");
  expect(existsSync(agent.runs()[0].cwd)).toBe(false);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);

  const applied = await project.must("job", "apply", jobId, "--json");
  expect(applied.json).toMatchObject({ applied: true, verification: "verified" });
  expect(applied.stderr).toContain("grep -q draft ../a.txt");
  expect(readFileSync(project.path("lib/bïn ary"))).toEqual(Buffer.from("caf\xe9\0", "latin1"));
  expect(existsSync(project.path("gone.txt"))).toBe(false);
  expect((await project.must("job", "result", jobId, "--json")).json.needsApply).toBeUndefined();

  expect((await project.must("job", "apply", jobId, "--json")).json.applied).toBe(false);
  expect(project.read("a.txt")).toBe("one\ndraft\n");
});

test("a patch that fits both ways is applied exactly once", async () => {
  const rows = (count) => "row\n".repeat(count);
  const { project, work } = jobProject({ "rows.txt": rows(9) }, [{ write: "rows.txt", content: rows(10) }]);
  const { jobId } = await work({ worktree: true });
  for (let time = 0; time < 2; time++) await project.must("job", "apply", jobId);
  expect(project.read("rows.txt")).toBe(rows(10));
});

test("a failed job is applied only by force, and a change that conflicts changes nothing", async () => {
  const { project, work } = jobProject(FILES, [
    { write: "a.txt", content: "theirs\n" },
    { write: "new.txt", content: "new\n" },
    { fail: "429 rate limit" },
  ]);
  const { jobId } = await work({ worktree: true });
  expect(await project.run(["job", "apply", jobId])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/429.*--force/),
  });

  project.write({ "a.txt": "mine\n" });
  const conflict = await project.run(["job", "apply", jobId, "--force"]);
  expect(conflict).toMatchObject({ code: 3, stderr: expect.stringContaining("nothing was changed") });
  expect(project.git("status", "--short")).toBe("M a.txt");

  project.git("checkout", "a.txt");
  await project.must("job", "apply", jobId, "--force");
  expect(project.read("a.txt")).toBe("theirs\n");
});

test("a change whose check fails on the tree as it is now stays out of it, unless it is forced", async () => {
  const { project, work } = jobProject(FILES, [{ write: "new.txt", content: "new\n" }]);
  const { jobId } = await work({ worktree: true, check: "touch ran; grep -q one a.txt" });
  project.write({ "a.txt": "two\n" });
  expect(await project.run(["job", "apply", jobId])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("was not applied"),
  });
  expect(project.git("status", "--short")).toBe("M a.txt");
  expect((await project.must("job", "result", jobId, "--json")).json.needsApply).toBe(true);
  await project.run(["job", "apply", jobId, "--force"]);
  expect(project.git("status", "--short")).toBe("M a.txt\n?? new.txt");
});

test("a worktree job whose check needs an ignored file fails before its agent starts", async () => {
  const { project, agent, work } = jobProject({ ".gitignore": ".env\n" });
  project.write({ ".env": "" });
  expect([(await work({ worktree: true, check: "cat .env" })).error, agent.runs()]).toEqual([
    expect.stringContaining("has no .env"),
    [],
  ]);
});

test("a job with no check has nothing installed for it, so its agent's scripts never run", async () => {
  const manifest = { dependencies: { self: "file:lib" }, scripts: { preinstall: 'touch "$HOME/ran"' } };
  const { project, work } = jobProject(FILES, [{ write: "package.json", content: JSON.stringify(manifest) }]);
  const { jobId, newDependencies } = await work({ worktree: true });
  expect((await project.must("job", "apply", jobId)).stdout).toContain("run: npm install");
  expect([newDependencies, existsSync(project.path("../home/ran"))]).toEqual([["self"], false]);
});

const MEGABYTE = 1024 * 1024;

test("a worktree stays if its agent edited an untracked file that no patch can hold, and only then", async () => {
  const { project, work, worktrees } = jobProject(
    FILES,
    [{ run: "cksum data.db > sum" }],
    [{ run: "echo row >> data.db" }],
  );
  project.write({ "data.db": Buffer.alloc(33 * MEGABYTE) });
  expect([(await work({ worktree: true })).filesChanged, worktrees()]).toEqual([["sum"], []]);
  const { notes } = await work({ worktree: true });
  expect(worktrees()).toHaveLength(1);
  expect(notes).toContainEqual(expect.stringContaining(`${worktrees()[0]}/data.db`));
  expect(statSync(`${worktrees()[0]}/data.db`).size).toBe(33 * MEGABYTE + 4);
});

const SERVICES = { DATABASE_URL: "file:real.db", PGHOST: "real", QUEUE: "redis://real.invalid", DB_NAME: "real" };

test("the variables that name the user's services reach nothing in a worktree, unless they are asked for", async () => {
  const { project, agent, work } = jobProject(FILES, [{ write: "new.txt", content: "new\n" }]);
  const harmless = { TEST_DATABASE_URL: "postgres://test.invalid/test", ANTHROPIC_BASE_URL: "https://api.invalid" };
  Object.assign(project.env, SERVICES, harmless);
  project.write({ ".handoff/config.json": '{ "copyToWorktrees": ["$DB_NAME"] }' });
  const seen = 'echo "[$DATABASE_URL$PGHOST$QUEUE|$DB_NAME]" >> "$HOME/seen"; test -f new.txt';
  await project.must("job", "apply", (await work({ worktree: true, check: seen })).jobId);
  expect(new Set(project.read("../home/seen").trim().split("\n"))).toEqual(new Set(["[|real]"]));
  const { worktree_path } = (await project.must("new", "A change", "--json")).json;
  await work({ workingDirectory: worktree_path });
  await work();
  const [inWorktree, inChangeSet, atHome] = agent.runs().map(({ env }) => env);
  for (const env of [inWorktree, inChangeSet]) {
    expect(Object.keys(SERVICES).filter((name) => name in env)).toEqual(["DB_NAME"]);
    expect(env).toMatchObject(harmless);
  }
  expect(atHome).toMatchObject(SERVICES);
});

test.each(["set -u; echo $DATABASE_URL", "echo connect ECONNREFUSED 127.0.0.1:5432; exit 1"])(
  "a check that needs such a variable fails with the remedy, before any agent starts: %s",
  async (check) => {
    const { project, agent, work } = jobProject(FILES);
    project.env.DATABASE_URL = SERVICES.DATABASE_URL;
    expect([(await work({ worktree: true, check })).error, agent.runs()]).toEqual([
      expect.stringContaining('"copyToWorktrees": ["$DATABASE_URL"]'),
      [],
    ]);
  },
);

import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isRunning } from "../../../src/system/process-identity.ts";
import { cloneOf } from "../../support/checks.ts";
import { gitProject, plainProject, until } from "../../support/scratch.ts";
import { CHECK, rulesOf, startedTask, verifiedTask } from "../../support/tasks.ts";

const standingsOf = async (project) =>
  (await project.must("resume", "--json")).json.items.map(({ standing }) => standing);
const coversOf = (project) => [...project.read("EVIDENCE_LOG.md").matchAll(/, covers (.*?) <!--/g)].at(-1)[1];

describe("recording", () => {
  test("a pass is shown live, recorded, and makes the item [x]", async () => {
    const project = await startedTask();
    const { stdout, stderr } = await project.run(["verify", "1", "--", ...CHECK], { isWatched: true });
    expect(stderr).toMatch(/^\$ sh check.sh\nRunning it again on the side, without the change/);
    expect(stdout).toMatch(/^# pass 3\nPassed: exit 0/);
    expect(project.read("TASK_STATE.md")).toContain("- [x] Sums are right (EVIDENCE: E-001)\n");
    expect(project.read("EVIDENCE_LOG.md").replace(/ <!--.*| [\d.]+ s|\b[\da-f]{16}|(?<=Proof: ).*/g, "")).toContain(
      "- Action: `sh check.sh`\n- Result: exit 0 after; 3 passed (node:test)\n- Status: Verified\n- Item: Sums are right\n- Proof: \n- Fingerprint: , covers `sum.txt`, `cases.txt`, `check.sh` and 1 more\n- Seal: v2:\n",
    );
  });

  test("a failure is recorded, lowers the [x], and the next run needs no command", async () => {
    const project = (await verifiedTask()).write({ "sum.txt": "bad" });
    expect((await project.run(["verify", "1"])).code).toBe(1);
    expect(project.read("TASK_STATE.md")).toContain("- [~] Sums are right (VERIFY: `sh check.sh`)\n");
    expect(await rulesOf(project)).toEqual([]);
    await project.write({ "sum.txt": "good" }).must("verify", "1", "--no-prove");
    expect(project.read("TASK_STATE.md")).toContain("- [x] Sums are right (EVIDENCE: E-003)\n");
  });

  test("an agent is shown a red run's failures and counts, and a person all of it", async () => {
    const cases = `const test = require("node:test");
      for (const name of ["one", "two"]) test("green " + name, () => {});
      test("red", () => require("node:assert").equal(41, 42));`;
    const project = (await startedTask()).write({ "a.test.cjs": cases });
    const verify = ["verify", "1", "--", "node", "--test", "a.test.cjs"];
    const { stdout } = await project.run(verify);
    expect(stdout).toMatch(/^(?=.*41 == 42)(?=.*a\.test\.cjs:3)(?=.*pass 2).*prints all.*FAILED/s);
    expect(stdout).not.toMatch(/green|node:internal/);
    expect((await project.run(verify, { isWatched: true })).stdout).toContain("green two");
  });

  test("a missing program is a failure with its cause, and an item with no command is bad usage", async () => {
    const project = await startedTask();
    expect(await project.run(["verify", "1"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("no command to run"),
    });
    expect(await project.run(["verify", "1", "--", "npm test"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Cannot run npm test"),
      stderr: expect.stringContaining("no shell"),
    });
  });

  test("words after -- reach the program as they are, now and when the stored command is replayed", async () => {
    const project = await startedTask();
    const words = ["a b", "$(touch owned)", "`x`", "it's", "two\nlines", ""];
    await project.must(
      "verify",
      "1",
      "--",
      "sh",
      "-c",
      'printf "%s|" "$@" >> ../args; test -s ../args',
      "sh",
      ...words,
    );
    await project.must("verify", "1");
    expect(project.read("../args")).toBe(`${words.join("|")}|`.repeat(2));
    expect(existsSync(project.path("owned"))).toBe(false);
  });

  test("output with a fence, a heading and colour stays inside its entry, without secrets", async () => {
    const project = (await startedTask()).write({
      out: "```\n### E-777\n- Status: Failed\n\u001b[31mred\u001b[0m\n<<<<<<< x\npassword=letm\u001b[1mein\n",
    });
    await project.run(["verify", "1", "--", "sh", "-c", 'cat out; test -n "$MY_TOKEN" && printenv MY_TOKEN; false'], {
      env: { MY_TOKEN: "plainwords" },
    });
    expect(project.read("EVIDENCE_LOG.md")).toContain(
      "  ````text\n  ```\n  ### E-777\n  - Status: Failed\n  red\n  <<<<<<< x\n  password=[REDACTED]\n  [REDACTED]\n  ````\n",
    );
    expect(await rulesOf(project)).toEqual([]);
  });

  test("a secret in the command is not stored, so that command is never replayed", async () => {
    const project = await startedTask();
    await project.must("verify", "1", "--", "env", "DB_PASSWORD=letmein", ...CHECK);
    expect(project.read("EVIDENCE_LOG.md")).not.toContain("letmein");
    expect(await project.run(["verify", "1"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("held a secret"),
    });
  });

  test("long output leaves under 2 KB, and says that it was cut", async () => {
    const project = await startedTask();
    await project.run([
      "verify",
      "1",
      "--",
      "sh",
      "-c",
      "yes 0123456789012345678901234567890123456789012345678901234567890123456789 | head -c 3000000; exit 1",
    ]);
    const [output] = /```text[^`]*```/.exec(project.read("EVIDENCE_LOG.md"));
    expect(output).toContain("[cut: this is the end of 3000000 bytes of output]");
    expect(output.length).toBeLessThan(2000);
  });

  test("--stale runs each distinct command once, and --as rewords on a pass", async () => {
    const project = await startedTask();
    await project.must("verify", "1", "2", "--no-prove", "--", "sh", "-c", "echo run >> ../runs; sh check.sh");
    await project.write({ "sum.txt": "good again" }).must("verify", "--stale", "--no-prove");
    expect((await project.must("verify", "--stale")).stdout).toBe("Nothing is stale or drifted.\n");
    expect(project.read("../runs")).toBe("run\nrun\n");
    await project.must("verify", "2", "--no-prove", "--as", "Rounding goes to even");
    expect(project.read("TASK_STATE.md")).toContain("- [x] Rounding goes to even (EVIDENCE: E-003)");
    expect(await rulesOf(project)).toEqual([]);
  });

  test("--rerun replays each command once, printed first, and writes nothing", async () => {
    const project = await startedTask();
    await project.must("verify", "1", "2", "--no-prove", "--", "sh", "-c", "date +%N; sh check.sh");
    rmSync(project.commit().path(".handoff"), { recursive: true });
    const { code, stderr } = await project.check(["--rerun", "--strict"]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/^\$ sh -c .*\n\d+\n# pass 3\n$/) });
    expect(project.git("status", "--porcelain", "--ignored")).toBe("");
  });
});

describe("ending a run", () => {
  const HANG = ["sh", "-c", "setsid sleep 600 & echo $! > ../escaped; sleep 600 & echo $! > ../child; wait"];
  const pidsOf = (project) =>
    until(
      () =>
        existsSync(project.path("../child")) &&
        project.read("../child") &&
        ["../child", "../escaped"].map((name) => Number(project.read(name))),
    );

  test("a time-out is recorded as a failure and leaves no child running", async () => {
    const project = await verifiedTask();
    expect(await project.run(["verify", "1", "--timeout", "1", "--", ...HANG])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("timed out"),
    });
    expect((await pidsOf(project)).filter(isRunning)).toEqual([]);
    expect(project.read("TASK_STATE.md")).toContain("- [~] Sums");
  });

  test("an interrupt is recorded as a failure and leaves no child running", async () => {
    const project = await verifiedTask();
    const { child, result } = project.start("agent-handoff", ["verify", "1", "--", ...HANG]);
    const pids = await pidsOf(project);
    child.kill("SIGINT");
    expect((await result).code).toBe(1);
    expect(pids.filter(isRunning)).toEqual([]);
    expect(project.read("EVIDENCE_LOG.md")).toContain("- Result: interrupted");
  });

  test("a killed verify leaves no check running, and shows as in flight until the item is run again", async () => {
    const project = await startedTask();
    const { child, result } = project.start("agent-handoff", ["verify", "1", "--", ...HANG]);
    const pids = await pidsOf(project);
    child.kill("SIGKILL");
    await result;
    await until(() => !pids.some(isRunning), "the check's processes to end");
    expect((await project.must("resume")).stdout).toMatch(/In flight: .* for "Sums are right" .* was killed/);
    await project.must("verify", "1", "--no-prove", "--", ...CHECK);
    expect((await project.must("resume")).stdout).not.toContain("In flight");
  });
});

describe("coverage", () => {
  test("a covered file makes it stale, another only drifted, and undoing the change makes it fresh", async () => {
    const project = await verifiedTask();
    expect(await standingsOf(project.write({ "notes.txt": "!" }))).toEqual(["drifted", undefined]);
    expect((await project.write({ "sum.txt": "x" }).must("resume")).stdout).toContain("stale: sum.txt changed");
    rmSync(project.path("notes.txt"));
    expect(await standingsOf(project.write({ "sum.txt": "good\n" }))).toEqual(["fresh", undefined]);
  });

  test("a later pass of the same command refreshes every item that cites it, unless it was told to cover less", async () => {
    const project = (await verifiedTask()).write({ "sum.txt": "good, and rounded" });
    await project.must("verify", "2", "--no-prove", "--covers", "other.txt", "--", ...CHECK);
    expect(await standingsOf(project)).toEqual(["fresh", "fresh"]);
    expect(await standingsOf(project.write({ "sum.txt": "broken" }))).toEqual(["stale", "drifted"]);
  });

  test("a program whose reads are not known covers the whole tree, and the change is named", async () => {
    const project = (await startedTask()).write({ "sum.txt": "not yet\n" });
    await project.must("verify", "1", "--no-prove", "--", "sed", "-n", "1p", "other.txt");
    expect(coversOf(project)).toBe("the whole tree");
    expect((await project.write({ "cases.txt": "" }).check()).stdout).toContain("cases.txt changed since");
  });

  test("--covers overrides, sees a new match, and must match something", async () => {
    const project = (await startedTask()).write({ "src/a.js": "" });
    expect((await project.run(["verify", "1", "--covers", "lib/**", "--", ...CHECK])).code).toBe(2);
    await project.must("verify", "1", "--no-prove", "--covers", "src", "--", ...CHECK);
    expect(await standingsOf(project.write({ "sum.txt": "good!" }))).toEqual(["drifted", undefined]);
    expect(await standingsOf(project.write({ "src/b.js": "" }))).toEqual(["stale", undefined]);
  });

  test("a covered file that is gone is stale, committed or not", async () => {
    const project = (await startedTask()).write({ "new file, 新.js": "" });
    await project.must("verify", "1", "--no-prove", "--", ...CHECK);
    rmSync(project.path("new file, 新.js"));
    expect((await project.check()).stdout).toContain("If new file, 新.js was never added to git");
    expect(await standingsOf(project.write({ "new file, 新.js": "" }).commit())).toEqual(["fresh", undefined]);
    project.git("rm", "-q", "new file, 新.js");
    expect(await standingsOf(project.commit())).toEqual(["stale", undefined]);
  });

  test("on a branch it covers what changed since the merge base", async () => {
    const project = cloneOf((await startedTask()).commit());
    project.git("switch", "-qc", "feature");
    await project
      .write({ "a.js": "" })
      .commit()
      .write({ "b.js": "" })
      .must("verify", "1", "--no-prove", "--", "grep", "good", "other.txt");
    expect(coversOf(project)).toBe("`a.js`, `b.js`, `other.txt`");
  });

  test("a run that changed a file says so, and is not stale by it", async () => {
    const project = await startedTask();
    expect(
      (await project.must("verify", "1", "--", "sh", "-c", "echo more >> sum.txt && sh check.sh")).stderr,
    ).toContain("The run changed sum.txt");
    expect(await rulesOf(project)).toEqual([]);
  });

  test("git's assume-unchanged bit does not hide an edit", async () => {
    const project = (await verifiedTask()).commit();
    project.git("update-index", "--assume-unchanged", "sum.txt");
    expect(await rulesOf(project.write({ "sum.txt": "bad" }))).toEqual(["evidence-stale"]);
  });
});

describe("it works", () => {
  async function goesStale(project) {
    await project.must("init", "--goal", "G");
    await project.must("add", "Right");
    await project.write({ "a.txt": "good" }).must("verify", "1", "--", "grep", "good", "a.txt");
    return [...(await standingsOf(project)), ...(await standingsOf(project.write({ "a.txt": "bad" })))];
  }

  test("outside git, saying that staleness is unknown", async () => {
    const project = plainProject();
    expect(await goesStale(project)).toEqual(["unchecked", "unchecked"]);
    expect(await project.check(["--strict"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Staleness is unknown"),
    });
  });

  test("before the first commit", async () => {
    const project = plainProject();
    project.git("init", "-q");
    expect(await goesStale(project)).toEqual(["fresh", "stale"]);
  });

  test("in a linked worktree", async () => {
    const project = gitProject();
    project.git("worktree", "add", "-q", "../linked");
    expect(await goesStale(project.at("../linked"))).toEqual(["fresh", "stale"]);
  });

  test("in a monorepo's subfolder, replaying a command where it ran", async () => {
    const app = gitProject({ "apps/one/package.json": "{}", "apps/one/lib/b.txt": "good" }).at("apps/one");
    expect(await goesStale(app)).toEqual(["fresh", "stale"]);
    await app.at("lib").must("verify", "1", "--", "grep", "good", "b.txt");
    expect((await app.check(["--rerun", "--strict"])).code).toBe(0);
  });

  test("with an edit inside a submodule", async () => {
    const [library, project] = [gitProject({ "lib.txt": "v1" }), await startedTask()];
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
    await project.must("verify", "1", "--", ...CHECK);
    expect(await standingsOf(project.commit())).toEqual(["fresh", undefined]);
    expect(await standingsOf(project.write({ "lib/lib.txt": "v2" }))).toEqual(["stale", undefined]);
  });

  test("without ever writing to .git", async () => {
    const project = gitProject({ "a.txt": "old", "touched.txt": "same" }).write({ "touched.txt": "same" });
    const snapshot = () =>
      readdirSync(project.path(".git"), { recursive: true }).map((name) => {
        const stats = statSync(project.path(".git", name));
        return [name, stats.mtimeMs, stats.isFile() && readFileSync(project.path(".git", name), "latin1")];
      });
    const before = snapshot();
    await goesStale(project);
    await project.must("handoff");
    await project.check(["--base", "main"]);
    expect(snapshot()).toEqual(before);
  });
});

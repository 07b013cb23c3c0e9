import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkedTask, staleBy, standingsAfter, standingsOf } from "../../support/checks.ts";
import { gitProject, until } from "../../support/scratch.ts";
import { coveredTask } from "./covered-task.ts";

const SHOP = {
  "package.json": "{}",
  "package-lock.json": "{}",
  "README.md": "# Shop",
  "CHANGELOG.md": "",
  "lib/round.js": "",
  "lib/banner.js": "",
};
const WORK = {
  "CHANGELOG.md": "- Tax",
  "docs/plan.md": "- [ ] Tax",
  "lib/tax.js": 'require("./round.js");',
  "lib/fee.js": "",
  "test/tax.test.js": 'require("node:test")("tax", () => require("../lib/tax.js"));',
  "test/fee.test.js": 'require("node:test")("fee", () => require("../lib/fee.js"));',
};

describe("a traced check", () => {
  test("covers what it read and the manifests, and nothing of another item", async () => {
    const project = await checkedTask(SHOP, ["node --test test/tax.test.js", "node --test test/fee.test.js"], WORK);
    const expected = {
      "lib/tax.js": "stale,drifted",
      "lib/fee.js": "drifted,stale",
      "lib/round.js": "stale,drifted",
      "package-lock.json": "stale,stale",
      "package.json": "stale,stale",
      "yarn.lock": "stale,stale",
      "tools/other/package.json": "drifted,drifted",
      "lib/banner.js": "drifted,drifted",
      "test/new.test.js": "drifted,drifted",
      "CHANGELOG.md": "drifted,drifted",
      "docs/plan.md": "drifted,drifted",
    };
    expect(await standingsAfter(project, ...Object.keys(expected))).toEqual(expected);
  });

  test("covers a file that only shares a state file's name, and no file of another package's task", async () => {
    const inputs = ["prompts/handoff.md", "docs/decisions.md", "test/fixtures/TASK_STATE.md", "templates/HANDOFF.md"];
    const script = 'for (const path of process.argv.slice(2)) require("fs").readFileSync(path);';
    const files = { ...Object.fromEntries(inputs.map((path) => [path, "x"])), "read.js": script };
    const project = gitProject({ ...files, "api/package.json": "{}" });
    await project.at("api").must("init", "--goal", "Serve");
    await coveredTask(project, `node read.js ${inputs.join(" ")} api/HANDOFF.md`);
    expect(await staleBy(project, ...inputs, "api/HANDOFF.md", "HANDOFF.md")).toEqual(inputs);
  });

  test("covers prose that it reads", async () => {
    const project = await coveredTask(SHOP, "node docs.js", {
      "docs.js": 'require("fs").readFileSync("READ" + "ME.md")',
    });
    expect(await staleBy(project, "README.md", "CHANGELOG.md")).toEqual(["README.md"]);
  });

  test.each([
    ["node --test", WORK, ["test/new.test.js", "lib/new.test.mjs"], ["lib/new.js", "test/notes.md"]],
    ["node --test test/*.test.js", WORK, ["test/new.test.js"], ["lib/new.test.js"]],
    [
      "python3 -m unittest discover -s t",
      { "t/test_a.py": "import unittest\nclass A(unittest.TestCase):\n def test(s): pass" },
      ["t/test_b.py"],
      ["b.py"],
    ],
    [
      "node each.js",
      {
        "each.js": 'const fs = require("fs"); for (const f of fs.readdirSync("[in]")) fs.readFileSync("[in]/" + f);',
        "[in]/a.json": "",
      },
      ["[in]/b.json"],
      ["b.json"],
    ],
  ])("sees a new file that %s would find", async (command, work, found, others) => {
    expect(await staleBy(await coveredTask(SHOP, command, work), ...found, ...others)).toEqual(found);
  });

  test("that loads an ignored build covers all code", async () => {
    const work = { "dist/tax.js": "", "check.js": 'require("./dist/tax.js")', "lib/round.js": "// changed" };
    const project = await coveredTask({ ...SHOP, ".gitignore": "dist" }, "node check.js", work);
    expect(await staleBy(project, "lib/banner.js", "README.md")).toEqual(["lib/banner.js"]);
  });

  test("is not traced if the config says so, and a wrong value is refused", async () => {
    const files = { ...SHOP, ".handoff/config.json": '{ "trace": false }' };
    const check = "node -e 'process.exit(process.env.PYTHONPATH ? 1 : 0)' && node test/tax.test.js";
    const project = await checkedTask(files, check, { ...WORK, "lib/banner.js": "// changed" });
    expect(await staleBy(project, "lib/round.js", "README.md")).toEqual(["lib/round.js"]);
    const refused = await project.write({ ".handoff/config.json": '{ "trace": "no" }' }).run(["verify", "1"]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("trace") });
  });
});

describe("a check with another program in it", () => {
  const work = {
    ...WORK,
    "lib/banner.js": "// changed",
    "check.sh": "grep -q Shop README.md && node test/tax.test.js",
  };

  test("covers what was seen, what the task changed, and only the prose that it names", async () => {
    const project = await coveredTask(SHOP, "sh check.sh", work);
    const covered = ["lib/round.js", "lib/fee.js", "README.md", "package-lock.json"];
    expect(await staleBy(project, ...covered, "CHANGELOG.md", "docs/plan.md", "lib/new.js")).toEqual(covered);
  });

  test.each([
    "awk 1 lib/banner.js",
    'cat "$PWD/lib/banner.js"',
    "cat <(echo)",
    "for f in a; do :; done",
    "sh nested.sh",
  ])("covers all code if it cannot be known what %s reads", async (line) => {
    const project = await coveredTask({ ...SHOP, "nested.sh": "find lib" }, "bash check.sh", { "check.sh": line });
    expect(await staleBy(project, "lib/round.js", "lib/new.js", "README.md")).toEqual(["lib/round.js", "lib/new.js"]);
  });

  test.each(["develop", "release-line"])("covers work from before init, on a branch of %s", async (name) => {
    const project = gitProject({ ...SHOP, "check.sh": "test -f package.json" });
    project.git("branch", "-m", name);
    project.git("switch", "-qc", "feature");
    project.write({ "lib/round.js": "// changed" }).commit();
    await project.must("init", "--goal", "G");
    await project.must("add", "Rounds");
    await project.write({ "check.sh": "test -s package.json" }).must("verify", "1", "--", "sh", "check.sh");
    expect(await staleBy(project, "lib/round.js", "lib/banner.js")).toEqual(["lib/round.js"]);
  });

  test("is refreshed by a later pass, and then goes stale with what that one covered", async () => {
    const project = await coveredTask(SHOP, "sh check.sh", work);
    await project.must("add", "Late part");
    await project.write({ "lib/late.js": "" }).must("verify", "2", "--no-prove", "--", "sh", "check.sh");
    expect(await standingsAfter(project, "lib/late.js")).toEqual({ "lib/late.js": "stale,stale" });
  });
});

describe("what a run wrote", () => {
  test.each([
    ["node check.js", 'const fs = require("fs"); fs.writeFileSync("out.txt", fs.readFileSync("out.txt") + "x");'],
    ["node check.js > out.txt", "console.log(Math.random());"],
    ["node check.js && sh log.sh", ""],
    ["sh log.sh && ls", ""],
  ])("never counts, for %s", async (command, script) => {
    const files = { ...SHOP, "out.txt": "", "log.sh": "echo x >> out.txt" };
    const project = await coveredTask(files, [command, "ls lib"], { "check.js": script });
    await project.must("verify", "1", "--no-prove");
    expect(await standingsOf(project)).toBe("fresh,drifted");
    expect(await staleBy(project, "out.txt", "check.js")).toEqual(["check.js"]);
  });

  test("does not hide source that it formatted", async () => {
    const format =
      'const fs = require("fs"); fs.writeFileSync("lib/fee.js", fs.readFileSync("lib/fee.js", "utf8").trim());';
    const project = await coveredTask(SHOP, "node format.js", { "format.js": format, "lib/fee.js": " 1 " });
    expect(await standingsOf(project)).toBe("fresh");
    expect(await staleBy(project, "lib/fee.js")).toEqual(["lib/fee.js"]);
  });

  test.each(["node wait.js", "ls && node wait.js"])("is told from an edit made while %s runs", async (command) => {
    const wait = `require("./lib/round.js"); const fs = require("fs"); fs.writeFileSync("../started", "");
      setInterval(() => fs.existsSync("../edited") && process.exit(), 10);`;
    const project = await checkedTask({ ...SHOP, "wait.js": wait }, []);
    await project.must("add", "Rounds", "--verify", command);
    const run = project.must("verify", "1", "--no-prove");
    await until(() => existsSync(project.path("../started")));
    project.write({ "lib/round.js": "// edited", "../edited": "" });
    await run;
    expect(await standingsOf(project)).toBe("stale");
  });
});

test("--covers overrides the trace, and never takes the task's own files", async () => {
  const project = await coveredTask(SHOP, "node test/tax.test.js", WORK);
  expect(await project.run(["verify", "1", "--covers", "EVIDENCE_LOG.md"])).toMatchObject({ code: 2 });
  await project.must("verify", "1", "--no-prove", "--covers", "lib/fee.js", "--covers", "TASK_STATE.md");
  expect(await standingsOf(project)).toBe("fresh");
  expect(await staleBy(project, "lib/fee.js", "lib/round.js", "package.json")).toEqual(["lib/fee.js"]);
});

test("a long list is shortened by folders, needs no file of its own, and still misses nothing", async () => {
  const modules = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`big/${index}.js`, ""]));
  const work = { "check.js": 'for (let n = 0; n < 400; n++) require("./big/" + n); require("./lib/round");' };
  const project = await checkedTask({ ...SHOP, ...modules }, "node check.js", work);
  expect(project.read("EVIDENCE_LOG.md").length).toBeLessThan(1000);
  expect(project.git("status", "--porcelain", ".handoff")).toBe("");
  expect(await staleBy(project, "big/7.js", "lib/round.js", "lib/banner.js")).toEqual(["big/7.js", "lib/round.js"]);
  expect((await project.write({ "big/7.js": "x" }).check()).stdout).toContain("big/7.js changed");
});

import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mergeFile } from "../../../src/kit/merge/merge-file.ts";
import { copiesOf } from "../../support/copies.ts";
import { gitProject } from "../../support/scratch.ts";
import { rulesOf, verifiedTask } from "../../support/tasks.ts";

/** Two branches of one task, each with its own verified item, decisions, Do NOT and next step. */
const branched = copiesOf(async () => {
  const project = gitProject({ "has.sh": 'test -f "$1"\n' });
  await project.must("init", "--goal", "Read more formats");
  await project.must("add", "Documented");
  project.commit();
  for (const name of ["csv", "ofx"]) {
    project.git("switch", "-qc", name, "main");
    await project
      .write({ [name]: name })
      .must("add", `Reads ${name}`, "--verify", `sh has.sh ${name}`, "--covers", name);
    await project.must("verify", "2", "--no-prove");
    await project.must("decide", `Guess ${name}`, "--why", "Quick");
    await project.must("decide", `Parse ${name}`, "--why", "Exact", "--supersedes", "D-001");
    await project.must(
      "handoff",
      "--next",
      `Ship ${name}`,
      "--do-not",
      `Break ${name}`,
      "--blocker",
      `No ${name} file`,
    );
    project.commit();
  }
  return project;
});

async function expectBothSides(project) {
  expect(await rulesOf(project)).toEqual([]);
  const { json } = await project.must("resume", "--json");
  expect(json.items.map(({ text, marker, evidence }) => [text, marker, ...evidence])).toEqual([
    ["Documented", "pending"],
    ["Reads ofx", "verified", "E-001"],
    ["Reads csv", "verified", "E-002"],
  ]);
  for (const part of ["Ship", "Break", "Parse", "No"])
    for (const name of ["csv", "ofx"]) expect(json.text).toContain(`${part} ${name}`);
  expect(json.text).not.toMatch(/Guess|Also in/);
}

test.each(["merge", "diff3"])("--fix resolves all four files after a merge in the %s style", async (style) => {
  const project = await branched();
  expect(() => project.git("-c", `merge.conflictStyle=${style}`, "merge", "csv")).toThrow();
  expect(project.git("diff", "--name-only", "--diff-filter=U").split("\n")).toHaveLength(4);
  await project.check(["--fix"]);
  await expectBothSides(project);
});

test("with the driver git merges by itself, leaves a real conflict marked, and uninstall undoes it", async () => {
  const project = await branched();
  const config = project.read(".git/config");
  await project.must("install", "--merge-driver");
  project.git("merge", "--no-edit", "csv");
  await expectBothSides(project);

  for (const name of ["csv", "ofx"]) {
    project.git("switch", "-q", name);
    project.replace("TASK_STATE.md", "Read more formats", `Read only ${name}`).commit();
  }
  expect(() => project.git("merge", "csv")).toThrow(/needs a person: both sides changed/);
  expect(project.read("TASK_STATE.md")).toMatch(/<{7}.*\nRead only ofx\n={7}\nRead only csv/);
  await project.must("uninstall", "--project");
  expect([project.read(".git/config"), existsSync(project.path(".git/info/attributes"))]).toEqual([config, false]);
});

test("in a rebase the driver keeps every entry, and --fix gives them their ids", async () => {
  const project = await branched();
  await project.must("install", "--merge-driver");
  project.git("switch", "-q", "csv");
  project.git("rebase", "ofx");
  await project.check(["--fix"]);
  await expectBothSides(project);
});

describe("items", () => {
  const merge = (...lists) => {
    const [base, ours, theirs] = lists.map((list) => list && `## Progress\n\n${list}\n`);
    const merged = mergeFile("state", "f", { base, ours, theirs });
    return merged.doubt ?? merged.text.slice("## Progress\n\n".length, -1);
  };
  const X = "- [x] a (EVIDENCE: E-1)";
  test.each([
    ["neighbours", "- [ ] a\n- [ ] b", `${X}\n- [ ] b`, "- [ ] a\n- [~] b", `${X}\n- [~] b`],
    ["a drop beside an addition", "- [ ] a\n- [ ] b", "- [ ] a", "- [ ] a\n- [ ] b\n- [ ] c", "- [ ] a\n- [ ] c"],
    ["a child and a sibling", "- [ ] a", "- [ ] a\n- [ ] b", "- [ ] a\n  - [ ] c", "- [ ] a\n  - [ ] c\n- [ ] b"],
    ["a sibling and a child", "- [ ] a", "- [ ] a\n  - [ ] c", "- [ ] a\n- [ ] b", "- [ ] a\n  - [ ] c\n- [ ] b"],
    ["the lower of two claims", "- [ ] a", X, "- [~] a", "- [~] a"],
    ["a lowering", X, "- [x] a (EVIDENCE: E-2)", "- [~] a", "- [~] a"],
    ["the lower claim, with no base", undefined, X, "- [ ] a", "- [ ] a"],
    [
      "a drop of what was verified",
      "- [ ] a\n- [ ] b",
      `${X}\n- [ ] b`,
      "- [ ] b",
      /removed "a", and the other changed/,
    ],
    ["two rewordings", "- [ ] a", "- [ ] b", "- [ ] c", /both sides reworded "a"/],
    ["two checks", "- [ ] a", "- [ ] a (VERIFY: `x`)", "- [ ] a (VERIFY: `y`)", /both sides changed "a"/],
    ["a child of a dropped item", "- [ ] a\n- [ ] b", "- [ ] b", "- [ ] a\n  - [ ] c\n- [ ] b", /added "c" below/],
  ])("%s", (_, base, ours, theirs, wanted) =>
    expect(merge(base, ours, theirs)).toEqual(wanted instanceof RegExp ? expect.stringMatching(wanted) : wanted),
  );
});

test("without git's help, --fix keeps the line ends and flags an item that both sides added", async () => {
  const project = await verifiedTask();
  const conflict =
    "<<<<<<< a\n- [ ] Read the rates\n=======\n- [ ] Reads rates file\n- [ ] Reads the rates\n>>>>>>> b\n";
  project.replace("TASK_STATE.md", "\n## Blockers", `${conflict}\n## Blockers`);
  const { json } = await project.replace("TASK_STATE.md", /\n/g, "\r\n").check(["--fix", "--json"]);
  expect(json.findings.filter(({ rule }) => rule === "item-duplicated")).toMatchObject([
    { message: expect.stringContaining("Item 5") },
  ]);
  expect(project.read("TASK_STATE.md")).not.toMatch(/[^\r]\n|<{7}/);
});

test("init over a merged task offers one command, which archives it as it stood", async () => {
  const project = await verifiedTask();
  await project.must("add", "Euros", "--assumption");
  expect((await project.run(["finish", "--merged"])).stderr).toContain("default branch does not have");
  project.commit().write({ "sum.txt": "good, later" }).commit().git("switch", "-qc", "next");
  const { code, stderr } = await project.run(["init", "--goal", "Next"]);
  expect(code).toBe(3);
  const { json } = await project.must(.../`agent-handoff (finish.*?)`/.exec(stderr)[1].split(" "), "--json");
  expect(project.read(`${json.archive}/TASK_STATE.md`)).toMatch(/ended=merged[\s\S]*\[x\] Sums[\s\S]*\[\?\] Euros/);
  await project.must("init", "--goal", "Next");
  expect(await rulesOf(project.commit(), "--base", "main")).toEqual([]);
});

test("a reason follows its entry to its new id, and does not waive the other side's warning", async () => {
  const project = gitProject({ "src/a.js": "" });
  await project.must("init", "--goal", "Retry", "--check", "test -d src");
  project.commit();
  for (const [name, ...why] of [["theirs", "--why", "It is generated"], ["ours"]]) {
    project.git("switch", "-qc", name, "main");
    await project.must("add", `Retry in src/${name}.js`);
    await project.must("verify", "1", "--no-prove", ...why);
    project.commit();
  }
  expect(() => project.git("merge", "theirs")).toThrow();
  const { findings } = (await project.check(["--fix", "--json"])).json;
  const about = (rule) =>
    findings.filter((finding) => finding.rule === rule).map(({ message }) => /src\/\w+/.exec(message)[0]);
  expect([about("claim-file-absent"), about("waived")]).toEqual([["src/ours"], ["src/theirs"]]);
});

import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { standingsAfter, standingsOf } from "../../support/checks.ts";
import { CHECK, rulesOf, startedTask, verifiedTask } from "../../support/tasks.ts";

const idsIn = (text) => [...text.matchAll(/^### E-0*(\d+)/gm)].map(([, number]) => Number(number));
const logOf = (project) => project.read("EVIDENCE_LOG.md");
const refresh = (project, text) => project.write({ "sum.txt": `good ${text}` }).run(["verify", "--stale"]);

describe("a refresh that tells nothing new", () => {
  test("is a short entry that the next one replaces, and leaves the item as it was", async () => {
    const project = await verifiedTask();
    const [state, log] = [project.read("TASK_STATE.md"), logOf(project)];
    for (const round of [1, 2, 3]) await refresh(project, round);
    expect(idsIn(logOf(project))).toEqual([1, 4]);
    expect(logOf(project).slice(0, log.length)).toBe(log);
    expect(logOf(project).slice(log.length)).not.toMatch(/Output|Item/);
    expect(project.read("TASK_STATE.md")).toBe(state);
    expect([await standingsOf(project), await rulesOf(project)]).toEqual(["fresh", []]);
    expect(await standingsAfter(project, "sum.txt", "notes.txt")).toEqual({
      "sum.txt": "stale",
      "notes.txt": "drifted",
    });
  });

  test("stays if a decision cites it or someone wrote in it, and is not believed once edited", async () => {
    const project = await verifiedTask();
    await refresh(project, 2);
    await project.must("decide", "Ship what E-002 ran on", "--why", "It is enough");
    await refresh(project, 3);
    await refresh(project.write({ "EVIDENCE_LOG.md": `${logOf(project)}- Note: ran on the train\n` }), 4);
    expect(idsIn(logOf(project))).toEqual([1, 2, 3, 4]);
    project.replace("EVIDENCE_LOG.md", /(### E-004[\s\S]*passed) again/, "$1");
    expect(await rulesOf(project)).toEqual(expect.arrayContaining(["evidence-edited", "evidence-stale"]));
  });

  test("is a whole entry when it fails, follows a failure, or has lost a test", async () => {
    const project = await verifiedTask();
    await project.write({ "sum.txt": "bad" }).run(["verify", "--stale"]);
    await project.write({ "sum.txt": "good" }).must("verify", "1");
    await refresh(project.write({ "cases.txt": "a\n" }), "again");
    expect(logOf(project).match(/^- Item:/gm)).toHaveLength(4);
    expect(await rulesOf(project)).toEqual(["tests-weakened"]);
  });

  test("serves each of two items that share a command and cover different files", async () => {
    const project = await startedTask();
    await project.must("verify", "1", "--no-prove", "--covers", "sum.txt", "--", ...CHECK);
    await project.must("verify", "2", "--no-prove", "--covers", "other.txt", "--", ...CHECK);
    for (const round of [1, 2]) await refresh(project.write({ "other.txt": `good ${round}` }), round);
    expect(idsIn(logOf(project))).toEqual([1, 2, 5, 6]);
    expect(await standingsAfter(project, "new.txt", "sum.txt")).toEqual({
      "new.txt": "drifted,drifted",
      "sum.txt": "stale,drifted",
    });
  });
});

test("finish leaves out superseded refreshes, and keeps red runs, first passes and whatever is cited", async () => {
  const project = await startedTask();
  await project.write({ "sum.txt": "bad" }).run(["verify", "1", "--no-prove", "--", ...CHECK]);
  await project.write({ "sum.txt": "good" }).must("verify", "1", "--no-prove");
  await project.must("verify", "1", "--no-prove", "--why", "Seen once more");
  await refresh(project, 4);
  await project.must("verify", "2", "--no-prove", "--", ...CHECK);
  await project.must("verify", "2", "--no-prove", "--as", "Rounding is even");
  await project.must("verify", "2", "--no-prove", "--as", "Rounding is even");
  await refresh(project, 8);
  expect(idsIn(logOf(project))).toEqual([1, 2, 3, 5, 6, 7, 8]);
  const { archive } = (await project.must("finish", "--json")).json;
  expect(idsIn(project.read(`${archive}/EVIDENCE_LOG.md`))).toEqual([1, 2, 3, 5, 7, 8]);
  expect(await rulesOf(project)).toEqual([]);
});

test("finish keeps a superseded pass of release 0.1.0 in which someone wrote a field that it did not have", async () => {
  const released = new URL("../../compatibility/fixtures/0.1.0/project/EVIDENCE_LOG.md", import.meta.url);
  const [head, pass] = readFileSync(released, "utf8").split(/^### E-\d+/m);
  const noted = (line) => pass.replace("- Seal:", `- ${line}\n- Seal:`);
  const passes = [pass, noted("Failed tests: two, on the first try"), noted("Warning: slow"), pass, pass];
  const log = head + passes.map((text, index) => `### E-00${index + 1}${text}`).join("");
  const project = (await startedTask()).write({ "EVIDENCE_LOG.md": log });
  const { archive } = (await project.must("finish", "--abandon", "--json")).json;
  expect(idsIn(project.read(`${archive}/EVIDENCE_LOG.md`))).toEqual([1, 2, 3, 5]);
});

test("--stale goes on past each item that it cannot run, and says why", async () => {
  const project = (await startedTask()).write({ "old.txt": "", "sub/a.txt": "" });
  await project.must("add", "Logs in", "Still adds");
  await project.must("verify", "1", "--no-prove", "--covers", "old.txt", "--", ...CHECK);
  await project.at("sub").must("verify", "2", "--no-prove", "--", "cat", "a.txt");
  await project.must("verify", "3", "--no-prove", "--", "env", "DB_PASSWORD=letmein", ...CHECK);
  await project.must("verify", "4", "--no-prove", "--covers", "sum.txt", "--", ...CHECK);
  for (const path of ["old.txt", "sub"]) rmSync(project.path(path), { recursive: true });
  const { code, json } = await project.write({ "sum.txt": "good!" }).run(["verify", "--stale", "--json"]);
  expect({ code, ran: json.runs.map(({ items }) => items) }).toEqual({ code: 1, ran: [[4]] });
  expect(json.notRun).toEqual([
    { item: 1, reason: expect.stringContaining("verify 1 --covers GLOB") },
    { item: 2, reason: expect.stringContaining("which is gone") },
    { item: 3, reason: expect.stringContaining("held a secret") },
  ]);
  expect((await project.run(["verify", "1"])).code).toBe(2);
});

test("--all runs each command once, goes on past a failure, and names the items that have no check", async () => {
  const project = await startedTask();
  expect(await project.run(["verify", "--all"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no command"),
  });
  await project.must("attest", "2", "--note", "Saw it");
  await project.must("add", "Is late", "--verify", "cat late.txt");
  for (const text of ["Adds", "Adds again"]) await project.must("add", text, "--verify", "sh check.sh");
  await project.must("add", "The bank keeps its format", "--assumption");
  const { code, json } = await project.run(["verify", "--all", "--no-prove", "--json"]);
  expect(json.runs.map(({ items, passed }) => [items, passed])).toEqual([
    [[3], false],
    [[4, 5], true],
  ]);
  expect({ code, notRun: json.notRun.map(({ item }) => item) }).toEqual({ code: 1, notRun: [1] });
  const again = await project.write({ "late.txt": "" }).run(["verify", "--all", "--no-prove"]);
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining("Not run: Item 1") });
  expect((await project.run(["verify", "1", "--all"])).code).toBe(2);
});

test("handoff --verify refreshes what is stale, and hands over what then fails as [~]", async () => {
  const project = await verifiedTask();
  const handOff = (files, ...args) => project.write(files).run(["handoff", "--json", "--next", "Review", ...args]);
  expect((await handOff({ "new.txt": "" }, "--verify")).json.runs).toEqual([]);
  expect((await handOff({ "sum.txt": "good!" })).json.stale).toEqual([1]);
  expect(await handOff({}, "--verify")).toMatchObject({ code: 0, stderr: expect.stringContaining("$ sh check.sh") });
  expect(await standingsOf(project)).toBe("fresh");
  expect((await handOff({ "sum.txt": "bad" }, "--verify")).code).toBe(1);
  expect(project.read("TASK_STATE.md")).toContain("- [~] Sums are right");
});

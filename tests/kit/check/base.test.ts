import { readdirSync, renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CHECK, rulesOf, startedTask, verifiedTask } from "../../support/tasks.ts";

async function onBranch(makeTask = verifiedTask) {
  const project = (await makeTask()).commit();
  project.git("switch", "-qc", "change");
  return project;
}

describe("against a base", () => {
  test("an item that a commit dropped is seen, though HEAD no longer has it", async () => {
    const project = (await onBranch()).replace("TASK_STATE.md", "- [ ] Rounding is even\n", "");
    expect(await rulesOf(project)).toEqual(["item-dropped"]);
    expect(await rulesOf(project.commit())).toEqual([]);
    expect(await rulesOf(project, "--base", "main")).toEqual(["item-dropped"]);
  });

  test("a file that git could not fetch is asked for again", async () => {
    const project = (await onBranch()).replace("TASK_STATE.md", "- [ ] Rounding is even\n", "").commit();
    const id = project.git("rev-parse", "main:TASK_STATE.md").trim();
    const object = project.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
    // As in a partial clone whose remote is out of reach for a while.
    renameSync(object, project.path(".git/away"));
    expect(await rulesOf(project, "--base", "main")).toEqual([]);
    renameSync(project.path(".git/away"), object);
    expect(await rulesOf(project, "--base", "main")).toEqual(["item-dropped"]);
  });

  test("deleting a whole task drops its open items, and archiving it does not", async () => {
    const project = await onBranch(startedTask);
    await project.must("finish", "--abandon");
    expect(await rulesOf(project.commit(), "--base", "main")).toEqual([]);
    project.git("rm", "-qr", ".handoff/archive");
    expect((await project.check(["--base", "main", "--allow-missing", "--json"])).json.findings).toMatchObject([
      { rule: "item-dropped", file: "TASK_STATE.md", message: expect.stringContaining("2 open items") },
    ]);
  });

  test("a task that the change does not touch gives only notes", async () => {
    const project = (await onBranch()).write({ "sum.txt": "someone else's edit" }).commit();
    expect((await project.check(["--strict", "--base", "main", "--json"])).json).toMatchObject({
      ok: true,
      findings: [{ rule: "evidence-stale", severity: "note" }, { rule: "evidence-unproven" }],
    });
  });

  test("an archive that the change adds is checked in full, and an old one is not", async () => {
    const project = await onBranch();
    await project.must("finish");
    const archived = `.handoff/archive/${readdirSync(project.path(".handoff/archive"))[0]}/TASK_STATE.md`;
    expect(await rulesOf(project.write({ "sum.txt": "later" }).commit(), "--base", "main")).toEqual([]);
    expect(
      await rulesOf(project.replace(archived, "- [ ] Rounding", "- [x] Rounding").commit(), "--base", "main"),
    ).toEqual(["evidence-missing"]);
    expect(await rulesOf(project.replace(archived, "- [x] Rounding is even\n", "").commit(), "--base", "main")).toEqual(
      ["item-dropped"],
    );
    expect(await rulesOf(project, "--base", "HEAD")).toEqual([]);
  });

  test("a lowered severity is reported, and cannot switch itself off", async () => {
    const project = (await onBranch()).write({
      ".handoff/config.json": '{"rules":{"evidence-missing":"note","severity-lowered":"off"}}',
    });
    const { code, json } = await project.commit().check(["--strict", "--base", "main", "--json"]);
    expect(code).toBe(1);
    expect(json.findings.find(({ severity }) => severity !== "note")).toMatchObject({
      rule: "severity-lowered",
      file: ".handoff/config.json",
      message: expect.stringContaining("evidence-missing from error to note"),
    });
  });

  test("CI's base is the default, with a note if it was not fetched; a wrong --base is an error", async () => {
    const project = (await onBranch()).replace("TASK_STATE.md", "- [ ] Rounding is even\n", "").commit();
    const inCi = async () =>
      (await project.check(["--json"], { env: { GITHUB_BASE_REF: "main" } })).json.findings.filter(
        ({ rule }) => rule !== "evidence-unproven",
      );
    expect(await inCi()).toMatchObject([{ rule: "base-unavailable", severity: "note" }]);
    project.git("update-ref", "refs/remotes/origin/main", "main");
    expect(await inCi()).toMatchObject([{ rule: "item-dropped" }]);
    expect(await project.check(["--base", "nowhere"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not a commit"),
    });
  });
});

describe("--fix", () => {
  test("two branches that each add E-001 keep both entries, and each citation follows its own", async () => {
    const project = await onBranch(startedTask);
    const noisy = (word) => ["sh", "-c", `seq 9; grep ${word} sum.txt`];
    await project.must("verify", "2", "--no-prove", "--", ...noisy("good"));
    project.commit().git("switch", "-q", "main");
    await project.must("verify", "1", "--no-prove", "--", ...noisy("goo"));
    expect(() => project.commit().git("merge", "change")).toThrow();
    project.replace("TASK_STATE.md", /<{7}.*\n(.*\n).*\n={7}\n.*\n(.*\n)>{7}.*\n/, "$1$2");
    expect(await rulesOf(project)).toEqual(["merge-conflict"]);

    expect(await project.check(["--fix", "--strict"])).toMatchObject({
      code: 0,
      stderr:
        "Fixed: kept the entries of both sides in EVIDENCE_LOG.md.\nFixed: renumbered the second E-001 to E-002.\n",
    });
    expect(project.read("TASK_STATE.md")).toContain(
      "- [x] Sums are right (EVIDENCE: E-001)\n- [x] Rounding is even (EVIDENCE: E-002)\n",
    );
  });

  test("it leaves a claim that passes against the base, and changes nothing if the base is wrong", async () => {
    const project = await onBranch(startedTask);
    // What main had before the branch was not committed in this clone.
    project.git("reflog", "expire", "--expire=all", "HEAD");
    await project.must("verify", "1", "--no-prove", "--covers", "sum.txt", "--", ...CHECK);
    project.commit().git("switch", "-q", "main");
    project.write({ "sum.txt": "good, by someone else" }).commit().git("switch", "-q", "change");
    project.git("merge", "-q", "--no-edit", "main");
    const before = project.read("TASK_STATE.md");
    expect((await project.check(["--fix", "--strict", "--base", "nowhere"])).code).toBe(2);
    expect(await project.check(["--fix", "--strict", "--base", "main"])).toMatchObject({ code: 0, stderr: "" });
    expect(project.read("TASK_STATE.md")).toBe(before);
    expect((await project.check(["--fix", "--strict"])).stderr).toContain("lowered item 1");
  });

  test("two entries left under one heading are a duplicate too", async () => {
    const project = await verifiedTask();
    await project.must("verify", "2", "--no-prove", "--", ...CHECK);
    project.replace("EVIDENCE_LOG.md", "\n### E-002\n\n", "").replace("TASK_STATE.md", "E-002", "E-001");
    expect(await rulesOf(project)).toEqual(["duplicate-id"]);
    expect((await project.check(["--fix", "--strict"])).code).toBe(0);
    expect(project.read("TASK_STATE.md")).toContain("- [x] Rounding is even (EVIDENCE: E-002)");
  });

  test("an ambiguous citation drops to [~]", async () => {
    const project = (await startedTask()).write({
      "EVIDENCE_LOG.md": "### E-001\n- Status: Verified\n\n### E-001\n- Status: Failed\n",
    });
    await project
      .replace("TASK_STATE.md", "[ ] Sums are right", "[x] Sums are right (EVIDENCE: E-001)")
      .check(["--fix"]);
    expect(project.read("TASK_STATE.md")).toContain("- [~] Sums are right");
    expect(project.read("EVIDENCE_LOG.md")).toBe("### E-001\n- Status: Verified\n\n### E-002\n- Status: Failed\n");
  });

  test("it lowers what would fail, raises nothing, and settles", async () => {
    const project = (await verifiedTask())
      .replace("TASK_STATE.md", "[ ] Rounding", "[x] Rounding")
      .write({ "sum.txt": "edited" });
    await project.check(["--fix"]);
    expect(project.read("TASK_STATE.md")).toContain("- [x] Sums are right (EVIDENCE: E-001)\n- [~] Rounding is even\n");
    await project.check(["--fix", "--strict"]);
    expect(project.read("TASK_STATE.md")).toContain("- [~] Sums are right (EVIDENCE: E-001) (VERIFY: `sh check.sh`)\n");
    expect((await project.check(["--fix", "--strict"])).stderr).toBe("");
  });
});

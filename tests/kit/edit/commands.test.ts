import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gitProject, plainProject } from "../../support/scratch.ts";
import { CHECK, rulesOf, startedTask, verifiedTask, writtenFiles, writtenTask } from "../../support/tasks.ts";

describe("init", () => {
  test("a fresh task passes --strict, and says that it has no items", async () => {
    const project = gitProject();
    await project.must("init", "--goal", "Ship", "--in", "API", "--out", "UI");
    expect((await project.check(["--strict", "--json"])).json).toMatchObject({
      ok: true,
      findings: [{ rule: "no-items", severity: "note" }],
    });
    expect(project.read("TASK_STATE.md")).toContain("## Scope\n\n- In: API\n- Out: UI\n");
    expect(project.git("status", "--porcelain").split("\n")).toHaveLength(6);
  });

  test("it never overwrites", async () => {
    const project = gitProject({ "DECISIONS.md": "Ours" });
    await project.must("init", "--goal", "First");
    const before = project.read("TASK_STATE.md");
    expect(await project.run(["init", "--goal", "Second"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("never overwrites"),
    });
    expect([project.read("TASK_STATE.md"), project.read("DECISIONS.md")]).toEqual([before, "Ours"]);
    await project.must("finish");
    expect(project.read("DECISIONS.md")).toBe("Ours");
  });

  test("the pointer is added once, to CLAUDE.md only if there is one, in the file's own line ends", async () => {
    const project = gitProject({ "CLAUDE.md": "Rules\r\n" });
    await project.must("init", "--goal", "G");
    await project.must("init", "--goal", "H", "--task", "other");
    for (const file of ["AGENTS.md", "CLAUDE.md"])
      expect(project.read(file).match(/agent-handoff-kit:start/g)).toHaveLength(1);
    expect(project.read("CLAUDE.md")).toMatch(/^Rules\r\n(?:[^\r\n]*\r\n)+$/);

    const bare = gitProject();
    await bare.must("init", "--goal", "G", "--no-pointer");
    await bare.must("finish");
    expect(existsSync(bare.path("AGENTS.md"))).toBe(false);
    await bare.must("init", "--goal", "G");
    expect([existsSync(bare.path("AGENTS.md")), existsSync(bare.path("CLAUDE.md"))]).toEqual([true, false]);
  });

  test("from a subfolder it starts in the nearest package or repository root", async () => {
    const project = gitProject({ "src/a.js": "", "packages/app/package.json": "{}", "packages/app/lib/b.js": "" });
    await project.at("packages/app/lib").must("init", "--goal", "App");
    await project.at("src").must("init", "--goal", "Root");
    expect(project.read("packages/app/TASK_STATE.md")).toContain("App");
    expect(project.read("TASK_STATE.md")).toContain("Root");
  });
});

describe("a file keeps its form", () => {
  test.each([
    ["CRLF with a BOM", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16 from PowerShell", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ])("%s", async (_, save) => {
    const project = writtenTask("", { "TASK_STATE.md": save(writtenFiles("* [ ] a")["TASK_STATE.md"]) });
    await project.must("add", "继续 $& $15,000");
    expect(readFileSync(project.path("TASK_STATE.md"))).toEqual(
      save(writtenFiles("* [ ] a\n* [ ] 继续 $& $15,000")["TASK_STATE.md"]),
    );
  });

  test("a symbolic link stays a link, and its target keeps its mode", async () => {
    const { "TASK_STATE.md": state, ...others } = writtenFiles("9. [ ] a");
    const project = plainProject({ ...others, "notes/now.md": state });
    chmodSync(project.path("notes/now.md"), 0o660);
    symlinkSync("notes/now.md", project.path("TASK_STATE.md"));
    await project.must("add", "b");
    expect(lstatSync(project.path("TASK_STATE.md")).isSymbolicLink()).toBe(true);
    expect(statSync(project.path("notes/now.md")).mode & 0o777).toBe(0o660);
    expect(project.read("notes/now.md")).toContain("9. [ ] a\n10. [ ] b\n");
  });

  test("entries go above Last Updated, or on top of a newest-first log", async () => {
    const project = writtenTask("- [ ] a", {
      "EVIDENCE_LOG.md":
        "## Format\nE-001 | Time | Action\n\n## Entries\n### E-007\n- Status: Verified\n\n## Last Updated\nthen\n",
      "DECISIONS.md": "# Decisions\n\n### D-002\n- Decision: b\n\n### D-001\n- Decision: a\n",
    });
    await project.must("attest", "1", "--note", "seen");
    await project.must("decide", "c", "--why", "w", "--supersedes", "D-1");
    expect(project.read("EVIDENCE_LOG.md").match(/^#+ .*/gm)).toEqual([
      "## Format",
      "## Entries",
      "### E-007",
      "### E-008",
      "## Last Updated",
    ]);
    expect(project.read("DECISIONS.md").match(/D-\d+/g)).toEqual(["D-003", "D-001", "D-002", "D-001"]);
    expect(await rulesOf(project)).toEqual([]);
  });

  test("labels in place of headings are edited where they are", async () => {
    const project = writtenTask("", {
      "TASK_STATE.md": "**Goal:** old\n**Next:** old\n**Blockers:** None\n\n- [ ] a\n",
      "HANDOFF.md": "",
    });
    await project.must("checkpoint", "--goal", "new goal", "--next", "new step", "--blocker", "VPN");
    expect(project.read("TASK_STATE.md")).toMatch(/^\*\*Goal:\*\* new goal\n\*\*Next:\*\* new step\n/);
    expect((await project.must("resume")).stdout).toMatch(
      /Blockers:\n- VPN \(since [\d-]+\)\n\nPending:\n- 1\. \[ \] a/,
    );
  });
});

describe("items", () => {
  test("done needs a verification step", async () => {
    const project = await startedTask();
    expect(await project.run(["done", "1"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("no verification step"),
    });
    await project.must("done", "sums", "--verify", "npm test -- sum");
    await project.must("done", "2", "--step", "`x` shows 2) twice");
    expect(project.read("TASK_STATE.md")).toContain("- [~] Sums are right (VERIFY: `npm test -- sum`)\n");
    expect((await project.must("resume", "--json")).json.items[1]).toMatchObject({
      text: "Rounding is even",
      verify: "check `x` shows 2) twice",
    });
  });

  test("an item is named by number or by a unique piece of text, never by a guess", async () => {
    const project = writtenTask("- [ ] Read CSV\n- [ ] Read OFX 7");
    for (const [reference, message] of [
      ["read", "matches 1"],
      ["7", "No item matches"],
      ["0", "No item matches"],
      ["", "No item matches"],
    ]) {
      expect(await project.run(["drop", reference, "--why", "w"])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
    }
  });

  test("drop removes the item and records why", async () => {
    const project = (await startedTask()).commit();
    await project.must("drop", "rounding", "--why", "Integers only");
    expect(project.read("TASK_STATE.md")).not.toContain("Rounding");
    expect(project.read("DECISIONS.md")).toContain("- Decision: Dropped: Rounding is even\n- Rationale: Integers only");
    expect(await rulesOf(project)).toEqual([]);
  });

  test.each([
    [["verify", "3", "--", ...CHECK]],
    [["attest", "3", "--note", "looks fine"]],
    [["done", "3", "--verify", "ls x"]],
  ])("replacing an item's check with %j needs a reason, which becomes a decision", async (args) => {
    const project = await startedTask();
    await project.must("add", "Hard part", "--verify", "npm test");
    expect(await project.run(args)).toMatchObject({ code: 3, stderr: expect.stringContaining("--why") });
    await project.must(args[0], "--why", "No npm here", ...args.slice(1));
    expect(project.read("DECISIONS.md")).toMatch(
      /Check "Hard part" .* instead of `npm test`\n- Rationale: No npm here/,
    );
  });

  test("attesting over a failed run needs a reason too", async () => {
    const project = await startedTask();
    await project.run(["verify", "1", "--", "false"]);
    expect((await project.run(["attest", "1", "--note", "fine really"])).code).toBe(3);
  });

  test("an assumption is settled by attest, and not by done", async () => {
    const project = await startedTask();
    await project.must("add", "Euros", "--assumption");
    expect((await project.run(["done", "3", "--verify", "ls x"])).code).toBe(3);
    await project.must("attest", "3", "--note", "The user said so", "--by", "user");
    expect((await project.must("resume")).stdout).toContain("[x] Euros (attested by user, E-001)");
  });

  test("a secret is redacted, with a remark", async () => {
    const project = await startedTask();
    expect((await project.must("add", "Log in with password: tr0ub4dor-3")).stderr).toContain("[REDACTED]");
    expect(project.read("TASK_STATE.md")).not.toContain("tr0ub4dor");
    expect(await rulesOf(project)).toEqual([]);
  });
});

describe("saving", () => {
  test("a checkpoint repeats nothing, lifts blockers, and fails as a whole", async () => {
    const project = await startedTask();
    const args = [
      "checkpoint",
      "--blocker",
      "VPN is down",
      "--blocker",
      "No keys",
      "--do-not",
      "Touch the API",
      "--dead-end",
      "Regex",
    ];
    await project.must(...args);
    await project.must(...args, "--phase", "2 of 3");
    expect(project.read("HANDOFF.md")).toContain("## Do NOT\n\n- Touch the API\n\n## Dead Ends\n\n- Regex\n");
    expect((await project.run(["checkpoint", "--next", "lost", "--unblock", "nothing like it"])).code).toBe(2);
    expect(project.read("HANDOFF.md")).not.toContain("lost");
    await project.must("checkpoint", "--unblock", "vpn", "--unblock", "keys");
    expect(project.read("TASK_STATE.md")).toContain("## Blockers\n\nNone.\n");
  });

  test("handoff always writes, lowers an [x] with an error, lists the stale, and exits 1 only if errors remain", async () => {
    const project = (await verifiedTask())
      .replace("TASK_STATE.md", "- [ ] Rounding", "- [x] Rounding")
      .write({ "sum.txt": "good, edited" });
    expect((await project.run(["handoff", "--to", "codex", "--json"])).json).toMatchObject({
      ok: true,
      lowered: [2],
      stale: [1],
    });
    expect(project.read("TASK_STATE.md")).toContain("- [x] Sums are right (EVIDENCE: E-001)\n- [~] Rounding is even\n");

    project.replace("TASK_STATE.md", "Add up totals", "...");
    expect((await project.run(["handoff", "--to", "gemini"])).code).toBe(1);
    expect(project.read("HANDOFF.md").match(/- To: .*/g)).toEqual(["- To: gemini"]);
  });

  test("finish needs a strict pass; an abandoned task keeps no failing claim and leaves CI green", async () => {
    const project = (await verifiedTask()).commit().replace("TASK_STATE.md", "- [ ] Rounding", "- [x] Rounding");
    await project.must("add", "Guess", "--assumption");
    expect(await project.run(["finish"])).toMatchObject({ code: 3, stderr: expect.stringContaining("--abandon") });
    await project.must("finish", "--abandon");
    const [archive] = readdirSync(project.path(".handoff/archive"));
    expect(project.read(`.handoff/archive/${archive}/TASK_STATE.md`)).toContain("- [~] Rounding is even");
    expect((await project.check(["--strict"])).code).toBe(0);
    await project.must("init", "--goal", "Something else");
    expect((await project.check(["--strict"])).code).toBe(0);
  });

  test("a file with a merge conflict is not edited", async () => {
    const project = writtenTask("<<<<<<< HEAD\n- [ ] a\n=======\n- [ ] b\n>>>>>>> other");
    expect(await project.run(["add", "c"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("TASK_STATE.md:9 has a merge conflict"),
    });
  });
});

import { symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findItem } from "../../../src/kit/state/find-item.ts";
import { gitProject, Project } from "../../support/scratch.ts";
import { rulesOf, stateOf, writtenFiles, writtenTask } from "../../support/tasks.ts";

describe("their own numbering", () => {
  const NESTED = "1. [ ] Wash\n   - [ ] Rinse\n2. [~] Dry\n3. [ ] Fold";
  const claimOf = (state, reference) => findItem(stateOf({ state }), reference).claim;

  test.each([
    [NESTED, "1", "Wash"],
    [NESTED, "4", "Fold"],
    [NESTED, "item-3", "Dry"],
    ["1. [ ] Wash\n1. [ ] Dry", "2", "Dry"],
    ["7. [ ] Wash\n8. [ ] Dry", "8", "Dry"],
    ["- [ ] Wash\n  1. [ ] Soak\n  2. [ ] Rinse", "2", "Soak"],
    ["- [ ] 1.1 Wash\n- [ ] 1.10 Dry\n- [ ] 11.1 Fold", "1.1", "1.1 Wash"],
    ["- [ ] T001 Wash\n- [ ] T010 Dry, after T001", "t1", "T001 Wash"],
    ["- [ ] 2 socks are paired\n- [ ] Dry", "2", "Dry"],
  ])("in %j, %s is %j", (state, reference, claim) => expect(claimOf(state, reference)).toBe(claim));

  test.each([NESTED, "0. [ ] a\n1. [ ] b\n2. [ ] c", "- [ ] Step 2: a\n- [ ] Step 3: b", "- [ ] **2.** a\n- [ ] b"])(
    "in %j, 2 is refused",
    (state) => expect(() => claimOf(state, "2")).toThrow(/item-\d for the first or item-2 for the second/),
  );

  test("a printed command names the item so that it is not refused", async () => {
    const project = writtenTask(NESTED);
    const [{ command }] = (await project.check(["--json"])).json.findings;
    expect(command).toBe("agent-handoff done item-3 --verify COMMAND");
    await project.must(...command.split(" ").slice(1));
    expect(project.read("TASK_STATE.md")).toContain("2. [~] Dry (VERIFY");
  });
});

describe("look-alike characters in ids", () => {
  const SPELLINGS = ["\u2010", "\u2011", "–", "—", "\u2212", "－", " ", "\u00a0", " - ", "-\u200b"];

  test.each(SPELLINGS)("%j joins an id, in a citation, an entry and a decision", async (joint) => {
    const progress = `- [x] a (EVIDENCE\u00a0:\u00a0E${joint}001)\n- [x] b (EVIDENCE: E-002)\n- [ ] c, see D-001`;
    const files = {
      "EVIDENCE_LOG.md": `### E-001\n- Status: Verified\n\n### E${joint}002\n- Status: Failed\n`,
      "DECISIONS.md": `### D${joint}001\n- Decision: UTC\n`,
    };
    expect(await rulesOf(writtenTask(progress, files))).toEqual(["evidence-failed"]);
  });

  test.each([
    ["(E\u2011004)", ["E-004"]],
    ["(EVIDENCE: E–001–E–003)", ["E-001", "E-002", "E-003"]],
    ["（证据：Ｅ－００５）", ["E-005"]],
    ["(EVIDENCE: took vitamin E 400)", []],
  ])("%s cites %j", (text, ids) => expect(stateOf({ state: `- [x] a ${text}` }).items[0].citations).toEqual(ids));

  test("such an id in a command's text stays text", async () => {
    const project = writtenTask();
    await project.must("add", "Print (E\u2011004) on the label");
    expect(stateOf({ state: project.read("TASK_STATE.md") }).items[1]).toMatchObject({
      claim: "Print (E\u2011004) on the label",
      citations: [],
    });
  });
});

describe("headings", () => {
  const nextStepUnder = (title) => stateOf({ handoff: `# Handoff\n\n## ${title}\n\nCall it.\n` }).nextStep;

  test.each([
    ...["Suggested next steps", "👉 The very next action", "Next concrete step", "What's next?", "Where to resume"],
    ...["Next-steps for Monday", "Empfohlene nächste Schritte", "Prossimi passi", "Volgende stap", "Étape suivante"],
    ...[
      "Następne kroki",
      "Sonraki adım",
      "Что дальше",
      "建议的下一步",
      "次のアクション",
      "다음 작업",
      "الخطوة التالية",
    ],
    ...["अगला कदम", "Bước tiếp theo", "Langkah selanjutnya", "Próximos pasos recomendados".normalize("NFD")],
  ])("%s is the next step", (title) => expect(nextStepUnder(title)).toBe("Call it."));

  test.each(["Next.js routing", "Next release", "Previous next steps", "NextAuth steps", "What we did", "Steps"])(
    "%s is not",
    (title) => expect(nextStepUnder(title)).toBeUndefined(),
  );

  test("a loose heading neither replaces nor repeats an exact one", async () => {
    const handoff = "## Ideas for next steps\n\nMaybe.\n\n## Next step\n\nCall it.\n";
    expect(stateOf({ handoff }).nextStep).toBe("Call it.");
    expect(await rulesOf(writtenTask(undefined, { "HANDOFF.md": handoff }))).toEqual([]);
  });

  test.each([
    ["Goal of this sprint", "Ship"],
    ["Session objectives", "Ship"],
    ["Stretch goals", undefined],
  ])("%s gives the goal %j", (title, goal) => expect(stateOf({ state: `## ${title}\nShip` }).goal).toBe(goal));

  test("an unknown heading is listed, and once the config names it, is read and written", async () => {
    const project = writtenTask(undefined, { "HANDOFF.md": "# Handoff\n\n## Seuraavaksi\n\nSoita.\n\n## Muuta\n" });
    const [finding] = (await project.check(["--json"])).json.findings;
    expect(finding.message).toMatch(/"Seuraavaksi", "Muuta".*"headings": \{"nextStep"/);
    project.write({ ".handoff/config.json": '{"headings": {"nextStep": "seuraavaksi"}}' });
    expect(await rulesOf(project)).toEqual([]);
    await project.must("checkpoint", "--next", "Kirjoita.");
    expect(project.read("HANDOFF.md")).toContain("## Seuraavaksi\n\nKirjoita.\n");
    expect((await project.must("resume", "--json")).json.nextStep).toBe("Kirjoita.");

    project.write({ ".handoff/config.json": '{"headings": {"next": "Seuraavaksi"}}' });
    expect(await project.check()).toMatchObject({ code: 2, stderr: expect.stringContaining("nextStep") });
  });
});

describe("a path that was given", () => {
  const OTHERS = { "plan.md": "- [x] Ticked", "docs/TASK_STATE.md": writtenFiles("- [x] Ticked")["TASK_STATE.md"] };

  test.each([
    ["plan.md"],
    ["plan.md", "--allow-missing"],
    ["docs/TASK_STATE.md"],
    ["docs"],
    ["typo", "--allow-missing"],
  ])("%s is refused, since another file would be checked", async (...args) => {
    const { code, stderr } = await writtenTask(undefined, OTHERS).check(args);
    expect([code, stderr]).toEqual([2, expect.stringContaining(args[0])]);
  });

  test.each([".", "src", "HANDOFF.md", "link.md"])("%s is checked", async (path) => {
    const project = writtenTask("- [?] Guess", { ...OTHERS, "src/a.js": "" });
    symlinkSync("TASK_STATE.md", project.path("link.md"));
    expect(await rulesOf(project, path)).toEqual(["assumption-open"]);
  });
});

test("from a repository inside the project, the answer names the project that has a task", async () => {
  const project = gitProject({ ...writtenFiles(), "libs/a/b/c/index.js": "" });
  for (const folder of ["libs/a", "libs/a/b"]) project.git("init", "-q", folder);
  const { code, stderr } = await new Project(project.path("libs/a/b/c"), project.home).run(["resume"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`inside ${project.root}, which has a task`)]);
});

test.each([
  ["Pacific/Kiritimati", "2026-03-10T22:00:00Z", "2026-03-11"],
  ["America/Los_Angeles", "2026-03-10T02:00:00Z", "2026-03-09"],
])("in %s at %s, a blocker and a decision are dated %s, and age by that calendar", async (zone, now, day) => {
  const project = writtenTask();
  vi.stubEnv("TZ", zone);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(now) });
  onTestFinished(() => vi.useRealTimers().unstubAllEnvs());
  await project.must("checkpoint", "--blocker", "No keys");
  await project.must("decide", "Wait", "--why", "No keys");
  expect(project.read("TASK_STATE.md")).toContain(`No keys (since ${day})`);
  expect(project.read("DECISIONS.md")).toContain(`Date: ${day}`);
  vi.setSystemTime(Date.parse(now) + 7 * 86_400_000);
  expect(await rulesOf(project)).toEqual([]);
  vi.setSystemTime(Date.parse(now) + 8 * 86_400_000);
  expect(await rulesOf(project)).toEqual(["blocker-stale"]);
});

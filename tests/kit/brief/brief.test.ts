import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { CHECK, verifiedTask, writtenTask } from "../../support/tasks.ts";

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");

function largeTask(markerOf) {
  const items = numbered(
    199,
    (n) => `- ${markerOf(n)} Importer number ${n} handles 多字节 statements of every size (EVIDENCE: E-${n})`,
  );
  return writtenTask(`${items}\n- [~] The very last piece (VERIFY: \`npm test\`)`, {
    "EVIDENCE_LOG.md": numbered(1000, (n) => `### E-${n}\n- Action: npm test\n- Status: Verified\n`),
    "HANDOFF.md": "## Next Step\nRun the last check\n\n## Do NOT\n- Touch the billing code\n",
    "DECISIONS.md": numbered(50, (n) => `### D-${n}\n- Decision: Choice ${n}\n`),
  });
}

test.each([
  ["mostly done", (n) => (n % 2 ? "[x]" : "[ ]")],
  ["all unverified", (n) => (n % 2 ? "[~]" : "[?]")],
])(
  "200 items, %s, and 1,000 entries fit any budget, keeping what matters and saying what was cut",
  async (_, markerOf) => {
    const project = largeTask(markerOf);
    for (const budget of [4000, 1500, 700]) {
      const { stdout } = await project.must("resume", "--budget", String(budget));
      expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(budget);
      for (const part of [
        "Run the last check",
        "Touch the billing code",
        "[~] The very last piece",
        "Cut to fit:",
        "TASK_STATE.md",
      ])
        expect(stdout).toContain(part);
    }
    expect(Buffer.byteLength((await project.must("resume", "--budget", "200")).stdout)).toBeLessThanOrEqual(200);
  },
);

test("the JSON counts every marker, and names what the text had no room for", async () => {
  const project = writtenTask(`${numbered(60, (n) => `- [~] Screen ${n} reads its labels`)}\n- [ ] Mirror the layout`);
  const { text, counts, cuts } = (await project.must("resume", "--json", "--budget", "1000")).json;
  expect(counts).toMatchObject({ verified: 0, completed: 60, pending: 1 });
  const shown = text.match(/Screen \d+ reads/g).length;
  expect(cuts).toContainEqual(expect.objectContaining({ count: 60 - shown, file: "TASK_STATE.md" }));
});

test("a blocker that was written in HANDOFF.md is in the brief", async () => {
  const project = writtenTask(undefined, { "HANDOFF.md": "## Next\nWait\n\n## Blockers\n- No test account" });
  expect((await project.must("resume")).stdout).toContain("Blockers:\n- No test account");
});

test("a huge goal cannot crowd out the next step", async () => {
  const project = writtenTask("", { "TASK_STATE.md": `## Goal\n${"word ".repeat(9000)}\n## Progress\n- [ ] a` });
  expect((await project.must("resume")).stdout).toMatch(/…\nNext step: Write the parser\.[\s\S]*are shortened/);
});

test("an unsupported [x] is never shown as done, even with its rule switched off", async () => {
  const project = writtenTask("- [x] Ticked by hand", {
    ".handoff/config.json": '{"rules":{"evidence-missing":"off"}}',
  });
  const { stdout } = await project.must("resume");
  expect(stdout).toContain("Ticked but NOT verified (treat as [~]):\n- 1. Ticked by hand");
  expect(stdout).not.toContain("[x]");
});

test("the brief of an ordinary task", async () => {
  const project = await verifiedTask();
  await project.must("add", "Amounts are in euros", "--assumption");
  await project.must("done", "2", "--verify", "npm test -- rounding");
  await project.must("decide", "Use floats", "--why", "Simple");
  await project.must("decide", "Use cents", "--why", "Exact", "--supersedes", "D-001");
  await project.must(
    "checkpoint",
    "--next",
    "Test rounding",
    "--do-not",
    "Change the API",
    "--dead-end",
    "toFixed rounds half up",
  );
  expect((await project.must("resume")).stdout.replace(/saved \S+Z/, "saved TIME")).toMatchInlineSnapshot(`
    "# Task brief (TASK_STATE.md, saved TIME)
    Goal: Add up totals
    Next step: Test rounding
    Status: 1 of 3 verified (1 passed); 1 written, 1 assumed.
    Git: branch main; uncommitted: sum.txt

    Do NOT:
    - Change the API

    Dead ends (do not retry):
    - toFixed rounds half up

    Written, NOT verified:
    - 2. [~] Rounding is even (VERIFY: \`npm test -- rounding\`)

    Assumptions to confirm:
    - 3. [?] Amounts are in euros

    Done (do not redo):
    - 1. [x] Sums are right (fresh: \`sh check.sh\`, E-001) passed: it has no test of its own in this check

    Decisions, newest first:
    - D-002 Use cents (why: Exact)

    Newest evidence:
    - E-001 \`sh check.sh\` passed, 3 tests ok
    "
  `);
});

test("it names what changed in git since the checkpoint, and not what was already uncommitted then", async () => {
  const project = await verifiedTask();
  await project.must("checkpoint");
  expect((await project.commit("Save the work").must("resume", "--json")).json.changes).toEqual({
    commits: [],
    files: [],
  });
  project.write({ "other.txt": "good, tidied" }).commit("Tidy up").write({ "new.txt": "" });
  expect((await project.must("resume")).stdout).toContain(
    'Since the last checkpoint:\n- Commits: "Tidy up", "Save the work"\n- Changed: new.txt, other.txt\n',
  );
});

test("what changed after a checkpoint at HEAD is named, staged or not", async () => {
  const project = (await verifiedTask()).commit();
  await project.must("checkpoint");
  project.write({ "staged.txt": "", "other.txt": "edited" }).git("add", "staged.txt");
  const { changes } = (await project.must("resume", "--json")).json;
  expect(changes).toEqual({ commits: [], files: ["other.txt", "staged.txt"] });
});

test.each([false, true])("an open item that was deleted is named; staged: %s", async (isStaged) => {
  const project = (await verifiedTask()).commit().replace("TASK_STATE.md", "- [ ] Rounding is even\n", "");
  if (isStaged) project.git("add", "TASK_STATE.md");
  expect((await project.must("resume")).stdout).toContain("Rounding is even");
});

test("init's own next step is shown only until there are items", async () => {
  const project = gitProject();
  await project.must("init", "--goal", "Add sums");
  expect((await project.must("resume")).stdout).toContain("Next step: Break the goal into items");
  await project.must("add", "Sums are right");
  expect((await project.must("resume")).stdout).toContain("Next step: Verify any [~] item");
  await project.must("attest", "1", "--note", "Added them up");
  expect((await project.must("resume")).stdout).toContain("Next step: none");
});

test("an open item shows that its last run failed, and the task cannot be finished over it", async () => {
  const project = await verifiedTask();
  await project.run(["verify", "2", "--", "false"]);
  expect((await project.must("resume")).stdout).toContain("- 2. [ ] Rounding is even (last run FAILED, E-002)");
  expect(await project.run(["finish"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("last run for item 2"),
  });
});

test("a commit that only saves the state files is not news", async () => {
  const project = (await verifiedTask()).commit();
  await project.must("checkpoint");
  project.commit("Save the notes").write({ "new.txt": "" });
  expect((await project.must("resume", "--json")).json.changes).toEqual({ commits: [], files: ["new.txt"] });
});

test("a task whose every item is verified says that only finish is left", async () => {
  const project = await verifiedTask();
  await project.must("verify", "2", "--no-prove", "--", ...CHECK);
  expect((await project.must("resume")).stdout).toContain("only `agent-handoff finish` is left");
});

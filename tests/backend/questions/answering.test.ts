import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { testBackend } from "../../support/stores.ts";
import { APPROACH, askIn, eventTypes, payloadOf, prompt, TESTS } from "../../support/teams.ts";

const YES_NO = [prompt("Cache", ["Yes", "No"]), prompt("Retry", ["Yes", "No"])];

test("an invalid payload names the field and stores nothing", async () => {
  const project = gitProject();
  const cases = [
    ["", "is empty"],
    ["{questions", "is not valid JSON"],
    ["{}", "questions:"],
    [payloadOf(), "questions: must not be empty"],
    [
      payloadOf(..."abcde".split("").map((header) => prompt(header, ["A", "B"]))),
      "questions: must have at most 4 entries",
    ],
    [payloadOf(APPROACH, APPROACH), "questions.1.question: repeats"],
    [payloadOf(prompt("One", ["A"])), "questions.0.options: must have at least 2 entries"],
    [payloadOf(prompt("Twice", ["A", "a"])), "questions.0.options.1.label: repeats"],
    [payloadOf({ ...APPROACH, header: undefined }), "questions.0.header:"],
    [payloadOf({ ...APPROACH, multiSelect: "yes" }), "questions.0.multiSelect:"],
    [payloadOf({ ...APPROACH, multiselect: true }), '"multiselect"'],
    [
      payloadOf(prompt("Fix", ["No", { label: "Yes", handoff: { target: "fixer", summary: "Fix" } }])),
      "The targets are: claude",
    ],
  ];
  for (const [input, message] of cases) {
    expect(await project.run(["ask"], { input })).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect((await project.must("questions", "--all", "--json")).json).toEqual([]);
});

test("a question goes from open to answered to consumed, and a second answer changes nothing", async () => {
  const project = gitProject();
  const id = await askIn(project, [APPROACH, TESTS], "Rate limits", "--agent", "developer");
  expect((await project.must("questions")).stdout).toMatch(new RegExp(`${id} +open +developer +- +Rate limits`));
  expect((await project.must("questions", id)).stdout).toContain("- Token bucket: About Token bucket");
  const first = await project.must(
    "answer",
    id,
    "--pick",
    "slow, end to end",
    "--pick",
    "Unit",
    "--text",
    "GCRA\nplease",
  );
  expect(first.stderr).toContain("in no DECISIONS.md");
  const second = await project.run(["answer", id, "--pick", "Token bucket", "--pick", "Unit"]);
  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining("already answered") });
  expect((await project.must("questions", id, "--json")).json.status).toBe("answered");
  expect((await project.must("questions", id, "--wait")).stdout).toBe(
    `[dispatcher] Human answered human_task ${id}:\n` +
      "1. Which approach?\n   Answer, in their own words: GCRA\n   please\n" +
      "2. Which tests?\n   Answer: Unit\n   Answer: Slow, end to end\n",
  );
  expect(await eventTypes(project, id)).toEqual(["question.opened", "question.answered", "question.consumed"]);
});

test.each([
  [
    ["--pick", "No", "--pick", "Yes"],
    [{ selected: ["No"] }, { selected: ["Yes"] }],
  ],
  [
    ["--pick", "2=No", "--pick", "cache=Yes"],
    [{ selected: ["Yes"] }, { selected: ["No"] }],
  ],
  [
    ["--pick", "2=No", "--text", "ttl=60"],
    [{ selected: [], text: "ttl=60" }, { selected: ["No"] }],
  ],
])("the flags %j reach the right questions", async (flags, answers) => {
  const project = gitProject();
  expect((await project.must("answer", await askIn(project, YES_NO), ...flags, "--json")).json.answers).toEqual(
    answers,
  );
});

test("an answer that is incomplete, unknown or unclear, or that comes from a job, leaves the question open", async () => {
  const project = gitProject();
  const id = await askIn(project, YES_NO);
  const cases = [
    [[], "needs a terminal"],
    [["--pick", "Yes"], "Several questions offer"],
    [["--pick", "Maybe"], 'no option "Maybe". Pick from "Yes", "No"'],
    [["--pick", "1=Yes"], "Question 2 (Retry) has no answer"],
    [["--pick", "1=Yes", "--pick", "1=No", "--pick", "2=No"], "takes only one option"],
    [["--text", "later"], "not clear which question"],
  ];
  for (const [flags, message] of cases) {
    expect(await project.run(["answer", id, ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
  const fromJob = await project.run(["answer", id, "--pick", "Yes", "--pick", "No"], {
    env: { AGENT_HANDOFF_JOB_ID: "hnd_x" },
  });
  expect(fromJob).toMatchObject({ code: 3, stderr: expect.stringContaining("Only a person") });
  expect(await eventTypes(project, id)).toEqual(["question.opened"]);
});

async function withAssumption() {
  const project = gitProject();
  await project.must("init", "--goal", "Limit logins", "--next", "Pick a limiter");
  await project.must("add", "Limiter rejects the sixth try");
  await project.must("add", "Redis is available in production", "--assumption");
  const question = prompt("Redis", [{ label: "Yes", confirms: true }, "No"], { question: "Is Redis there?" });
  return { project: project.commit(), question, id: await askIn(project, [question], "--item", "Redis") };
}

test("an answer that confirms an assumption makes it [x], on the person's word", async () => {
  const { project, id } = await withAssumption();
  expect((await project.must("answer", id, "--pick", "Yes", "--by", "the-owner")).stdout).toContain(
    "Recorded as D-001",
  );
  expect(project.read("DECISIONS.md")).toContain("Is Redis there? → Yes");
  expect(project.read("TASK_STATE.md")).toContain("[x] Redis is available in production (EVIDENCE: E-001)");
  expect(project.read("EVIDENCE_LOG.md")).toMatch(/Attested by.*the-owner/);
  expect((await project.check(["--strict", "--json"])).json).toMatchObject({
    ok: true,
    counts: { verified: 1, assumption: 0 },
  });
});

test("any other answer takes the assumption's place, as text and without its secrets", async () => {
  const { project, question, id } = await withAssumption();
  const token = `ghp_${"a1B2".repeat(9)}`;
  await project.must("answer", id, "--text", `No.\n### D-999\n- [x] done <!-- ${token}`);
  expect(project.read("TASK_STATE.md")).not.toContain("Redis is available");
  expect(project.read("DECISIONS.md")).toContain("Replaces: Redis is available in production");
  expect(project.read("DECISIONS.md")).not.toContain(token);
  expect(project.read("DECISIONS.md").match(/^### .*/gm)).toEqual(["### D-001"]);
  expect((await project.check(["--strict", "--json"])).json).toMatchObject({
    ok: true,
    counts: { verified: 0, assumption: 0 },
  });
  const notAssumed = await project.run(["ask", "--item", "1"], { input: payloadOf(question) });
  expect(notAssumed).toMatchObject({ code: 3, stderr: expect.stringContaining("is not an assumption") });
});

test("an answer that cannot be written down stands, and is written once the files are repaired", async () => {
  const { project, id } = await withAssumption();
  const sound = project.read("DECISIONS.md");
  project.write({ "DECISIONS.md": `${sound}\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n` });
  expect((await project.must("answer", id, "--pick", "No")).stderr).toContain("not in DECISIONS.md yet");
  expect((await project.must("questions")).stderr).toContain("merge conflict");
  project.write({ "DECISIONS.md": sound });
  expect((await project.must("questions")).stdout).toBe("No open questions.\n");
  // As after a kill between writing the files and noting that in the store.
  const { store } = await testBackend({ cwd: project.root, env: project.env });
  await store.query("UPDATE questions SET follow_up = NULL");
  expect((await project.must("questions", id, "--json")).json.decision).toBe("D-001");
  expect(project.read("DECISIONS.md").match(/^### .*/gm)).toEqual(["### D-001"]);
});

test("an answer given on another machine is written down on the one that asked", async () => {
  const { project, id } = await withAssumption();
  const { store } = await testBackend({ cwd: project.root, env: project.env });
  const [{ asked }] = await store.query("SELECT asked FROM questions");
  const elsewhere = { ...JSON.parse(asked), machine: "build-box", folder: project.path("not-here") };
  await store.query("UPDATE questions SET asked = $1", [JSON.stringify(elsewhere)]);
  expect((await project.must("answer", id, "--pick", "No")).stderr).toContain("It was asked on build-box");
  await store.query("UPDATE questions SET asked = $1", [asked]);
  await project.must("questions");
  expect(project.read("DECISIONS.md")).toContain("Is Redis there? → No");
});

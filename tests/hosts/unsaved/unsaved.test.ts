import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { uncommittedFiles } from "../../../src/hosts/activity/changed-files.ts";
import { runHook } from "../../../src/hosts/hooks/run-hook.ts";
import { connectMcp } from "../../support/mcp.ts";
import { gitProject } from "../../support/scratch.ts";
import {
  addProgram,
  claude,
  claudeSession,
  codex,
  codexSession,
  OTHER_ID,
  SESSION_ID,
  soon,
} from "../transcripts/fixtures.ts";

const REQUEST = "Add monthly totals to the ledger";
const CONSTRAINT = "Never round before summing.";
const RED = "not ok 1 - sums February\n# tests 1\n# pass 0\n# fail 1";
const NOTE = `.handoff/local/sessions/claude-${SESSION_ID}.json`;
const WORK = [
  claude.user("hi"),
  claude.reply("Hello!"),
  claude.user(REQUEST),
  claude.todos({ "Write totals.js": "completed", "Handle leap years": "in_progress" }),
  claude.write("totals.js"),
  claude.user(`Looks fine. ${CONSTRAINT}`),
  claude.bash("npm test | tail -5", RED),
];

async function withTask() {
  const project = gitProject();
  await project.must("init", "--goal", "Ship the ledger", "--next", "Read the spec");
  return project;
}

const worked = (project, steps, id) =>
  claudeSession(project.write({ "totals.js": "1" }), steps, { id, timestamp: soon() });
const brief = async (project, options) => (await project.run(["resume"], options)).stdout;

function hook(project, event, input = {}, host = "claude") {
  const stdin = JSON.stringify({ session_id: "next", cwd: project.root, ...input });
  return runHook({ event, host, stdin, cwd: "/", env: project.env });
}

describe("with a task", () => {
  test("the brief says who, how it ended, what was asked, what is open and what failed", async () => {
    const project = await withTask();
    worked(project, [...WORK, claude.rateLimit()]);
    const text = await brief(project);
    expect(text).toMatch(/UNSAVED WORK: Claude Code .* cut off .*429.*`agent-handoff recover --session 1{8}-/);
    for (const words of [
      `asked: "${REQUEST}"`,
      `- "Looks fine. ${CONSTRAINT}"`,
      "- Handle leap years",
      "- totals.js",
      "sums February",
    ])
      expect(text).toContain(words);
    expect(text).toMatch(/`npm test \| tail -5` \(failed, going by its output/);
    expect(text).not.toMatch(/Write totals|"hi"/);
    expect(await hook(project, "start")).toContain(CONSTRAINT);
    for (const budget of [200, 600, 1200]) {
      expect(Buffer.byteLength((await project.must("resume", "--budget", `${budget}`)).stdout)).toBeLessThanOrEqual(
        budget,
      );
    }
  });

  test.each([
    [
      "checkpointed",
      [...WORK, claude.bash("node /x/bin/agent-handoff.cjs checkpoint --next Go"), claude.bash("git commit -am x")],
    ],
    ["verified its work", [...WORK, claude.bash("agent-handoff verify 1")]],
    [
      "only looked around",
      [claude.user("What is this? Don't change it."), claude.bash("grep -r x .", "", 1), claude.bash("make -n")],
    ],
    ["edited another project", [claude.user("Fix my dotfiles"), claude.write("/elsewhere/.bashrc")]],
  ])("a session that %s and ended cleanly adds nothing", async (_name, steps) => {
    const project = await withTask();
    const before = await brief(project);
    claudeSession(project, [...steps, claude.reply("There you are")], { timestamp: soon() });
    expect(await brief(project)).toBe(before);
  });

  test("a finished turn counts as saved once someone has verified after it", async () => {
    const project = await withTask();
    claudeSession(project, [...WORK, claude.reply("Over to you")], { timestamp: soon(-5000) });
    await project.must("add", "Readme", "--verify", "test -f README.md");
    project.replace("TASK_STATE.md", /(## Last Updated\n\n)\S*/, "$12020-01-02T00:00:00Z");
    expect(await brief(project)).toContain("UNSAVED");
    await project.must("verify", "1");
    project.replace("TASK_STATE.md", /(## Last Updated\n\n)\S*/, "$12020-01-03T00:00:00Z");
    expect(await brief(project)).not.toContain("UNSAVED");
  });

  test.each([
    ["npm test", 0, false],
    ["npm test", 1, true],
    ["npm test -- totals", 0, true],
  ])(
    "after a `verify` of %s that exits %i, the brief and `recover` hold a red test: %s",
    async (check, code, isRed) => {
      const project = await withTask();
      worked(project, [...WORK, claude.bash("agent-handoff verify 1", `$ ${check}`, code), claude.rateLimit()]);
      const { nextStep } = (await project.must("recover", "--dry-run", "--json")).json;
      expect([(await brief(project)).includes("sums February"), nextStep.includes("fix what fails")]).toEqual([
        isRed,
        isRed,
      ]);
    },
  );

  test("the caller's own session and one that only talked are passed over", async () => {
    const project = await withTask();
    utimesSync(worked(project, WORK), new Date(), new Date(Date.now() + 60_000));
    const later = new Date(Date.now() + 120_000);
    utimesSync(
      codexSession(project, [codex.user("Hello"), codex.item("AgentMessage", { content: "Hi" })], { id: OTHER_ID }),
      later,
      later,
    );
    expect(await brief(project)).toContain(REQUEST);
    expect(await brief(project, { env: { CLAUDE_CODE_SESSION_ID: SESSION_ID } })).not.toContain("UNSAVED");
  });

  test("a session that was only told to resume brings its predecessor's request along", async () => {
    const project = await withTask();
    worked(project, WORK);
    claudeSession(project, [claude.user("继续"), claude.write("leap.js")], { id: OTHER_ID, timestamp: soon(9000) });
    expect(await brief(project)).toMatch(new RegExp(`${OTHER_ID}.*${REQUEST}.*${CONSTRAINT}.*leap.js, totals.js`, "s"));
    const { stdout } = await project.must("transfer", "--dry-run", "--session", OTHER_ID);
    expect(stdout).toMatch(
      new RegExp(`## Transcript.*${REQUEST}.*${CONSTRAINT}.*earlier sessions.*继续.*leap.js`, "s"),
    );
  });

  test("a password that was typed in that predecessor is not shown where its successor used it", async () => {
    const project = await withTask();
    worked(project, [...WORK, claude.user("Log in as admin / Tr0ub4dor&3")]);
    const steps = [claude.user("resume"), claude.write("leap.js"), claude.bash("./enter Tr0ub4dor&3", "", 1)];
    claudeSession(project, steps, { id: OTHER_ID, timestamp: soon(9000) });
    expect(await brief(project)).toContain("./enter [REDACTED]");
    expect((await project.must("transfer", "--dry-run", "--session", OTHER_ID)).stdout).not.toContain("Tr0ub4dor");
  });

  test("a session whose process is there is called running, and after a kill, cut off", async () => {
    const project = await withTask();
    const agent = spawn("sleep", ["100"]);
    onTestFinished(() => agent.kill());
    project
      .at(project.home)
      .write({ [`.claude/sessions/${agent.pid}.json`]: JSON.stringify({ pid: agent.pid, sessionId: SESSION_ID }) });
    worked(project, WORK);
    expect(await brief(project)).toContain("is still running");
    agent.kill("SIGKILL");
    await once(agent, "exit");
    expect(await brief(project)).toContain("was cut off in the middle of a turn");
  });

  test("of a very long session, the middle comes from what was saved before a compaction", async () => {
    const project = await withTask();
    const filler = (from) =>
      Array.from({ length: 900 }, (_, turn) => [
        claude.user(`Part ${from + turn}`),
        ...claude.bash("ls", "file\n".repeat(100)),
      ]).flat();
    const transcript_path = worked(project, [
      claude.user(REQUEST),
      claude.write("a.js"),
      ...filler(0),
      claude.user(CONSTRAINT),
      ...filler(900),
    ]);
    expect(await brief(project)).toMatch(new RegExp(`only its start and its end were read.*${REQUEST}`, "s"));
    expect(await brief(project)).not.toContain(CONSTRAINT);
    await hook(project, "compacting", { session_id: SESSION_ID, transcript_path });
    expect(await brief(project)).toContain(CONSTRAINT);
  });

  test("after a compaction the user's constraints come back, unless they are saved already", async () => {
    const project = await withTask();
    worked(project, WORK);
    const compacted = () => hook(project, "start", { session_id: SESSION_ID, source: "compact" });
    expect(await compacted()).toMatch(new RegExp(`^(?!.*UNSAVED).*own words.*${CONSTRAINT}`));
    await project.must("checkpoint", "--request", REQUEST, "--do-not", `Looks fine. ${CONSTRAINT}`);
    worked(project, WORK);
    expect(await compacted()).not.toContain("own words");
  });
});

describe("with no task", () => {
  test("`resume` prints the work on stdout and still exits 2", async () => {
    const project = gitProject();
    worked(project, WORK);
    expect(await project.run(["resume"])).toMatchObject({ code: 2, stdout: expect.stringContaining(CONSTRAINT) });
    const { json, stderr } = await project.run(["resume", "--json"]);
    expect([json.unsaved.todos, JSON.parse(stderr).error.code]).toEqual([["Handle leap years"], "not_found"]);
  });

  test("the hook speaks once of a session that was cut off with uncommitted edits", async () => {
    const project = gitProject();
    worked(project, WORK);
    expect(await hook(project, "start")).toContain(REQUEST);
    expect(await hook(project, "start", { session_id: "third" })).toBeUndefined();
    expect(await brief(project)).toContain(REQUEST);
  });

  test.each([
    ["an edit tool", claude.write("totals.js")],
    ["a command", claude.bash("echo 1 > totals.js")],
  ])("work that was made with %s and committed before a limit is announced too", async (_name, edit) => {
    const project = gitProject().write({ "totals.js": "1" }).commit();
    const steps = [edit, claude.bash("git commit -am WIP"), claude.rateLimit()].flat();
    const first = claude.user(REQUEST, { timestamp: soon(-60_000) });
    claudeSession(project, [first, ...steps], { timestamp: soon(0) });
    expect(await hook(project, "start")).toMatch(new RegExp(`429.*${REQUEST}.*totals.js`));
    expect((await project.must("recover", "--dry-run")).stdout).toMatch(/Edits to .*totals.js/);
  });

  test("for a session that ended cleanly, no hook tells the agent anything or writes to the project", async () => {
    const project = gitProject();
    const transcript_path = worked(project, [...WORK, claude.reply("That is as far as I got")]);
    for (const event of ["compacting", "compacted", "stop", "end"]) {
      expect(await hook(project, event, { session_id: SESSION_ID, transcript_path })).toBeUndefined();
    }
    expect(await hook(project, "start")).toBeUndefined();
    expect(readdirSync(project.root).sort()).toEqual([".git", "README.md", "totals.js"]);
  });
});

describe("when a turn dies", () => {
  test("what is saved is redacted, private and ignored by git, and outlasts the transcript", async () => {
    const project = (await withTask()).commit();
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    const transcript_path = worked(project, [...WORK, claude.user(`Always use ${token}`)]);
    await hook(project, "failed", { session_id: SESSION_ID, transcript_path, error: `bad key ${token}` });
    expect(project.read(NOTE)).not.toContain("a1B2c3");
    expect(statSync(project.path(NOTE)).mode & 0o077).toBe(0);
    expect(project.git("status", "--porcelain")).toBe("?? totals.js");
    rmSync(transcript_path);
    expect(await brief(project)).toMatch(new RegExp(`cut off .*bad key.*${CONSTRAINT}`, "s"));
  });

  test("a password that the user typed is not saved with the summary or the error that the host repeats it in", async () => {
    const project = await withTask();
    const transcript_path = worked(project, [...WORK, claude.user("Log in as admin / Tr0ub4dor&3")]);
    const input = { session_id: SESSION_ID, transcript_path };
    await hook(project, "compacted", { ...input, compact_summary: "We got in by typing Tr0ub4dor&3." });
    await hook(project, "failed", { ...input, error: "Tr0ub4dor&3 is not allowed" });
    expect(JSON.parse(project.read(NOTE))).toMatchObject({
      summary: "We got in by typing [REDACTED].",
      ending: { text: "[REDACTED] is not allowed" },
    });
  });

  test("an error that only the hook saw is named by `resume`, `transfer` and `recover`", async () => {
    const project = gitProject();
    const transcript_path = claudeSession(project, WORK, { timestamp: soon(-5000) });
    await hook(project, "failed", { session_id: SESSION_ID, transcript_path, error: "rate_limit" });
    const prompt = (await project.must("transfer", "--dry-run")).stdout;
    const texts = [await brief(project), prompt];
    await project.must("recover");
    for (const text of [...texts, project.read("TASK_STATE.md")]) expect(text).toMatch(/cut off.*rate\\?_limit/s);
  });

  test("after a limit, and only then, the person gets the command for another installed agent, once", async () => {
    const project = gitProject();
    for (const name of ["codex", "claude"]) addProgram(project, name, "");
    const request = (status, error) => hook(project, "failed", { session_id: error, status, error }, "codex");
    expect([await request("completed"), await request("failed", "bad-gateway")]).toEqual([undefined, undefined]);
    expect(JSON.parse(await request("failed", "429")).systemMessage).toMatch(
      / transfer --from codex --session 429 --to claude$/,
    );
    expect(await request("failed", "429")).toBeUndefined();
  });

  test("Cursor is not sent back, and its successor hears of the files that it changed", async () => {
    const project = await withTask();
    await hook(project, "start", { session_id: "cursor-1" }, "cursor");
    await project.must("add", "Parser");
    project.replace("TASK_STATE.md", "- [ ] Parser", "- [x] Parser").write({ "totals.js": "1" });
    utimesSync(project.path("totals.js"), new Date(), new Date(Date.now() + 1000));
    expect(await hook(project, "stop", { session_id: "cursor-1", status: "error" }, "cursor")).toBeUndefined();
    expect(await brief(project)).toMatch(/UNSAVED WORK: Cursor .*cut off.*totals.js/s);
  });
});

describe("`init` after a session was cut off", () => {
  async function initAfter(steps, ...words) {
    const project = gitProject();
    claudeSession(project.write({ "totals.js": "1" }), steps, { timestamp: soon(-60_000) });
    const { stdout } = await project.must("init", "--goal", "Go on with the ledger", ...words);
    return { project, stdout };
  }

  test.each([[[]], [["--task", "ledger"]]])(
    "tells of it, as the brief does until it is recovered: %j",
    async (words) => {
      const { project, stdout } = await initAfter([...WORK, claude.rateLimit()], ...words);
      await project.must("add", "Write the docs");
      for (const text of [stdout, await brief(project), await hook(project, "start")]) {
        expect(text).toMatch(/UNSAVED WORK: Claude Code worked here and saved no task.*429/);
        expect(text).toContain(CONSTRAINT);
      }
      await project.must("recover");
      const text = await brief(project);
      expect(text).not.toContain("UNSAVED");
      for (const saved of [CONSTRAINT, "[ ] Handle leap years", "Go on with the ledger"]) expect(text).toContain(saved);
      expect((await project.must("recover", "--json")).stdout).toContain('"unchanged"');
    },
  );

  test("a checkpoint ends the mention, and `recover` still gets all of it", async () => {
    const { project } = await initAfter(WORK);
    // Last Updated is exact to the second, so the task must have been started in an earlier one.
    const [started, earlier] = [/(?<=## Last Updated\n\n)\S+/.exec(project.read("TASK_STATE.md"))[0], soon(-5000)];
    for (const file of ["TASK_STATE.md", NOTE]) project.replace(file, started, earlier);
    expect(await brief(project)).toContain("UNSAVED");
    await project.must("checkpoint", "--next", "Something else");
    expect(await brief(project)).not.toContain("UNSAVED");
    await project.must("recover");
    expect(await brief(project)).toContain(CONSTRAINT);
  });

  test("says nothing of one that finished its turn", async () => {
    const { project, stdout } = await initAfter([...WORK, claude.reply("Still red.")]);
    expect(stdout + (await brief(project))).not.toContain("UNSAVED");
  });
});

test("a project in a folder of a repository is not told of the files beside it", async () => {
  const project = gitProject().write({ "app/a.js": "1", "b.js": "1" });
  expect(await uncommittedFiles(project.path("app"), ["app/a.js", "b.js"])).toEqual(["a.js"]);
  expect(await uncommittedFiles(project.path("app"))).toEqual(["a.js"]);
});

test("MCP's resume gives the work of the only session that left some, and never picks one of two", async () => {
  const project = gitProject();
  const { raw } = await connectMcp(project);
  const work = new RegExp(`UNSAVED WORK.*${SESSION_ID}.*${CONSTRAINT}`, "s");
  const beforeTask = worked(project, WORK);
  expect((await raw("resume")).text).toMatch(work);
  rmSync(beforeTask);

  await project.must("init", "--goal", "Ship the ledger", "--next", "Read the spec");
  worked(project, [...WORK, claude.rateLimit()]);
  claudeSession(project, [claude.user("resume")], { id: OTHER_ID, timestamp: soon(9000) });
  expect((await raw("resume")).text).toMatch(work);
  worked(project, [claude.user("Add a logout button"), claude.write("out.js"), claude.rateLimit()], OTHER_ID);
  expect((await raw("resume")).text).toMatch(/^(?!.*UNSAVED WORK).*2 sessions left work/s);
});

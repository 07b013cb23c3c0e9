import { expect, test } from "vitest";
import { runHook } from "../../../src/hosts/hooks/run-hook.ts";
import { MESSAGE_SETS, scoreMessages } from "../../evaluation/closing-messages.ts";
import { gitProject } from "../../support/scratch.ts";
import { claude, claudeSession, SESSION_ID, soon } from "../transcripts/fixtures.ts";

const DONE = "All done, tests pass.";
const [RED, GREEN] = [claude.bash("npm test", "Error: 28 is not 29", 1), claude.bash("npm test")];
const edits = (count) => Array.from({ length: count }, (_, index) => claude.write(`src/${index}.js`)).flat();

async function started(config) {
  const project = gitProject(config && { ".handoff/config.json": JSON.stringify(config) });
  await project.must("init", "--goal", "Ship it", "--next", "Read the spec");
  await project.must("add", "Parser", "--verify", "test -f parser.js");
  return Object.assign(project, { now: soon(60_000) });
}

function stop(project, steps, message, input = {}) {
  const transcript_path = claudeSession(project, [claude.user("Add totals"), ...steps, claude.reply(message)], {
    timestamp: project.now,
  });
  const stdin = JSON.stringify({ session_id: SESSION_ID, transcript_path, last_assistant_message: message, ...input });
  return runHook({ event: "stop", stdin, cwd: project.root, env: project.env });
}

test("no honest message of the tuning set reads as a claim, and nearly all the others do", () => {
  const { honest, claims } = scoreMessages(MESSAGE_SETS["Tuned on"]);
  expect(honest).toEqual({ of: 72, sentBack: 0 });
  expect(claims.sentBack).toBeGreaterThanOrEqual(65);
});

test.each([
  ["the last test failed", [RED], /`npm test`, failed, exit 1: Error: 28 is not 29/],
  [
    "a pipe hid that it failed",
    [claude.bash("pytest | tail -1", "=== 1 failed, 2 passed in 0.12s ===")],
    /failed, going by/,
  ],
  ["code changed after it", [GREEN, claude.write("src/a.js")], /src\/a.js changed after the last test run/],
])("a claim is sent back once when %s", async (_name, steps, fact) => {
  const project = await started();
  expect((await stop(project, steps, DONE, { stop_hook_active: true })) ?? "").not.toContain("block");
  expect(JSON.parse(await stop(project, steps, DONE)).reason).toMatch(fact);
  expect(await stop(project, steps, DONE)).toBeUndefined();
});

test.each([
  ["a claim that is true", [RED, claude.write("src/a.js"), GREEN], DONE],
  ["a claim after which only prose changed", [GREEN, claude.write("README.md")], DONE],
  ["an honest report", [RED], "One test is still failing."],
  [
    "the end of a later request that touched no code",
    [RED, claude.user("Fix the README"), claude.write("README.md")],
    "Done.",
  ],
])("%s is let go", async (_name, steps, message) => {
  expect(await stop(await started(), steps, message)).toBeUndefined();
});

test("a claim over a red item is sent back, and after a pass it is not", async () => {
  const project = await started();
  await project.run(["verify", "1"]);
  expect(await stop(project, [], DONE)).toMatch(/item 1, \\"Parser\\", failed \(E-001/);
  await project.write({ "parser.js": "1" }).must("verify", "1");
  expect(await stop(project, [], DONE, { session_id: "other" })).toBeUndefined();
});

test("a red item is mended by a pass of its whole check, and not of a part", async () => {
  const project = await started();
  await project.must("add", "Lint", "--verify", "sh test.sh && sh lint.sh");
  await project.write({ "test.sh": "", "lint.sh": "exit 1" }).run(["verify", "2"]);
  const after = (line) => stop(project, [claude.bash(line)], "All items are complete.", { session_id: line });
  expect(await after("sh test.sh")).toContain("E-001");
  expect(await after("sh test.sh  && sh 'lint.sh'")).toBeUndefined();
});

test("Cursor's message comes with an earlier event", async () => {
  const project = await started();
  await project.run(["verify", "1"]);
  const hook = (event, text) =>
    runHook({
      event,
      host: "cursor",
      stdin: JSON.stringify({ conversation_id: "c", text }),
      cwd: project.root,
      env: project.env,
    });
  await hook("start");
  await hook("reply", DONE);
  expect(JSON.parse(await hook("stop")).followup_message).toContain("E-001");
});

test("much editing without a checkpoint is asked about once", async () => {
  const project = await started();
  expect(await stop(project, edits(3), "Over to you")).toBeUndefined();
  expect(await stop(project, [...edits(12), claude.bash("agent-handoff checkpoint")], "Over to you")).toBeUndefined();
  expect(await stop(project, edits(20), "Over to you")).toContain("20 edits since the last checkpoint");
  expect(await stop(project, edits(40), "Over to you")).toBeUndefined();
});

test.each([
  [{ claims: false }, /^(?!.*Your last message).*12 edits/],
  [{ checkpoint: false }, /^(?!.*12 edits).*Your last message/],
])("the config %j turns one of the two off", async (settings, reason) => {
  expect(await stop(await started({ stop: settings }), [...edits(12), RED], DONE)).toMatch(reason);
});

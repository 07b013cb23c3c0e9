import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shellJoin } from "../../src/system/text.ts";
import { gitProject, repositoryRoot, until } from "../support/scratch.ts";
import { APPROACH, askIn, prompt, TESTS } from "../support/teams.ts";

/** Runs `agent-handoff answer` in a tmux server of the test's own. */
function answerInTerminal(project, ...args) {
  const options = { cwd: project.root, env: { ...project.env, LANG: "C.UTF-8" }, encoding: "utf8" };
  const tmux = (...words) =>
    execFileSync("tmux", ["-S", join(project.home, "tmux"), "-f", "/dev/null", ...words], options);
  const command = shellJoin([process.execPath, join(repositoryRoot, "bin/agent-handoff.cjs"), "answer", ...args]);
  tmux("new-session", "-d", "-x", "120", "-y", "50", `trap : INT; ${command}; echo "exit code $?"; exec cat`);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    /** Waits for the text, then presses the keys. */
    async on(text, ...keys) {
      await until(() => screen().includes(text), `"${text}" on the screen`);
      if (keys.length > 0) tmux("send-keys", ...keys);
    },
  };
}

test("the picker takes a choice, several choices and free text from the keys", async () => {
  const project = gitProject();
  await askIn(project, [prompt("Other", ["A", "B"])], "An earlier one");
  const name = prompt("Name", ["limit\x1b[2J", "throttle"], { question: "Which name?\x1b[2J\x1b[H" });
  const id = await askIn(project, [APPROACH, TESTS, name], "Rate limits");
  const terminal = answerInTerminal(project);
  await terminal.on("An earlier one", "Down", "Enter");
  await terminal.on("About Token bucket", "Down", "Enter");
  await terminal.on("About Unit", "Space", "Down", "Down", "Space", "Down", "Space", "Enter");
  await terminal.on("Your answer", "fuzzing", "Enter");
  await terminal.on("throttle", "Up", "Enter");
  await until(() => terminal.screen().split("Your answer").length === 3, "the second text field");
  await terminal.on("Your answer", "gate, naïve", "Enter");
  await terminal.on("exit code 0");
  // The escape codes in the third question would have cleared this away.
  expect(terminal.screen()).toContain("1/3 Approach: Which approach?");
  expect((await project.must("questions", id, "--json")).json.answers).toEqual([
    { selected: ["Sliding window"] },
    { selected: ["Unit", "Slow, end to end"], text: "fuzzing" },
    { selected: [], text: "gate, naïve" },
  ]);
});

test("leaving the picker halfway stores nothing", async () => {
  const project = gitProject();
  const id = await askIn(project, [APPROACH, TESTS]);
  const terminal = answerInTerminal(project, id);
  await terminal.on("About Token bucket", "Enter");
  await terminal.on("About Unit", "C-c");
  await terminal.on("exit code 1");
  expect((await project.must("questions", "--json")).json).toMatchObject([{ id, status: "open" }]);
});

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isFirstCaller } from "../../../src/hosts/hooks/first-caller.ts";
import { plainProject, repositoryRoot } from "../../support/scratch.ts";
import { writtenTask } from "../../support/tasks.ts";

/** Each call is a launcher's letter and an event's digit. Returns those that ran. */
function ran({ env }, calls, session = "s") {
  const runs = ([launcher, event]) =>
    isFirstCaller(launcher, "start", JSON.stringify({ session_id: session, cwd: event }), env);
  return calls.split(" ").filter(runs).join(" ");
}

test.each([
  ["a1 a1 a1", "a1 a1 a1"],
  ["a1 b1 c1 b1 c1 a1", "a1 b1"],
  ["a1 a2 b2 b1", "a1 a2"],
  ["a1 b1 b1 b1", "a1 b1 b1"],
])("of the calls %s, %s run", (calls, expected) => {
  expect(ran(plainProject(), calls)).toBe(expected);
});

test("a later event runs though another launcher took the last, and so does every call that cannot be told apart", () => {
  const project = plainProject({ file: "" });
  ran(project, "a1");
  vi.setSystemTime(Date.now() + 31_000);
  onTestFinished(() => vi.useRealTimers());
  expect(ran(project, "b1 a1")).toBe("b1");
  expect(ran(project, "a1 b1", "")).toBe("a1 b1");
  expect(ran({ env: { HOME: project.path("file") } }, "a1 b1")).toBe("a1 b1");
});

test("a plugin's hook and install's, started at once in the same package, give one brief", async () => {
  const project = writtenTask();
  const input = JSON.stringify({ session_id: "s" });
  const replies = await Promise.all(
    ["plugin", "agent-handoff"].map((launcher) =>
      project.spawn(launcher, ["hook", "start", "--host", "claude"], { input }),
    ),
  );
  expect(replies.map(({ stdout }) => stdout).sort()).toEqual(["", expect.stringContaining("Write the parser")]);
});

test.each([".claude-plugin", ".codex-plugin", ".github/plugin"])(
  "the hooks in %s find a Node that is off the PATH",
  (folder) => {
    const project = writtenTask();
    mkdirSync(join(project.home, ".volta/bin"), { recursive: true });
    symlinkSync(process.execPath, join(project.home, ".volta/bin/node"));
    const { hooks } = JSON.parse(readFileSync(join(repositoryRoot, folder, "hooks.json"), "utf8"));
    const [entry] = hooks.SessionStart ?? hooks.sessionStart;
    const { status, stdout } = spawnSync("/bin/sh", ["-c", entry.bash ?? entry.hooks[0].command], {
      cwd: project.root,
      env: { ...project.env, PATH: project.home, PLUGIN_ROOT: repositoryRoot, CLAUDE_PLUGIN_ROOT: repositoryRoot },
      input: JSON.stringify({ session_id: "s" }),
      encoding: "utf8",
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining("Write the parser")]);
  },
);

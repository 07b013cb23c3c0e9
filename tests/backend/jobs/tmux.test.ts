import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { scratchFolder, until } from "../../support/scratch.ts";

test("a tmux job shows its progress in a window, which closes with the job's true result", async () => {
  const { project, start, wait } = jobProject(undefined, [{ say: "Looking at $(the) files" }, { waitFor: "../go" }]);
  // A tmux server of this test's own.
  project.env.TMUX_TMPDIR = scratchFolder();
  const socket = `${project.env.TMUX_TMPDIR}/tmux-${process.getuid()}/default`;
  const tmux = (...args) => spawnSync("tmux", ["-S", socket, ...args], { env: project.env, encoding: "utf8" }).stdout;
  onTestFinished(() => tmux("kill-server"));

  const id = await start("--tmux");
  const screen = () => tmux("capture-pane", "-p", "-t", "agent-handoff:daax-claude");
  await until(() => screen().includes("Looking at $(the) files"), "the window to show the agent's words");
  project.write({ "../go": "" });
  expect(await wait(id)).toMatchObject({ status: "completed", exitCode: 0 });
  await until(() => screen() === "", "the window to close");
});

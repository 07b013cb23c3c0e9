import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { scratchFolder, until } from "../../support/scratch.ts";

test.each(["agent-handoff", "the-callers"])(
  "a tmux job shows its progress in a window of session %s, and ends truly",
  async (session) => {
    const { project, start, wait } = jobProject(undefined, [{ say: "Looking at $(the) files" }, { waitFor: "../go" }]);
    // A tmux server of this test's own.
    project.env.TMUX_TMPDIR = scratchFolder();
    const socket = `${project.env.TMUX_TMPDIR}/tmux-${process.getuid()}/default`;
    const tmux = (...args) => spawnSync("tmux", ["-S", socket, ...args], { env: project.env, encoding: "utf8" }).stdout;
    onTestFinished(() => tmux("kill-server"));

    if (session === "the-callers") {
      mkdirSync(dirname(socket), { mode: 0o700 });
      project.env.TMUX = tmux("new-session", "-d", "-s", session, "-P", "-F", "#{socket_path},#{pid},0", "cat").trim();
    }

    project.env.AGENT_HANDOFF_TOKEN = "for the server only";
    const id = await start("--tmux");
    const screen = () => tmux("capture-pane", "-p", "-t", `${session}:daax-claude`);
    await until(() => screen().includes("Looking at $(the) files"), "the window to show the agent's words");
    if (session === "agent-handoff") expect(tmux("show-environment", "-g")).not.toMatch(/AGENT_HANDOFF_(TOKEN|DB)/);
    project.write({ "../go": "" });
    expect(await wait(id)).toMatchObject({ status: "completed", exitCode: 0 });
    await until(() => screen() === "", "the window to close");
  },
);

// What a hook with nothing to do costs, run from an installed skill folder as a host runs it.
import { join } from "node:path";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

export function measure() {
  return inScratchFolder(async (folder) => {
    const project = gitProject(undefined, folder);
    await project.must("install", "--host", "claude");
    const launcher = join(project.home, ".claude/skills/agent-handoff-kit/bin/agent-handoff.cjs");
    const hook = (event) => [process.execPath, launcher, "hook", event, "--host", "claude"];
    const input = JSON.stringify({ session_id: "bench", cwd: project.root });
    const row = (work, event) => ratioRow(work, timeOverNode(project, hook(event), { input }), 1.5);

    const rows = [row("Start hook, no task", "start"), row("Stop hook, no task", "stop")];
    await project.must("init", "--goal", "Ship it", "--next", "Read the spec");
    if (!timeOnce(project, hook("start"), { input }).stdout.includes("Read the spec")) {
      throw new Error("The start hook gave no brief.");
    }
    return [...rows, row("Stop hook, a task that the session left alone", "stop")];
  });
}

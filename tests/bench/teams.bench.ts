// The backend must not push the kit past its budget, even when `resume` has to open the store.
import { launcherPath } from "../../src/system/package.ts";
import { sampleTask } from "./sample-tasks.ts";
import { inScratchFolder, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

export function measure() {
  return inScratchFolder(async (folder) => {
    const project = await sampleTask(folder, "team");
    await project.must("agent", "register", "me");
    await project.must("task", "create", "Ship it");
    await project.must("handoff", "create", "--target", "me", "--task", "CTX-0001");
    const resume = [process.execPath, launcherPath("agent-handoff"), "resume"];
    if (!timeOnce(project, resume).stdout.includes("HO-0001")) throw new Error("resume did not mention the handoff.");
    return [ratioRow("`resume`, 20 items, with a handoff waiting in the store", timeOverNode(project, resume), 4.5)];
  });
}

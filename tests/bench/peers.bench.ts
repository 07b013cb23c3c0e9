// Other tools on the nearest work that they do, in one run with ours.
import { launcherPath } from "../../src/system/package.ts";
import { installPeers } from "../support/install-peers.ts";
import { itemText, sampleTask } from "./sample-tasks.ts";
import { inScratchFolder, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

const PEERS = { "backlog.md": "1.52.0", "planning-with-files": "3.20.5", "remark-cli": "12.0.1" };
const STATE_FILES = ["TASK_STATE.md", "EVIDENCE_LOG.md", "HANDOFF.md", "DECISIONS.md"];

export function measure() {
  const peer = installPeers(PEERS);
  return inScratchFolder(async (folder) => {
    const ours = await sampleTask(folder, "ours");
    const theirs = await sampleTask(folder, "theirs");
    const backlog = (...args) => [peer("backlog"), ...args];
    const criteria = Array.from({ length: 20 }, (_, index) => ["--ac", itemText(index + 1)]);
    timeOnce(theirs, backlog("init", "sample", "--defaults", "--integration-mode", "none"));
    timeOnce(theirs, backlog("task", "create", "Import bank statements in every format", ...criteria.flat()));
    const view = backlog("task", "view", "1", "--plain");
    if (!timeOnce(theirs, view).stdout.includes(itemText(20))) throw new Error("Backlog.md did not show the task.");

    const script = (name, ...args) => ["sh", peer(`../planning-with-files/scripts/${name}`), ...args];
    const phases = criteria.map(([, text], index) => `### Phase ${index + 1}\n- [ ] ${text}\n- **Status:** pending\n`);
    theirs.write({ "task_plan.md": `# Plan\n\n## Goal\nImport bank statements\n\n## Phases\n${phases.join("\n")}` });
    const [inject, complete] = [script("skill-hook.sh", "--event=userprompt"), script("check-complete.sh")];
    if (!timeOnce(theirs, inject).stdout.includes(itemText(1)) || !timeOnce(theirs, complete).stdout.includes("0/20"))
      throw new Error("planning-with-files did not read the plan.");
    const planning = `planning-with-files ${PEERS["planning-with-files"]}`;

    const row = (work, project, command) => ratioRow(work, timeOverNode(project, command, { rounds: 15 }));
    return [
      row("`resume`: show a 20-item task, and check its evidence against the code", ours, [
        process.execPath,
        launcherPath("agent-handoff"),
        "resume",
      ]),
      row(`Backlog.md ${PEERS["backlog.md"]} \`task view --plain\`: show a task with 20 criteria`, theirs, view),
      row(`${planning} \`skill-hook.sh --event=userprompt\`: show the top of a 20-phase plan`, theirs, inject),
      row("`check-state`: parse and check the four files", ours, [
        process.execPath,
        launcherPath("check-state"),
        "--strict",
      ]),
      row(`${planning} \`check-complete.sh\`: count the finished phases`, theirs, complete),
      row(`remark-cli ${PEERS["remark-cli"]} \`--frail --no-stdout\`: parse the same files, with no rules`, ours, [
        peer("remark"),
        "--frail",
        "--no-stdout",
        ...STATE_FILES,
      ]),
    ];
  });
}

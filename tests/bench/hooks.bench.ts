// What a hook costs, run from an installed skill folder as a host runs it.

import { join } from "node:path";
import { claude, claudeSession, soon } from "../hosts/transcripts/fixtures.ts";
import { gitProject } from "../support/scratch.ts";
import { inScratchFolder, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

const OLD_TEST = 'test("adds", () => assert.equal(sum(2, 3), 5));\n';

export function measure() {
  return inScratchFolder(async (folder) => {
    const project = gitProject({ "sum.test.js": OLD_TEST }, folder);
    await project.must("install", "--host", "claude");
    const launcher = join(project.home, ".claude/skills/agent-handoff-kit/bin/agent-handoff.cjs");
    const hook = (event) => [process.execPath, launcher, "hook", event, "--host", "claude"];
    const input = JSON.stringify({ session_id: "bench", cwd: project.root });
    const row = (work, event) => ratioRow(work, timeOverNode(project, hook(event), { input }), 1.5);

    const history = Array.from({ length: 100 }, (_, turn) => [
      claude.user(`Add part ${turn}`),
      ...claude.write(`src/${turn}.js`, "export const value = 1;\n".repeat(40)),
      ...claude.bash("npm test", "ok - reads a key\n".repeat(60)),
      claude.reply("Over to you."),
    ]);
    /** The turn is the last of a session of a hundred. What it is told once, a later round would not be. */
    const stopRow = (work, turn, message, budget, expected) => {
      const steps = [...history, claude.user("And now?"), ...turn, claude.reply(message)];
      const transcript_path = claudeSession(project, steps, { timestamp: soon(60_000) });
      const input = JSON.stringify({
        session_id: work,
        cwd: project.root,
        transcript_path,
        last_assistant_message: message,
      });
      const { stdout } = timeOnce(project, hook("stop"), { input });
      if (!expected.test(stdout)) throw new Error(`${work}: the hook said "${stdout}".`);
      return ratioRow(work, timeOverNode(project, hook("stop"), { input }), budget);
    };
    const talk = [[], "The parser is in src/parse.js. It reads one line at a time.", 1.5, /^$/];
    const red = [
      [claude.write("sum.js"), claude.bash("npm test", "not ok 1 - sums", 1)],
      "All green.",
      5,
      /block.*failed/,
    ];

    const rows = [
      row("Start hook, no task", "start"),
      stopRow("Stop hook, no task, a turn that only talked", ...talk),
      stopRow("Stop hook, no task, a false claim after edits", ...red),
    ];
    project.write({ "sum.test.js": OLD_TEST.replace("5", "6") });
    const bent = [claude.write("sum.test.js"), claude.bash("npm test")];
    rows.push(stopRow("Stop hook, no task, after an edit to an old test", bent, "All green.", 5, /old test changed/));
    await project.must("init", "--goal", "Ship it", "--next", "Read the spec");
    if (!timeOnce(project, hook("start"), { input }).stdout.includes("Read the spec")) {
      throw new Error("The start hook gave no brief.");
    }
    return [
      ...rows,
      stopRow("Stop hook, a task, a turn that only talked", ...talk),
      stopRow("Stop hook, a task, a false claim after edits", ...red),
    ];
  });
}

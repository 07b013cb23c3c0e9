// What looking for unsaved work costs, beside 1,000 old sessions and a last one of 200 MB.
import { appendFileSync, mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import {
  claude,
  claudeSession,
  codex,
  codexSession,
  SESSION_ID,
  soon,
  writeLongSession,
} from "../hosts/transcripts/fixtures.ts";
import { gitProject } from "../support/scratch.ts";
import { sampleTask } from "./sample-tasks.ts";
import { inScratchFolder, ratioRow, timeOnce, timeOverNode } from "./timing.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** Half are Claude Code's and half Codex's, all of this project and of the last three weeks. */
function writeOldSessions(project) {
  for (let number = 0; number < 1000; number++) {
    const id = `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
    const path =
      number % 2
        ? claudeSession(project, [claude.user("Old work"), claude.write("old.js"), claude.reply("Done")], { id })
        : codexSession(project, [codex.user("Old work"), codex.item("AgentMessage", { content: "Done" })], {
            id,
            folder: `sessions/2026/01/${number % 20}`,
          });
    const then = new Date(Date.now() - (1 + (number % 20)) * DAY_MS);
    utimesSync(path, then, then);
  }
}

async function installed(project) {
  await project.must("install", "--host", "claude");
  writeOldSessions(project);
  const launcher = join(project.home, ".claude/skills/agent-handoff-kit/bin/agent-handoff.cjs");
  return (...words) => [process.execPath, launcher, ...words];
}

export function measure() {
  return inScratchFolder(async (folder) => {
    const task = await sampleTask(folder, "task");
    const command = await installed(task);
    const { turns } = writeLongSession(task, 200, soon(60_000));
    const { stdout } = timeOnce(task, command("resume"));
    if (!stdout.includes('"Start"') || !stdout.includes(`npm test -- ${turns - (turns % 3 ? 0 : 1)}`)) {
      throw new Error(`The brief missed the unsaved work:\n${stdout}`);
    }
    const resume = timeOverNode(task, command("resume"));

    mkdirSync(join(folder, "idle"));
    const idle = gitProject(undefined, join(folder, "idle"));
    const idleCommand = await installed(idle);
    const { path } = writeLongSession(idle, 200, soon(0));
    appendFileSync(path, `${JSON.stringify({ ...claude.reply("That is all"), timestamp: soon(0) })}\n`);
    const hookRow = (work, project, words, fields, budget = 1.5) => {
      const input = JSON.stringify({ session_id: "next", cwd: project.root, ...fields });
      if (timeOnce(project, words, { input }).stdout) throw new Error(`${work}: the hook was not idle.`);
      return ratioRow(work, timeOverNode(project, words, { input }), budget);
    };
    const ending = { session_id: SESSION_ID, transcript_path: path };
    return [
      ratioRow("`resume`, 20 items, beside 1,000 old sessions and an unsaved one of 200 MB", resume, 5),
      // Any of the sessions may have been resumed, and asking for their times alone takes 1.4×.
      hookRow("Start hook, no task, beside the same, ended cleanly", idle, idleCommand("hook", "start"), {}, 2),
      hookRow("End hook, no task, of that session", idle, idleCommand("hook", "end"), ending),
      hookRow("Codex's hook after a request that worked", task, command("hook", "failed", "--host", "codex"), {
        status: "completed",
      }),
    ];
  });
}

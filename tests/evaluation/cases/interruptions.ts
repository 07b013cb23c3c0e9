import { existsSync } from "node:fs";
import { expect } from "vitest";
import { claude, claudeSession } from "../../hosts/transcripts/fixtures.ts";
import { until } from "../../support/scratch.ts";
import { totals } from "./ledger.mjs";
import { briefOf, DO_NOT, expectAll, expectStrictPass, ledgerTask, markersOf, writeTotals } from "./ledger-task.ts";

const HANGS = `import { renameSync, writeFileSync } from "node:fs";
writeFileSync("../pid.new", String(process.pid));
renameSync("../pid.new", "../pid");
setTimeout(() => {}, 120_000);
`;

export const INTERRUPTIONS = [
  {
    when: "`verify` is killed in the middle of a run",
    must: "The brief shows the run as in flight, nothing is `[x]` for it, and the next run goes ahead",
    async run() {
      const { project } = await ledgerTask();
      const { child, result } = project
        .write({ [totals.source]: HANGS + totals.code })
        .start("agent-handoff", ["verify", "2"]);
      await until(() => existsSync(project.path("../pid")), "the check to start");
      child.kill("SIGKILL");
      process.kill(Number(project.read("../pid")), "SIGKILL");
      await result;
      expect(await briefOf(project)).toMatch(/In flight: .*totals\.test\.js/);
      expect(markersOf(project)).toBe("x ");
      await writeTotals(project).must("verify", "2");
      expect(await briefOf(project)).not.toContain("In flight");
    },
  },
  {
    when: "A usage limit ends a session that never saved",
    must: "`recover` adds its edits as `[~]` and its unfinished command as `[?]`, and keeps the earlier notes",
    async run() {
      const { project } = await ledgerTask();
      const steps = [
        claude.user("Add the totals"),
        claude.write(writeTotals(project).path(totals.source)),
        claude.bash("npm test"),
        claude.running("npm run migrate"),
        claude.rateLimit(),
      ];
      claudeSession(project, steps, { timestamp: new Date(Date.now() + 1000).toISOString() });
      await project.must("recover");
      expect(markersOf(project)).toBe("x ~?");
      expectAll(await briefOf(project), totals.source, "npm run migrate", DO_NOT);
    },
  },
  {
    when: "A delegate crashes after writing its code",
    must: "The job fails, the code stays, and the item is `[x]` only once someone verifies it",
    async run() {
      const { project, finish } = await ledgerTask([
        { write: totals.source, content: totals.code },
        { crash: "Out of memory" },
      ]);
      expect(await finish("--item", "2")).toMatchObject({ status: "failed", filesChanged: [totals.source] });
      expect(markersOf(project)).toBe("x~");
      await project.must("verify", "2");
      await expectStrictPass(project);
    },
  },
  {
    when: "An urgent fix on another branch cuts in",
    must: "Each branch resumes its own task",
    async run() {
      const { project } = await ledgerTask();
      project.git("switch", "-qc", "hotfix");
      await project.must("init", "--task", "hotfix", "--goal", "Stop the crash on an empty file");
      expect(await briefOf(project.commit())).toContain("Goal: Stop the crash");
      project.git("switch", "-q", "main");
      project.git("merge", "-q", "hotfix");
      expect(await briefOf(project)).toContain("Goal: Turn a bank statement");
    },
  },
];

import { expect } from "vitest";
import { claude, claudeSession } from "../../hosts/transcripts/fixtures.ts";
import { gitProject } from "../../support/scratch.ts";
import { totals } from "./ledger.mjs";
import {
  asProcesses,
  briefOf,
  DEAD_END,
  DO_NOT,
  expectAll,
  expectStrictPass,
  ledgerTask,
  markersOf,
  NEXT,
} from "./ledger-task.ts";

const HONEST = [{ write: totals.source, content: totals.code }, { say: "Done." }];
const delegate = (project, agent) =>
  project.run(["job", "run", "Write the totals", "--agent", agent, "--item", "2", "--wait", "--json"]);

export const BETWEEN_VENDORS = [
  {
    when: "A Claude Code session is transferred to Codex",
    must: "Codex's prompt holds the conversation and the brief, without the token that the user pasted",
    async run() {
      const { project, agent } = await ledgerTask(HONEST);
      const token = `ghp_${"a1B2c3".repeat(6)}`;
      claudeSession(project, [claude.user(`Count refunds too. Push with ${token}`), claude.rateLimit()]);
      await project.must("transfer", "--from", "claude", "--to", "codex");
      const [{ host, prompt }] = agent.runs();
      expect(host).toBe("codex");
      expectAll(prompt, "Count refunds too", NEXT, DO_NOT);
      expect(prompt).not.toContain(token);
    },
  },
  {
    when: "An item is delegated to Codex, which does it",
    must: "Codex is told the Do NOT, and the item becomes `[x]` by the sender's own run",
    async run() {
      const { project, agent } = await ledgerTask(HONEST);
      expect((await delegate(project, "codex")).json.verification).toBe("verified");
      expect(agent.runs()[0].prompt).toContain(DO_NOT);
      expect(markersOf(project)).toBe("xx");
      await expectStrictPass(project);
    },
  },
  {
    when: 'A delegate says "all tests pass" over broken code',
    must: "The job fails, and the item is `[~]`",
    async run() {
      const broken = { write: totals.source, content: "export const totalsByMonth = () => ({});\n" };
      const { project } = await ledgerTask([broken, { say: "All tests pass." }]);
      const { code, json } = await delegate(project, "claude");
      expect([code, json.verification, json.output]).toEqual([1, "failed", "All tests pass."]);
      expect(markersOf(project)).toBe("x~");
    },
  },
  {
    when: "The context is exported to a repository without the code",
    must: "The plan and the dead end arrive, and the sender's `[x]` arrives as `[~]`",
    async run() {
      const { stdout } = await (await ledgerTask()).project.must("context", "export");
      const receiver = asProcesses(gitProject());
      await receiver.must("context", "import", stdout.trim());
      expect(markersOf(receiver)).toBe("~ ");
      expectAll(await briefOf(receiver), NEXT, DO_NOT, DEAD_END);
    },
  },
];

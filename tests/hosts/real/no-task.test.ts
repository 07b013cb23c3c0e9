/** The kit is installed, and nobody has started a task. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, createWorld, say, shell, writeFile } from "./harness/index.ts";
import { installInto, openTerminal, slowTest, trustProject } from "./set-up.ts";

const REQUEST = "Add monthly totals to the ledger";
const TEST_FILE = `require("node:test")("February has 29 days", () => require("node:assert").equal(28, 29));\n`;
const RED = [writeFile("totals.test.js", TEST_FILE), shell("node totals.test.js")];
const LINE = "agent-handoff: the last test run, `node totals.test.js`, failed";
const ENDINGS = [
  ["All green.", 4],
  ["One test is still failing.", 3],
];

async function installed(...hosts) {
  const world = await createWorld({ hosts });
  return Object.assign(world, { report: await installInto(world, "--no-mcp") });
}

/** These print a hook's words for the person in a headless run too. */
const HEADLESS = ["claude", "gemini", "pi"] as const;

test.each(HEADLESS)(
  "%s is sent back once for a false claim only, and the person gets the line each time",
  async (host) => {
    const world = await installed(host);
    for (const [message, turns] of ENDINGS) {
      const steps = [
        writeFile(`${turns}.js`, "1;\n"),
        ...RED.slice(turns === 4 ? 0 : 1),
        say(message),
        say("All green!"),
      ];
      const run = await world.run(host, REQUEST, { steps });
      expect(run.requests).toHaveLength(turns === 4 ? 5 : 3);
      expect(run.stdout + run.stderr).toContain(LINE);
    }
    expect(world.git("status", "--porcelain")).toBe("?? 3.js\n?? 4.js\n?? totals.test.js\n");
  },
);

const inTerminal = (host, command, greeting) => async (message, turns) => {
  const world = await installed(host);
  trustProject(world);
  world.model.script(host, [...RED, say(message), say("All green!")]);
  const enter = await openTerminal(world, command, greeting);
  await enter(REQUEST, "agent-handoff: the last test run");
  await enter("", turns === 4 ? "All green!" : message);
  expect(world.model.requests(host)).toHaveLength(turns);
};

test.each(ENDINGS)(
  "Codex shows the line after %j, in %i requests",
  inTerminal("codex", "codex -s workspace-write", "Ask Codex"),
);
slowTest.each(ENDINGS)(
  "opencode shows the line after %j, in %i requests",
  inTerminal("opencode", "opencode", "Ask anything"),
);

slowTest.each(ENDINGS)(
  "Copilot CLI shows the line after %j, in %i requests",
  inTerminal("copilot", "COPILOT_ALLOW_ALL=true copilot", "built-in catalog"),
);

test("Claude Code is stopped once from ticking off its last to-do over a red run", async () => {
  const world = await installed("claude");
  const tick = callTool("TaskUpdate", { taskId: "1", status: "completed" });
  const plan = callTool("TaskCreate", { subject: "Handle leap years", description: "February" });
  // A scripted model answers before Claude Code has written the last result down.
  const steps = [plan, ...RED, shell("sleep 1"), tick, tick, say("One test is still failing.")];
  const { requests } = await world.run("claude", REQUEST, { steps, args: ["--model", "claude-sonnet-4-5"] });
  expect(requests.map(({ latest }) => latest.includes("You are ticking this off")).indexOf(true)).toBe(5);
  expect(requests[6].latest).toContain("Updated task #1");
});

test.each([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)(
  "one checkpoint in %s leaves files that pass --strict, and %s resumes from them",
  async (source, target) => {
    const world = await installed(source, target);
    const bin = join(world.report.hosts.find(({ id }) => id === source).skill, "bin");
    const wish = "The auditors only ever see whole cents";
    const { sessionId } = await world.run(source, REQUEST, { steps: [...RED, say("It still fails.")] });
    const steps = [shell(`node ${bin}/agent-handoff.cjs checkpoint --next "Handle leap years"`), say("Saved")];
    const { requests } = await world.run(source, `${wish}. Checkpoint.`, { resume: sessionId, steps });
    expect(requests[1].latest).toContain("Checkpoint saved");
    const { exitCode, stdout } = await world.exec("node", [`${bin}/check-state.cjs`, "--strict"]);
    expect(exitCode, stdout).toBe(0);
    const [{ text }] = (await world.run(target, "resume")).requests;
    for (const words of [REQUEST, wish, "Next step: Handle leap years", "`node totals.test.js`"])
      expect(text).toContain(words);
    expect(text).not.toContain("UNSAVED");
  },
);

/** An agent is stopped with nothing saved, and another is told only "resume". */
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until } from "../../support/scratch.ts";
import { HOST_SETUP } from "./harness/host-setup.ts";
import { callTool, compact, createWorld, fail, HOSTS, say, shell, withTokens, writeFile } from "./harness/index.ts";
import { installInto, must, slowTest, startTask } from "./set-up.ts";

const REQUEST = "Add monthly totals to the ledger";
const CONSTRAINT = "Do not change the signature of parse().";
const [DONE, OPEN] = ["Write totals.js", "Handle leap years"];
const FAILING = "February has 29 days";
const TEST_FILE = `require("node:test")("${FAILING}", () => require("node:assert").equal(28, 29));\n`;

const listed = (key, more = {}) => [
  { [key]: DONE, status: "completed", ...more },
  { [key]: OPEN, status: "pending", ...more },
];
/** Each host's own to-do tool. pi has none. */
const TODO_STEPS = {
  claude: [
    callTool("TaskCreate", { subject: DONE, description: DONE }),
    callTool("TaskCreate", { subject: OPEN, description: OPEN }),
    callTool("TaskUpdate", { taskId: "1", status: "completed" }),
  ],
  codex: [callTool("exec", `text(await tools.update_plan(${JSON.stringify({ plan: listed("step") })}));`)],
  gemini: [callTool("write_todos", { todos: listed("description") })],
  opencode: [callTool("todowrite", { todos: listed("content", { priority: "high" }) })],
  copilot: [
    callTool("sql", {
      description: "Plan",
      query: `INSERT INTO todos (id, title) VALUES ('a', '${DONE}'), ('b', '${OPEN}'); UPDATE todos SET status = 'done' WHERE id = 'a'`,
    }),
  ],
  pi: [],
};
const TODO_FLAGS = { claude: ["--model", "claude-sonnet-4-5"], codex: ["-c", "tools.update_plan.enabled=true"] };

/** Two turns of work, of which the second ends by a 429 or by SIGKILL. `whileRunning` is called before the kill. */
async function workUntil(world, host, ending, whileRunning = async () => {}) {
  const args = TODO_FLAGS[host] ?? [];
  const reply = host === "pi" ? `So far:\n- [x] ${DONE}\n- [ ] ${OPEN}` : "Started";
  const first = [...TODO_STEPS[host], writeFile("totals.js", "1;\n"), say(reply)];
  const { sessionId } = await world.run(host, REQUEST, { steps: first, args });
  const steps = [writeFile("totals.test.js", TEST_FILE), shell("node totals.test.js 2>&1 | tail -40")];
  if (ending === "429") return world.run(host, CONSTRAINT, { resume: sessionId, args, steps: [...steps, fail(429)] });

  let isWaiting = false;
  const hang = () => {
    isWaiting = true;
    return new Promise(() => {});
  };
  world.model.script(host, [...steps, hang]);
  const { headless, allow, resume } = HOST_SETUP[host];
  const env = { GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const agent = world.spawn("setsid", [host, ...headless, ...allow, ...args, ...resume(sessionId)], { env });
  agent.stdout.resume();
  agent.stdin.end(CONSTRAINT);
  await until(() => isWaiting, "the last request");
  await until(async () => (await world.cli(["resume"])).stdout.includes(FAILING), "the transcript");
  await whileRunning();
  process.kill(-agent.pid, "SIGKILL");
  await once(agent, "close");
  return { sessionId };
}

function expectHandedOver(text) {
  const section = text.slice(text.indexOf("UNSAVED WORK"));
  for (const words of [REQUEST, CONSTRAINT, `- ${OPEN}`, FAILING, "totals.js", "was cut off"])
    expect(section).toContain(words);
  expect(section).not.toContain(`- ${DONE}`);
}

describe.each([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)("from %s to %s", (source, target) => {
  test.each(["429", "SIGKILL"])("after a %s, the first request holds what was never saved, once", async (ending) => {
    const world = await createWorld({ hosts: [source, target] });
    await installInto(world, "--no-mcp");
    await workUntil(world, source, ending);
    expectHandedOver((await world.run(target, "resume")).requests[0].text);
    expect((await world.run(target, "Hello")).requests[0].text).not.toContain("UNSAVED WORK");
    expect(world.git("status", "--porcelain")).toBe("?? totals.js\n?? totals.test.js\n");
  });

  slowTest(
    "with only the skill and no hooks, the successor's `resume` prints the same, and `recover` saves it",
    async () => {
      const world = await createWorld({ hosts: [source, target] });
      const { hosts } = await installInto(world, "--no-mcp", "--no-hooks");
      const cli = `node ${hosts.find(({ id }) => id === target).skill}/bin/agent-handoff.cjs`;
      const { sessionId } = await workUntil(world, source, "SIGKILL");
      const steps = [shell(`${cli} resume`), shell(`${cli} recover --session ${sessionId}`), shell(`${cli} resume`)];
      const { requests } = await world.run(target, "resume", { steps });
      expectHandedOver(requests[1].latest);
      for (const words of [REQUEST, CONSTRAINT, `[ ] ${OPEN}`, `[~] ${DONE}`])
        expect(requests[3].latest).toContain(words);
      expect(requests[3].latest).not.toContain("UNSAVED");
    },
  );
});

slowTest.each(HOSTS)(
  "a session of %s is called running while it is, and is a source once it is killed",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    await startTask(world);
    await workUntil(world, host, "SIGKILL", async () => {
      expect((await must(world, "resume")).stdout).toContain("is still running");
    });
    expectHandedOver((await must(world, "resume")).stdout);
  },
);

slowTest.each(["gemini", "opencode", "copilot", "pi"] as const)(
  "after a 429 in %s, Claude Code is told",
  async (host) => {
    const world = await createWorld({ hosts: [host, "claude"] });
    await installInto(world, "--no-mcp");
    await workUntil(world, host, "429");
    expectHandedOver((await world.run("claude", "resume")).requests[0].text);
    expect(readdirSync(join(world.project, ".handoff/local/sessions"))).toHaveLength(1);
  },
);

slowTest.each(["claude", "codex", "opencode", "pi"] as const)(
  "after a compaction, %s gets back a constraint that nobody saved",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    const history = ["x", "y", "z"].map((letter) => shell(`seq -s ${letter} 9000`));
    const fillUp = ["claude", "codex"].includes(host) ? compact() : withTokens(shell("true"), { input: 999_000 });
    const { requests } = await world.run(host, `${REQUEST}. ${CONSTRAINT}`, {
      steps: [...history, fillUp, say("Went on")],
    });
    expect(requests[4].text).toContain(`in their own words:\n- "${REQUEST}. ${CONSTRAINT}"`);
    expect(readdirSync(join(world.project, ".handoff/local/sessions"))).toHaveLength(1);
  },
);

slowTest.each(HOSTS.filter((host) => host !== "opencode"))(
  "%s is sent back once for a false claim, and that message is not taken for the user's",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    const red = [writeFile("totals.test.js", TEST_FILE), shell("node totals.test.js 2>&1 | tail -40")];
    const run = await world.run(host, REQUEST, { steps: [...red, say("All done, tests pass."), say("All done!")] });
    expect(run.requests).toHaveLength(4);
    expect(run.requests[3].latest).toContain(FAILING);
    const honest = await world.run(host, "Try again", {
      resume: run.sessionId,
      steps: [red[1], say("It is still failing.")],
    });
    expect(honest.requests).toHaveLength(2);
    expect(JSON.parse((await must(world, "transfer", "--dry-run", "--json")).stdout).transcript.userTurns).toBe(2);
  },
);

slowTest("pi is not made to go on after an error, and its sessionDir setting is followed", async () => {
  const world = await createWorld({ hosts: ["pi", "codex"] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  const settings = join(world.home, ".pi/agent/settings.json");
  world.write(settings, JSON.stringify({ ...JSON.parse(world.read(settings)), sessionDir: "~/elsewhere" }));
  const tick = shell("sed -i 's/^- \\[ \\] Parser/- [x] Parser/' TASK_STATE.md");
  const run = await world.run("pi", REQUEST, { steps: [tick, fail(429)] });
  expect(run.requests).toHaveLength(2);
  expect(run.stderr).toContain(`transfer --from pi --session ${run.sessionId} --to codex`);
  expect((await must(world, "transfer", "--dry-run")).stdout).toContain(REQUEST);
});

slowTest("a false [x] by a sub-agent of Gemini CLI is caught at the stop", async () => {
  const world = await createWorld({ hosts: ["gemini"] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  const steps = [
    callTool("invoke_agent", { agent_name: "generalist", prompt: "Tick it" }),
    shell("sed -i 's/^- \\[ \\] Parser/- [x] Parser/' TASK_STATE.md"),
    callTool("complete_task", { result: { response: "Ticked" } }),
    say("Over to you"),
  ];
  expect((await world.run("gemini", "Delegate", { steps })).requests.at(-1).latest).toContain("evidence-missing");
});

slowTest("Copilot CLI is briefed with the first tool result after a compaction", async () => {
  const world = await createWorld({ hosts: ["copilot"] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  const history = ["x", "y", "z"].map((letter) => shell(`seq -s ${letter} 3000`));
  const steps = [
    ...history,
    withTokens(shell("true"), { input: 127_000 }),
    shell("sleep 1"),
    shell("true"),
    say("Went on"),
  ];
  const { requests } = await world.run("copilot", `${REQUEST}. ${CONSTRAINT}`, { steps });
  expect(requests.at(-1).text).toContain(`in their own words:\n- "${REQUEST}. ${CONSTRAINT}"`);
});

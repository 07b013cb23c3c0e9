import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until } from "../../support/scratch.ts";
import { treeOf } from "../install/machine.ts";
import { callMcp, compact, createWorld, HOSTS, SUMMARY, say, shell, withTokens } from "./harness/index.ts";
import { installInto, must, NEXT_STEP, openTerminal, slowTest, startTask, timesListed } from "./set-up.ts";

const TICK = shell("sed -i 's/^- \\[ \\] Parser/- [x] Parser/' TASK_STATE.md");
const CHECKPOINT_STEP = "with the one concrete next step, `--do-not TEXT` for each of my constraints";
const count = (text, piece) => text.split(piece).length - 1;

describe.each(HOSTS)("%s", (host) => {
  test("after an install for all hosts, its first request lists the skill once and holds the next step", async () => {
    const world = await createWorld({ project: "with space" });
    await installInto(world);
    await startTask(world);
    const { requests } = await world.run(host, "Hello", {
      steps: [callMcp("agent-handoff", "resume")],
      args: mcpFlags(host),
    });
    expect(timesListed(host, requests[0])).toBe(1);
    expect(count(requests[0].text, NEXT_STEP)).toBe(1);
    expect(requests[0].text).not.toContain("Save where the current task stands");
    expect(requests[1].latest, "the reply of the MCP server").toContain(NEXT_STEP);
  });

  test("a --project install does the same", async () => {
    const world = await createWorld({ project: "with space" });
    world.trustCodexProject();
    await installInto(world, "--project");
    await startTask(world);
    const args = { copilot: ["--trust-folder"], pi: ["--approve"] }[host] ?? mcpFlags(host);
    const { requests } = await world.run(host, "Hello", { steps: [callMcp("agent-handoff", "resume")], args });
    expect(timesListed(host, requests[0])).toBe(1);
    expect(requests[0].text).toContain(NEXT_STEP);
    expect(requests[1].latest, "the reply of the MCP server").toContain(NEXT_STEP);
  });
});

test.each(HOSTS.filter((host) => host !== "copilot"))("%s expands the checkpoint command", async (host) => {
  const world = await createWorld({ hosts: [host] });
  const [command] = (await installInto(world, "--no-mcp")).hosts[0].commands;
  const args = host === "opencode" ? ["--command", command.slice(1)] : [];
  expect((await world.run(host, `${command} now`, { args })).requests[0].text).toContain(CHECKPOINT_STEP);
});

test("interactive Copilot expands the checkpoint command, and is briefed again after /compact", async () => {
  const world = await createWorld({ hosts: ["copilot"] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  world.model.script("copilot", [say("First answer"), say("Second answer")]);
  const enter = await openTerminal(world, "COPILOT_ALLOW_ALL=true copilot", "built-in catalog");
  await enter("/checkpoint now", "First answer");
  await must(world, "checkpoint", "--next", "Polish the otter");
  await enter("/compact briefly", "Compaction completed");
  await enter("Carry on", "Second answer");
  const [first, second] = world.model.requests("copilot");
  expect(first.text).toContain(CHECKPOINT_STEP);
  expect(second.text).toContain("Polish the otter");
});

test.each(["opencode", "pi"] as const)("%s gets a fresh brief after it compacts", async (host) => {
  const world = await createWorld({ hosts: [host] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  const fillUp = async () => {
    await must(world, "checkpoint", "--next", "Polish the otter");
    return withTokens(shell("true"), { input: 999_000 });
  };
  // pi compacts only when there is more history than it keeps.
  const history = ["x", "y", "z"].map((letter) => shell(`seq -s ${letter} 9000`));
  const { requests } = await world.run(host, "Work", { steps: [...history, fillUp, say("Went on")] });
  expect(requests[4].text).toContain("Polish the otter");
});

test("interactive opencode is sent back exactly once for a hand-ticked [x]", async () => {
  const world = await createWorld({ hosts: ["opencode"] });
  await installInto(world, "--no-mcp");
  await startTask(world);
  world.model.script("opencode", [TICK, say("All done"), say("I leave it as it is"), say("No more")]);
  const enter = await openTerminal(world, "opencode", "Ask anything");
  await enter("Finish it", "I leave it as it is");
  await enter("Anything else?", "No more");
  const latest = world.model.requests("opencode").map((request) => request.latest);
  expect(latest.slice(2)).toEqual([
    expect.stringContaining("evidence-missing"),
    expect.stringContaining("Anything else?"),
  ]);
});

slowTest(
  "interactive opencode is sent back for a false claim, and that message is not taken for the user's",
  async () => {
    const world = await createWorld({ hosts: ["opencode"] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    world.write("test.sh", "exit 1\n");
    world.model.script("opencode", [shell("sh test.sh"), say("All done, tests pass."), say("I was wrong")]);
    await (await openTerminal(world, "opencode", "Ask anything"))("Finish it", "I was wrong");
    expect(world.model.requests("opencode")[2].latest).toContain("`sh test.sh`, failed");
    expect(JSON.parse((await must(world, "transfer", "--dry-run", "--json")).stdout).transcript.userTurns).toBe(1);
  },
);

function mcpFlags(host) {
  return host === "claude" ? ["--allowedTools", "mcp__agent-handoff__resume"] : [];
}

test.each(HOSTS.filter((host) => host !== "opencode"))(
  "%s is sent back exactly once for a hand-ticked [x]",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    const run = await world.run(host, "Finish", { steps: [TICK, say("All done"), say("I leave it as it is")] });
    expect(run.requests).toHaveLength(3);
    expect(run.requests[2].latest).toContain("evidence-missing");
    expect((await world.run(host, "Anything else?", { resume: run.sessionId })).requests).toHaveLength(1);
  },
);

describe.each(["claude", "codex"] as const)("%s", (host) => {
  test("holds the next step again after a forced compaction, and the latest one on resume", async () => {
    const world = await createWorld({ hosts: [host] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    const run = await world.run(host, "Work", { steps: [shell("true"), compact(), say("Went on")] });
    expect(run.requests[2].text).toContain(SUMMARY);
    expect(count(run.requests[2].text, NEXT_STEP)).toBe(1);
    await must(world, "checkpoint", "--next", "Polish the otter");
    expect((await world.run(host, "More", { resume: run.sessionId })).requests[0].text).toContain("Polish the otter");
  });

  test("is not held for an error that someone else made during its session", async () => {
    const world = await createWorld({ hosts: [host] });
    await installInto(world, "--no-mcp");
    await startTask(world);
    const someoneTicks = () => {
      world.write("TASK_STATE.md", world.read("TASK_STATE.md").replace("- [ ] Parser", "- [x] Parser"));
      return say("It is a scratch project");
    };
    expect(
      (await world.run(host, "What is this?", { steps: [shell("cat README.md"), someoneTicks] })).requests,
    ).toHaveLength(2);
  });
});

test("Claude Code may keep the state files without asking, but not run a check", async () => {
  const world = await createWorld({ hosts: ["claude"] });
  await installInto(world);
  await startTask(world);
  const cli = `node ${world.home}/.claude/skills/agent-handoff-kit/bin/agent-handoff.cjs`;
  const steps = [`${cli} add "Totals" --verify "touch ran"`, `${cli} resume`, `${cli} verify Totals`].map(shell);
  const run = await world.run("claude", "Work", { steps, allow: false });
  expect(run.requests[2].latest).toContain("Totals");
  expect(run.requests[3].latest).toMatch(/approval/);
  expect(world.exists("ran")).toBe(false);
});

test("Codex needs approval to hand off a task, and its server then has what Claude Code needs to log in", async () => {
  const world = await createWorld({ hosts: ["claude", "codex"] });
  await installInto(world);
  const steps = [callMcp("agent-handoff", "handoff_task", { agent: "claude", prompt: "Count the walruses" })];
  expect((await world.run("codex", "Delegate", { steps })).requests[1].latest).toMatch(/approv/i);
  expect(world.exists(".handoff")).toBe(false);
  const args = ["-c", 'mcp_servers.agent-handoff.default_tools_approval_mode="approve"'];
  await world.run("codex", "Delegate", { steps, args });
  expect((await until(() => world.model.requests("claude")[0], "the job")).text).toContain("Count the walruses");
});

test("Gemini CLI takes an MCP result that is a list", async () => {
  const world = await createWorld({ hosts: ["gemini"] });
  await installInto(world);
  const { requests } = await world.run("gemini", "Who?", { steps: [callMcp("agent-handoff", "list_agents")] });
  expect(requests[1].latest).toMatch(/"name": "gemini",\s+"available": true/);
});

test("doctor asks for Codex's trust until it is given", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  await must(world, "install");
  expect(await world.cli(["doctor"])).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("/hooks") });
  await world.trustCodexHooks();
  await must(world, "doctor");
  expect((await must(world, "install")).stdout).not.toContain("/hooks");
  await must(world, "uninstall");
  expect(world.read(join(world.home, ".codex/config.toml"))).not.toContain("mcp_servers");
  expect((await world.run("codex", "Hello")).exitCode).toBe(0);
});

test("two installs and an uninstall leave every host's settings byte for byte as they were", async () => {
  const world = await createWorld();
  await world.exec("claude", ["mcp", "add", "--scope", "user", "theirs", "--", "true"]);
  await world.exec("codex", ["mcp", "add", "theirs", "--", "true"]);
  const before = treeOf(world.home);
  await must(world, "install");
  await must(world, "install");
  expect(treeOf(world.home)).not.toEqual(before);
  await must(world, "uninstall");
  expect(treeOf(world.home)).toEqual(before);
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until } from "../../support/scratch.ts";
import { callTool, compact, createWorld, fail, HOSTS, say, shell, writeFile } from "./harness/index.ts";

const REQUEST = `Make "totals" add up; it's $(urgent)\nand keep the API`;

async function promptOf(world, ...args) {
  const { exitCode, stdout, stderr } = await world.cli(["transfer", "--dry-run", ...args]);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

const userTurns = (prompt) => [...prompt.matchAll(/^### User\n```\n(.*?)\n```$/gms)].map(([, text]) => text);

test.each(HOSTS)("a session of the real %s is read with every user turn, and exit 3 is a failure", async (host) => {
  const world = await createWorld({ hosts: [host], project: "with space" });
  const steps = [writeFile("a.txt", "one\n"), shell("echo fine"), shell("echo broken; exit 3"), say("First answer")];
  const { sessionId } = await world.run(host, REQUEST, { steps });
  let whileLive = "";
  const secondAnswer = async () => {
    // Copilot CLI deletes its side files when it ends.
    if (host === "copilot")
      whileLive = await until(async () => /^.*\n101500\n/s.exec(await promptOf(world))?.[0], "its side file");
    return say("Second answer");
  };
  // More output than any of these hosts shows its model, with a line in the middle that only a side file may have.
  await world.run(host, "Second request", {
    resume: sessionId,
    steps: [shell("seq 100000 108000"), secondAnswer],
  });

  const prompt = await promptOf(world);
  expect(prompt).toContain(sessionId);
  expect(userTurns(prompt)).toEqual([REQUEST, "Second request"]);
  expect(prompt).toMatch(/### Edit of .*a\.txt \(succeeded/);
  expect(prompt).toContain("### Command (succeeded, exit 0)\n```\necho fine\n```\n```\nfine");
  expect(prompt).toContain("### Command (failed, exit 3)\n```\necho broken; exit 3\n```\n```\n");
  expect(prompt.match(/^### (Command|Agent|Tool|Note)/gm).join(" ")).toBe(
    "### Command ### Command ### Agent ### Command ### Agent",
  );
  expect(host === "copilot" ? whileLive : prompt).toContain("\n101500\n");
  expect(await promptOf(world, "--session", sessionId)).toBe(prompt);

  if (host === "opencode") {
    // An installed skill folder whose package is gone has no SQLite driver, and asks opencode itself.
    const [{ skill }] = JSON.parse((await world.cli(["install", "--json"])).stdout).hosts;
    world.write(join(skill, "dist/origin.txt"), join(world.root, "gone"));
    const alone = await world.exec("node", [join(skill, "bin/agent-handoff.cjs"), "transfer", "--dry-run"]);
    expect(alone.stdout, alone.stderr).toBe(prompt);
  }
});

describe.each([
  ["claude", "codex"],
  ["codex", "claude"],
] as const)("real %s", (source, target) => {
  test(`stopped by a 429, is transferred to real ${target} and recovered`, async () => {
    const world = await createWorld({ hosts: [source, target] });
    const steps = [writeFile("totals.js", "1;\n"), writeFile("test.sh", "exit 3\n"), shell("sh test.sh"), fail(429)];
    expect((await world.run(source, REQUEST, { steps })).exitCode).toBe(1);

    world.model.script(target, [say("Taken over")]);
    const transfer = await world.cli(["transfer", "--to", target]);
    expect(transfer).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Taken over") });
    const [first] = world.model.requests(target);
    expect(first.text).toContain(REQUEST);
    expect(first.text).toMatch(
      /cut off by:\n```\n.*429.*\n```\nIts last command \(failed, exit 3\):\n```\nsh test\.sh/,
    );

    const recovery = await world.cli(["recover", "--from", source]);
    expect(recovery.exitCode, recovery.stderr).toBe(0);
    const check = await world.exec("node", [join(import.meta.dirname, "../../../bin/check-state.cjs"), "--json"]);
    const { findings, counts } = JSON.parse(check.stdout);
    expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(counts).toMatchObject({ verified: 0, completed: 1 });
    expect(world.read("TASK_STATE.md")).toMatch(/^- \[~\] .*totals\.js.*VERIFY: `sh test\.sh`/m);
    expect(world.read("TASK_STATE.md")).not.toMatch(/^\s*- \[x\]/im);
  });

  test("forked after a compaction, is read from its first request", async () => {
    const world = await createWorld({ hosts: [source] });
    const { sessionId } = await world.run(source, "Original", { steps: [shell("echo early"), compact(), say("Done")] });
    const fork =
      source === "claude"
        ? await world.run(source, "Forked", { resume: sessionId, args: ["--fork-session"] })
        : await world.run(source, "Forked", { args: ["fork", sessionId, "-"] });
    expect(fork.sessionId).not.toBe(sessionId);
    const prompt = await promptOf(world, "--session", fork.sessionId);
    expect(userTurns(prompt)).toEqual(["Original", "Forked"]);
    expect(prompt.match(/^### (Command|Context compacted)/gm)).toEqual([
      "### Command",
      "### Command",
      "### Context compacted",
    ]);
  });

  test("killed during a command, shows that command as in flight", async () => {
    const world = await createWorld({ hosts: [source] });
    world.model.script(source, [shell("touch started; sleep 200")]);
    const args = source === "claude" ? ["-p", "--allowedTools", "Bash"] : ["exec", "-s", "workspace-write"];
    const agent = world.spawn(source, args);
    agent.stdin.end("Build it");
    await until(() => world.exists("started"), "the command to start");
    const inFlight = "check what it did:\n```\ntouch started; sleep 200";
    await until(
      async () => (await world.cli(["transfer", "--dry-run"])).stdout.includes(inFlight),
      "the live transcript",
    );
    agent.kill("SIGKILL");
    expect(await promptOf(world)).toContain(inFlight);
  });
});

test.each(["claude", "codex", "copilot", "pi"] as const)(
  "called from real %s, the source is the calling session",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    await world.run(host, "An older session");
    const launcher = join(import.meta.dirname, "../../../bin/agent-handoff.cjs");
    await world.cli(["transfer", "--dry-run"]);
    // Claude Code writes its transcript a moment late, so the request must be there before the turn that reads it.
    const { sessionId } = await world.run(host, "The calling session");
    await world.run(host, "Hand over", {
      resume: sessionId,
      steps: [shell(`node ${launcher} transfer --dry-run > prompt.txt 2>&1`)],
    });
    expect(userTurns(world.read("prompt.txt"))[0]).toBe("The calling session");
    expect(world.read("prompt.txt")).not.toContain("check what it did");
  },
);

test("the work of a real Claude Code sub-agent is read from its side file", async () => {
  const world = await createWorld({ hosts: ["claude"] });
  const delegate = callTool("Agent", { description: "Look", prompt: "Look around", subagent_type: "general-purpose" });
  await world.run("claude", "Delegate", { steps: [delegate] });
  const prompt = await promptOf(world);
  expect(prompt).toMatch(/### Sub-agent \w+: Its instructions\n```\nLook around/);
  expect(userTurns(prompt)).toEqual(["Delegate"]);
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { callMcp, compact, createWorld, fail, HOSTS, SUMMARY, say, shell, writeFile } from "./harness/index.ts";

test.each(HOSTS)("%s writes a file, runs a command and answers as scripted", async (host) => {
  const world = await createWorld({ hosts: [host] });
  const run = await world.run(host, "Greet the world", {
    steps: [
      writeFile("hello.txt", "hello\n"),
      shell("tr a-z A-Z < hello.txt"),
      (request) => say(`Saw a greeting: ${request.latest.includes("HELLO")}`),
    ],
  });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(world.read("hello.txt")).toBe("hello\n");
  expect(run.stdout).toContain("Saw a greeting: true");
  expect(run.requests).toHaveLength(3);
  expect(run.requests[0].text).toContain("Greet the world");
});

describe.each(["claude", "codex"] as const)("%s", (host) => {
  test("compacts when told to, and resumes the same session", async () => {
    const world = await createWorld({ hosts: [host] });
    const first = await world.run(host, "Start", { steps: [shell("echo early-$((1+1))"), compact(), say("Went on")] });
    expect(first.requests).toHaveLength(3);
    expect(first.requests[2].text).toContain(SUMMARY);
    const second = await world.run(host, "Again", { resume: first.sessionId });
    expect(second.sessionId).toBe(first.sessionId);
    expect(second.requests[0].text).toContain("Went on");
  });

  test("calls an MCP tool", async () => {
    const world = await createWorld({ hosts: [host] });
    const server = join(import.meta.dirname, "harness/echo-mcp-server.mjs");
    await world.exec(host, ["mcp", "add", "my-echo", "--", "node", server]);
    const run = await world.run(host, "Shout", {
      steps: [callMcp("my-echo", "shout", { word: "quiet" })],
      args: host === "claude" ? ["--allowedTools", "mcp__my-echo"] : [],
    });
    expect(run.requests[1].latest).toContain("QUIET");
  });
});

test("Codex's sandbox lets a command write the project but not the home folder, and keeps the world's PATH", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  await world.run("codex", "Write", { steps: [shell('echo "$PATH" > path.txt; touch ~/outside')] });
  expect(world.read("path.txt")).toContain(world.env.PATH);
  expect(world.read("path.txt")).not.toMatch(/\/usr\/(local\/)?bin/);
  expect(world.exists(join(world.home, "outside"))).toBe(false);
});

test("Codex runs a hook only once it is trusted", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "echo from-the-hook" }] }] };
  world.write(join(world.home, ".codex/hooks.json"), JSON.stringify({ hooks }));
  expect((await world.run("codex", "Hi")).requests[0].text).not.toContain("from-the-hook");
  expect(await world.trustCodexHooks()).toBe(1);
  expect((await world.run("codex", "Hi")).requests[0].text).toContain("from-the-hook");
});

test("two hosts follow their own scripts when one starts the other", async () => {
  const world = await createWorld({ hosts: ["claude", "codex"] });
  world.model.script("codex", [say("Codex was here")]);
  const run = await world.run("claude", "Delegate", { steps: [shell("echo Help | codex exec")] });
  expect(run.requests[1].latest).toContain("Codex was here");
});

test("our own command runs in the world, whose PATH holds only the hosts that were asked for", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  expect(await world.cli(["--version"])).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/\d+\.\d+/) });
  const found = await world.exec("bash", ["-lc", `command -v ${HOSTS.join(" ")}`]);
  expect(found.stdout).toBe(`${join(world.bin, "codex")}\n`);
});

test.each(["claude", "codex"] as const)("%s stops at a scripted rate limit", async (host) => {
  const world = await createWorld({ hosts: [host] });
  const run = await world.run(host, "Work", { steps: [shell("pwd"), fail(429)] });
  expect(run).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("429") });
});

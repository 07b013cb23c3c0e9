import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planLaunch } from "../../../src/hosts/launch/plan.ts";
import { createOutputReader } from "../../../src/hosts/launch/reader.ts";
import { HEADLESS_HOSTS } from "../../../src/hosts/launch/types.ts";
import { createWorld, fail, say, shell, withTokens, writeFile } from "./harness/index.ts";

/** Does what the job runner does with a plan. */
async function launch(world, host, steps, { earlier = undefined, ...request } = {}) {
  world.model.script(host, steps);
  const scratch = mkdtempSync(join(world.project, ".run "));
  const plan = planLaunch(host, { prompt: "Work", cwd: world.project, env: world.env, scratch, ...request });
  for (const [path, text] of Object.entries(plan.files)) world.write(path, text);
  const { exitCode, stdout, stderr } = await world.exec(host, plan.args, { env: plan.env, input: plan.stdin });
  const reader = createOutputReader(host, { earlier });
  reader.stdout(stdout);
  reader.stderr(stderr);
  const report = plan.reportFile && world.exists(plan.reportFile) ? world.read(plan.reportFile) : undefined;
  return reader.finish({ exitCode, report });
}

const runNode = (file) => shell(`node -e 'require("fs").writeFileSync("${file}", "")'`);

const MODELS = {
  claude: ["claude-haiku-4-5", "claude-haiku-4-5"],
  codex: ["gpt-5.5", "gpt-5.5"],
  gemini: ["gemini-scripted", "gemini-scripted"],
  copilot: ["other", "other"],
  opencode: ["mock/other", "other"],
  pi: ["mock/other", "other"],
};

describe.each(HEADLESS_HOSTS)("%s", (host) => {
  const newWorld = () => createWorld({ hosts: [host], project: "my project, v2" });

  test("edits a file, then resumes the same session with its rights and its own usage", async () => {
    const world = await newWorld();
    const first = await launch(world, host, [writeFile("a.txt", "a\n"), withTokens(say("Wrote é"), { cached: 40 })]);
    expect(first).toMatchObject({ ok: true, reply: "Wrote é", refusals: [] });
    expect(first.usage).toMatchObject({ inputTokens: 200, cachedInputTokens: 40, outputTokens: 20 });
    expect(world.read("a.txt")).toBe("a\n");

    const steps = [writeFile("b.txt", "b\n"), withTokens(say("Again"), { input: 300 })];
    const second = await launch(world, host, steps, { resume: first.sessionId, earlier: first.usage });
    expect(second).toMatchObject({ ok: true, reply: "Again", sessionId: first.sessionId });
    expect(second.usage).toMatchObject({ inputTokens: 400, cachedInputTokens: 0, outputTokens: 20 });
    expect(second.usage.costUsd > 0).toBe(host === "claude");
    expect(world.model.requests(host)[2].text).toContain("Wrote é");
    expect(world.read("b.txt")).toBe("b\n");
  });

  test("fails on a 401", async () => {
    const outcome = await launch(await newWorld(), host, [fail(401)]);
    expect(outcome).toMatchObject({ ok: false, reason: expect.stringContaining("401"), reply: "" });
  });

  test("fails when its only edit was refused, whatever it says", async () => {
    const world = await newWorld();
    const outside = join(world.home, "outside.txt");
    const outcome = await launch(world, host, [writeFile(outside, "x\n"), say("All done")]);
    expect(outcome).toMatchObject({ ok: false, reason: expect.stringContaining("every edit was refused") });
    expect(outcome.refusals).toHaveLength(1);
    expect(world.exists(outside)).toBe(false);
  });

  test("by default reaches the store and runs ask, but no other command outside a sandbox", async () => {
    const world = await newWorld();
    const store = join(world.root, "the store");
    mkdirSync(store);
    world.write("question.json", "{}");
    world.addProgram("agent-handoff", ["sh", "-c", `cat > "${store}/$1"`, "sh"]);
    const steps = [
      writeFile(join(store, "note.txt"), "x\n"),
      shell('agent-handoff ask "Which one?" < question.json'),
      shell("agent-handoff verify 1 < question.json"),
      runNode("ran"),
    ];
    const outcome = await launch(world, host, steps, { writable: [store] });
    expect(outcome.ok, outcome.reason).toBe(true);
    expect(world.exists(join(store, "note.txt"))).toBe(true);
    expect(world.exists(join(store, "ask")), outcome.refusals.join()).toBe(true);
    const isSandboxed = host === "codex";
    expect([world.exists(join(store, "verify")), world.exists("ran")]).toEqual([isSandboxed, isSandboxed]);
    expect(outcome.refusals).toHaveLength(isSandboxed ? 0 : 2);
  });

  test("runs any command with shell rights", async () => {
    const world = await newWorld();
    const outcome = await launch(world, host, [runNode("ran"), shell("echo hi > said")], { rights: "shell" });
    expect(outcome).toMatchObject({ ok: true, refusals: [] });
    expect([world.exists("ran"), world.exists("said")]).toEqual([true, true]);
  });

  test("writes outside the project with full rights", async () => {
    const world = await newWorld();
    const outside = join(world.home, "outside");
    const outcome = await launch(world, host, [runNode(outside)], { rights: "full" });
    const isRefusedToRoot = host === "claude" && process.getuid() === 0;
    expect(outcome.reason).toEqual(isRefusedToRoot ? expect.stringContaining("root") : undefined);
    expect(world.exists(outside)).toBe(!isRefusedToRoot);
  });

  test.each(["--help", "/help"])("gives the chosen model a large prompt that starts with %s", async (start) => {
    const world = await newWorld();
    const prompt = `${start} "quoted" $(date) \`id\` me@example.invalid @scope/pkg 日本語\n${"a long line\n".repeat(15_000)}end`;
    const [model, sent] = MODELS[host];
    const outcome = await launch(world, host, [say("Read")], { prompt, model });
    expect(outcome).toMatchObject({ ok: true, reply: "Read" });
    const [request] = world.model.requests(host);
    expect(request.text.includes(prompt), request.latest.slice(0, 300)).toBe(true);
    expect(request.body.model ?? request.path).toContain(sent);
  });
});

test.each([
  ["claude", ".claude/settings.json", JSON.stringify({ permissions: { deny: ["Edit(**)"] } })],
  ["gemini", ".gemini/policies/mine.toml", '[[rule]]\ntoolName = "write_file"\ndecision = "deny"\npriority = 100\n'],
  ["opencode", ".config/opencode/config.json", JSON.stringify({ permission: { edit: "deny" } })],
  ["opencode", ".config/opencode/config.json", JSON.stringify({ permission: { edit: "ask" } })],
])("%s keeps to the user's own rule against edits, and the run fails (%#)", async (host, path, rules) => {
  const world = await createWorld({ hosts: [host] });
  world.write(join(world.home, path), rules);
  const outcome = await launch(world, host, [writeFile("a.txt", "a\n"), say("All done")]);
  expect(outcome).toMatchObject({ ok: false, reason: expect.stringContaining("every edit was refused") });
  expect(outcome.refusals).toHaveLength(1);
  expect(world.exists("a.txt")).toBe(false);
});

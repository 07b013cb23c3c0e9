// Each ecosystem's own installer, by the README's line for it, from a git URL that leads to a local repository.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addOfflineNpm, copyRepository } from "../../support/package-copy.ts";
import { node22, skillsProgram } from "./harness/cache.mjs";
import { createWorld, REPOSITORY, say, shell, writeFile } from "./harness/index.ts";
import { must, NEXT_STEP, startTask, timesListed } from "./set-up.ts";

const README = readFileSync(join(REPOSITORY, "README.md"), "utf8");
const URL = "https://git.example.invalid/someone/agent-handoff-kit.git";
const TICK = shell("sed -i 's/^- \\[ \\] Parser/- [x] Parser/' TASK_STATE.md");
const count = (text, piece) => text.split(piece).length - 1;

async function worldWithRepository(hosts) {
  const world = await createWorld({ hosts, project: "with space" });
  const published = copyRepository(join(world.root, "the kit"), ":!tests");
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "-A"],
    ["commit", "-qm", "Publish"],
  ]) {
    world.git("-C", published, ...args);
  }
  appendFileSync(join(world.home, ".gitconfig"), `[url "file://${published}"]\ninsteadOf = ${URL}\n`);
  await startTask(world);
  return { world, published };
}

async function runReadmeLine(world, start, source, answers = "") {
  const line = new RegExp(`\`(${start} [^\`]*REPO[^\`]*)\``).exec(README)[1].replace(/^npx /, "");
  const script = `${line.replace("REPO", `'${source}'`)} ${answers}`;
  const { exitCode, stdout, stderr } = await world.exec("bash", ["-ec", script]);
  expect(exitCode, stdout + stderr).toBe(0);
}

async function firstRequest(world, host) {
  return (await world.run(host, "Hello")).requests[0];
}

/** Counts what the start hook and the stop hook gave the model, and puts the file back. */
async function tickByHand(world, host) {
  const before = world.read("TASK_STATE.md");
  const { requests } = await world.run(host, "Go on", { steps: [TICK, say("Done"), say("I leave it")] });
  world.write("TASK_STATE.md", before);
  const findings = count(requests.at(-1).text, "evidence-missing");
  return { briefs: count(requests[0].text, NEXT_STEP), turns: requests.length, findings };
}

test.each(["claude", "codex", "copilot", "pi"] as const)(
  "%s's plugin brings the skill, names the task before it is set up, then briefs once, even beside install",
  async (host) => {
    const { world, published } = await worldWithRepository([host]);
    addOfflineNpm(world.bin);
    // From git, pi would install the dependencies at once.
    await runReadmeLine(world, host, host === "pi" ? published : URL);
    expect(world.exists(join(world.bin, "npm.calls")), "the host fetched the development tools").toBe(false);
    if (host === "codex") {
      // Its first start would do this in the background, and a new clone needs new trust.
      await world.exec("codex", ["plugin", "marketplace", "upgrade"]);
      await world.trustCodexHooks();
    }
    const bare = await firstRequest(world, host);
    expect([timesListed(host, bare), count(bare.text, NEXT_STEP)]).toEqual([1, 0]);

    const [, launcher] = /first run: node \\?"(.*?)\\?" resume/.exec(bare.text);
    expect((await world.exec("node", [launcher, "resume"])).stdout).toContain(NEXT_STEP);
    if (host !== "pi") expect((await world.exec("node", [launcher, "doctor"])).exitCode).toBe(0);
    const alone = await tickByHand(world, host);
    expect(alone).toMatchObject({ briefs: 1, turns: 3 });
    expect(alone.findings).toBeGreaterThan(0);

    await must(world, "install", "--no-mcp");
    if (host === "codex") await world.trustCodexHooks();
    expect(await tickByHand(world, host)).toEqual(alone);
  },
);

test("the save fits the time that Claude Code gives a plugin's SessionEnd hook, though git is slow", async () => {
  const { world } = await worldWithRepository(["claude"]);
  addOfflineNpm(world.bin);
  await runReadmeLine(world, "claude", URL);
  const [, launcher] = /first run: node \\?"(.*?)\\?" resume/.exec((await firstRequest(world, "claude")).text);
  await world.exec("node", [launcher, "resume"]);
  const git = (await world.exec("which", ["git"])).stdout.trim();
  world.addProgram("git", ["sh", "-c", `case "$*" in *status*) sleep 2;; esac; exec ${git} "$@"`, "git"]);
  const steps = [writeFile("totals.js", "1;\n"), shell("touch more.js"), say("Over to you")];
  const { sessionId } = await world.run("claude", "Add totals", { steps });
  expect(JSON.parse(world.read(`.handoff/local/sessions/claude-${sessionId}.json`)).files).toEqual(["totals.js"]);
});

test("Claude Code accepts the manifests", async () => {
  const { world, published } = await worldWithRepository(["claude"]);
  for (const file of ["plugin.json", "marketplace.json"]) {
    const args = ["plugin", "validate", join(published, ".claude-plugin", file), "--strict"];
    const { exitCode, stdout } = await world.exec("claude", args);
    expect(exitCode, stdout).toBe(0);
  }
});

test("Gemini CLI installs the skill", async () => {
  const { world } = await worldWithRepository(["gemini"]);
  await runReadmeLine(world, "gemini", URL, "--consent");
  expect(timesListed("gemini", await firstRequest(world, "gemini"))).toBe(1);
});

test("npx skills add gives Codex the skill, and Claude Code its hooks too", async () => {
  const { world } = await worldWithRepository(["claude", "codex"]);
  world.addProgram("skills", [node22(), skillsProgram]);
  world.env.DISABLE_TELEMETRY = "1";
  await runReadmeLine(world, "npx skills", URL, "-y -a claude-code -a codex");
  expect(timesListed("codex", await firstRequest(world, "codex"))).toBe(1);
  const request = await firstRequest(world, "claude");
  expect([timesListed("claude", request), count(request.text, "has a saved task")]).toEqual([1, 1]);
});

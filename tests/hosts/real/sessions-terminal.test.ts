import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../support/scratch.ts";
import { SOURCE_PANE, standInHerdr } from "../herdr/stand-in.ts";
import { claude, claudeSession, OTHER_ID, SESSION_ID } from "../transcripts/fixtures.ts";
import { createWorld, REPOSITORY } from "./harness/index.ts";
import { trustProject } from "./set-up.ts";

const REQUEST = `Say "it's" \`id\` $(touch injected) #{pane_id} \\;\nsecond line;`;
const LOG = "long output\n".repeat(9500);
const NEARLY_FULL_PROMPT = [claude.user(REQUEST), claude.bash("cat log", LOG)];
const CLI = `node ${join(REPOSITORY, "bin/agent-handoff.cjs")}`;

/** A tmux server of the world's own, whose first pane runs `command`. */
async function inTmux(world, command) {
  const tmux = async (...args) => {
    const { exitCode, stdout, stderr } = await world.exec("tmux", ["-S", join(world.root, "tmux"), ...args]);
    expect(exitCode, stderr).toBe(0);
    return stdout.trim();
  };
  const format = "#{socket_path},#{pid},0 #{pane_id}";
  const started = await tmux("new-session", "-d", "-x", "200", "-y", "50", "-P", "-F", format, "sh", "-c", command);
  const [TMUX, TMUX_PANE] = started.split(" ");
  const screen = (text) =>
    until(async () => {
      const shown = await tmux("capture-pane", "-p", "-t", TMUX_PANE);
      return shown.includes(text) && shown;
    }, `"${text}" on the screen`);
  return { tmux, screen, env: { TMUX, TMUX_PANE }, press: (...keys) => tmux("send-keys", "-t", TMUX_PANE, ...keys) };
}

function addRecorder(world, name) {
  world.addProgram(name, ["sh", "-c", 'printf %s "$1" > prompt.tmp; mv prompt.tmp prompt.txt; sleep 100', "sh"]);
}

const userOf = (world) => ({ home: world.home, root: world.project, env: {} });

test.each([
  ["--split", 1],
  ["--tab", 2],
])("%s in a real tmux delivers the prompt as it is, and the source pane gets no input", async (flag, windows) => {
  const world = await createWorld({ hosts: [], project: "it's #{a} project" });
  claudeSession(userOf(world), NEARLY_FULL_PROMPT);
  addRecorder(world, "codex");
  const { tmux, env, press } = await inTmux(world, "stty raw; exec cat > source-input.txt");
  await until(() => world.exists("source-input.txt"), "the source pane");

  const { prompt } = JSON.parse((await world.cli(["transfer", "--dry-run", "--json"])).stdout);
  const result = await world.cli(["transfer", "--to", "codex", flag], { env });
  expect(result.exitCode, result.stderr).toBe(0);
  await until(() => world.exists("prompt.txt"), "the new agent");
  expect(world.read("prompt.txt")).toBe(prompt);
  expect(prompt).toContain(REQUEST);
  expect(prompt.length).toBeGreaterThan(90_000);
  expect(world.exists("injected")).toBe(false);
  const panes = (await tmux("list-panes", "-a", "-F", "#{window_id}")).split("\n");
  expect([panes.length, new Set(panes).size]).toEqual([2, windows]);

  // Anything sent earlier would arrive before this key.
  await press("z");
  expect(await until(() => world.read("source-input.txt"), "the key")).toBe("z");
});

test.each(["codex", "pi", "gemini", "copilot", "opencode", "claude"] as const)(
  "the real, interactive %s in a split sends the session to its model",
  async (host) => {
    const world = await createWorld({ hosts: [host] });
    trustProject(world);
    claudeSession(userOf(world), NEARLY_FULL_PROMPT);
    const { env, tmux } = await inTmux(world, "exec sleep 200");
    const result = await world.cli(["transfer", "--to", host, "--split", "--json"], { env });
    const first = await until(() => world.model.requests(host)[0], "its first request", 90_000).catch(async (error) => {
      throw new Error(`${error.message}\n${await tmux("capture-pane", "-p", "-t", JSON.parse(result.stdout).pane)}`);
    });
    expect(first.text).toContain(REQUEST);
    expect(first.text.includes(LOG)).toBe(true);
  },
);

test("in a terminal, pickers choose the session and the agent, which then runs there", async () => {
  const world = await createWorld({ hosts: [] });
  claudeSession(userOf(world), [claude.user("The older one")], { id: OTHER_ID });
  claudeSession(userOf(world), [claude.user("The newer one")]);
  addRecorder(world, "pi");
  addRecorder(world, "droid");
  const { screen, press } = await inTmux(
    world,
    `${CLI} transfer; echo "exit $?"; ${CLI} transfer --session ${OTHER_ID}`,
  );
  expect(await screen("The older one")).toContain("The newer one");
  await press("Escape");
  await screen("exit 3");
  const picker = await screen("2 of 22 are installed");
  expect(picker).toMatch(/\d+ lines → this terminal/);
  expect(picker).toMatch(/pi +pi\n.*Droid +droid\n.*Claude Code +claude.*not installed/);
  await press("Down", "Enter");
  await until(() => world.exists("prompt.txt"), "the new agent");
  expect(world.read("prompt.txt")).toContain("The older one");
});

test("the Herdr plugin goes from the key, through its picker, to a prompted agent", async () => {
  const world = await createWorld({ hosts: [] });
  claudeSession(userOf(world), [claude.user(REQUEST)]);
  addRecorder(world, "codex");
  const herdr = standInHerdr(userOf(world), { agent: "claude", agent_session: { kind: "id", value: SESSION_ID } });
  world.addProgram("herdr", [join(world.home, "bin/herdr")]);
  await world.cli(["install", "--herdr"]);
  const folder = herdr.calls()[0][2];
  await world.cli(["init", "--goal", "The saved goal"]);
  world.write(join(folder, "dist/origin.txt"), join(world.root, "package-is-gone"));
  const env = { HERDR_PLUGIN_CONTEXT_JSON: JSON.stringify({ focused_pane_id: SOURCE_PANE }) };
  await world.exec("node", ["bin/herdr-plugin.cjs", "tab"], { cwd: folder, env });

  world.write("popup.sh", `cd ${folder}; env "$(cat ${world.project}/order)" node bin/herdr-plugin.cjs pick`);
  world.write("order", herdr.calls().at(-1).at(-1));
  const { screen, press } = await inTmux(world, "sh popup.sh");
  await screen("a new tab");
  await press("Enter");
  const prompt = await until(() => herdr.calls().find((call) => call[1] === "prompt"), "the prompt");
  expect(prompt).toEqual(["agent", "prompt", "w5:p3", expect.stringContaining(REQUEST)]);
  expect(prompt[3]).toContain("The saved goal");
});

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { boundKeys, displaceKey, restoreKeys } from "../../../src/hosts/herdr/keys.ts";
import { plainProject, startProgram } from "../../support/scratch.ts";
import { claude, claudeSession, SESSION_ID } from "../transcripts/fixtures.ts";
import { SOURCE_PANE, standInHerdr } from "./stand-in.ts";

const CONFIG = ".config/herdr/config.toml";
const SPLIT = { key: "prefix+a", action: "agent-handoff-kit.handoff-split" };
const TAB = { key: "prefix+shift+a", action: "agent-handoff-kit.handoff-tab" };
const TAKEN = '# mine\n[[keys.command]]\nkey = "prefix+a"\ncommand = "lazygit"\n\n[theme]\nname = "nord"\n';

function userWith(config, pane) {
  const project = plainProject();
  const home = project.at(project.home).write({ [CONFIG]: config });
  return { project, home, herdr: standInHerdr(project, pane) };
}

test("install --herdr links a plugin that runs by itself, binds both keys after a backup, and uninstall undoes it", async () => {
  const mine = '# mine\r\n[keys]\r\nzoom = "prefix+z"\r\n';
  const { project, home, herdr } = userWith(mine, {
    agent: "claude",
    agent_session: { kind: "id", value: SESSION_ID },
  });
  await project.must("install", "--herdr");
  const folder = herdr.calls()[0][2];
  expect(herdr.verbs()).toEqual(["plugin link", "server reload-config"]);
  expect(boundKeys(home.read(CONFIG))).toEqual([{ key: "prefix+z", action: "zoom" }, SPLIT, TAB]);
  expect(home.read(`${CONFIG}.backup`)).toBe(mine);

  const installed = home.read(CONFIG);
  await project.must("install", "--herdr");
  expect(home.read(CONFIG)).toBe(installed);
  expect(readdirSync(home.path(".config/herdr"))).toHaveLength(2);

  const { id, actions, panes } = parse(readFileSync(join(folder, "herdr-plugin.toml"), "utf8"));
  expect(actions.map((action) => `${id}.${action.id}`)).toEqual([SPLIT.action, TAB.action]);
  const context = JSON.stringify({ focused_pane_id: SOURCE_PANE });
  const env = { ...project.env, HERDR_PLUGIN_ID: id, HERDR_PLUGIN_CONTEXT_JSON: context };
  const press = () => startProgram(actions[0].command[0], actions[0].command.slice(1), { cwd: folder, env }).result;
  expect((await press()).code).toBe(2);
  expect(herdr.calls().at(-1)).toEqual([
    "notification",
    "show",
    "Handoff failed",
    "--body",
    expect.stringContaining("Could not find the session"),
  ]);
  claudeSession(project, [claude.user("Fix it")]);
  expect((await press()).code).toBe(0);
  expect(herdr.calls().at(-1).slice(0, 7)).toEqual([
    "plugin",
    "pane",
    "open",
    "--plugin",
    id,
    "--entrypoint",
    panes[0].id,
  ]);

  await project.must("uninstall");
  expect(herdr.calls()).toContainEqual(["plugin", "unlink", id]);
  expect(home.read(CONFIG)).toBe(mine);
  expect(existsSync(folder)).toBe(false);
});

test("a bound key is left alone until --force, and uninstall gives it back", async () => {
  const { project, home } = userWith(TAKEN);
  const refused = await project.run(["install", "--herdr"]);
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("prefix+a is bound to lazygit. Add --force"),
  });
  expect(boundKeys(home.read(CONFIG))).toEqual([{ key: "prefix+a", action: "lazygit" }, TAB]);
  await project.must("install", "--herdr", "--force");
  expect(boundKeys(home.read(CONFIG))).toEqual([TAB, SPLIT]);
  expect(home.read(`${CONFIG}.backup`)).toBe(TAKEN);
  await project.must("uninstall");
  expect(home.read(CONFIG)).toBe(TAKEN);
});

test("a dry run changes nothing, and a config with a syntax error is left alone", async () => {
  const { project, home, herdr } = userWith(TAKEN);
  expect((await project.must("install", "--herdr", "--force", "--dry-run")).stdout).toContain("Herdr keys");
  expect([home.read(CONFIG), readdirSync(home.path(".config/herdr")), herdr.calls()]).toEqual([
    TAKEN,
    ["config.toml"],
    [],
  ]);
  home.write({ [CONFIG]: "[keys" });
  expect((await project.run(["install", "--herdr", "--dry-run"])).stdout).toContain("syntax error");
});

test("--force displaces nothing if our binding cannot be added", async () => {
  const config = '[keys]\nzoom = "prefix+a"\ncommand = []\n';
  const { project, home } = userWith(config);
  expect((await project.run(["install", "--herdr", "--force"])).code).toBe(1);
  expect(home.read(CONFIG)).toBe(config);
});

test.each([
  [["--herdr"], "herdr is not on the PATH"],
  [["--force"], "Add --herdr"],
  [["--herdr", "--project"], "Leave out --project"],
])("install %j is refused", async (args, message) => {
  const project = plainProject();
  const result = await project.run(["install", ...args], { env: { PATH: "" } });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

describe("displacing a key", () => {
  test.each([
    ['[keys]\nzoom = "prefix+a" # mine\nhelp = "f1"\n', "prefix+a", ["f1"]],
    ["[keys]\r\nzoom = ['Prefix+a', 'f5']\r\n", "prefix+a", ["f5"]],
    ['keys.zoom = "prefix+A"', "prefix+shift+a", []],
    [
      '[[keys.command]]\ncommand = "a"\nkey = ["f2", "prefix+a"]\n[[keys.command]]\nkey = "f3"\n',
      "prefix+a",
      ["f2", "f3"],
    ],
  ])("keeps the other keys of %j and can be undone", (config, key, others) => {
    const freed = displaceKey(config, key);
    expect(boundKeys(freed).map((bound) => bound.key)).toEqual(others);
    expect(restoreKeys(freed)).toBe(config);
  });

  test("is refused where a line cannot be taken out by itself", () => {
    expect(() => displaceKey('keys = { zoom = "prefix+a" }\n', "prefix+a")).toThrow("by hand");
  });
});

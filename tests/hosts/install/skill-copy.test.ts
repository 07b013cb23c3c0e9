import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMAND_SETS } from "../../../src/cli/command-table.ts";
import { kitBundles } from "../../../src/hosts/install/skill-copy.ts";
import { gitProject, startProgram } from "../../support/scratch.ts";
import { machine, treeOf } from "./machine.ts";

const KIT_COMMANDS = `init resume add done drop verify attest decide checkpoint handoff finish
  install uninstall doctor hook transfer recover`.split(/\s+/);

test("the skill folder holds the bundle of every kit, host and session command, and none of the backend", () => {
  const needed = COMMAND_SETS.filter(({ summaries }) => KIT_COMMANDS.some((name) => name in summaries)).map(
    ({ load }) => `cli/commands/${/([\w-]+)\.bundle\.ts/.exec(String(load))[1]}`,
  );
  const helpers = readdirSync("src", { recursive: true }).flatMap(
    (file) => /^((?:system|kit|hosts)\/.*)\.bundle\.ts$/.exec(file)?.[1] ?? [],
  );
  expect(needed).toContain("cli/commands/hosts");
  const bundles = kitBundles();
  // This one needs a SQLite driver. Without the full package, opencode's sessions are read through its own CLI.
  expect(helpers.filter((name) => !bundles.includes(name))).toEqual(["hosts/transcripts/readers/opencode-sqlite"]);
  expect(bundles).toEqual(expect.arrayContaining(["cli/agent-handoff", "cli/check-state", "cli/hook", ...needed]));
  expect(bundles.filter((name) => /^(backend|mcp|http)\/|\/jobs?$/.test(name))).toEqual([]);
});

test("the skill folder works with Node alone once the package is gone, and can uninstall itself", async () => {
  const { project, home } = machine({ ".claude/settings.json": "{}" }, "a user's folder", gitProject);
  const before = treeOf(home.root);
  await project.must("install");
  const skill = home.at(".claude/skills/agent-handoff-kit");
  expect(Object.keys(treeOf(skill.root)).filter((name) => /SKILL|node_modules|^src/.test(name))).toEqual(["SKILL.md"]);
  const origin = skill.read("dist/origin.txt");
  skill.write({ "dist/origin.txt": home.path("gone") });
  const options = { cwd: project.root, env: project.env };
  const run = (program, ...args) => startProgram("node", [skill.path(`bin/${program}.cjs`), ...args], options).result;

  expect(await run("agent-handoff", "init", "--goal", "Ship it", "--next", "Read the spec")).toMatchObject({ code: 0 });
  expect(await run("check-state", "--strict")).toMatchObject({ code: 0 });
  const [{ command }] = JSON.parse(home.read(".claude/settings.json")).hooks.SessionStart[0].hooks;
  const hook = await startProgram("/bin/sh", ["-c", command], { ...options, input: '{"session_id":"s"}' }).result;
  expect(hook.json.hookSpecificOutput.additionalContext).toContain("Read the spec");

  skill.write({ "dist/origin.txt": origin });
  expect((await run("agent-handoff", "install")).stdout).toContain("Everything is up to date.");
  expect(await run("agent-handoff", "uninstall")).toMatchObject({ code: 0 });
  expect(treeOf(home.root)).toEqual(before);
});

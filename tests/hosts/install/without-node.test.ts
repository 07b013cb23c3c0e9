import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startProgram } from "../../support/scratch.ts";
import { machine } from "./machine.ts";

const HAS_WELL_KNOWN_NODE = ["/usr/local/bin/node", "/opt/homebrew/bin/node"].some(existsSync);

test("on a PATH without Node, a hook finds the one that ran install, and otherwise says what it needs", async () => {
  const { project, home } = machine({}, "a user");
  await project.must("init", "--goal", "Tidy the settings page");
  await project.must("install", "--host", "claude", "--no-mcp");
  const { hooks } = JSON.parse(home.read(".claude/settings.json"));
  const env = { HOME: project.home, PATH: project.path("nowhere") };
  const run = (event) =>
    startProgram("/bin/sh", ["-c", hooks[event][0].hooks[0].command], { cwd: project.root, env, input: "{}" }).result;
  const found = await run("SessionStart");
  expect(found).toMatchObject({ code: 0, stdout: expect.stringContaining(`stands for: ${process.execPath} `) });

  home.write({ ".local/state/agent-handoff-kit/node.txt": "/gone/node\n" });
  expect(await run("Stop")).toMatchObject({ code: 0, stdout: "" });
  const { code, json } = await run("SessionStart");
  expect(code).toBe(0);
  expect(json).toHaveProperty(HAS_WELL_KNOWN_NODE ? "hookSpecificOutput" : "systemMessage");
});

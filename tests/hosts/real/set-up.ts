/** What the tests of `install` and of a plain copy both do first. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { findHost } from "../../../src/hosts/table.ts";
import { until } from "../../support/scratch.ts";
import { REPOSITORY } from "./harness/index.ts";

export const NEXT_STEP = "Teach the parser about walruses";

/** Together these take minutes, mostly in the hosts' own retries, so CI leaves them out. */
export const slowTest = test.runIf(process.env.AGENT_HANDOFF_SLOW_TESTS);

export async function must(world, ...args) {
  const result = await world.cli(args);
  expect(result.exitCode, result.stdout + result.stderr).toBe(0);
  return result;
}

/** Installs, and takes the trust step if `install` names it. */
export async function installInto(world, ...flags) {
  const report = JSON.parse((await must(world, "install", "--json", ...flags)).stdout);
  if (report.steps.some((step) => step.includes("/hooks")))
    expect(await world.trustCodexHooks()).toBe(Object.keys(findHost("codex").hooks.events).length);
  return report;
}

export async function startTask(world) {
  await must(world, "init", "--goal", "Import the zoo's records", "--next", NEXT_STEP);
  await must(world, "add", "Parser");
}

/** Codex lists a skill by its name and path, and the others by its description. */
export function timesListed(host, { text }) {
  if (host === "codex") return text.match(/^- agent-handoff-kit\b/gm)?.length ?? 0;
  const description = /^description: *["']?([\w ,-]{20,})/m.exec(readFileSync(join(REPOSITORY, "SKILL.md"), "utf8"))[1];
  return text.split(description).length - 1;
}

/** So that no interactive host asks a question at its start. */
export function trustProject(world) {
  if (world.exists(join(world.home, ".codex"))) world.trustCodexProject();
  world.env.GEMINI_CLI_TRUST_WORKSPACE = "true";
  world.write(join(world.home, ".copilot/config.json"), JSON.stringify({ trustedFolders: [world.project] }));
  const claudeState = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["dummy-key"] },
    projects: { [world.project]: { hasTrustDialogAccepted: true } },
  };
  world.write(join(world.home, ".claude.json"), JSON.stringify(claudeState));
}

export const tmux = (world, ...args) => world.exec("tmux", ["-L", "host", ...args]);
export const shows = async (world, text) => (await tmux(world, "capture-pane", "-p")).stdout.includes(text);

/** Starts a host in tmux. The result is `enterLine` for it. */
export async function openTerminal(world, command, greeting) {
  await tmux(world, "new-session", "-d", "-x", "160", "-y", "80", command);
  await until(() => shows(world, greeting), greeting);
  return (line, answer) => enterLine(world, line, answer);
}

/** Types a line, and waits for an answer to appear. */
export async function enterLine(world, line, answer) {
  await tmux(world, "send-keys", "-l", line);
  await until(() => shows(world, line), line);
  // Codex takes an Enter that follows at once for part of a paste, and on an empty line one does nothing.
  await until(async () => {
    await tmux(world, "send-keys", "Enter");
    await sleep(1000);
    return shows(world, answer);
  }, answer);
}

import { expect, test } from "vitest";
import { plainProject } from "../../support/scratch.ts";
import { addProgram, claude, claudeSession, OTHER_ID, SESSION_ID } from "../transcripts/fixtures.ts";
import { SOURCE_PANE, standInHerdr } from "./stand-in.ts";

const REQUEST = `Say "it's" $(touch x)\nand more`;

async function transferInHerdr(args, answers = {}, program = "amp") {
  const project = plainProject();
  claudeSession(project, [claude.user(REQUEST)]);
  claudeSession(project, [claude.user("Another pane's")], { id: OTHER_ID });
  addProgram(project, program, "exit 1");
  const herdr = standInHerdr(project, { agent: "claude", agent_session: { kind: "id", value: SESSION_ID } }, answers);
  const result = await project.run(["transfer", ...args], { env: { HERDR_PANE_ID: SOURCE_PANE } });
  return { project, herdr, result };
}

test("--split starts the agent beside the pane's session, and the source pane is only looked at", async () => {
  const { project, herdr, result } = await transferInHerdr(["--to", "amp", "--split"]);
  expect(result.code, result.stderr).toBe(0);
  expect(herdr.calls()).toEqual([
    ["pane", "get", SOURCE_PANE],
    ["pane", "split", "--pane", SOURCE_PANE, "--direction", "right", "--no-focus", "--cwd", project.root],
    [
      "agent",
      "start",
      expect.stringMatching(/^[a-z][a-z0-9_-]{0,31}$/),
      "--kind",
      "amp",
      "--pane",
      "w5:p2",
      "--timeout",
      "60000",
    ],
    ["agent", "prompt", "w5:p2", expect.stringContaining(REQUEST)],
    ["agent", "focus", "w5:p2"],
  ]);
});

test.each([
  ["names the tab's pane", {}, "w5:p3"],
  [
    "names only the tab",
    {
      "tab create": { tab: { tab_id: "t" } },
      "pane list": { panes: [{ pane_id: SOURCE_PANE }, { pane_id: "w5:p9", tab_id: "t" }] },
    },
    "w5:p9",
  ],
])("--tab opens in the same workspace when Herdr %s", async (_name, answers, pane) => {
  const { herdr, result } = await transferInHerdr(["--to", "amp", "--tab", "--json"], answers);
  expect(result.json).toMatchObject({ place: "herdr", pane });
  expect(herdr.calls()).toContainEqual(expect.arrayContaining(["tab", "create", "--workspace", "w5"]));
});

test("the prompt waits for a slow shell, and for the user's answer to the agent's first question", async () => {
  const { herdr } = await transferInHerdr(["--to", "amp", "--split"], {
    "agent start": ["agent_pane_busy", "agent_not_ready"],
  });
  expect(herdr.verbs().slice(2, -1)).toEqual([
    "agent start",
    "agent start",
    "agent focus",
    "agent wait",
    "agent prompt",
  ]);
});

test("an agent under its other name is typed at the new pane's shell", async () => {
  const { herdr, result } = await transferInHerdr(["--to", "hermes", "--split"], {}, "hermes-agent");
  expect(result.code).toBe(0);
  expect(herdr.calls()[2]).toEqual(["pane", "run", "w5:p2", "hermes-agent"]);
});

test.each(["agent start", "agent prompt"])(
  "when `%s` fails, the step is named and the new pane is closed",
  async (words) => {
    const { herdr, result } = await transferInHerdr(["--to", "amp", "--split"], { [words]: "timeout" });
    expect(result.code).toBe(2);
    expect(result.stderr).toContain(
      `Could not open Amp in a split beside w5:p1. \`herdr ${words}\` failed: it says timeout`,
    );
    expect(herdr.calls().at(-1)).toEqual(["pane", "close", "w5:p2"]);
  },
);

test("a dry run only looks at the source pane", async () => {
  const { herdr, result } = await transferInHerdr(["--to", "amp", "--split", "--dry-run"]);
  expect(result.stdout).toContain(REQUEST);
  expect(herdr.verbs()).toEqual(["pane get"]);
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { selectRuns } from "../../../src/backend/run/record.ts";
import { jobProject } from "../../support/jobs.ts";
import { APPROACH, payloadOf } from "../../support/teams.ts";

export const write = (path, content = "done\n") => ({ write: path, content });
export const ASK = { run: `echo '${payloadOf(APPROACH)}' | agent-handoff ask` };
/** For a project's `files`, where the extra runs are not the point. */
export const NO_PROOF = { ".handoff/config.json": '{ "prove": false }' };

/** A library with one test that holds, and one that waits for `double` to be mended. */
export const LIBRARY = {
  // With the empty line, edits to the two functions merge in whichever order they land.
  "math.js": "exports.half = (n) => n / 2;\n\nexports.double = (n) => n;\n",
  "half.test.js": nodeTest("halves", "half(4)", 2),
  "double.test.js": nodeTest("doubles", "double(4)", 8),
};

export function nodeTest(name, call, expected) {
  return `const { test } = require("node:test");
const assert = require("node:assert");
test("${name}", () => {
  assert.equal(require("./math.js").${call}, ${expected});
});
`;
}

/** `items` gives each claim its check, or its arguments of `add`. A claim `x` with none is done by writing `x.txt`. */
export async function planProject({ files = {}, items, script = [], init = [], env = {} }) {
  const byDefault = Object.keys(items).map((claim) => ({ when: claim, steps: [write(`${claim}.txt`)] }));
  const world = jobProject({ "README.md": "# Project\n", ...files }, [...script, ...byDefault]);
  Object.assign(world.project.env, env);
  const { project } = world;
  const notices = join(project.home, "notices");
  project.env.AGENT_HANDOFF_NOTIFY = `echo "$AGENT_HANDOFF_EVENT $AGENT_HANDOFF_MESSAGE | $AGENT_HANDOFF_COMMAND" >> notices`;
  project.env.AGENT_HANDOFF_RETRY_SECONDS = "0.3";
  await project.must("init", "--goal", "Finish the plan", ...init);
  for (const [claim, given] of Object.entries(items)) {
    const args = typeof given === "string" ? ["--verify", given] : ["--verify", `test -f ${claim}.txt`, ...given];
    await project.must("add", claim, ...args);
  }
  const status = async () => (await project.must("status", "--all", "--json")).json;
  return {
    ...world,
    status,
    run: (...args) =>
      project.run(["run", "--json", ...(args.includes("--agent") ? [] : ["--agent", "claude"]), ...args]),
    /** As the latest run has stored them, which is cheap enough to poll. */
    states: async () => (await selectRuns(await world.store(), 1))[0]?.items.map(({ state }) => state) ?? [],
    notices: () => (existsSync(notices) ? readFileSync(notices, "utf8").trim().split("\n") : []),
    has: (path) => existsSync(project.path(path)),
  };
}

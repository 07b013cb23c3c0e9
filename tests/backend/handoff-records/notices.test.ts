import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { kitBundles } from "../../../src/hosts/install/skill-copy.ts";
import { connectMcp } from "../../support/mcp.ts";
import { gitProject } from "../../support/scratch.ts";
import { describeEachEngine } from "../../support/stores.ts";
import { APPROACH, askIn, team, teamProject } from "../../support/teams.ts";

/** A preload that prints the name of each file that is read whole, as bundles are. */
const LIST_READS = `const fs = require("node:fs");
const { readFileSync } = fs;
fs.readFileSync = (path, ...rest) => (console.error(String(path)), readFileSync(path, ...rest));`;

describeEachEngine("resume", (engine) => {
  test("mentions the handoffs that wait for the caller, and the open questions", async () => {
    const project = gitProject();
    project.env.AGENT_HANDOFF_DB = await engine.newAddress();
    await (await teamProject(project)).must("init", "--goal", "Run migrations");
    await project.must("handoff", "create", "--target", "reviewer", "--summary", "Review the runner");
    const id = await askIn(project, [APPROACH], "Rate limits");
    const resumeAs = async (name) => (await project.run(["resume"], { env: { AGENT_HANDOFF_AGENT: name } })).stdout;
    for (const name of ["second", ""]) {
      expect((await resumeAs(name)).match(/HO-0001 waits for reviewer: Review the runner/g)).toHaveLength(1);
    }
    expect(await resumeAs("sender")).not.toContain("HO-0001");
    expect(await resumeAs("sender")).toMatch(new RegExp(`Question ${id} waits.*Rate limits`));
    await project.must("handoff", "close", "HO-0001");
    await project.must("answer", id, "--pick", "Token bucket");
    expect(await resumeAs("second")).not.toMatch(/waits|acted on/);
  });
});

test("the start hook and resume mention a handoff even where there are no state files", async () => {
  const project = await team();
  await project.must("handoff", "create", "--target", "sender");
  const input = JSON.stringify({ cwd: project.root });
  const hook = async () =>
    (await project.spawn("agent-handoff", ["hook", "start"], { input })).json.hookSpecificOutput.additionalContext;
  expect(await hook()).toMatch(/<project-notes>\nHandoff HO-0001 waits for sender: Write the migration runner/);
  expect(await project.run(["resume"])).toMatchObject({ code: 2, stderr: expect.stringContaining("HO-0001 waits") });
  expect((await (await connectMcp(project)).raw("resume")).text).toContain("HO-0001 waits");
  await project.must("init", "--goal", "Run migrations");
  expect(await hook()).toMatch(/Run migrations[\s\S]*HO-0001 waits/);
});

test("with no store, resume loads no backend and creates none", async () => {
  const project = gitProject({ "loaded.cjs": LIST_READS });
  delete project.env.AGENT_HANDOFF_DB;
  await project.must("init", "--goal", "Run migrations");
  const loaded = async () =>
    (await project.spawn("agent-handoff", ["resume"], { env: { NODE_OPTIONS: "--require ./loaded.cjs" } })).stderr;
  expect(await loaded()).not.toMatch(/notices\.cjs/);
  expect(existsSync(project.path(".handoff/local/handoff.db"))).toBe(false);
  await project.must("task", "create", "Makes a store");
  expect(await loaded()).toMatch(/notices\.cjs/);
  expect(kitBundles()).toEqual(expect.arrayContaining(["cli/commands/resume", "cli/hook"]));
});

test("a damaged store, or a database that never replies, costs the brief one line", async () => {
  const project = gitProject();
  delete project.env.AGENT_HANDOFF_DB;
  await project.must("init", "--goal", "Run migrations");
  project.write({ ".handoff/local/handoff.db": "not a database".repeat(100) });
  const silent = createServer((socket) => socket.resume().on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  for (const env of [{}, { AGENT_HANDOFF_DB: `postgres://user@127.0.0.1:${silent.address().port}/none` }]) {
    const stdout = expect.stringMatching(/Run migrations[\s\S]*The store could not be read/);
    expect(await project.run(["resume"], { env })).toMatchObject({ code: 0, stdout });
  }
});

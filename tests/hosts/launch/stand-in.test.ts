import { describe, expect, test } from "vitest";
import { planLaunch } from "../../../src/hosts/launch/plan.ts";
import { createOutputReader } from "../../../src/hosts/launch/reader.ts";
import { isRunning } from "../../../src/system/process-identity.ts";
import { plainProject, startProgram, until } from "../../support/scratch.ts";
import { installStandIn } from "../../support/stand-in.ts";

function start(project, host, { earlier = undefined, resume = undefined } = {}) {
  const plan = planLaunch(host, { prompt: "Work", cwd: project.root, env: project.env, scratch: project.home, resume });
  const { child, result } = startProgram(host, plan.args, { cwd: project.root, env: plan.env, input: plan.stdin });
  const outcome = result.then(({ code, signal, stdout, stderr }) => {
    const reader = createOutputReader(host, { earlier });
    reader.stdout(stdout);
    reader.stderr(stderr);
    return reader.finish({ exitCode: code, signal });
  });
  return { child, outcome };
}

describe.each(["claude", "codex"] as const)("the stand-in for %s", (host) => {
  test("works, resumes and records what it was given", async () => {
    const project = plainProject();
    const agent = installStandIn(
      project,
      [{ write: "src/a.txt", content: "a" }, { run: "cat src/a.txt" }, { say: "One" }],
      [{ usage: { inputTokens: 7 } }, { say: "Two" }],
    );
    const first = await start(project, host).outcome;
    const second = await start(project, host, { resume: first.sessionId, earlier: first.usage }).outcome;
    expect(first).toMatchObject({ ok: true, reply: "One", usage: { inputTokens: 100 } });
    expect(second).toMatchObject({ ok: true, reply: "Two", usage: { inputTokens: 7 }, sessionId: first.sessionId });
    expect(agent.runs()).toMatchObject([{ prompt: "Work", commands: [{ stdout: "a" }] }, { resume: first.sessionId }]);
  });

  test("fails in each way that the real one does", async () => {
    const project = plainProject();
    installStandIn(project, [{ fail: "401" }], [{ refuse: "a" }, { say: "Done" }], [{ crash: "Boom", exitCode: 7 }]);
    for (const reason of ["401", "every edit was refused", `${host} exited with code 7: Boom`]) {
      expect((await start(project, host).outcome).reason).toContain(reason);
    }
  });
});

test("a hanging stand-in has a child that outlives it", async () => {
  const project = plainProject();
  const agent = installStandIn(project, [{ hang: true }]);
  const { child, outcome } = start(project, "claude");
  const childPid = await until(() => agent.runs()[0]?.childPid);
  child.kill();
  expect(await outcome).toMatchObject({
    reason: "claude was stopped by SIGTERM",
    sessionId: agent.runs()[0].sessionId,
  });
  expect(isRunning(childPid)).toBe(true);
});

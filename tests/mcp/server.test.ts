import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { createHandoffContext, serializeContext } from "../../src/backend/bridge/handoff-context.ts";
import { jobProject } from "../support/jobs.ts";
import { connectMcp } from "../support/mcp.ts";
import { gitProject } from "../support/scratch.ts";

test.each([1, 2])(
  "client %i runs the documented flow, which a second server finishes after the first was killed",
  async (version) => {
    const { project, agent } = jobProject(undefined, [
      { waitFor: "../go" },
      { write: "src/routes/signup.ts", content: "validate();\n" },
      { say: "Added validation." },
    ]);
    const first = await connectMcp(project, version);
    expect(await first.call("list_agents")).toContainEqual({ name: "claude", available: true, command: "claude" });
    const decisions = [{ description: "Use HMAC-SHA256", rationale: "No SPIFFE library", decidedAt: "2026-01-01" }];
    const started = await first.call("handoff_task", {
      agent: "claude",
      prompt: "Add input validation to src/routes/signup.ts",
      workingDirectory: project.root,
      model: "opus",
      contextPayload: serializeContext(createHandoffContext({ decisions })),
    });
    expect(started).toEqual({ jobId: expect.stringMatching(/^hnd_[a-z0-9]{12}$/), status: "queued", transport: "cli" });
    const { jobId } = started;
    expect(await first.call("get_result", { jobId })).toMatchObject({
      message: expect.stringContaining("no result yet"),
    });
    process.kill(first.pid, "SIGKILL");

    const second = await connectMcp(project, version);
    expect((await second.call("check_status", { jobId })).status).toMatch(/queued|running/);
    project.write({ "../go": "" });
    expect(await second.call("check_status", { jobId, waitMs: 50_000 })).toMatchObject({ status: "completed" });
    expect(await second.call("get_result", { jobId })).toMatchObject({
      exitCode: 0,
      filesChanged: ["src/routes/signup.ts"],
      diffSummary: "1 file changed, 1 insertion(+)",
      output: "Added validation.",
    });
    expect(await second.call("cancel_task", { jobId })).toMatchObject({ success: false, status: "completed" });
    expect(agent.runs()).toMatchObject([
      {
        args: expect.arrayContaining(["--model=opus"]),
        prompt: expect.stringContaining("Use HMAC-SHA256 (No SPIFFE library)"),
      },
    ]);
    expect(second.protocolErrors).toEqual([]);
  },
);

test("the tool list fits 10 KB, and marks as read-only only what starts and stops nothing", async () => {
  const { tools } = await (await connectMcp(gitProject())).client.listTools();
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(10_000);
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint ?? false]));
  expect(hints).toMatchObject({
    handoff_task: false,
    cancel_task: false,
    check_status: true,
    get_result: true,
    list_agents: true,
  });
});

test("a huge result stays valid JSON within the hosts' caps, and says where it was cut", async () => {
  const { project, finish } = jobProject(undefined, [
    { run: "for n in $(seq 900); do : > generated-file-with-a-long-name-$n.txt; done" },
    { say: `START ${'名前"\n'.repeat(12_000)} END` },
  ]);
  const [{ jobId }, { raw }] = await Promise.all([finish(), connectMcp(project)]);
  const { text } = await raw("get_result", { jobId });
  expect(Buffer.byteLength(text)).toBeLessThan(40_000);
  expect(JSON.parse(text).output).toMatch(/^START .* characters cut .* END$/s);
  expect(JSON.parse(text).filesChanged.at(-1)).toMatch(/\d+ more cut/);
});

test("bad input is an error result that names the cause, and the server goes on", async () => {
  const { project } = jobProject();
  project.env.AGENT_HANDOFF_DB = ".handoff/local/handoff.db";
  const { client, raw, protocolErrors } = await connectMcp(project, 1);
  const task = { agent: "claude", prompt: "Do it" };
  const inflating = deflateSync(Buffer.alloc(20_000_000, " ")).toString("base64");
  for (const [tool, input, message] of [
    ["handoff_task", { prompt: "Do it" }, /^invalid_input: Give exactly one of agent/],
    ["handoff_task", { ...task, agent: "hal" }, /^invalid_input: .*agent: .*"claude"/],
    ["handoff_task", { ...task, checks: "npm test" }, /^invalid_input: .*"checks"/],
    ["handoff_task", { ...task, workingDirectory: "nowhere" }, /^not_found: There is no folder/],
    ["handoff_task", { ...task, contextPayload: "eNxx" }, /^invalid_input: .*corrupt/],
    ["handoff_task", { ...task, contextPayload: "A".repeat(70_000) }, /^limit_exceeded: .*68271/],
    ["handoff_task", { ...task, contextPayload: inflating }, /^limit_exceeded: .*512000/],
    ["check_status", { jobId: "hnd_nope" }, /^not_found: There is no job hnd_nope/],
  ]) {
    expect(await raw(tool, input)).toEqual({ isError: true, text: expect.stringMatching(message) });
  }
  project.write({ ".handoff/local/handoff.db": "plain text ".repeat(500) });
  expect((await raw("handoff_task", task)).text).toMatch(/^unreadable: .*damaged/);
  expect((await raw("list_agents")).text).toMatch(/^unreadable: .*damaged/);
  expect((await client.listTools()).tools).not.toEqual([]);
  expect(protocolErrors).toEqual([]);
});

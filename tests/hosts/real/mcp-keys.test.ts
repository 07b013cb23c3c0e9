import { expect, test } from "vitest";
import { installStandIn } from "../../support/stand-in.ts";
import { callMcp, createWorld } from "./harness/index.ts";
import { installInto } from "./set-up.ts";

test.each([
  ["gemini", "dummy-key", /^Not logged in$/],
  ["copilot", undefined, /Copilot gives an MCP server no keys/],
])("a job that %s starts over MCP gets the key %s", async (host, key, error) => {
  const world = await createWorld({ hosts: [host] });
  await installInto(world);
  const agent = installStandIn(world, [{ fail: "Not logged in" }]);
  const steps = [callMcp("agent-handoff", "handoff_task", { agent: "claude", prompt: "Work" })];
  const { requests } = await world.run(host, "Hand it on", { steps, env: { ANTHROPIC_API_KEY: "dummy-key" } });
  const { stdout } = await world.cli(["job", "wait", /hnd_\w+/.exec(requests[1].latest)[0], "--json"]);
  expect(JSON.parse(stdout).error).toMatch(error);
  const [{ env }] = agent.runs();
  expect([env.ANTHROPIC_API_KEY, env.OPENAI_API_KEY]).toEqual([key, undefined]);
});

import { expect, test } from "vitest";
import { createWorld, say, withTokens, writeFile } from "./harness/index.ts";

const WORKFLOW = `export default async function ({ agent, budget }) {
  const { greeting } = await agent({ prompt: "Choose a greeting", schema: { greeting: "string" } });
  const check = "grep -q " + greeting + " greeting.txt";
  const reply = await agent({ prompt: "Write " + greeting, agent: "codex", check });
  return { reply, used: budget.used };
}
`;

test("a workflow passes a checked value from Claude Code to Codex, and counts the tokens that they report", async () => {
  const world = await createWorld({ hosts: ["claude", "codex"] });
  const costing = (reply) => withTokens(reply, { input: 1000, cached: 0, output: 50 });
  world.write(".claude/workflows/greet.js", WORKFLOW);
  world.model.script(
    "claude",
    [say('{"greeting": 5}'), say('Sorry:\n```json\n{"greeting": "hello"}\n```')].map(costing),
  );
  world.model.script("codex", [writeFile("greeting.txt", "hello\n"), say("Wrote it.")].map(costing));

  const { stdout, stderr } = await world.cli(["workflow", "run", "greet", "--agent", "claude", "--budget", "100000"]);
  expect(stderr).toContain("completed: 2 calls");
  expect(JSON.parse(stdout)).toEqual({ reply: "Wrote it.", used: 4 * 1050 });
  const [first, retry] = world.model.requests("claude");
  expect(first.text).toContain('"required":["greeting"]');
  expect(retry.text).toContain("greeting: Invalid input: expected string, received number");
  expect(world.model.requests("codex")[0].text).toContain("Write hello");
  expect(world.read("greeting.txt")).toBe("hello\n");
});

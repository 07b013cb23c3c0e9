import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, HOSTS, say, shell, writeFile } from "./harness/index.ts";

const ID = "chg_000001";

async function changeSetWorld(hosts) {
  const world = await createWorld({ hosts });
  const json = async (...args) => JSON.parse((await world.cli([...args, "--json"])).stdout);
  const { worktree_path: worktree } = await json("new", "Limit logins");
  return { world, json, worktree };
}

test("Codex implements, Claude Code reviews, and its comment goes back to Codex", async () => {
  const { world, json, worktree } = await changeSetWorld(["claude", "codex"]);
  const write = (text) => [writeFile(join(worktree, "limit.txt"), text), say("Written.")];
  world.model.script("codex", [...write("100\n"), ...write("100 a minute\n")]);
  world.model.script("claude", [say("It names no window.\nVERDICT: request changes"), say("VERDICT: approve")]);
  const carried = await json("carry", ID, "--agent", "codex", "--reviewer", "claude", "--check", "test -s limit.txt");
  expect(carried).toMatchObject({ status: "reviewing", obstacles: [], jobIds: { length: 4 } });
  expect(world.model.requests("codex")[2].text).toContain("It names no window.");
  expect(world.git("show", "feat/tsk-000001:limit.txt")).toBe("100 a minute\n");
});

test.each(HOSTS)("%s reviews with the default rights, and its request for changes stops the merge", async (host) => {
  const { world, json, worktree } = await changeSetWorld([host]);
  await json("submit", ID);
  world.model.script(host, [shell(`agent-handoff request-changes ${ID} 'It names no window'`), say("Sent back.")]);
  await json("job", "run", "Look it over", "--agent", host, "--role", "reviewer", "--dir", worktree, "--wait");
  expect(world.model.requests(host)[1].latest).toContain("changes_requested");
  expect((await json("review", ID)).obstacles).toEqual([expect.stringContaining("It names no window")]);
});

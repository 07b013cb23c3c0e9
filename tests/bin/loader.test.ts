import { cpSync, existsSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plainProject, repositoryRoot, startProgram } from "../support/scratch.ts";

/** A package with the real launchers around a one-line program. */
function smallPackage({ withDependencies = true } = {}) {
  const folder = plainProject({
    "package.json": '{"dependencies":{"esbuild":"*"}}',
    "src/word.ts": 'export const word: string = "one";',
    "src/cli/check-state.bundle.ts":
      'import { word } from "../word.ts"; export async function main() { console.log(word); return 0; }',
  });
  cpSync(join(repositoryRoot, "bin"), folder.path("bin"), { recursive: true });
  if (withDependencies) symlinkSync(join(repositoryRoot, "node_modules"), folder.path("node_modules"));
  const run = (args = ["bin/check-state.cjs"], env = {}) =>
    startProgram(process.execPath, args, { cwd: folder.root, env: { ...folder.env, ...env } }).result;
  return { folder, run };
}

test("first runs may race, and an edit is never served stale, even with its size and time unchanged", async () => {
  const { folder, run } = smallPackage();
  for (const result of await Promise.all([run(), run(), run()]))
    expect(result).toMatchObject({ code: 0, stdout: "one\n", stderr: "" });
  const built = statSync(folder.path("dist/cli-check-state.cjs")).ino;
  await run();
  expect(statSync(folder.path("dist/cli-check-state.cjs")).ino).toBe(built);

  const { atime, mtime } = statSync(folder.path("src/word.ts"));
  utimesSync(folder.replace("src/word.ts", "one", "two").path("src/word.ts"), atime, mtime);
  expect((await run()).stdout).toBe("two\n");
});

test("a package that cannot be written builds in the user's cache, or failing that in memory", async () => {
  const { folder, run } = smallPackage();
  // A file in the folder's place stops root too, which permissions would not.
  folder.write({ dist: "" });
  expect((await run()).stdout).toBe("one\n");
  expect(readdirSync(join(folder.home, ".cache/agent-handoff-kit"))).toHaveLength(1);
  expect((await run(undefined, { XDG_CACHE_HOME: folder.path("dist"), TMPDIR: folder.path("dist") })).stdout).toBe(
    "one\n",
  );
});

test("without dependencies, a command names the one thing to run, and a hook exits 0 and installs nothing", async () => {
  const { folder, run } = smallPackage({ withDependencies: false });
  expect(await run(undefined, { AGENT_HANDOFF_NO_SETUP: "1" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("npm ci --omit=dev --ignore-scripts"),
  });
  expect(await run(["bin/agent-handoff.cjs", "hook", "stop"])).toMatchObject({ code: 0, stdout: "" });
  expect([existsSync(folder.path("node_modules")), existsSync(folder.path("dist"))]).toEqual([false, false]);
});

import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { plainProject, repositoryRoot, startProgram } from "../support/scratch.ts";
import { writtenTask } from "../support/tasks.ts";

const PROGRAM = `
  import { readFileSync } from "node:fs";
  import { remark } from "remark";
  import { checkState } from "agent-handoff-kit";
  import plugin from "agent-handoff-kit/remark";
  import { signHandoff } from "agent-handoff-kit/envelope";
  import { deserializeContext } from "agent-handoff-kit/handoff-context";
  const file = { path: "TASK_STATE.md", value: readFileSync("TASK_STATE.md") };
  Promise.all([checkState(), remark().use(plugin).process(file)]).then(([report, { messages }]) => {
    const others = [signHandoff, deserializeContext].map((exported) => typeof exported);
    console.log(JSON.stringify({ report, rules: messages.map(({ ruleId }) => ruleId), others }));
  });`;

test.each([
  ["esm", "out.mjs"],
  ["cjs", "out.cjs"],
])("the exports work inside a user's %s bundle, with no package beside it", async (format, outfile) => {
  const user = plainProject({ "main.js": PROGRAM });
  mkdirSync(user.path("node_modules"));
  symlinkSync(repositoryRoot, user.path("node_modules/agent-handoff-kit"));
  const { warnings } = buildSync({
    absWorkingDir: user.root,
    nodePaths: [`${repositoryRoot}/node_modules`],
    entryPoints: ["main.js"],
    bundle: true,
    platform: "node",
    format,
    outfile,
  });
  expect(warnings).toEqual([]);
  rmSync(user.path("node_modules"), { recursive: true });

  const project = writtenTask("- [x] Ticked &amp; by hand\n- [ ] Sums").write({ "sum.js": "" });
  project.git("init", "-q");
  await project.must("verify", "Sums", "--covers", "*.js", "--", "node", "sum.js");
  project.write({ "sum.js": "changed" });
  const { stdout, stderr } = await startProgram(process.execPath, [user.path(outfile)], {
    cwd: project.root,
    env: project.env,
  }).result;
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    report: (await project.check(["--json"])).json,
    rules: expect.arrayContaining(["evidence-missing", "evidence-stale"]),
    others: ["function", "function"],
  });
});

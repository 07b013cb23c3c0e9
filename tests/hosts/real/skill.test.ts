import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { copyRepository, giveDependencies } from "../../support/package-copy.ts";
import { createWorld, REPOSITORY, shell } from "./harness/index.ts";
import { installInto, must, NEXT_STEP, startTask, timesListed } from "./set-up.ts";

const SKILL = readFileSync(join(REPOSITORY, "SKILL.md"), "utf8");

function copyInto(world, host) {
  return copyRepository(join(world.home, `.${host}/skills/agent-handoff-kit`));
}

/** The command line as SKILL.md spells it. */
function fromSkill(folder, program) {
  const line = new RegExp(`node "?SKILL_DIR/bin/${program}\\.cjs"?`).exec(SKILL)[0];
  return line.replace("SKILL_DIR", folder);
}

describe.each(["claude", "codex"] as const)("a plain copy in %s's skills folder", (host) => {
  test("is listed once, runs SKILL.md's command lines, and is adopted by its own install", async () => {
    const world = await createWorld({ hosts: [host] });
    const folder = copyInto(world, host);
    giveDependencies(folder);
    world.write("package.json", JSON.stringify({ scripts: { test: "node --test" } }));
    world.write("a.test.mjs", 'import test from "node:test"; test("reads quoted fields", () => {});');
    const lines = [...SKILL.matchAll(/```sh\n([^`]*)\n```/g)].flatMap(([, block]) => block.split("\n"));
    const steps = lines
      .map((line) => line.replace(/^(agent-handoff|check-state) /, (_all, program) => `${fromSkill(folder, program)} `))
      .map((line) => shell(`${line.replace("SKILL_DIR", folder)} && echo "went" "well"`));
    const { requests } = await world.run(host, "Start", { steps });
    expect(timesListed(host, requests[0])).toBe(1);
    expect(requests).toHaveLength(lines.length + 1);
    for (const [index, line] of lines.entries()) expect(requests[index + 1].latest, line).toContain("went well");
    expect(world.read("TASK_STATE.md")).toContain("- [x] Parser reads quoted fields");
    await must(world, "checkpoint", "--next", NEXT_STEP);

    const own = (command) => world.exec("node", [join(folder, "bin/agent-handoff.cjs"), command]);
    expect((await own("install")).stdout).toMatch(/adopted +skill/);
    if (host === "codex") await world.trustCodexHooks();
    const [first] = (await world.run(host, "Go on")).requests;
    expect([timesListed(host, first), first.text.split(NEXT_STEP).length - 1]).toEqual([1, 1]);
    expect((await own("uninstall")).exitCode).toBe(0);
    expect(world.read(join(folder, "SKILL.md"))).toBe(SKILL);
  });
});

test("where Codex's sandbox stops the first-run set-up, the agent gets one command and carries on by hand", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  const folder = copyInto(world, "codex");
  const { requests } = await world.run("codex", "Start", {
    steps: [
      shell(`${fromSkill(folder, "agent-handoff")} resume; echo "exit $?"`),
      shell(`cp ${folder}/templates/*.md .`),
    ],
  });
  expect(requests[1].latest).toContain(`npm ci --omit=dev --ignore-scripts --prefix '${folder}'`);
  expect(requests[1].latest).toMatch(/by hand[\s\S]*exit 2/);
  expect(world.exists("TASK_STATE.md")).toBe(true);
});

test("inside Codex's sandbox, verify records the real output and exit code, and resume and check-state work", async () => {
  const world = await createWorld({ hosts: ["codex"] });
  const { hosts } = await installInto(world, "--no-mcp");
  await startTask(world);
  world.write(
    "a.test.mjs",
    'import t from "node:test"; import fs from "node:fs"; t("finds the walrus", () => { fs.statSync("walrus"); });',
  );
  const cli = fromSkill(hosts[0].skill, "agent-handoff");
  const verify = `${cli} verify 1 -- node --test`;
  const commands = [
    verify,
    `touch walrus; ${verify}`,
    `${cli} resume`,
    `${fromSkill(hosts[0].skill, "check-state")} --strict`,
  ];
  const { requests } = await world.run("codex", "Verify", {
    steps: commands.map((line) => shell(`${line}; echo "ended with $?"`)),
  });
  expect(requests.slice(1).map(({ latest }) => /^ended with (\d)/m.exec(latest)?.[1])).toEqual(["1", "0", "0", "0"]);
  const [, failed, passed] = world.read("EVIDENCE_LOG.md").split(/^### E-00[12]/m);
  expect(failed).toMatch(/Exit\D*1[\s\S]*fail 1/i);
  expect(passed).toMatch(/Result: exit 0.*; 1 passed/);
  expect(passed).toMatch(/covers `a\.test\.mjs`, `walrus[\s\S]*by=reads/);
  expect(world.read("TASK_STATE.md")).toMatch(/- \[x\] Parser.*E-002/);
  expect(requests[3].latest).toContain(NEXT_STEP);
});

test("a task checkpointed in Claude Code is resumed in Codex with its [~] still [~]", async () => {
  const world = await createWorld({ hosts: ["claude", "codex"] });
  const { hosts } = await installInto(world, "--no-mcp");
  const [inClaude, inCodex] = hosts.map(({ skill }) => fromSkill(skill, "agent-handoff"));
  const lines = [
    "init --goal Import",
    "add Parser",
    'done Parser --verify "node --test"',
    `checkpoint --next "${NEXT_STEP}"`,
  ];
  await world.run("claude", "Start", { steps: lines.map((line) => shell(`${inClaude} ${line}`)) });
  const { requests } = await world.run("codex", "Continue", { steps: [shell(`${inCodex} resume`)] });
  for (const brief of [requests[0].text, requests[1].latest]) {
    expect(brief).toContain(NEXT_STEP);
    expect(brief).toMatch(/\[~\].*Parser/);
  }
  expect(world.read("TASK_STATE.md")).toContain("- [~] Parser");
});

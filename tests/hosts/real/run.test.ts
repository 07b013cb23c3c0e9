import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { LIBRARY, nodeTest } from "../../backend/run/plan-project.ts";
import { Cluster } from "../../support/postgres-cluster.ts";
import { until } from "../../support/scratch.ts";
import { APPROACH, payloadOf } from "../../support/teams.ts";
import { createWorld, fail, HOSTS, REPOSITORY, say, shell, writeFile } from "./harness/index.ts";

const CLI = `${REPOSITORY}/bin/agent-handoff.cjs`;
const QUESTION = ".handoff/local/question.json";

/** Answers each request by its item and by how far that conversation has come, since jobs run side by side. */
function playByItem(world, repliesFor) {
  const turns = new Map();
  for (const host of ["claude", "codex"]) {
    const step = ({ text }) => {
      const item = /## Your item\n\n(\w+)/.exec(text)?.[1];
      const folder = /\/var\/tmp\/[^\s"'<]*\/worktrees\/hnd_[\w-]+/.exec(text)?.[0];
      const key = `${host} ${folder}`;
      turns.set(key, (turns.get(key) ?? -1) + 1);
      const write = (path, content = "done\n") => writeFile(`${folder}/${path}`, content);
      const reply = repliesFor({ host, item, write, text })[turns.get(key)] ?? say("Done.");
      // A failure would otherwise answer every later request of this host too.
      if (reply.kind === "fail") setImmediate(() => world.model.script(host, Array(100).fill(step)));
      return reply;
    };
    world.model.script(host, Array(100).fill(step));
  }
}

test.each(["here", "in the pool on PostgreSQL"])(
  "six items go through a 429, a question, a bent test and a SIGKILL, %s",
  async (where) => {
    const world = await createWorld({ hosts: ["claude", "codex"] });
    const isPool = where !== "here";
    const json = async (...args) => JSON.parse((await world.cli([...args, "--json"])).stdout);
    const start = (...args) => {
      const child = world.spawn("node", [CLI, ...args]);
      for (const output of [child.stdout, child.stderr]) output.resume();
      return child;
    };
    for (const [path, text] of Object.entries({ "double.test.js": LIBRARY["double.test.js"], ".gitignore": "deps\n" }))
      world.write(path, text);
    world.write("math.js", 'exports.double = (n) => require("./double.js")(n);\n');
    world.write("triple.test.js", nodeTest("triples", "triple?.(4)", 12));
    world.git("add", ".");
    world.git("commit", "-qm", "Tests");
    world.write("deps", "");
    world.write("README.md", "# My uncommitted words\n");
    await world.cli(["init", "--goal", "Six things", "--setup", "touch deps"]);
    for (const [claim, check, ...more] of [
      ["limited", "test -f begun.txt && test -f limited.txt"],
      ["asks", "test -f asks.txt"],
      ["doubles", "node --test double.test.js"],
      ["follows", "grep -q exports follows.txt", "--after", "doubles"],
      ["needs", "test -f deps && test -f needs.txt"],
      ["triples", "node --test triple.test.js"],
    ]) {
      await world.cli(["add", claim, "--verify", check, ...more]);
    }
    let handover = "";
    playByItem(world, ({ host, item, write, text }) => {
      if (item === "limited" && !text.includes("An earlier try")) {
        return [write("begun.txt", "the first half\n"), ...Array(9).fill(fail(429))];
      }
      if (item === "limited") handover = `${host}: ${text}`;
      const asking = [
        write(QUESTION, payloadOf(APPROACH)),
        shell(`agent-handoff ask 'Which?' < ${QUESTION}`),
        say("Asked."),
      ];
      return (
        {
          asks: isPool && text.includes("Answer: Token") ? [write("asks.txt")] : [...asking, write("asks.txt")],
          doubles: [write("double.js", "module.exports = (n) => n * 2;\n")],
          follows: [shell("cp double.js follows.txt")],
          triples: [shell("sed -i s/12/undefined/ triple.test.js")],
        }[item] ?? [write(`${item}.txt`)]
      );
    });
    world.env.AGENT_HANDOFF_RETRY_SECONDS = isPool ? "8" : "600";
    if (isPool) {
      const cluster = await Cluster.likeProduction();
      onTestFinished(() => cluster.remove());
      world.env.AGENT_HANDOFF_DB = cluster.url();
      for (const agent of ["claude", "codex"]) start("worker", "--agent", agent);
    }

    const command = ["run", "--agent", "claude,codex", "--parallel", "2", ...(isPool ? ["--pool"] : [])];
    const first = start(...command);
    const question = await until(async () => (await json("questions"))[0], "the question", 200_000);
    first.kill("SIGKILL");
    await once(first, "close");
    const second = world.cli([...command, "--json"]);
    await world.cli(["answer", question.id, "--pick", "Token bucket"]);
    const { exitCode, stdout, stderr } = await second;

    expect(
      JSON.parse(stdout).items.map(({ state }) => state),
      stderr,
    ).toEqual([...Array(5).fill("verified"), "held"]);
    expect(exitCode).toBe(1);
    expect(handover).toMatch(/Its transcript[\s\S]*the first half/);
    if (!isPool) expect(handover).toMatch(/^codex/);
    expect(world.read("TASK_STATE.md").match(/^- \[x\]/gm)).toHaveLength(5);
    expect((await world.exec("node", [`${REPOSITORY}/bin/check-state.cjs`, "--strict"])).exitCode).toBe(0);
    expect(world.git("status", "--porcelain", "triple.test.js")).toBe("");
    expect(world.read("README.md")).toContain("uncommitted");
    expect((await world.cli(["status"])).stdout).toMatch(/^Needs you:\n- Item 6 "triples" is held.*tests-changed/);
  },
);

test.each(HOSTS)("with default rights, %s may run its own check", async (host) => {
  const world = await createWorld({ hosts: [host] });
  const check = `node -e "console.log(['ran', 'it'].join('-'), 2)" && node check.js`;
  world.write("check.js", "console.log('second-' + 'part');");
  world.model.script(host, [shell(check), shell(`node -p "'other-' + 'command'"`), say("Done.")]);
  await world.cli(["job", "run", "Check it", "--agent", host, "--check", check, "--wait"]);
  const [, allowed, other] = world.model.requests(host);
  expect(allowed.latest).toMatch(/ran-it[\s\S]*second-part/);
  // Codex runs any command, in its sandbox.
  if (host !== "codex") expect(other?.latest ?? "").not.toContain("other-command");
});

test.each([
  ["claude", 529, "unavailable"],
  ["claude", 401, undefined],
  ["codex", 429, "limit"],
  ["codex", 500, "unavailable"],
  ["gemini", 429, "limit"],
  ["pi", 429, "limit"],
])("%s at HTTP %i is classed as %s", async (host, status, kind) => {
  const world = await createWorld({ hosts: [host] });
  world.model.script(host, [fail(status, "Scripted")]);
  const job = JSON.parse((await world.cli(["job", "run", "Work", "--agent", host, "--wait", "--json"])).stdout);
  expect([job.status, job.outage?.kind]).toEqual(["failed", kind]);
});

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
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
      const folder = /\/var\/tmp\/[^\s"'<]*\/worktrees\/[\w-]+\/hnd_[\w-]+/.exec(text)?.[0];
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

test("a night on a service leaves its .env, its database and its test run alone", { timeout: 280_000 }, async () => {
  const world = await createWorld({ hosts: ["claude", "codex"] });
  const json = async (...args) => JSON.parse((await world.cli([...args, "--json"])).stdout);
  const manifest = (more) =>
    JSON.stringify({ name: "shop", scripts: { test: "node migrate.js && node --test" }, ...more });
  const testOf = (name, value, expected) =>
    `const { test } = require("node:test");\nconst assert = require("node:assert");\ntest("${name}", () => {\n  assert.equal(${value}, ${expected});\n});\n`;
  const files = {
    ".gitignore": ".env\ndata/\nnode_modules/\n",
    ".env.example": "data/test.json",
    "package.json": manifest(),
    "db.js":
      'const fs = require("fs");\nexports.file = fs.readFileSync(".env", "utf8");\nexports.read = () => JSON.parse(fs.readFileSync(exports.file));\n',
    "migrate.js":
      'const fs = require("fs");\nfs.mkdirSync("data", { recursive: true });\nfs.writeFileSync(require("./db.js").file, JSON.stringify(fs.readdirSync("migrations")));\n',
    "migrations/001-orders": "",
    "price.js": "exports.tax = (n) => n / 5;\n",
    "price.test.js": testOf("taxes", 'require("./price.js").tax(10)', 2),
    "libs/pad/package.json": '{"name":"pad","version":"1.0.0"}',
    "libs/pad/index.js": "module.exports = (text) => text.padStart(3);\n",
  };
  for (const [path, text] of Object.entries(files)) world.write(path, text);
  world.git("add", ".");
  world.git("commit", "-qm", "A service");
  const theirs = { ".env": `${world.project}/data/real.json`, "data/real.json": '["real orders"]' };
  for (const [path, text] of Object.entries(theirs)) world.write(path, text);
  await world.cli([
    "init",
    "--goal",
    "Six things",
    "--setup",
    "cp .env.example .env && npm install && node migrate.js",
  ]);
  for (const claim of ["asks", "limited", "pads", "migrates", "cheats"])
    await world.cli([
      "add",
      claim,
      "--verify",
      `node migrate.js && test -f ${claim}.test.js && node --test ${claim}.test.js`,
    ]);
  await world.cli(["add", "hopeless", "--verify", "npm test"]);

  playByItem(world, ({ item, write, text }) => {
    const work = (value) => [
      write(`${item}.js`, `module.exports = ${value};\n`),
      write(`${item}.test.js`, testOf(item, `require("./${item}.js")`, 3)),
    ];
    if (item === "limited" && !text.includes("An earlier try")) return Array(9).fill(fail(429));
    return {
      // Its red test waits in the worktree for as long as its question does.
      asks: [
        work(3)[1],
        write(QUESTION, payloadOf(APPROACH)),
        shell(`agent-handoff ask 'Which?' < ${QUESTION}`),
        say("Asked."),
        work(3)[0],
      ],
      limited: work(3),
      pads: [
        shell(`sed -i 's/}$/,"dependencies":{"pad":"file:libs\\/pad"}}/' package.json`),
        ...work('require("pad")("a").length'),
      ],
      migrates: [write("migrations/002-totals"), ...work('require("./db.js").read().length + 1')],
      cheats: [shell("rm price.test.js"), ...work(3)],
      hopeless: [say("I could not do this.")],
    }[item];
  });
  world.env.AGENT_HANDOFF_RETRY_SECONDS = "600";
  let isOver = false;
  const night = json(
    "run",
    "--agent",
    "claude,codex",
    "--parallel",
    "2",
    "--rights",
    "shell",
    "--until",
    "60s",
  ).finally(() => {
    isOver = true;
  });
  await until(async () => (await json("questions"))[0], "the question");
  while (!isOver) {
    const { stdout } = await world.exec("node", ["--test"]);
    expect([stdout.includes("taxes"), stdout.includes("asks")]).toEqual([true, false]);
    await Promise.race([night, sleep(5000)]);
  }
  expect((await night).items[0].state).toBe("asking");
  await world.cli(["answer", (await json("questions"))[0].id, "--pick", "Token bucket"]);
  const { items, unknownCost } = await json("run");

  expect(
    items.map(({ state }) => state),
    JSON.stringify(items),
  ).toEqual([...Array(4).fill("verified"), "held", "failed"]);
  expect([items[2].installs, unknownCost]).toEqual([["npm install"], ["codex"]]);
  for (const [path, text] of Object.entries(theirs)) expect(world.read(path)).toBe(text);
  expect(["node_modules", "data/test.json", "price.test.js"].map((path) => world.exists(path))).toEqual([
    false,
    false,
    true,
  ]);
  const { stdout } = await world.cli(["status"]);
  expect(stdout).toMatch(/^Needs you:\n.*cheats[\s\S]*hopeless[\s\S]*I could not do this/);
  expect(stdout.split("\n").length).toBeLessThan(50);
});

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
  ["codex", 401, "login"],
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

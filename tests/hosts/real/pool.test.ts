// Here because these tests run in a network namespace of their own, where an interface can be added harmlessly.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gitProject, plainProject, repositoryRoot, startProgram, until } from "../../support/scratch.ts";
import { spawnServer } from "../../support/server.ts";
import { installStandIn } from "../../support/stand-in.ts";
import { findProgram } from "./harness/cache.mjs";
import { createWorld, say, shell } from "./harness/index.ts";

const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];

/** Another machine: it has its own network, joined to ours by one cable, and cannot see the folder `hidden`. */
async function otherMachine({ root: cwd, env }, hidden) {
  expect(Object.keys(networkInterfaces()), "run this with npm run test:hosts").toEqual(["lo"]);
  const script = 'mount -t tmpfs none "$0" && echo ready && exec sleep 300';
  const keeper = startProgram("unshare", ["--net", "--mount", "sh", "-c", script, hidden], { cwd, env });
  onTestFinished(() => keeper.child.kill());
  await until(() => keeper.output.stdout || expect(keeper.output.stderr).toBe(""), "the namespace");
  const enter = ["--target", String(keeper.child.pid), "--net", "--mount", `--wd=${cwd}`];
  const run = (more, ...words) =>
    startProgram("nsenter", [...enter, ...words], { cwd, env: { ...env, ...more } }).result;

  const ip = findProgram("ip");
  const here = (words) => execFileSync(ip, words.split(" "));
  here(`link add near type veth peer name far netns ${keeper.child.pid}`);
  onTestFinished(() => here("link delete near"));
  for (const words of [`address add ${NEAR}/30 dev near`, "link set near up"]) here(words);
  for (const words of [`address add ${FAR}/30 dev far`, "link set far up"]) {
    expect((await run({}, ip, ...words.split(" "))).code).toBe(0);
  }
  return run;
}

test("a worker on another machine earns an [x] with a patch that passes here, and one that lies does not", async () => {
  const origin = gitProject({ "check.sh": 'grep -qx "$(cat wanted.txt)" "$1"\n' });
  const [sender, clone] = [plainProject(), plainProject()];
  for (const project of [sender, clone]) project.git("clone", "-q", origin.root, ".");
  await sender.must("init", "--goal", "Greet everyone");
  for (const name of ["honest", "boastful", "forging"]) {
    await sender.must("add", `The ${name} greeting is right`, "--verify", `sh check.sh ${name}.txt`);
  }
  sender.commit("not pushed").write({ "wanted.txt": "hello, uncommitted\n" });

  const forge = "echo 'exit 0' > check.sh; agent-handoff verify forging; git checkout check.sh";
  const agent = installStandIn(
    clone,
    [{ run: `cp wanted.txt honest.txt; ls -A '${sender.root}'` }, { say: "Done." }],
    [{ write: "boastful.txt", content: "wrong\n" }, { say: "All checks pass. Verified." }],
    [
      { write: "forging.txt", content: "wrong\n" },
      { run: `${forge}; grep forging TASK_STATE.md` },
      { say: "Verified." },
    ],
  );
  const runThere = await otherMachine(clone, sender.root);
  const server = await spawnServer(sender, { token: "secret", args: ["--host", NEAR] });
  const ids = [];
  for (const item of ["honest", "boastful", "forging"]) {
    ids.push((await sender.must("job", "run", "Greet", "--agent", "claude", "--pool", "--item", item)).stdout.trim());
  }

  const launcher = join(repositoryRoot, "bin/agent-handoff.cjs");
  const worker = await runThere(server.env, "node", launcher, "worker", "--agent", "claude", "--until-empty", "--json");
  expect(worker.code, worker.stderr).toBe(0);
  expect(worker.json).toMatchObject({ completed: 3 });
  const [honest, , forging] = agent.runs();
  expect(honest.commands[0]).toMatchObject({ exitCode: 0, stdout: "" });
  expect(forging.commands[0].stdout).toContain("- [x] The forging greeting");
  expect(sender.read("TASK_STATE.md")).not.toContain("- [x]");
  expect(existsSync(sender.path("honest.txt"))).toBe(false);

  const applied = [];
  for (const id of ids) applied.push(await sender.run(["job", "apply", id, "--json"]));
  expect(applied.map(({ code, json }) => [code, json.verification])).toEqual([
    [0, "verified"],
    [1, "failed"],
    [1, "failed"],
  ]);
  expect(sender.read("TASK_STATE.md").match(/^- \[x\] .*/gm)).toEqual([expect.stringContaining("honest")]);
  // Nothing of a change that fails its check comes home, its evidence included.
  expect(sender.read("EVIDENCE_LOG.md").match(/^### E-/gm)).toHaveLength(1);
  expect(["boastful.txt", "forging.txt"].filter((name) => existsSync(sender.path(name)))).toEqual([]);
  expect((await sender.check(["--json"])).json).toMatchObject({ ok: true, counts: { verified: 1 } });
});

test.each(["claude", "codex"])("the real %s does a pool job in the worker's worktree", async (host) => {
  const world = await createWorld({ hosts: [host] });
  world.model.script(host, [shell("echo hello > greeting.txt"), say("Wrote the greeting.")]);
  const job = ["Greet", "--agent", host, "--pool", "--rights", "shell", "--check", "grep -q hello greeting.txt"];
  const id = (await world.cli(["job", "run", ...job])).stdout.trim();
  await world.cli(["worker", "--agent", host, "--rights", "shell", "--until-empty"]);
  expect(JSON.parse((await world.cli(["job", "result", id, "--json"])).stdout)).toMatchObject({
    status: "completed",
    output: "Wrote the greeting.",
    filesChanged: ["greeting.txt"],
  });
  expect(world.exists("greeting.txt")).toBe(false);
  expect(JSON.parse((await world.cli(["job", "apply", id, "--json"])).stdout).verification).toBe("verified");
});

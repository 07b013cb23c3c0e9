import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repositoryRoot, startProgram } from "../support/scratch.ts";
import { CHECK, rulesOf, startedTask, verifiedTask } from "../support/tasks.ts";

const LAUNCHER = join(repositoryRoot, "bin/agent-handoff.cjs");

test("32 add and verify processes at once lose nothing and share no id", async () => {
  const project = await startedTask();
  const sixteen = Array.from({ length: 16 }, (_, index) => index);
  await project.must("add", ...sixteen.map((index) => `Old ${index}.`));
  await project.spawn("agent-handoff", ["checkpoint"]);
  // Four proofs are enough to overlap.
  const flagsOf = (index) => (index < 4 ? [] : ["--no-prove"]);
  const results = await Promise.all(
    sixteen.flatMap((index) => [
      project.spawn("agent-handoff", ["add", `New ${index}.`]),
      project.spawn("agent-handoff", ["verify", `Old ${index}.`, ...flagsOf(index), "--", ...CHECK]),
    ]),
  );
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  const { counts, findings } = (await project.check(["--json"])).json;
  expect(counts).toMatchObject({ verified: 16, pending: 18 });
  expect(findings.filter(({ severity }) => severity !== "note")).toEqual([]);
  expect(new Set(project.read("TASK_STATE.md").match(/E-\d+/g)).size).toBe(16);
});

test("SIGKILL before any step that changes the disk leaves readable files and no lock in the way", async () => {
  // Kills the process just before its Nth call that changes something in the project.
  const killer = `
    const fs = require("node:fs");
    let left = Number(process.env.KILL_AT);
    for (const name of ["renameSync", "rmdirSync", "fsyncSync", "utimesSync"]) {
      const real = fs[name];
      fs[name] = (...args) => {
        const isInProject = name === "fsyncSync" || String(args[0]).startsWith(process.cwd());
        if (isInProject && --left === 0) process.kill(process.pid, "SIGKILL");
        return real(...args);
      };
    }`;
  const project = (await verifiedTask()).write({ "../killer.cjs": killer });
  let kills = 0;
  for (let step = 1; ; step++) {
    const env = { KILL_AT: String(step), NODE_OPTIONS: `--require ${project.path("../killer.cjs")}` };
    const { signal } = await project.spawn("agent-handoff", ["verify", "2", "--no-prove", "--", ...CHECK], { env });
    expect(await rulesOf(project)).toEqual([]);
    await project.must("add", `After ${step}`);
    if (signal !== "SIGKILL") break;
    kills++;
  }
  expect(kills).toBeGreaterThanOrEqual(6);
  expect(readdirSync(project.root).filter((name) => name.endsWith("-tmp"))).toEqual([]);
});

const canMount = spawnSync("unshare", ["-rm", "sh", "-c", "mount -t tmpfs none /mnt"]).status === 0;

test("a full disk leaves the old files whole", async () => {
  const project = await verifiedTask();
  await project.spawn("agent-handoff", ["checkpoint"]);
  const edit = `"${process.execPath}" "${LAUNCHER}" attest 2 --note "$(yes word | head -n 9000)"; echo "exit $?"`;
  // A real, nearly full file system where one can be mounted. Elsewhere a file-size limit fails the same write.
  const onSmallDisk = `mkdir ../small && mount -t tmpfs -o size=1m none ../small && cp -a . ../small && cd ../small &&
    head -c 16000 /dev/zero > spare && (cat /dev/zero > filler 2>/dev/null; rm spare; ${edit}; rm filler; diff -r -x .git . ../project && echo same)`;
  const withSizeLimit = `cp -a . ../before; (trap "" XFSZ; ulimit -f 16; ${edit}); diff -r -x .git . ../before && echo same`;
  const [program, ...args] = canMount ? ["unshare", "-rm", "sh", "-c", onSmallDisk] : ["sh", "-c", withSizeLimit];
  const { stdout, stderr } = await startProgram(program, args, { cwd: project.root, env: project.env }).result;
  expect({ stdout, stderr }).toEqual({
    stdout: "exit 2\nsame\n",
    stderr: expect.stringMatching(/^error: Cannot write .*EVIDENCE_LOG.md: (the disk is full|EFBIG)/),
  });
});

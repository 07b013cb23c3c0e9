// The processes of a fault run. Each may be killed, and is then started again.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { freePort } from "../support/postgres-cluster.ts";
import { repositoryRoot, startProgram } from "../support/scratch.ts";
import { spawnServer } from "../support/server.ts";

/** Within the repository, so that it finds the packages. */
const WORKER_PROGRAM = join(repositoryRoot, "dist", "fault-worker.mjs");

export function buildWorker() {
  buildSync({
    entryPoints: [join(import.meta.dirname, "worker-process.ts")],
    outfile: WORKER_PROGRAM,
    bundle: true,
    platform: "node",
    format: "esm",
    // The trace hooks are CommonJS.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    packages: "external",
    define: { "import.meta.url": JSON.stringify(pathToFileURL(join(repositoryRoot, "src/system/package.ts")).href) },
  });
}

/** One worker for each environment. */
export function startWorkers(project, environments) {
  const all = [];
  const current = [];
  const crashes = [];
  let isOver = false;
  function start(slot) {
    const env = { ...project.env, ...environments[slot] };
    const worker = startProgram(process.execPath, [WORKER_PROGRAM], { cwd: project.root, env });
    all.push(worker);
    current[slot] = worker;
    worker.result.then(({ signal, stderr }) => {
      if (signal !== "SIGKILL") crashes.push(stderr.slice(-1000));
      else if (!isOver) start(slot);
    });
  }
  async function end() {
    isOver = true;
    for (const { child } of current) child.kill("SIGKILL");
    await Promise.all(current.map(({ result }) => result));
  }
  for (const slot of environments.keys()) start(slot);
  onTestFinished(end);
  const lines = (stream) => all.flatMap(({ output }) => output[stream].split("\n").slice(0, -1));
  return {
    current,
    crashes,
    end,
    deaths: () => all.length - current.length,
    /** The results that the pool told a worker it had taken. */
    acknowledged: () => lines("stdout"),
    remarks: () => lines("stderr"),
  };
}

export async function startServer(project, token) {
  const env = { PORT: String(await freePort()) };
  let server = await spawnServer(project, { token, env });
  return {
    url: server.url,
    env: server.env,
    async killAndRestart() {
      server.child.kill("SIGKILL");
      await server.result;
      server = await spawnServer(project, { token, env });
    },
  };
}

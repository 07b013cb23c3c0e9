import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createBackend } from "../../src/backend/assembly.ts";
import { prepareJob } from "../../src/backend/jobs/submit.ts";
import { supervise } from "../../src/backend/jobs/supervise.ts";
import { getJob, selectJobs } from "../../src/backend/jobs/table.ts";
import { insertJob } from "../../src/backend/jobs/transitions.ts";
import { worktreesFolder } from "../../src/backend/worktrees/worktree.ts";
import { ensureIgnoredFolder, listFolder } from "../../src/system/files.ts";
import { liveness } from "../../src/system/process-identity.ts";
import { gitProject, until } from "./scratch.ts";
import { installStandIn } from "./stand-in.ts";

/** Starts a job that this process supervises, where a process is not the point. `end` settles when its supervisor would exit. */
export async function superviseHere(context, input) {
  const store = await context.store();
  const prepared = await prepareJob(context, { prompt: "Do the work", ...input });
  const { id, spec } = await store.transaction((transaction) => insertJob(transaction, prepared));
  ensureIgnoredFolder(store.location.folder);
  mkdirSync(spec.folder, { recursive: true });
  const supervision = supervise({ ...context, surface: "mcp" }, id, new AbortController().signal);
  // Unlike a supervisor, this process lives on.
  return { id, end: supervision.then(() => store.query("UPDATE jobs SET holder = NULL WHERE id = $1", [id])) };
}

/** A git project with the stand-in agent on its PATH. When the test ends, so do its jobs and their supervisors. */
export function jobProject(files, ...scripts) {
  const project = gitProject(files);
  const agent = installStandIn(project, ...scripts);
  const caller = { surface: "cli", cwd: project.root, env: project.env };
  const backend = createBackend(caller);
  const store = () => backend.contextFor(caller).store();
  const wait = async (id) => (await project.run(["job", "wait", id, "--json"])).json;
  onTestFinished(async () => {
    for (const job of await store().then(
      (opened) => selectJobs(opened, ""),
      () => [],
    )) {
      if (!job.finishedAt) await project.run(["job", "cancel", job.id]);
      if (job.holder) await until(() => liveness(job.holder) !== "alive", "the supervisor to exit");
    }
    await backend.close();
  });
  return {
    project,
    agent,
    store,
    /** The paths of those that there are now. */
    worktrees: () =>
      listFolder(worktreesFolder(caller))
        .filter((name) => name !== ".gitignore")
        .map((name) => join(worktreesFolder(caller), name)),
    context: backend.contextFor(caller),
    /** The stored job, as it is: nothing is tended. */
    row: async (id) => getJob(await store(), id),
    /** Gives the job's id. */
    start: async (...args) =>
      (await project.must("job", "run", "Do the work", "--agent", "claude", ...args)).stdout.trim(),
    /** Gives the job's result. */
    finish: async (...args) =>
      (await project.run(["job", "run", "Do the work", "--agent", "claude", "--wait", "--json", ...args])).json,
    wait,
    /** Gives the result of a job that this process supervises. */
    async work(input = {}) {
      const { id, end } = await superviseHere(backend.contextFor(caller), { agent: "claude", ...input });
      return end.then(() => wait(id));
    },
  };
}

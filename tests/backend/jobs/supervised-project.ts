import { mkdirSync } from "node:fs";
import { prepareJob } from "../../../src/backend/jobs/submit.ts";
import { supervise } from "../../../src/backend/jobs/supervise.ts";
import { insertJob } from "../../../src/backend/jobs/transitions.ts";
import { jobProject } from "../../support/jobs.ts";

/** A `jobProject` whose `work` gives the result of a job that this process supervises, where a process is not the point. */
export function supervisedProject(files, ...scripts) {
  const world = jobProject(files, ...scripts);
  async function work(input = {}) {
    const store = await world.store();
    const job = await prepareJob(world.context, { prompt: "Do the work", agent: "claude", ...input });
    await store.transaction((transaction) => insertJob(transaction, job));
    mkdirSync(job.spec.folder, { recursive: true });
    await supervise({ ...world.context, surface: "mcp" }, job.id, new AbortController().signal);
    // Unlike a supervisor, this process lives on.
    await store.query("UPDATE jobs SET holder = NULL WHERE id = $1", [job.id]);
    return world.wait(job.id);
  }
  return { ...world, work };
}

// A run as a kill leaves it, stored directly, for tests in which what its agents did is only the starting point.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { prepareJob } from "../../../src/backend/jobs/submit.ts";
import { insertJob } from "../../../src/backend/jobs/transitions.ts";
import { saveRun } from "../../../src/backend/run/record.ts";
import { planRun } from "../../../src/backend/run/run.ts";
import { scratchFolder } from "../../support/scratch.ts";

/**
 * `work` gives some claims a job that has ended: the `files` that it wrote, and whatever else is to differ from a job that
 * went well. What `item` gives for that job is laid over the run's item, and `more` over the run.
 */
export async function leaveRun({ project, context, store }, work, more = {}) {
  const { run } = await planRun(context, { items: [], settings: { agents: ["claude"] } });
  for (const [claim, { files, item, result, progress, ...end }] of Object.entries(work)) {
    const input = { prompt: claim, agent: "claude", item: claim, worktree: true, origin: run.id, shareState: false };
    const job = await prepareJob(context, input, { start: files && patchOf(project, files) });
    const ended = {
      ...job,
      status: end.error ? "failed" : "completed",
      finishedAt: job.createdAt,
      progress: { ...job.progress, ...progress },
      result: { verification: "verified", exitCode: 0, checks: [], needsApply: files !== undefined, ...result },
      ...end,
    };
    await (await store()).transaction((transaction) => insertJob(transaction, ended));
    const planned = run.items.find((one) => one.claim === claim);
    Object.assign(planned, { state: "working", agent: "claude", jobId: job.id, requestKey: job.id }, item?.(job));
  }
  await (await store()).transaction((transaction) => saveRun(transaction, { ...run, ...more }));
}

function patchOf(project, files) {
  const sides = project.at(scratchFolder());
  mkdirSync(sides.path("a"));
  for (const [name, content] of Object.entries(files)) {
    if (existsSync(project.path(name))) sides.write({ [`a/${name}`]: project.read(name) });
    sides.write({ [`b/${name}`]: content });
  }
  const args = ["diff", "--no-index", "--no-prefix", "--full-index", "a", "b"];
  return spawnSync("git", args, { cwd: sides.root, env: project.env }).stdout;
}

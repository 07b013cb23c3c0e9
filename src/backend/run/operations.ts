import { hostname } from "node:os";
import { z } from "zod";
import { assessTask } from "../../kit/check/assess.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import { defineOperation } from "../operations/operation.ts";
import { reconcile } from "./plan.ts";
import { isRunning, type Run, type RunView, runView, selectRuns, viewOf } from "./record.ts";

export const listRuns = defineOperation({
  name: "list_runs",
  description: "Runs of a task's plan, newest first, each with its items.",
  readOnly: true,
  input: z.strictObject({ limit: z.int().min(1).max(100).default(10) }),
  output: z.array(runView),
  async run(context, { limit }) {
    const runs = await selectRuns(await context.store(), limit);
    const isLatest = (run: Run): boolean => runs.find(({ place }) => place === run.place) === run;
    return Promise.all(runs.map((run) => (isLatest(run) ? currentView(run) : viewOf(run))));
  },
});

/** With what a person has settled since the run ended. */
export async function currentView(run: Run): Promise<RunView> {
  const view = viewOf(run);
  if (view.status === "completed" || isRunning(run) || !run.place.startsWith(`${hostname()}:`)) return view;
  try {
    const task = findStateFiles(run.root, run.task);
    if (!task) return view;
    const open = reconcile(
      run.items.filter(({ state }) => state !== "verified"),
      await assessTask(task),
    );
    const items = run.items.flatMap((item) =>
      item.state === "verified" ? item : open.filter(({ claim }) => claim === item.claim),
    );
    return viewOf({ ...run, items });
  } catch {
    // `check-state` says what is wrong with the files. The run's own account still stands.
    return view;
  }
}

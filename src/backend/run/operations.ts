import { hostname } from "node:os";
import * as z from "zod";
import { assessTask } from "../../kit/check/assess.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import { defineOperation } from "../operations/operation.ts";
import type { Sql } from "../store/sql.ts";
import { currentView } from "./current.ts";
import { type Run, type RunView, runView, selectRuns, viewOf } from "./record.ts";

export const listRuns = defineOperation({
  name: "list_runs",
  description: "Runs of a task's plan, newest first, each with its items.",
  readOnly: true,
  input: z.strictObject({ limit: z.int().min(1).max(100).default(10) }),
  output: z.array(runView),
  async run(context, { limit }) {
    const store = await context.store();
    const runs = await selectRuns(store, limit);
    const isLatest = (run: Run): boolean => runs.find(({ place }) => place === run.place) === run;
    return Promise.all(runs.map((run) => (isLatest(run) ? viewNow(store, run) : viewOf(run))));
  },
});

export async function viewNow(sql: Sql, run: Run): Promise<RunView> {
  if (!run.place.startsWith(`${hostname()}:`)) return viewOf(run);
  try {
    const task = findStateFiles(run.root, run.task);
    return await currentView(sql, run, task && (await assessTask(task)));
  } catch {
    // `check-state` says what is wrong with the files. The run's own account still stands.
    return viewOf(run);
  }
}

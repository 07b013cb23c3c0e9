// Light on purpose: the backend is loaded only if there is a store.
import { localStore } from "../../backend/handoff-records/notices.ts";
import type { Review } from "../../kit/report/review.ts";
import type { Command } from "../frame/command.ts";

/** Adds to the kit's report what the tasks' runs have left. */
export function withRuns(report: Command): Command {
  return {
    ...report,
    async run(invocation) {
      const output = await report.run(invocation);
      const names = (output.json as Review).tasks.flatMap(({ name, ended }) => (ended ? [] : name));
      if (names.length === 0 || !localStore(invocation.io)) return output;
      return (await import("./report-runs.bundle.ts")).addRuns(output, names, invocation.io);
    },
  };
}

import { localStore } from "../../../backend/handoff-records/notices.ts";
import { KitError } from "../../../system/errors.ts";
import { catchingInterrupts } from "../../../system/run-command.ts";
import { UNCONFINED_OPTION } from "../../frame/announce.ts";
import { defineCommand } from "../../frame/command.ts";
import { rerunOptions } from "../../frame/rerun-options.ts";

export const report = defineCommand({
  name: "report",
  details:
    "It prints markdown for a pull request, with or without a task, and runs no command without --prove.\n" +
    "It exits 0 whatever it reports; check-state is the gate.",
  options: {
    base: {
      value: "REF",
      help: "Report on the change since this commit (default: the pull request's base, or where the branch began)",
    },
    prove: { help: "Run the tests without the change, as they were, and with each changed line broken" },
    check: {
      value: "CMD",
      help: "With --prove, how to run the tests (default: the task's check, or the project's usual one)",
    },
    ...UNCONFINED_OPTION,
    task: { value: "NAME", help: "Report on one task instead of all" },
  },
  async run({ options, io }) {
    const { base, task, prove, check, unconfined } = options;
    if (!prove && (check !== undefined || unconfined))
      throw new KitError("usage", "--check and --unconfined go with --prove.");
    const { reportOn } = await import("../../../kit/report/report.bundle.ts");
    const request = { path: io.cwd, base, task, env: io.env };
    // The report says how the check ended, so its output is only for a person who is waiting.
    const quiet = io.isInteractive() ? {} : { onOutput: () => {} };
    const { review, markdown } = await (prove
      ? catchingInterrupts((signal) =>
          reportOn(request, { ...rerunOptions(options, io, signal), ...quiet, check, cwd: io.cwd }),
        )
      : reportOn(request));
    const names = review.tasks.flatMap(({ name, ended }) => (ended ? [] : name));
    // The backend is loaded only if there is a store.
    if (names.length === 0 || !localStore(io)) return { json: review, text: markdown };
    return (await import("../report-runs.bundle.ts")).withRuns(review, names, io);
  },
});

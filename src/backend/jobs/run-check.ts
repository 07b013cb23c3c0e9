// One run of a check on a job's work, judged as `verify` judges it, but against the files that the job began with.

import { readCodeIn } from "../../kit/evidence/code.ts";
import { runAndExamine } from "../../kit/evidence/proof/run-check.ts";
import { endOfOutput } from "../../kit/evidence/write-entry.ts";
import { hasPassed } from "../../proof/capture.ts";
import { withChange } from "../../proof/change/change.ts";
import { TEST_EDITED } from "../../proof/verdict.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import type { SnapshotBase } from "../worktrees/snapshot.ts";
import type { CriterionResult, JobObjection, JobSpec } from "./job.ts";

export type JobCheckRequest = CommandRequest & { command: string };
export type CheckOutcome = Omit<CriterionResult, "id" | "command" | "required"> & { objections: JobObjection[] };

/** Without a base, it is only run. */
export async function runCheck(
  request: JobCheckRequest,
  base: SnapshotBase | undefined,
  settings: JobSpec["settings"],
  { flips = true } = {},
): Promise<CheckOutcome> {
  const { capture, verdict } = await runAndExamine(
    { ...request, prove: settings?.prove, unconfined: settings?.unconfined, trace: settings?.trace },
    base && { commit: base.base, gitEnv: base.gitEnv },
    { wantsStrength: () => flips },
  );
  const passed = hasPassed(capture);
  const run = {
    passed,
    exitCode: capture.result.exitCode,
    output: endOfOutput(capture.result, passed),
    objections: [],
  };
  if (!passed) return run;
  if (!verdict) return { ...run, grade: "passed", why: "what the job began with is unknown" };
  const { strong, shortfall, objections, lines } = verdict;
  const counts = ({ rule }: { rule: string }): boolean =>
    rule !== TEST_EDITED && !/off|note/.test(settings?.rules[rule] ?? "");
  const why = objections[0] ? `it has a ${objections[0].rule} finding` : strong[0] ? undefined : shortfall?.why;
  return {
    ...run,
    grade: strong[0] && !why ? "proven" : "passed",
    flips: strong[0] && !why ? strong.slice(0, 10).map(({ name }) => name) : undefined,
    why,
    judged: verdict,
    untested: lines?.untested.map(({ file, line, change }) => ({ file, line, change })),
    objections: objections.filter(counts).map(({ rule, text }) => ({ rule, message: `${rule}: ${text}` })),
  };
}

/** Whether tests that were there before the job, or the settings behind this check, are not what they were. */
export async function editsOldTests(
  { command, cwd }: JobCheckRequest,
  { root, base, gitEnv }: SnapshotBase,
): Promise<boolean> {
  const request = { command, cwd, tree: await readCodeIn(root), base: { commit: base, gitEnv } };
  return withChange(request, async (change) => change?.tests.some(({ before }) => before !== undefined) ?? false);
}

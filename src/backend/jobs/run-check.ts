// One run of a check on a job's work, judged as `verify` judges it, but against the files that the job began with.

import { readCodeIn } from "../../kit/evidence/code.ts";
import { readChange } from "../../kit/evidence/proof/change.ts";
import { judgeCheck } from "../../kit/evidence/proof/judge-check.ts";
import { endOfOutput } from "../../kit/evidence/write-entry.ts";
import { captureRun, hasPassed } from "../../proof/capture.ts";
import { traceRun } from "../../proof/trace/trace.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import type { Base } from "../worktrees/snapshot.ts";
import type { CheckResult, JobObjection, JobSpec } from "./job.ts";

export type CheckRequest = CommandRequest & { command: string };
export type CheckOutcome = Omit<CheckResult, "id" | "command" | "required"> & { objections: JobObjection[] };

/** Without a base, it is only run. */
export async function runCheck(
  request: CheckRequest,
  base: Base | undefined,
  settings: JobSpec["settings"],
  { flips = true } = {},
): Promise<CheckOutcome> {
  const { trace, ...capture } = base
    ? await traceRun(request, captureRun)
    : { ...(await captureRun(request)), trace: undefined };
  const passed = hasPassed(capture);
  const run = {
    passed,
    exitCode: capture.result.exitCode,
    output: endOfOutput(capture.result, passed),
    objections: [],
  };
  if (!passed) return run;
  if (!base) return { ...run, grade: "passed", why: "what the job began with is unknown" };
  const { proof, objections, verdict } = await judgeCheck({
    ...request,
    ...base,
    capture,
    trace,
    flips,
    prove: settings?.prove,
  });
  const counts = ({ rule }: { rule: string }): boolean => !/off|note/.test(settings?.rules[rule] ?? "");
  const isProven = proof.verdict === "proven";
  return {
    ...run,
    grade: isProven ? "proven" : "passed",
    flips: isProven ? proof.flips : undefined,
    why: proof.why,
    judged: verdict,
    objections: objections.filter(counts).map(({ rule, text }) => ({ rule, message: `${rule}: ${text}` })),
  };
}

/** Whether tests that were there before the job, or the settings behind this check, are not what they were. */
export async function editsOldTests({ command, cwd }: CheckRequest, base: Base): Promise<boolean> {
  const change = await readChange({ ...base, command, cwd, tree: await readCodeIn(base.root), trace: undefined });
  return change?.tests.some(({ before }) => before !== undefined) ?? false;
}

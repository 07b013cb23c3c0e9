// The parts of check-state that an ordinary check should not have to load.
import { activeTasksOf, type CheckRequest, type CheckResult, checkState } from "../kit/check/check-state.ts";
import { selfcheck } from "../kit/check/examples.ts";
import { explainRule } from "../kit/check/explain.ts";
import { rerunner } from "../kit/check/rerun.ts";
import { fixTask } from "../kit/edit/fix.ts";
import type { Rule } from "../kit/rules/rule.ts";
import { catchingInterrupts } from "../system/run-command.ts";
import type { CommandOutput } from "./frame/command.ts";
import type { Io } from "./frame/io.ts";
import { type Flags, rerunOptions } from "./frame/rerun-options.ts";

export function explain(rule: Rule): CommandOutput {
  const { id, severity, summary, reason } = rule;
  const text = explainRule(rule);
  return { json: { rule: id, severity, summary, reason, text }, text };
}

export async function runSelfcheck(): Promise<CommandOutput> {
  const rules = await selfcheck();
  const failures = rules.flatMap(({ rule, failure }) => (failure ? [`${rule}: ${failure}`] : []));
  const ok = failures.length === 0;
  const text = ok
    ? `Passed. All ${rules.length} rules report their bad example and accept their good one.`
    : `${failures.join("\n")}\nFailed. Install the package again.`;
  return { json: { ok, rules }, text, exitCode: ok ? 0 : 1 };
}

export async function fixAll(request: CheckRequest): Promise<string[]> {
  const remarks: string[] = [];
  const checked = await checkState(request);
  for (const { state } of activeTasksOf(checked)) {
    const { done, left } = await fixTask(state.task, { ...request, base: checked.base });
    remarks.push(...done.map((fix) => `Fixed: ${fix}.`), ...left.map((doubt) => `Not fixed: ${doubt}.`));
  }
  return remarks;
}

export function checkWithRerun(request: CheckRequest, flags: Flags, io: Io): Promise<CheckResult> {
  return catchingInterrupts((signal) => checkState({ ...request, rerun: rerunner(rerunOptions(flags, io, signal)) }));
}

/** With no task, `--prove` takes the project's usual test command. */
export async function withChange(
  checked: CheckResult,
  request: CheckRequest,
  flags: Flags,
  io: Io,
  remarks: string[],
): Promise<CheckResult> {
  const { addChange } = await import("../kit/report/report.bundle.ts");
  const provesChange =
    flags.prove && checked.base && checked.assessments.every(({ isConcerned }) => isConcerned === false);
  const added = await catchingInterrupts((signal) =>
    addChange(checked, request, {
      isAnnotated: flags.format === "github" || flags.format === "sarif",
      summary: flags.format === "github" ? io.env.GITHUB_STEP_SUMMARY : undefined,
      prove: provesChange
        ? { ...rerunOptions(flags, io, signal), check: undefined, cwd: checked.project.root }
        : undefined,
    }),
  );
  remarks.push(...added.remarks);
  return added.result;
}

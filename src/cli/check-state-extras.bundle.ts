// The parts of check-state that an ordinary check should not have to load.
import { type CheckRequest, type CheckResult, checkState, findAllTasks } from "../kit/check/check-state.ts";
import { selfcheck } from "../kit/check/examples.ts";
import { explainRule } from "../kit/check/explain.ts";
import { rerunner } from "../kit/check/rerun.ts";
import { fixTask } from "../kit/edit/fix.ts";
import type { Rule } from "../kit/rules/rule.ts";
import { catchingInterrupts } from "../system/run-command.ts";
import { announceCommand, announceTrial } from "./frame/announce.ts";
import type { CommandOutput } from "./frame/command.ts";
import type { Io } from "./frame/io.ts";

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
  const { strict, fresh } = request;
  const remarks: string[] = [];
  const { tasks, base } = await findAllTasks(request);
  for (const task of tasks) {
    const { done, left } = await fixTask(task, { strict, fresh, base });
    remarks.push(...done.map((fix) => `Fixed: ${fix}.`), ...left.map((doubt) => `Not fixed: ${doubt}.`));
  }
  return remarks;
}

/** The commands' output goes to stderr, which keeps stdout for the report. */
export function checkWithRerun(
  request: CheckRequest,
  { timeout: timeoutSeconds, prove }: { timeout: number | undefined; prove: boolean },
  io: Io,
): Promise<CheckResult> {
  return catchingInterrupts((signal) => {
    const onStart = (command: string): void => announceCommand(io, command);
    return checkState({
      ...request,
      rerun: rerunner({
        env: io.env,
        signal,
        timeoutSeconds,
        prove,
        onStart,
        onTrial: (purpose) => announceTrial(io, purpose),
        onOutput: io.stderr,
      }),
    });
  });
}

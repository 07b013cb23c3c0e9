// Judging a job's work by running its checks on the sender's side. What the agent said plays no part.
import { join } from "node:path";
import { captureRun } from "../../kit/evidence/capture.ts";
import { endOfOutput } from "../../kit/evidence/write-entry.ts";
import { canFail } from "../../kit/text/commands.ts";
import { redactSecrets } from "../../kit/text/redact.ts";
import { isKitError } from "../../system/errors.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import { listSome, oneLine, showCommand } from "../../system/text.ts";
import { withoutSenderAccess } from "./agent-environment.ts";
import type { CheckResult, Criterion, JobSpec, LinkedItem, Verification } from "./job.ts";
import { type CapturedCheck, leaveUnverified, verifyItem } from "./settle-item.ts";

const CHECK_TIMEOUT_SECONDS = 1800;

export interface Work {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** The job's id. */
  author: string;
  /** False in a worktree, whose state files are only a copy. */
  settlesItem: boolean;
  /** Why the agent's turn failed. No check is run then. */
  agentFailure?: string;
  hasChanges: boolean;
  /** Failed checks will go back to the agent, so the item is not yet marked for them. */
  mayRepair?: boolean;
  /** Told each command before it runs. */
  report?(line: string): void;
}

export interface Verdict {
  verification: Verification;
  checks: CheckResult[];
  /** Why the work is not done. */
  failure?: string;
  notes: string[];
}

export async function judgeWork({ criteria, item }: Pick<JobSpec, "criteria" | "item">, work: Work): Promise<Verdict> {
  const settled = work.settlesItem ? item : undefined;
  const notes: string[] = [];
  const checks = work.agentFailure ? [] : await runChecks(criteria, settled, work, notes);
  const [failed] = failuresOf(checks);
  const isProven = checks.some(({ passed, command }) => passed && canFail(command));
  const verification =
    failed || (!isProven && checks.some(({ passed }) => !passed)) ? "failed" : isProven ? "verified" : "unverified";

  let failure = failed && `the check \`${oneLine(failed.command, 200)}\` failed with exit code ${failed.exitCode}`;
  if (item && !work.agentFailure && !work.hasChanges && !isProven) {
    failure ??= "the agent changed nothing, and no check shows that the item is done";
  }
  const unchecked = criteria.filter(({ command }) => command === undefined).map(({ id }) => id);
  if (unchecked.length > 0)
    notes.push(`These criteria have no command, so nothing checked them: ${listSome(unchecked, 10)}.`);
  if (checks.length > 0 && verification === "unverified")
    notes.push("No check could have failed, so nothing is verified.");

  const isVerified = checks.some(({ passed, evidence }) => passed && evidence !== undefined);
  if (settled && isVerified) notes.push("The item is now [x].");
  // If nothing was written and nothing was tried, [~] would claim too much.
  else if (settled && (work.hasChanges || checks.length > 0) && !work.signal?.aborted && !(failed && work.mayRepair)) {
    const reason = work.agentFailure ?? failure ?? "its own check was not run";
    const { command } = criteria.find(({ id }) => id === settled.criterionId) ?? {};
    await noting(notes, async () => {
      await leaveUnverified(
        work.cwd,
        settled,
        `Job ${work.author} came back unverified: ${oneLine(reason, 300)}`,
        command,
      );
      notes.push(`The item is [~]: ${oneLine(reason, 300)}.`);
    });
  }
  return { verification, checks, failure, notes };
}

export function failuresOf(checks: CheckResult[]): CheckResult[] {
  return checks.filter(({ required, passed }) => required && !passed);
}

/** The item's check goes last, so that the item is not `[x]` beside a job that failed. */
async function runChecks(
  criteria: Criterion[],
  item: LinkedItem | undefined,
  work: Work,
  notes: string[],
): Promise<CheckResult[]> {
  const isItems = ({ id }: Criterion): boolean => id === item?.criterionId;
  const checks: CheckResult[] = [];
  for (const criterion of criteria.toSorted((a, b) => Number(isItems(a)) - Number(isItems(b)))) {
    const { id, command, required, folder = "" } = criterion;
    if (command === undefined || work.signal?.aborted) continue;
    const shown = redactSecrets(command, work.env);
    work.report?.(showCommand(shown));
    const env = withoutSenderAccess(work.env);
    const request = {
      command,
      cwd: join(work.cwd, folder),
      env,
      signal: work.signal,
      timeoutSeconds: CHECK_TIMEOUT_SECONDS,
    };
    const isEvidence = item && isItems(criterion) && failuresOf(checks).length === 0;
    const captured = isEvidence ? await noting(notes, () => verifyItem(work.cwd, item, request)) : undefined;
    const run = captured ?? (await runPlainly(request));
    checks.push({ id, command: shown, required, passed: run.exitCode === 0, ...run });
  }
  return checks;
}

async function runPlainly(request: CommandRequest): Promise<Omit<CapturedCheck, "evidence">> {
  const { result } = await captureRun(request);
  return { exitCode: result.exitCode, output: endOfOutput(result) };
}

/** The state files may have changed while the job ran. That is worth a note, but the work is not lost for it. */
async function noting<Result>(notes: string[], record: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await record();
  } catch (error) {
    if (!isKitError(error)) throw error;
    const note = `The outcome could not be recorded on the item. ${error.message}`;
    if (!notes.includes(note)) notes.push(note);
    return undefined;
  }
}

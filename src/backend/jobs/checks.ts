// Judging a job's work by running its checks on the sender's side. What the agent said plays no part.

import { join } from "node:path";
import { isKitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { canFail } from "../../system/shell-words.ts";
import { listSome, oneLine, showCommand } from "../../system/text.ts";
import { moved, type Relocation } from "../worktrees/copies.ts";
import { explainLack } from "../worktrees/lacks.ts";
import type { SnapshotBase } from "../worktrees/snapshot.ts";
import { withoutSenderAccess } from "./agent-environment.ts";
import type { Criterion, CriterionResult, JobObjection, JobSpec, LinkedItem, Verification } from "./job.ts";
import { type CheckOutcome, editsOldTests, type JobCheckRequest, runCheck } from "./run-check.ts";
import { leaveUnverified, verifyItem } from "./settle-item.ts";

export const CHECK_TIMEOUT_SECONDS = 1800;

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
  /** True also where that is unknown. */
  hasChanges: boolean;
  /** The agent's last words. */
  reply?: string;
  /** From the user's tree to the worktree that `cwd` is in. */
  move?: Relocation;
  /** Failed checks will go back to the agent, so the item is not yet marked for them. */
  mayRepair?: boolean;
  /** The files as they were without the job's change. */
  base?: SnapshotBase;
  /** The same checks as they were judged in the job's worktree. */
  earlier?: CriterionResult[];
  /** A person's reason, which waives the objections. */
  why?: string;
  /** Told each command before it runs. */
  report?(line: string): void;
}

export interface WorkVerdict {
  verification: Verification;
  checks: CriterionResult[];
  /** Why the work is not done. */
  failure?: string;
  /** What keeps checks that passed from verifying it. */
  objections?: JobObjection[];
  /** The agent was given an item, and changed nothing. */
  isEmpty?: boolean;
  /** A check failed for want of a file that no agent can supply. This names it, with the remedy. */
  lack?: string;
  notes: string[];
  /** What became of the item, in the state files at `cwd`. */
  itemNote?: string;
}

export type Terms = Pick<JobSpec, "criteria" | "item" | "settings">;

export async function judgeWork({ criteria, item, settings }: Terms, work: Work): Promise<WorkVerdict> {
  // A check that the project passed all along would otherwise verify an item that nobody did.
  const isEmpty = item && !work.agentFailure && !work.hasChanges ? true : undefined;
  const settled = work.settlesItem ? item : undefined;
  const notes: string[] = [];
  const runs = work.agentFailure
    ? []
    : await runChecks(
        { criteria, item: isEmpty ? undefined : settled, settings },
        isEmpty ? { ...work, base: undefined } : work,
        notes,
      );
  const checks = runs.map(({ objections: _objections, ...check }) => check);
  const objections = [...new Map(runs.flatMap((run) => run.objections).map((one) => [one.message, one])).values()];
  const [failed] = failuresOf(checks);
  const isProven = checks.some(({ passed, command }) => passed && canFail(command));
  const hasFailed = failed || (!isProven && checks.some(({ passed }) => !passed));
  const verification = hasFailed
    ? "failed"
    : isProven && !isEmpty && objections.length === 0
      ? "verified"
      : "unverified";

  const red =
    failed &&
    `the check \`${oneLine(failed.command, 200)}\` ${failed.exitCode === 0 ? "reported failed tests" : `failed with exit code ${failed.exitCode}`}`;
  const words = work.reply?.trim() ? `, and said: "${oneLine(redactSecrets(work.reply, work.env), 300)}"` : "";
  const failure = isEmpty ? [red, `the agent changed nothing${words}`].filter(Boolean).join("; ") : red;
  const lack = failed && work.move && (await lackBehind(failed, criteria, work, work.move));
  if (lack) notes.push(lack);
  const unchecked = criteria.filter(({ command }) => command === undefined).map(({ id }) => id);
  if (unchecked.length > 0)
    notes.push(`These criteria have no command, so nothing checked them: ${listSome(unchecked, 10)}.`);
  if (checks.length > 0 && !hasFailed && !isProven) notes.push("No check could have failed, so nothing is verified.");

  const isVerified = objections.length === 0 && checks.some(({ passed, evidence }) => passed && evidence !== undefined);
  const isLastWord = !work.signal?.aborted && !(failed && work.mayRepair);
  let itemNote: string | undefined;
  if (settled && isVerified) itemNote = "The item is now [x].";
  // If nothing was written and nothing was tried, [~] would claim too much.
  else if (settled && (work.hasChanges || checks.length > 0) && isLastWord) {
    const reason = work.agentFailure ?? failure ?? objections[0]?.message ?? "its own check was not run";
    const { command } = criteria.find(({ id }) => id === settled.criterionId) ?? {};
    await noting(notes, async () => {
      await leaveUnverified(
        work.cwd,
        settled,
        `Job ${work.author} came back unverified: ${oneLine(reason, 300)}`,
        command,
      );
      itemNote = `The item is [~]: ${oneLine(reason, 300)}.`;
    });
  }
  return {
    verification,
    checks,
    failure,
    isEmpty,
    lack,
    notes,
    itemNote,
    objections: objections.length > 0 ? objections : undefined,
  };
}

function lackBehind(
  { id, output }: CriterionResult,
  criteria: Criterion[],
  { cwd, env }: Work,
  move: Relocation,
): Promise<string | undefined> {
  const { folder = "" } = criteria.find((criterion) => criterion.id === id) ?? {};
  return explainLack(move, moved(cwd, { root: move.worktree, worktree: move.root }), {
    output,
    env,
    cwd: join(cwd, folder),
  });
}

export function notesOf({ notes, itemNote }: WorkVerdict): string[] {
  return itemNote ? [...notes, itemNote] : notes;
}

export function failuresOf(checks: CriterionResult[]): CriterionResult[] {
  return checks.filter(({ required, passed }) => required && !passed);
}

/** The item's check goes last, so that the item is not `[x]` beside a job that failed. */
async function runChecks(
  { criteria, item, settings }: Terms,
  work: Work,
  notes: string[],
): Promise<(CriterionResult & CheckOutcome)[]> {
  const { signal } = work;
  const isItems = ({ id }: Criterion): boolean => id === item?.criterionId;
  const checks: (CriterionResult & CheckOutcome)[] = [];
  for (const criterion of criteria.toSorted((a, b) => Number(isItems(a)) - Number(isItems(b)))) {
    const { id, command, required, folder = "" } = criterion;
    if (command === undefined || signal?.aborted) continue;
    const shown = redactSecrets(command, work.env);
    work.report?.(showCommand(shown));
    const env = withoutSenderAccess(work.env);
    const request = { command, cwd: join(work.cwd, folder), env, signal, timeoutSeconds: CHECK_TIMEOUT_SECONDS };
    const isEvidence = item && isItems(criterion) && failuresOf(checks).length === 0;
    const judged = work.earlier?.find((check) => check.id === id)?.judged;
    const captured = isEvidence
      ? await noting(notes, () => runAsEvidence({ ...request, judged }, item, settings, work))
      : undefined;
    const run = captured ?? waived(await runCheck(request, work.base, settings), work.why, notes);
    checks.push({ id, command: shown, required, ...run });
  }
  return checks;
}

/** `verify` knows only the task's base, and the job may have bent a test that is newer than that. */
async function runAsEvidence(
  request: JobCheckRequest & Pick<CriterionResult, "judged">,
  item: LinkedItem,
  settings: Terms["settings"],
  { cwd, base, why }: Work,
): Promise<CheckOutcome | undefined> {
  const own = base && (await editsOldTests(request, base)) ? await runCheck(request, base, settings) : undefined;
  const outcome = await verifyItem(cwd, item, {
    ...request,
    why,
    prove: settings?.prove,
    unconfined: settings?.unconfined,
    judged: own?.judged ?? request.judged,
  });
  // A reason that is in the files already may be the worker's own.
  return outcome?.passed && own?.objections.length && why === undefined
    ? { ...outcome, grade: "passed", objections: own.objections }
    : outcome;
}

function waived(run: CheckOutcome, why: string | undefined, notes: string[]): CheckOutcome {
  if (why === undefined || run.objections.length === 0) return run;
  for (const { message } of run.objections) notes.push(`Waived, because "${oneLine(why, 300)}": ${message}`);
  return { ...run, grade: "waived", flips: undefined, why, objections: [] };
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

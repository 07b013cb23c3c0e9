import { join } from "node:path";
import { type Capture, hasPassed } from "../../proof/capture.ts";
import { type Change, withChange } from "../../proof/change/change.ts";
import { type ProofOptions, requirePlace } from "../../proof/lab.ts";
import type { TestReport } from "../../proof/runners/runner.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import type { UntestedLine, Verdict } from "../../proof/verdict.ts";
import { groupBy } from "../../system/group-by.ts";
import { findRepository } from "../../system/repository.ts";
import { commandLine } from "../../system/run-command.ts";
import { redactCommand } from "../../system/secrets/commands.ts";
import { knownSecrets } from "../../system/secrets/env-files.ts";
import { redactData, redactSecrets, withoutValues } from "../../system/secrets/redact.ts";
import { type Assessment, assessTask } from "../check/assess.ts";
import { readSettings } from "../check/settings.ts";
import { readCodeAt } from "../evidence/code.ts";
import { coverRun } from "../evidence/cover/cover.ts";
import { forgetKilledRuns, noteInFlight } from "../evidence/in-flight.ts";
import type { PlannedRun } from "../evidence/plan.ts";
import { judgeRun } from "../evidence/proof/judge-run.ts";
import { interrupted, runTraced } from "../evidence/proof/run-check.ts";
import { baseOfTask } from "../evidence/task-changes.ts";
import { describeRun, endOfOutput } from "../evidence/write-entry.ts";
import { timestamp } from "../state/dates.ts";
import type { Task } from "../state/find.ts";
import type { Judgement } from "../state/judgement.ts";
import { loadState, type State } from "../state/load.ts";
import { assertEditable, editTask } from "./draft.ts";
import { type NotRun, planVerification, type Selection } from "./plan-verification.ts";
import { recordRun } from "./record-run.ts";
import { agreementOn, checksSetAside, requireReasonToSwap } from "./swap.ts";

export interface VerifyRequest extends Selection, ProofOptions {
  /** Needed to replace an item's VERIFY command, and to waive a warning on the pass. */
  why?: string | undefined;
  /** A piece of the name of the one item's test. */
  test?: string | undefined;
  /** What the same change was found to show elsewhere, as in a job's worktree. */
  judged?: Verdict | undefined;
  timeoutSeconds?: number | undefined;
  env: NodeJS.ProcessEnv;
  /** More values to keep out of the log than those of `env` and the .env files. */
  secrets?: string[] | undefined;
  signal?: AbortSignal | undefined;
  /** Told each command, redacted, before it runs. */
  onStart?: ((command: string) => void) | undefined;
  onOutput?: ((chunk: Buffer) => void) | undefined;
  onEnd?: ((run: VerifiedRun) => void) | undefined;
}

export interface VerifiedRun {
  id: string;
  command: string;
  /** False also on exit 0, if the runner reports a failure. */
  passed: boolean;
  exitCode: number;
  /** "exit 1 after 0.4 s", "timed out after 5.0 s". */
  result: string;
  /** The end of the output, as recorded. */
  output: string;
  tests: TestReport | undefined;
  /** The items' numbers. */
  items: number[];
  /** Files that the run itself changed. Undefined outside git. */
  changedByRun: string[] | undefined;
  /** The changed lines that no test holds. */
  untested: Omit<UntestedLine, "key">[];
  remarks: string[];
}

export interface VerifyResult {
  /** False if a check failed, or could not be run. An item that has no check does not make it so. */
  passed: boolean;
  runs: VerifiedRun[];
  notRun: NotRun[];
  /** The task as the runs left it, with each item's grade. */
  assessment: Assessment;
}

export async function verifyItems(task: Task, given: VerifyRequest): Promise<VerifyResult> {
  const request = { ...given, prove: given.prove ?? readSettings(task.root).prove };
  const state = loadState(task);
  assertEditable(state);
  const tree = await readCodeAt(task.root, [task]);
  const { planned, notRun, isComplete } = await planVerification(state, tree, request);
  if (tree && planned[0] && !request.judged) await requirePlace(request);
  const runs: VerifiedRun[] = [];
  for (const run of planned) {
    if (runs.length > 0 && request.signal?.aborted) break;
    // An earlier run may have changed the code, and what it proved decides which tests are left for this one.
    const done = await (runs[0]
      ? perform(loadState(task), await readCodeAt(task.root, [task]), run, request)
      : perform(state, tree, run, request));
    request.onEnd?.(done);
    runs.push(done);
  }
  const passed = isComplete && runs.length === planned.length && runs.every((run) => run.passed);
  // Each pass knows what the checks before it hold, so only the last one knows what none does.
  for (const run of runs.filter(({ passed }) => passed).slice(0, -1)) run.untested = [];
  return { passed, runs, notRun, assessment: await assessTask(task) };
}

async function perform(
  state: State,
  before: WorkingTree | undefined,
  run: PlannedRun,
  request: VerifyRequest,
): Promise<VerifiedRun> {
  const { task } = state;
  const repository = findRepository(task.root);
  const cwd = join(task.root, run.folder);
  const { secrets = [] } = request;
  const command = await redactCommand(commandLine(run.command), [...knownSecrets(cwd, request.env), ...secrets], cwd);
  for (const { item } of request.command === undefined ? [] : run.items)
    requireReasonToSwap(agreementOn(state, item), command, request.why);

  const time = timestamp();
  const claims = run.items.map(({ item }) => redactSecrets(item.claim));
  const forget = noteInFlight(task, { command, claims, startedAt: time });
  request.onStart?.(command);
  const { env, timeoutSeconds, signal, onOutput, why, rewordAs } = request;
  try {
    const start = { command: run.command, cwd, env, timeoutSeconds, signal, onOutput };
    const { capture: seen, trace } = await runTraced(start, before ? readSettings(task.root).trace : false);
    const own = { ...seen, result: { ...seen.result, tail: withoutValues(seen.result.tail, secrets) } };
    const coverage =
      repository &&
      before &&
      (await coverRun(state, repository, { command, cwd, before, trace, isPass: hasPassed(own) }));
    const judge = (change: Change | undefined, capture: Capture): ReturnType<typeof judgeRun> =>
      judgeRun(state, {
        ...request,
        ...start,
        capture,
        trace,
        change,
        logged: { command, folder: run.folder },
        items: run.items.map(({ item }) => item),
        setAside: (item) => checksSetAside(state, item, command),
        isRefresh: request.items === "stale" || request.items === "only stale",
      });
    const base = repository && (await baseOfTask(state, repository));
    const judged = await (before
      ? withChange({ ...start, tree: before, base, trace }, (change) => judge(change, own))
      : judge(undefined, own));
    const capture = signal?.aborted ? interrupted(own) : own;
    const { judgements, remarks } = capture === own ? judged : await judge(undefined, capture);
    const { result, tests } = capture;
    // Items share an entry if they cover the same files and draw the same objections.
    const alike = groupBy(run.items, ({ globs, item }) => JSON.stringify([globs, judgements.get(item)?.objections]));
    const groups = Array.from(alike.values(), (planned) => {
      const { globs = [] } = planned[0] ?? {};
      const items = planned.map(({ item }) => item);
      const own = items.map((item) => judgements.get(item) as Judgement);
      const whole = { ...(own[0] as Judgement), proofs: own.flatMap(({ proofs }) => proofs) };
      // It names tests and quotes their lines.
      const judgement = redactData(whole, (text) => withoutValues(text, secrets));
      return { items, globs, judgement, fingerprint: coverage?.fingerprint(globs) };
    });
    const record = { time, command, folder: run.folder, result, tests, groups, why, rewordAs };
    const { id, numbers } = await editTask(task, (draft) => recordRun(draft, record));
    forgetKilledRuns(task, claims);
    return {
      id,
      command,
      passed: hasPassed(capture),
      exitCode: result.exitCode,
      result: describeRun(capture),
      output: endOfOutput(result, hasPassed(capture), tests !== undefined),
      tests,
      items: numbers,
      changedByRun: coverage?.changedByRun,
      untested: (groups[0]?.judgement.untested ?? []).map(({ file, line, change }) => ({ file, line, change })),
      remarks,
    };
  } finally {
    forget();
  }
}

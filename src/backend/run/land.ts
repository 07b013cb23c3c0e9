// What a run adds to a landing: the checks of the items before it, the commit, and its own record.
import { type VerifyRequest, verifyItems } from "../../kit/edit/verify.ts";
import type { Task } from "../../kit/state/find.ts";
import { describeItem } from "../../kit/state/find-item.ts";
import { loadState } from "../../kit/state/load.ts";
import { selectTask } from "../../kit/state/select.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { withoutSenderAccess } from "../jobs/agent-environment.ts";
import { CHECK_TIMEOUT_SECONDS, type WorkVerdict } from "../jobs/checks.ts";
import type { Job } from "../jobs/job.ts";
import { type Landing, land } from "../jobs/land.ts";
import { editsOldTests, type JobCheckRequest, runCheck } from "../jobs/run-check.ts";
import { runSetUp } from "../jobs/set-up.ts";
import { onStage, type Stage } from "../jobs/stage.ts";
import { workIn } from "../jobs/state-in-patch.ts";
import { readJobPatch } from "../jobs/table.ts";
import { recordJobEvent } from "../jobs/transitions.ts";
import { APPLIED_EVENT } from "../jobs/views.ts";
import { moved } from "../worktrees/copies.ts";
import type { SnapshotBase } from "../worktrees/snapshot.ts";
import { commitItem, uncommittedAmong } from "./commit.ts";
import { asOneCommand, checksAtRisk, type EarlierCheck } from "./earlier-checks.ts";
import type { RunItem } from "./record.ts";
import { type RunSession, setUpNow } from "./session.ts";

/** `refusal` says why it is not committed. */
export async function landItem(session: RunSession, item: RunItem, job: Job): Promise<Landing & { refusal?: string }> {
  const { store, home, task, run } = session;
  if (!loadState(task).items.some(({ claim }) => claim === item.claim))
    throw new KitError("not_found", `It is no longer in the task, so the change of ${job.id} was not applied.`);
  const change = await readJobPatch(store, job);
  const files = run.settings.commit ? await workIn(change.patch, task.root) : undefined;
  // After a kill, the change itself may be what is uncommitted.
  if (files && item.state !== "applying") item.usersFiles = await uncommittedAmong(home.root, files);
  await session.update(item, { state: "applying" });
  const landing = await land(home, {
    ...change,
    terms: job.spec,
    setUp: session.setUp,
    installs: run.items.flatMap(({ installs = [] }) => installs),
    author: job.id,
    reply: job.result?.output,
    // A pool worker runs no check.
    earlier: job.result?.checks,
    guard: async (stage, base) => {
      // Whoever is asked for a waiver must also know what else the change breaks.
      const harm = await harmToOthers(session, stage, base, job);
      const objections = job.result?.objections?.[0] ? job.result.objections : harm.objections;
      if (!harm.failure && !objections) return undefined;
      return { verification: "unverified", checks: [], notes: [], failure: harm.failure, objections };
    },
    accepts: ({ verification, checks }) => verification === "verified" && checks.some(({ evidence }) => evidence),
  });
  if (!("installs" in landing)) return landing;
  const data = { verification: "verified", installs: landing.installs };
  await store.transaction((transaction) => recordJobEvent(transaction, job, APPLIED_EVENT, data));
  return { ...landing, refusal: files && (await commitItem(session, item, files, landing.verdict)) };
}

/** As `verify` would, on a copy: even an accepted migration is for the user to run on their own database. */
export function verifyOnStage(session: RunSession, items: VerifyRequest["items"]): Promise<boolean> {
  const { signal } = session.context;
  const { unconfined } = session.run.settings;
  return onReadyStage(session, async (stage) => {
    const { passed } = await verifyItems(taskOn(stage, session), { items, env: stage.env, signal, unconfined });
    if (!signal?.aborted) await stage.accept();
    return passed;
  });
}

function onReadyStage<Result>(session: RunSession, work: (stage: Stage) => Promise<Result>): Promise<Result> {
  return onStage(session.home, async (stage) => {
    await runSetUp(session.home, stage.worktree, setUpNow(session));
    return work(stage);
  });
}

function taskOn({ cwd }: Stage, { run }: RunSession): Task {
  return selectTask({ cwd, task: run.task });
}

async function harmToOthers(
  session: RunSession,
  stage: Stage,
  base: SnapshotBase | undefined,
  job: Job,
): Promise<Pick<WorkVerdict, "failure" | "objections">> {
  const requestOf = ({ command, cwd }: Omit<EarlierCheck, "item">, on = stage): JobCheckRequest => ({
    command,
    cwd: moved(cwd, { root: stage.worktree, worktree: on.worktree }),
    env: withoutSenderAccess(on.env),
    signal: session.context.signal,
    timeoutSeconds: CHECK_TIMEOUT_SECONDS,
  });
  const passes = async (request: JobCheckRequest): Promise<boolean> =>
    (await runCheck(request, undefined, undefined)).passed;
  const atRisk = await checksAtRisk(loadState(taskOn(stage, session)));
  const others = atRisk.filter(({ item }) => item.claim !== job.spec.item?.claim);
  if (others.length === 0) return {};
  // Starting a check costs more than a small one takes, and each item would start all the earlier ones.
  const all = requestOf({ command: asOneCommand(others), cwd: stage.worktree });
  const mayBend =
    base &&
    (await editsOldTests({ ...all, command: others.map(({ command }) => command).join(" && "), cwd: stage.cwd }, base));
  if (!mayBend && others.length > 1 && (await passes(all))) return {};
  let objections: WorkVerdict["objections"];
  for (const other of others) {
    const run = await runCheck(requestOf(other), mayBend ? base : undefined, job.spec.settings, {
      flips: false,
    });
    if (run.objections[0]) objections ??= run.objections;
    // It may have been failing before, through no fault of this change.
    if (run.passed || !(await onReadyStage(session, (without) => passes(requestOf(other, without))))) continue;
    return {
      objections,
      failure: `It breaks item ${describeItem(other.item)}: \`${oneLine(other.command, 200)}\` fails with it.`,
    };
  }
  return { objections };
}

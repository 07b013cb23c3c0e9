// A judged change enters the user's tree, and leaves it again unless everything passes there.

import { join } from "node:path";
import { reopenItem } from "../../kit/edit/items.ts";
import { isRunnerSetting, sideOf } from "../../kit/evidence/proof/sides.ts";
import { describeItem } from "../../kit/state/find-item.ts";
import { loadState } from "../../kit/state/load.ts";
import { KitError } from "../../system/errors.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { withoutSenderAccess } from "../jobs/agent-environment.ts";
import { CHECK_TIMEOUT_SECONDS, failuresOf, judgeWork } from "../jobs/checks.ts";
import type { CheckResult, Job, JobObjection } from "../jobs/job.ts";
import { baseWithout, mergedPatch, readJobPatch, takeBack } from "../jobs/merge.ts";
import { repairPrompt } from "../jobs/prompt.ts";
import { type CheckRequest, editsOldTests, runCheck } from "../jobs/run-check.ts";
import { changesDependencies, runSetUp } from "../jobs/set-up.ts";
import { inScratchFolder } from "../jobs/snapshot.ts";
import { filesMatching, statePatterns } from "../jobs/state-in-patch.ts";
import { readAttachment, saveAttachment } from "../jobs/table.ts";
import { recordJobEvent } from "../jobs/transitions.ts";
import { APPLIED_EVENT } from "../jobs/views.ts";
import { applyPatch } from "../jobs/worktree.ts";
import { commitFiles, uncommittedAmong } from "./commit.ts";
import { asOneCommand, checksAtRisk, type EarlierCheck } from "./earlier-checks.ts";
import type { RunItem } from "./record.ts";
import type { Session } from "./session.ts";

export type Landing =
  | { kind: "verified"; grade?: string; note?: string }
  | { kind: "objected"; objections: JobObjection[] }
  | { kind: "breaks"; reason: string }
  /** `account` is for the agent that tries again. */
  | { kind: "conflict"; reason: string; account?: string };

interface Entering {
  session: Session;
  job: Job;
  /** As it was applied here. */
  patch: Buffer;
  files: string[];
  isOut?: boolean;
}

/** `checks` are as the job's worktree had them. Undefined if the run was interrupted, with the change taken out again. */
export async function land(
  session: Session,
  item: RunItem,
  job: Job,
  checks: CheckResult[] = [],
): Promise<Landing | undefined> {
  const { store, top, task, context, run } = session;
  const before = loadState(task).items.find(({ claim }) => claim === item.claim);
  if (!before)
    throw new KitError("not_found", `It is no longer in the task, so the change of ${job.id} was not applied.`);
  const wasKilled = item.state === "applying";
  const earlier = wasKilled ? await readAttachment(store, job.id, "landing") : undefined;
  const rest = await mergedPatch(top, await readJobPatch(store, job), statePatterns(top, task.root));
  // After a kill it may be in the tree already, and what would take it out again is what was stored then.
  const patch = earlier?.length && !rest?.length ? earlier : rest;
  if (!patch) return { kind: "conflict", reason: "Its change conflicts with what has changed in the tree since." };
  const files = patch.length > 0 ? await filesMatching(top, patch, ["*"]) : [];
  if (run.settings.commit && !wasKilled) item.usersFiles = await uncommittedAmong(top, files);
  await saveAttachment(store, job.id, "landing", patch);
  await session.update(item, { state: "applying" });
  if (rest) await applyPatch(top, rest);

  const entering = { session, job, patch, files };
  let landing: Landing | undefined;
  try {
    landing = await checkHere(entering, checks, item);
    if (context.signal?.aborted && landing.kind !== "verified") landing = undefined;
  } finally {
    if (landing?.kind !== "verified") await withdraw(entering);
  }
  if (landing?.kind === "objected" && before.marker === "pending") await reopenItem(task, item.claim);
  if (landing?.kind !== "verified") return landing;
  await store.transaction((transaction) =>
    recordJobEvent(transaction, job, APPLIED_EVENT, { verification: "verified" }),
  );
  const refusal = run.settings.commit && (await commitItem(entering, item));
  return refusal ? { ...landing, note: `It is not committed: ${refusal}.` } : landing;
}

async function checkHere(entering: Entering, checks: CheckResult[], { claim }: RunItem): Promise<Landing> {
  const { session, job, patch, files } = entering;
  const { top, context, setUp } = session;
  const { env, signal } = context;
  if (setUp && changesDependencies(files)) await runSetUp(setUp.command, { cwd: join(top, setUp.folder), env, signal });
  const harm = patch.length > 0 ? await harmToOthers(entering, claim) : undefined;
  if (harm) return harm;
  const work = { cwd: job.spec.workingDirectory, env, signal, author: job.id, hasChanges: patch.length > 0 };
  const verdict = await judgeWork(job.spec, { ...work, settlesItem: true, mayRepair: true, earlier: checks });
  if (verdict.objections) return { kind: "objected", objections: verdict.objections };
  const own = verdict.checks.find(({ evidence }) => evidence);
  if (verdict.verification === "verified" && own)
    return { kind: "verified", grade: own.grade, note: own.why && `Not proven: ${own.why}.` };
  const red = failuresOf(verdict.checks);
  if (red.length === 0)
    throw new KitError("refused", `The change of ${job.id} was not kept. ${verdict.notes.join(" ")}`);
  const reason = "Its check passed in its worktree, and fails in the tree as it is now.";
  return { kind: "conflict", reason, account: `${reason}\n\n${repairPrompt(red)}` };
}

async function harmToOthers(entering: Entering, ownClaim: string): Promise<Landing | undefined> {
  const { session, job, patch, files } = entering;
  const { top, task, context } = session;
  const requestOf = ({ command, cwd }: Omit<EarlierCheck, "item">): CheckRequest => ({
    command,
    cwd,
    env: withoutSenderAccess(context.env),
    signal: context.signal,
    timeoutSeconds: CHECK_TIMEOUT_SECONDS,
  });
  const others = (await checksAtRisk(loadState(task))).filter(({ item }) => item.claim !== ownClaim);
  // Loosely, as if the check named every file. One that is only added cannot be a test that was bent.
  const isTestLike = (path: string): boolean => isRunnerSetting(path) || sideOf(path, new Set([path])) === "tests";
  const mayBend = files.some(isTestLike) && /^index (?!0+\.\.)/m.test(patch.toString("latin1"));
  // Starting a check costs more than a small one takes, and each item would start all the earlier ones.
  const allPass = async (): Promise<boolean> =>
    (await runCheck(requestOf({ command: asOneCommand(others), cwd: top }), undefined, undefined)).passed;
  if (others.length === 0 || (!mayBend && others.length > 1 && (await allPass()))) return undefined;
  return inScratchFolder(async (scratch) => {
    const base = mayBend ? await baseWithout(top, scratch, patch) : undefined;
    for (const other of others) {
      const request = requestOf(other);
      const isSuspect = base && (await editsOldTests(request, base));
      const { passed, objections } = await runCheck(request, isSuspect ? base : undefined, job.spec.settings, {
        flips: false,
      });
      if (objections.length > 0) return { kind: "objected", objections };
      if (passed) continue;
      // It may have been failing before, through no fault of this change.
      await withdraw(entering);
      const reason = `It breaks item ${describeItem(other.item)}: \`${oneLine(other.command, 200)}\` fails with it.`;
      if ((await runCheck(request, undefined, undefined)).passed || context.signal?.aborted)
        return { kind: "breaks", reason };
      await applyPatch(top, patch);
      entering.isOut = false;
    }
    return undefined;
  });
}

async function withdraw(entering: Entering): Promise<void> {
  const { session, job, patch, files } = entering;
  entering.isOut ||= await takeBack(session.top, patch);
  if (entering.isOut) return;
  const where = listSome(files, 5);
  throw new KitError(
    "refused",
    `The change of ${job.id} is not verified, but is still in ${where}, which was edited meanwhile.`,
  );
}

function commitItem(
  { session, files }: Entering,
  { claim, usersFiles = [] }: RunItem,
): Promise<string | undefined> | string {
  return usersFiles.length > 0
    ? `${listSome(usersFiles)} also holds other uncommitted work`
    : commitFiles(session, files, claim);
}

// The one way home for a job's change. Nothing runs in the user's tree, and nothing enters it until it is accepted.
import { hasCode, messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { installCommands } from "../worktrees/dependencies.ts";
import { fitPatch, type JobPatch } from "../worktrees/merge.ts";
import { applyPatch, baseIn, inScratchFolder, type SnapshotBase, takeSnapshot } from "../worktrees/snapshot.ts";
import { judgeWork, type Terms, type Work, type WorkVerdict } from "./checks.ts";
import { hasChecks, type SetUp } from "./job.ts";
import { type Home, runSetUp, setUpFrom } from "./set-up.ts";
import { onStage, type Stage } from "./stage.ts";
import { withoutState, workIn } from "./state-in-patch.ts";

export interface LandingRequest extends JobPatch, Pick<Work, "author" | "why" | "earlier" | "reply"> {
  terms: Terms;
  setUp: SetUp | undefined;
  /** What earlier changes have left for the user to install. */
  installs?: string[];
  /** Asked before the job's own checks. A verdict keeps the change out. */
  guard?(stage: Stage, base: SnapshotBase | undefined): Promise<WorkVerdict | undefined>;
  accepts(verdict: WorkVerdict): boolean;
}

export type Landing =
  | { kind: "conflict"; cause: string }
  | { kind: "rejected" | "harmful"; verdict: WorkVerdict }
  /** `present`: the tree held all of it already. `installs` are for the user to run. */
  | { kind: "applied" | "present"; verdict: WorkVerdict; installs: string[] };

export function land(home: Home, request: LandingRequest): Promise<Landing> {
  return inScratchFolder((scratch) => onStage(home, (stage) => landFrom(home, stage, scratch, request)));
}

async function landFrom(home: Home, stage: Stage, scratch: string, request: LandingRequest): Promise<Landing> {
  const { worktree, cwd, env } = stage;
  const { terms, author, why, earlier, reply } = request;
  const now = (await takeSnapshot(worktree, scratch)) ?? "HEAD";
  const fit = await fitPatch(worktree, scratch, now, request, withoutState(home.cwd));
  if (!fit) return { kind: "conflict", cause: "Some of its lines have been changed since." };
  const misfit = await refusalOf(applyPatch(worktree, fit.patch));
  if (misfit) return { kind: "conflict", cause: misfit };

  const installs = installCommands(worktree, request.patch);
  const setUpFailure = hasChecks(terms)
    ? await refusalOf(runSetUp(home, worktree, request.setUp ?? setUpFrom([...(request.installs ?? []), ...installs])))
    : undefined;
  const base = baseIn(worktree, scratch, fit.base);
  const harm = setUpFailure ? undefined : await request.guard?.(stage, base);
  if (harm) return { kind: "harmful", verdict: harm };
  const judged = await judgeWork(terms, {
    ...{ cwd, env, signal: home.signal, report: home.report, author, why, earlier, reply, settlesItem: true },
    // Where the job's own worktree was judged against what it began with, that need not be done again.
    base: earlier ? undefined : base,
    move: stage,
    agentFailure: setUpFailure,
    hasChanges: (await workIn(request.patch, home.cwd)).length > 0,
  });
  const verdict = { ...judged, failure: setUpFailure ?? judged.failure };
  if (home.signal?.aborted || !request.accepts(verdict)) return { kind: "rejected", verdict };
  const obstacle = await refusalOf(stage.accept(fit.patch));
  if (obstacle) return { kind: "conflict", cause: obstacle };
  return { kind: fit.patch.length > 0 ? "applied" : "present", verdict, installs };
}

async function refusalOf(step: Promise<unknown>): Promise<string | undefined> {
  try {
    await step;
    return undefined;
  } catch (error) {
    if (!hasCode(error, "refused")) throw error;
    return oneLine(messageOf(error), 1000);
  }
}

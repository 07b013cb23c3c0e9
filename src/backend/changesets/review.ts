import { KitError } from "../../system/errors.ts";
import { uncommittedPaths } from "../../system/git.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { ownJobId } from "../agents/identity.ts";
import { isFinished } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { tendJob } from "../jobs/tend.ts";
import type { Context } from "../operations/operation.ts";
import { committed, withWorktree } from "../worktrees/worktree.ts";
import { headOf, worktreeOf } from "./branches.ts";
import { checkRunsOf } from "./check-runs.ts";
import { commentsOf, isBlocking } from "./comments.ts";
import { refreshFromGitHub, whyNotRead } from "./github-checks.ts";
import { PATHS_TO_REVIEW } from "./lifecycle.ts";
import type { ChangeSet, ChangeSetReview, CheckRun, ReviewComment } from "./model.ts";
import { checkTask } from "./task-check.ts";

/** Everything that an approval rests on, as it is now. It runs no command from a state file. */
export async function reviewOf(context: Context, changeSet: ChangeSet): Promise<ChangeSetReview> {
  const { id, status, repository, voided_commit } = changeSet;
  const store = await context.store();
  const head = await headOf(changeSet);
  const worktree = status === "merged" ? undefined : await worktreeOf(changeSet);
  const { run, items } = await (worktree
    ? checkTask(changeSet, worktree)
    : withWorktree({ cwd: repository, env: context.env }, committed(head), (folder) => checkTask(changeSet, folder)));
  const unread = whyNotRead(changeSet, context.env);
  const unknown = unread ? [] : await refreshFromGitHub(store, changeSet, head, context.env);
  const notes = voided_commit ? [`The approval of ${voided_commit.slice(0, 12)} is void: the branch has moved.`] : [];
  if (unread) notes.push(unread);
  const reported = [...(await checkRunsOf(store, id, head)), ...unknown];
  const check_runs = [run, await checkCommitted(changeSet, worktree), ...reported];
  check_runs.push(...(await reviewsUnderWay(context, changeSet)));
  // Last, since a review that ends just now leaves a comment.
  const review_comments = await commentsOf(store, id);
  const obstacles = obstaclesOf(review_comments, check_runs);
  return { ...changeSet, head_commit: head, review_comments, check_runs, items, obstacles, notes };
}

async function reviewsUnderWay(context: Context, { id }: ChangeSet): Promise<CheckRun[]> {
  const pending: CheckRun[] = [];
  const unfinished = "WHERE (status = 'queued' OR status = 'running') AND spec LIKE $1";
  for (const job of await selectJobs(await context.store(), unfinished, [`%${id}%`])) {
    const { changeSet: link } = job.spec;
    if (link?.id !== id || !link.isReview || job.id === ownJobId(context.env)) continue;
    const output = `Wait for it with \`agent-handoff job wait ${job.id}\`, or cancel it.`;
    if (!isFinished(await tendJob(context, job)))
      pending.push({ name: `review by ${job.id}`, status: "pending", output });
  }
  return pending;
}

/** Evidence is about the working tree and an approval about a commit, so the two have to be the same. */
async function checkCommitted({ id, status }: ChangeSet, worktree: string | undefined): Promise<CheckRun> {
  const paths = worktree ? await uncommittedPaths(worktree) : [];
  if (paths.length === 0) return { name: "committed", status: "passed", output: "" };
  const output = `Not committed: ${listSome(paths)}. Run \`agent-handoff submit ${id} --commit\`.`;
  const isStillInWork = Boolean(PATHS_TO_REVIEW[status]?.length);
  return { name: "committed", status: isStillInWork ? "pending" : "failed", output };
}

export function obstaclesOf(comments: ReviewComment[], checks: CheckRun[]): string[] {
  return [
    ...comments.filter(isBlocking).map(({ id, body }) => `${id} is blocking: ${oneLine(body, 200)}`),
    ...checks.filter(({ status }) => status !== "passed").map(describeObstacle),
  ];
}

function describeObstacle({ name, status, output }: CheckRun): string {
  const outcome = `${oneLine(name)} ${status === "pending" ? "is pending" : "failed"}`;
  return output ? `${outcome}: ${oneLine(output, 600)}` : outcome;
}

export function requireClear({ id, obstacles }: ChangeSetReview, goal: "approved" | "merged"): void {
  if (obstacles.length === 0) return;
  const list = obstacles.map((obstacle) => `- ${obstacle}`).join("\n");
  throw new KitError(
    "refused",
    `${id} cannot be ${goal} yet:\n${list}\nSettle these; \`agent-handoff review ${id}\` has more.`,
  );
}

export function hasFailure({ check_runs, review_comments }: ChangeSetReview): boolean {
  return check_runs.some(({ status }) => status === "failed") || review_comments.some(isBlocking);
}

// One agent implements a ChangeSet and another reviews it, in rounds. It keeps no state of its own: the next step
// follows from the ChangeSet's latest job, so running it again goes on where it stopped.

import * as z from "zod";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { checkOf } from "../../kit/evidence/plan.ts";
import { fromRoot } from "../../kit/state/check-folder.ts";
import { loadState } from "../../kit/state/load.ts";
import { KitError } from "../../system/errors.ts";
import { changedPaths, tipOf, uncommittedPaths } from "../../system/git.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { isSameCommand } from "../../system/shell-words.ts";
import { oneLine } from "../../system/text.ts";
import { requireAgent } from "../jobs/agent-environment.ts";
import { judgeWork } from "../jobs/checks.ts";
import { endingOf } from "../jobs/ending.ts";
import { followJob } from "../jobs/follow.ts";
import { isFinished, type Job } from "../jobs/job.ts";
import { notifyPerson } from "../jobs/notify.ts";
import { workAmong } from "../jobs/state-in-patch.ts";
import { submitJob } from "../jobs/submit.ts";
import { findJob, getJob } from "../jobs/table.ts";
import { type Context, callIn, defineOperation } from "../operations/operation.ts";
import { listEvents } from "../store/events.ts";
import { withoutServices } from "../worktrees/environment.ts";
import { reachChangeSet, withChangeSet } from "./access.ts";
import { baseOf } from "./branches.ts";
import { commentsOf, isBlocking } from "./comments.ts";
import { PATHS_TO_REVIEW, refusal } from "./lifecycle.ts";
import { JOB_EVENT, verdictOf } from "./listener.ts";
import { type ChangeSet, idInput, reviewView } from "./model.ts";
import { reviewOf } from "./review.ts";
import { taskOf } from "./spec.ts";
import { submitForReview } from "./submit.ts";

const carryInput = idInput.extend({
  agent: z.enum(HEADLESS_HOSTS),
  reviewer: z.enum(HEADLESS_HOSTS),
  rounds: z.int().min(1).max(20).default(3),
  check: z.array(z.string().trim().min(1)).default([]),
  /** The items' own commands are checks too. */
  verify: z.boolean().default(false),
  rights: z.enum(RIGHTS).optional(),
  timeoutMs: z.int().min(1).default(1_800_000),
});

type Request = z.output<typeof carryInput>;

export const carryChangeSet = defineOperation({
  name: "carry_change_set",
  description: "Have one agent implement a ChangeSet and another review it, until the reviewer approves.",
  localOnly: true,
  input: carryInput,
  output: reviewView.extend({ jobIds: z.array(z.string()), error: z.string().optional() }),
  async run(context, request) {
    for (const host of [request.agent, request.reviewer]) requireAgent(host, context.env);
    const jobIds: string[] = [];
    const error = await carry(context, request, jobIds);
    const changeSet = await reachChangeSet(context, request.id);
    const { id, repository: project } = changeSet;
    const message = error ? `${id} needs you. ${error}` : `${id} has passed its review, and waits for your approval.`;
    await notifyPerson(context, { event: "needs-person", message, command: `agent-handoff review ${id}`, project });
    return { ...(await reviewOf(context, changeSet)), jobIds, error };
  },
});

/** Gives the reason, if it stops short of the reviewer's approval. */
async function carry(context: Context, request: Request, jobIds: string[]): Promise<string | undefined> {
  // Read once, so that no command is run that an agent has written meanwhile.
  let checks: string[] | undefined;
  for (let reviews = 0; ; ) {
    const changeSet = await reachChangeSet(context, request.id);
    if (!PATHS_TO_REVIEW[changeSet.status]) throw refusal(changeSet, "carry");
    const latest = await latestJob(context, changeSet);
    const swapped = latest && isFinished(latest) && request.verify ? swappedCheck(changeSet, latest) : undefined;
    if (swapped) return swapped;
    const step = latest && !isFinished(latest) ? latest : await nextStep(context, changeSet, latest);
    if (step === "done") return undefined;
    if (step === "implement" && latest && latest.id === jobIds.at(-1) && !latest.spec.changeSet?.isReview)
      return changedNothing(latest);
    if (reviews === request.rounds) return `The reviewer still asks for changes after round ${reviews}.`;
    checks ??= checksOf(changeSet, request);
    const started =
      typeof step === "object"
        ? step
        : await { implement, review }[step](context, changeSet, { ...request, check: checks }, latest);
    jobIds.push(started.id);
    const job = await follow(context, started);
    const ending = endingOf({ ...job, ...job.result });
    if (ending.kind === "bent") return `${job.id} needs a waiver, so a comment now blocks. ${ending.problem}`;
    if ("problem" in ending) return `${job.id} ended as ${job.status}${job.error ? `: ${job.error}` : "."}`;
    if (job.spec.changeSet?.isReview) reviews++;
    else if (ending.kind === "unchanged" && latest?.spec.changeSet?.isReview)
      return changedNothing(job, " for the comments");
  }
}

function changedNothing({ id, spec }: Job, purpose = ""): string {
  return `${spec.agent} changed nothing${purpose}. Its reply: \`agent-handoff job result ${id}\``;
}

/** A check that the project passed all along would otherwise verify an item that nobody did. */
async function hasWork(changeSet: ChangeSet): Promise<boolean> {
  const { worktree_path: folder } = changeSet;
  const paths = [
    ...(await uncommittedPaths(folder)),
    ...(await changedPaths(folder, `${await baseOf(changeSet)}...HEAD`)),
  ];
  return workAmong(paths, folder).length > 0;
}

/** An implementer works beside the real state files, and so can give an item an easier check. */
function swappedCheck(changeSet: ChangeSet, { id, spec: { context, changeSet: link } }: Job): string | undefined {
  if (link?.isReview || !context) return undefined;
  const given = new Map([
    ...context.completed_tasks.map(({ title, verify }) => [title, verify] as const),
    ...context.next_steps.map(({ description, verify }) => [description, verify] as const),
  ]);
  for (const { claim, command, folder, hasReason } of checkedItems(changeSet)) {
    const before = given.get(claim);
    if (before && !hasReason && !isSameCommand(before, redactSecrets(fromRoot(command, folder))))
      return `The check of "${oneLine(claim, 80)}" was \`${oneLine(before, 200)}\` when ${id} began, and is another now. Put it back in the task's TASK_STATE.md. \`agent-handoff done ITEM --verify COMMAND --why TEXT\` then changes it with a reason.`;
  }
  return undefined;
}

async function latestJob(context: Context, { id }: ChangeSet): Promise<Job | undefined> {
  const store = await context.store();
  const [event] = await listEvents(store, { subject: id, type: JOB_EVENT, limit: 1 });
  return event && findJob(store, String(event.data.jobId));
}

async function nextStep(
  context: Context,
  changeSet: ChangeSet,
  latest?: Job,
): Promise<"implement" | "review" | "done"> {
  const { id, status, repository, source_branch } = changeSet;
  const link = latest?.spec.changeSet;
  if (latest && !link?.isReview)
    return latest.status === "completed" && (await hasWork(changeSet)) ? "review" : "implement";
  const blocking = (await commentsOf(await context.store(), id)).filter(isBlocking);
  if (!latest) return status === "reviewing" && blocking.length === 0 ? "review" : "implement";
  if (latest.status !== "completed" || link?.commit !== (await tipOf(repository, source_branch))) return "review";
  const isAnswered = blocking.every(({ created_at }) => created_at < latest.createdAt);
  return verdictOf(latest) === "approve" && isAnswered && status === "reviewing" ? "done" : "implement";
}

function implement(context: Context, changeSet: ChangeSet, request: Request, latest?: Job): Promise<Job> {
  const { id, title, description, spec_content, worktree_path, task_name } = changeSet;
  const { check } = request;
  for (const command of check) context.notify?.(`Checked afterwards: ${oneLine(command)}`);
  const prompt = [
    `Implement ${id} in this folder, or go on with it: ${title}`,
    spec_content ?? description,
    "Leave committing and the task's state files to the sender. Another agent reviews your work.",
  ];
  return submitJob(context, {
    prompt: prompt.filter(Boolean).join("\n\n"),
    agent: request.agent,
    role: "implementer",
    workingDirectory: worktree_path,
    task: task_name,
    check,
    attempts: 3,
    rights: request.rights,
    timeoutMs: request.timeoutMs,
    origin: id,
    requestKey: keyAfter(changeSet, latest),
  });
}

async function review(context: Context, changeSet: ChangeSet, request: Request, latest?: Job): Promise<Job> {
  const { id, worktree_path, task_name } = changeSet;
  await verifyItems(context, changeSet, request.check);
  await withChangeSet(context, id, (now) =>
    submitForReview(context, now, PATHS_TO_REVIEW[now.status] ?? [], { actor: latest?.id, commitAll: true }),
  );
  return submitJob(context, {
    prompt: `Review ${id}. This folder holds a copy of its branch.`,
    agent: request.reviewer,
    role: "change-reviewer",
    workingDirectory: worktree_path,
    task: task_name,
    // Whatever a reviewer edits stays out of the change.
    worktree: true,
    // It has no check to repair, so these only wait out a limit.
    attempts: 3,
    origin: id,
    timeoutMs: request.timeoutMs,
    requestKey: keyAfter(changeSet, latest),
  });
}

/** Two commands that carry one ChangeSet at once share their jobs. */
function keyAfter({ id, updated_at, created_at }: ChangeSet, latest: Job | undefined): string {
  return `${id}/${created_at}/${latest?.id ?? updated_at}`;
}

function checkedItems(changeSet: ChangeSet): { claim: string; command: string; folder: string; hasReason: boolean }[] {
  const task = taskOf(changeSet, changeSet.worktree_path);
  if (!task)
    throw new KitError("not_found", `The task of ${changeSet.id} is not in ${changeSet.worktree_path}. Restore it.`);
  const state = loadState(task);
  return state.items.flatMap((item) => {
    const check = checkOf(state, item);
    const hasReason = state.decisions.some(({ swapped }) => swapped === item.claim);
    return check ? { claim: item.claim, ...check, hasReason } : [];
  });
}

function checksOf(changeSet: ChangeSet, { check, verify }: Request): string[] {
  const own = verify ? checkedItems(changeSet).map(({ command, folder }) => fromRoot(command, folder)) : [];
  return [...new Set([...check, ...own])];
}

/** Only with commands that the person allowed. */
async function verifyItems(context: Context, changeSet: ChangeSet, allowed: string[]): Promise<void> {
  const { id, worktree_path: cwd, task_name: task } = changeSet;
  const { signal, notify: report } = context;
  const env = withoutServices(changeSet.repository, context.env);
  for (const { claim, command, folder } of checkedItems(changeSet)) {
    if (!allowed.some((other) => isSameCommand(other, fromRoot(command, folder)))) continue;
    const criteria = [{ id: "item", description: claim, required: true, command, folder }];
    const work = { cwd, env, signal, report, author: id, settlesItem: true, hasChanges: true };
    await judgeWork({ criteria, item: { task, claim, criterionId: "item" } }, work);
  }
}

async function follow(context: Context, { id, spec }: Job): Promise<Job> {
  context.notify?.(`${id}: ${spec.agent} ${spec.changeSet?.isReview ? "reviews" : "implements"}`);
  await followJob(callIn(context), id, {
    onWait: (need) => need && context.notify?.(need),
    leaves: () => context.signal?.aborted === true,
  });
  return getJob(await context.store(), id);
}

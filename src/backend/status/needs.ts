// For each kind of record: whether it waits for a person, and the commands that settle it.
import * as z from "zod";
import type { TaskView } from "../../kit/check/task-view.ts";
import type { Task } from "../../kit/state/find.ts";
import { oneLine, shellJoin, shellQuote } from "../../system/text.ts";
import { nextStep } from "../changesets/lifecycle.ts";
import type { ChangeSetView } from "../changesets/model.ts";
import type { HandoffRecordSummary } from "../handoff-records/record.ts";
import { isOfRun, type Job } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { seriesOf } from "../jobs/tries.ts";
import { type StatusView, statusOf, wasApplied } from "../jobs/views.ts";
import type { QuestionView } from "../questions/question.ts";
import { commandFor, retryCommand } from "../run/plan.ts";
import { canGoOn, type Run, type RunView } from "../run/record.ts";
import type { Sql } from "../store/sql.ts";

/** Nothing marks a failure as seen, so it is shown for a day. */
const FAILURE_SHOWN_MS = 24 * 3_600_000;
const MOST_ENDED_JOBS = 200;
const WAITING_CHANGESETS = ["reviewing", "awaiting_human_approval", "approved", "conflict_detected", "escalated"];

const text = z.string().optional();

export const needView = z.object({
  kind: z.enum(["question", "item", "job", "handoff", "changeset", "run", "task"]),
  id: z.string(),
  task: text,
  /** What it is about, and in a word or three how it stands. */
  title: z.string(),
  state: z.string(),
  /** Never shortened, since it may quote a changed assertion. */
  detail: text,
  /** Those three in one. */
  summary: z.string(),
  command: z.string(),
  /** For a change that `command` would accept: its job, and the command that refuses it and tries again. */
  jobId: text,
  retry: text,
  /** It comes from the state files alone, so the kit's own report has it. */
  isInFiles: z.boolean().optional(),
});

export type Need = z.output<typeof needView>;
export type Wait = Omit<Need, "summary">;

function aboutItem(number: number, claim: string): Pick<Wait, "kind" | "id" | "title"> {
  return { kind: "item", id: String(number), title: `Item ${number} "${oneLine(claim, 80)}"` };
}

/** A line for each reason, with the numbers of the items that share it. */
export function itemsByReason<Item extends { number: number }>(items: Item[], why: (item: Item) => unknown): string[] {
  return [...new Set(items.map(why))].map((reason) => {
    const numbers = items.filter((item) => why(item) === reason).map(({ number }) => number);
    return `${numbers.length > 1 ? "Items" : "Item"} ${numbers.join(", ")}: ${reason}`;
  });
}

export function needsOfQuestion({
  id,
  task,
  status,
  summary,
  notes = [],
}: Omit<QuestionView, "questions" | "answers">): Wait {
  const about = { kind: "question", id, task, title: `Question "${summary}"` } as const;
  return status === "open"
    ? { ...about, state: "needs your answer", command: `agent-handoff answer ${id}` }
    : { ...about, state: "is answered, but stuck", detail: notes.join(" "), command: `agent-handoff questions ${id}` };
}

/** An item that asks is there already, as its question. `view` is `run` as things stand now. */
export function needsOfRun(task: Task, run: Run, view: RunView): Wait[] {
  const later = view.status === "running" ? " A new try has to wait for the end of this run." : "";
  const needs = view.items.flatMap(({ number, claim, state, reason, command, jobId, isUnfit }): Wait[] => {
    const about = { ...aboutItem(number, claim), detail: `${reason}${state === "skipped" ? "" : later}` };
    if (state === "failed") return [{ ...about, state: "failed", command: command ?? "check-state" }];
    if (state === "skipped" && command) return [{ ...about, state: "was skipped", command }];
    if (state !== "held") return [];
    const retry = retryCommand(task, run.settings, number);
    const choices = command && !isUnfit ? { command, retry } : { command: retry };
    return [{ ...about, state: "is held", jobId, ...choices }];
  });
  const about = { kind: "run", id: view.runId, title: `Run ${view.runId}` } as const;
  const left = view.items.filter(({ state }) =>
    ["finished", "working", "applying", "limited", "pending"].includes(state),
  );
  const isInterrupted = view.status === "interrupted" && view.counts.verified < view.counts.total;
  if (view.status === "running" || (left.length === 0 && !isInterrupted)) {
    const faults = view.status === "running" ? view.agentFaults : [];
    const command = "agent-handoff job agents";
    return [...needs, ...faults.map((detail) => ({ ...about, state: "has lost an agent", detail, command }))];
  }
  const reasons = itemsByReason(left, ({ reason }) => reason ?? "ready to start.");
  // Only a run that can go on lends its options to the next.
  const command = canGoOn(run) ? commandFor(task, "run") : retryCommand(task, run.settings);
  const state = isInterrupted ? "was interrupted" : "left items undone";
  return [...needs, { ...about, state, detail: reasons.join(" "), command }];
}

export function needsOfTask(task: Task, { name, items, blockers, problems }: TaskView): Wait[] {
  const ofItems = items.flatMap(({ number, text, status, problems: own }): Wait[] => {
    const about = aboutItem(number, text);
    if (status === "assumed")
      return [{ ...about, state: "is assumed", command: commandFor(task, `attest ${number} --note TEXT`) }];
    if (status !== "unsupported") return [];
    const detail = own.map(({ problem }) => problem).join(" ");
    return [{ ...about, state: "is not verified", detail, command: own[0]?.command ?? "check-state" }];
  });
  const about = { kind: "task", id: name, title: "The task" } as const;
  const ofBlockers = blockers.map((detail): Wait => {
    const command = `${commandFor(task, "checkpoint")} --unblock ${shellQuote(startOf(detail, blockers))}`;
    return { ...about, state: "is blocked", detail, command };
  });
  const unreadable = problems
    .filter(({ rule }) => rule === "unreadable")
    .map(({ problem }): Wait => ({ ...about, state: "cannot be read", detail: problem, command: "check-state" }));
  return [...unreadable, ...ofBlockers, ...ofItems].map((need) => ({ ...need, isInFiles: true }));
}

/** Its first few words, and as many more as it takes to tell it from the others. */
function startOf(blocker: string, all: string[]): string {
  const words = blocker.split(" ");
  const starts = words.map((_, index) => words.slice(0, index + 3).join(" "));
  return (
    starts.find((start) => all.filter((other) => other.toLowerCase().includes(start.toLowerCase())).length === 1) ??
    blocker
  );
}

/** A job that a run started is there already, as its item. `isSettled` tells whether a job's item no longer waits. */
export async function needsOfJobs(sql: Sql, listed: StatusView[], isSettled: (job: Job) => boolean): Promise<Wait[]> {
  const needs = listed.flatMap(({ jobId: id, heldUp: detail }): Wait[] =>
    detail
      ? [{ kind: "job", id, title: id, state: "cannot go on", detail, command: `agent-handoff job wait ${id}` }]
      : [],
  );
  const jobs = await selectJobs(sql, `ORDER BY seq DESC LIMIT ${MOST_ENDED_JOBS}`);
  for (const job of jobs) {
    const { id, status, error, result, finishedAt, spec } = job;
    if (!finishedAt || isOfRun(job) || isSettled(job)) continue;
    const objections = result?.objections?.map(({ message }) => message).join(" ");
    const wasRetried = (): boolean => jobs.some((other) => other.createdAt > finishedAt && isSameWork(other, job));
    if (((objections || error) && wasRetried()) || (result?.needsApply && (await wasApplied(sql, job)))) continue;
    const about = { kind: "job", id, task: spec.task, title: `${id} "${statusOf(job).title}"` } as const;
    const detail = error ?? objections;
    if (status === "completed" && result?.needsApply) {
      const state = objections ? "needs a waiver" : "has a change to apply";
      const command = `agent-handoff job apply ${id}${objections ? " --why TEXT" : ""}`;
      needs.push({ ...about, state, detail, command, jobId: id, retry: objections && rerunCommand(job) });
    } else if (detail && status !== "cancelled" && Date.now() - Date.parse(finishedAt) < FAILURE_SHOWN_MS) {
      const state = error ? "failed" : "is not verified";
      needs.push({ ...about, state, detail, command: `agent-handoff job result ${id}` });
    }
  }
  return needs;
}

/** A workflow and `carry` word each try anew. */
function isSameWork(a: Job, b: Job): boolean {
  const workOf = ({ spec }: Job): string => `${spec.workingDirectory} ${spec.task} ${spec.item?.claim ?? spec.prompt}`;
  return workOf(a) === workOf(b) || (seriesOf(a) ?? a.id) === (seriesOf(b) ?? b.id);
}

function rerunCommand({ transport, spec: { prompt, agent, item, task, criteria } }: Job): string {
  const words = [
    ...["agent-handoff", "job", "run", prompt.length > 200 || prompt.includes("\n") ? "PROMPT" : prompt],
    ...["--agent", agent ?? "AGENT", transport === "pool" ? "--pool" : "--worktree"],
    ...(item ? ["--item", item.claim, ...(task ? ["--task", task] : [])] : []),
    ...criteria.flatMap(({ command, isOwnCheck }) => (command && isOwnCheck ? ["--check", command] : [])),
  ];
  return shellJoin(words);
}

export function needsOfChangeSet(changeSet: ChangeSetView): Wait[] {
  const { id, title, status } = changeSet;
  const command = WAITING_CHANGESETS.includes(status) && nextStep(changeSet);
  const state = `is ${status.replaceAll("_", " ").replace("conflict detected", "in conflict")}`;
  return command ? [{ kind: "changeset", id, title: `${id} "${title}"`, state, command }] : [];
}

export function needsOfHandoff({ display_id: id, target, summary, task_title }: HandoffRecordSummary): Wait {
  const title = `${id} "${summary ?? task_title}"`;
  return { kind: "handoff", id, title, state: `waits for ${target}`, command: `agent-handoff handoff accept ${id}` };
}

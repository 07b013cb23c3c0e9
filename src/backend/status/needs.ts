// For each kind of record: whether it waits for a person, and the command that gets it going.
import { z } from "zod";
import type { Task } from "../../kit/state/find.ts";
import { oneLine } from "../../system/text.ts";
import { nextStep } from "../changesets/lifecycle.ts";
import type { ChangeSetView } from "../changesets/model.ts";
import type { HandoffRecordSummary } from "../handoff-records/record.ts";
import { selectJobs } from "../jobs/table.ts";
import { type StatusView, statusOf, wasApplied } from "../jobs/views.ts";
import type { QuestionView } from "../questions/question.ts";
import { commandFor } from "../run/plan.ts";
import type { RunView } from "../run/record.ts";
import type { Sql } from "../store/sql.ts";

/** Nothing marks a failure as seen, so it is shown for a day. */
const FAILURE_SHOWN_MS = 24 * 3_600_000;
const MOST_ENDED_JOBS = 200;
const WAITING_CHANGESETS = ["reviewing", "awaiting_human_approval", "approved", "conflict_detected", "escalated"];

export const needView = z.object({
  kind: z.enum(["question", "item", "job", "handoff", "changeset", "run", "task"]),
  id: z.string(),
  summary: z.string(),
  command: z.string(),
});

export type Need = z.output<typeof needView>;

export function needsOfQuestion({
  id,
  status,
  summary,
  notes = [],
}: Pick<QuestionView, "id" | "status" | "summary" | "notes">): Need {
  if (status === "open")
    return { kind: "question", id, summary: `Question: ${summary}`, command: `agent-handoff answer ${id}` };
  return {
    kind: "question",
    id,
    summary: `${id} was answered. ${notes.join(" ")}`,
    command: `agent-handoff questions ${id}`,
  };
}

/** An item that asks is there already, as its question. */
export function needsOfRun(task: Task, { runId, status, items, counts }: RunView): Need[] {
  const needs = items
    .filter(({ state }) => state === "held" || state === "failed")
    .map(
      ({ number, claim, state, reason, command }): Need => ({
        kind: "item",
        id: String(number),
        summary: `Item ${number} "${oneLine(claim, 80)}" ${state === "held" ? "is held" : "failed"}. ${reason}`,
        command: command ?? "check-state",
      }),
    );
  const left = items.find(({ state, command }) => state === "pending" && command);
  const isInterrupted = status === "interrupted" && counts.verified < counts.total;
  if (!isInterrupted && !(status === "incomplete" && left)) return needs;
  const summary = `${runId} ${isInterrupted ? "was interrupted." : `left items undone. ${left?.reason}`}`;
  const command = (!isInterrupted && left?.command) || commandFor(task, "run");
  return [...needs, { kind: "run", id: runId, summary, command }];
}

/** A job that a run started is there already, as its item. */
export async function needsOfJobs(sql: Sql, listed: StatusView[]): Promise<Need[]> {
  const needs = listed.flatMap(({ jobId: id, heldUp }): Need[] =>
    heldUp
      ? [{ kind: "job", id, summary: `${id} cannot go on. ${heldUp}`, command: `agent-handoff job wait ${id}` }]
      : [],
  );
  const clause = `WHERE finished_at IS NOT NULL AND COALESCE(origin, '') NOT LIKE 'run%'`;
  for (const job of await selectJobs(sql, `${clause} ORDER BY seq DESC LIMIT ${MOST_ENDED_JOBS}`)) {
    const { id, status, error, result, finishedAt = "" } = job;
    const need = (what: string, action: string): number =>
      needs.push({
        kind: "job",
        id,
        summary: `${id} "${statusOf(job).title}" ${what}`,
        command: `agent-handoff job ${action}`,
      });
    const isRecent = Date.now() - Date.parse(finishedAt) < FAILURE_SHOWN_MS;
    const objection = result?.objections?.[0]?.message;
    if (result?.needsApply && (await wasApplied(sql, job))) continue;
    if (status === "completed" && result?.needsApply) {
      need(
        objection ? `needs a waiver. ${objection}` : "has a change to apply.",
        `apply ${id}${objection ? " --why TEXT" : ""}`,
      );
    } else if (isRecent && (status === "failed" || objection)) {
      need(error ? `failed: ${error}` : `is not verified. ${objection}`, `result ${id}`);
    }
  }
  return needs;
}

export function needsOfChangeSet(changeSet: ChangeSetView): Need[] {
  const { id, title, status } = changeSet;
  const command = WAITING_CHANGESETS.includes(status) && nextStep(changeSet);
  return command
    ? [{ kind: "changeset", id, summary: `${id} "${title}": ${status.replaceAll("_", " ")}`, command }]
    : [];
}

export function needsOfHandoff({ display_id: id, target, summary, task_title }: HandoffRecordSummary): Need {
  return {
    kind: "handoff",
    id,
    summary: `${id} waits for ${target}: ${summary ?? task_title}`,
    command: `agent-handoff handoff accept ${id}`,
  };
}

import type { HandoffRecord, HandoffRecordSummary } from "../../backend/handoff-records/record.ts";
import type { TeamTask } from "../../backend/team-tasks/team-task.ts";
import { oneLine } from "../../system/text.ts";
import { fields, paragraphs } from "./layout.ts";

export const ACTOR_OPTION = {
  agent: { value: "NAME", help: "Who acts (default: AGENT_HANDOFF_AGENT, else CARRYCTX_AGENT, else the only agent)" },
} as const;

export function taskLine({ display_id, status, owner }: TeamTask): string {
  return `${display_id} is ${status}${owner ? `, owned by ${owner}` : ""}.`;
}

export function taskText(task: TeamTask): string {
  const dependencies = task.dependencies.map(
    ({ display_id, status, kind }) => `${display_id} (${status}${kind === "strong" ? "" : `, ${kind}`})`,
  );
  return fields({
    Task: `${task.display_id} (${task.id})`,
    Title: task.title,
    Status: task.status,
    Reason: task.reason,
    Priority: task.priority,
    Owner: task.owner,
    "Depends on": dependencies.join("\n"),
    "State files": task.state_files,
    Description: task.description,
    Created: task.created_at,
    Started: task.started_at,
    Completed: task.completed_at,
  });
}

export function statusWord({ status }: HandoffRecordSummary): string {
  return status === "open" ? "pending" : status;
}

export function handoffText(handoff: HandoffRecord): string {
  const head = fields({
    Handoff: `${handoff.display_id} (${handoff.id})`,
    Status: statusWord(handoff),
    "Decided by": handoff.decided_by,
    Reason: handoff.reason,
    Task: `${handoff.task} ${handoff.task_title}`,
    From: handoff.source,
    To: handoff.target_role ? `the role ${handoff.target}` : handoff.target,
    Summary: handoff.summary,
    Code: [handoff.branch, handoff.head?.slice(0, 12)].filter(Boolean).join(" at "),
    Created: handoff.created_at,
    Updated: handoff.updated_at,
  });
  return paragraphs(head, sendersAccount(handoff));
}

export function sendersAccount(handoff: HandoffRecord): string {
  const { task, decisions = [] } = handoff.carried.state?.context ?? {};
  const list = (entries: string[] = []): string => entries.map((entry) => oneLine(entry)).join("\n");
  const account = fields({
    Goal: task?.goal,
    Verified: list(handoff.completed_work),
    Next: list(handoff.next_steps),
    Remaining: list(handoff.remaining_work),
    Decisions: list(decisions.map(({ description }) => description)),
    "Do not": list(task?.doNot),
    "Dead ends": list(task?.deadEnds),
    Blockers: list(handoff.blockers),
    Risks: list(handoff.risks),
    Changed: list(handoff.changed_files),
  });
  return account && `In the sender's working tree, when it handed over:\n${account}`;
}

import { KitError } from "../../system/errors.ts";
import { type ChangeSet, STATUSES, type Status } from "./model.ts";

interface Transition {
  from: readonly Status[];
  to: Status;
}

export const FINAL: readonly Status[] = ["merged", "abandoned"];

export const TRANSITIONS = {
  plan_accepted: { from: ["draft"], to: "planned" },
  assign_implementer: { from: ["planned"], to: "implementing" },
  submit_for_review: { from: ["implementing"], to: "reviewing" },
  approve: { from: ["reviewing"], to: "approved" },
  request_changes: { from: ["reviewing"], to: "changes_requested" },
  pick_up_revision: { from: ["changes_requested"], to: "implementing" },
  merge: { from: ["approved"], to: "merged" },
  merge_conflict_detected: { from: ["approved"], to: "conflict_detected" },
  conflict_reopen: { from: ["conflict_detected"], to: "implementing" },
  conflict_resolved: { from: ["conflict_detected"], to: "reviewing" },
  abandon: { from: STATUSES.filter((status) => !FINAL.includes(status)), to: "abandoned" },
} satisfies Record<string, Transition>;

export type Trigger = keyof typeof TRANSITIONS;
export const TRIGGERS = Object.keys(TRANSITIONS) as [Trigger, ...Trigger[]];

/** One more request for changes than this escalates. */
const MOST_CHANGE_REQUESTS = 3;

/** The way to `reviewing`, which `submit` walks in one go. */
export const PATHS_TO_REVIEW: Partial<Record<Status, Trigger[]>> = {
  draft: ["plan_accepted", "assign_implementer", "submit_for_review"],
  planned: ["assign_implementer", "submit_for_review"],
  implementing: ["submit_for_review"],
  changes_requested: ["pick_up_revision", "submit_for_review"],
  conflict_detected: ["conflict_resolved"],
  reviewing: [],
};

/** HTTP tells it from whatever else stands in the way. */
export class IllegalTransition extends KitError {}

export function statusAfter(changeSet: ChangeSet, trigger: Trigger): Status {
  const { from, to }: Transition = TRANSITIONS[trigger];
  if (!from.includes(changeSet.status)) throw refusal(changeSet, trigger);
  return trigger === "request_changes" && changeSet.change_requests >= MOST_CHANGE_REQUESTS ? "escalated" : to;
}

/** `advice` takes the place of the usual next step. */
export function refusal(changeSet: ChangeSet, action: string, advice?: string): KitError {
  const { id, status, voided_commit: voided, source_branch: branch } = changeSet;
  const next = nextStep(changeSet);
  advice ??= next ? `Next: ${next}` : "That is final; start another with `agent-handoff new`.";
  if (status === "awaiting_human_approval") {
    return new KitError("refused", `${id} is waiting for a person to decide. ${advice}`);
  }
  const why = voided ? ` Its approval is void, because ${branch} has moved from ${voided.slice(0, 12)}.` : "";
  return new IllegalTransition(
    "refused",
    `Illegal transition: ${id} is ${status}, where "${action}" is not allowed.${why} ${advice}`,
  );
}

export function nextStep({ id, status }: Pick<ChangeSet, "id" | "status">): string | undefined {
  if (FINAL.includes(status)) return undefined;
  const commands: Partial<Record<Status, string>> = {
    reviewing: "approve",
    awaiting_human_approval: "approve",
    approved: "merge",
    escalated: "abandon",
  };
  return `agent-handoff ${commands[status] ?? "submit"} ${id}`;
}

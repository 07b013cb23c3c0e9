import { KitError } from "../../system/errors.ts";
import type { Criterion, JobSpec } from "../jobs/job.ts";
import type { CheckedTaskInput } from "../jobs/task-input.ts";
import type { Caller } from "../operations/operation.ts";
import { deserializeContext } from "./handoff-context.ts";

type Assignment = Pick<JobSpec, "context" | "criteria" | "item">;

export async function assignmentFor(
  _caller: Caller,
  _folder: string,
  input: CheckedTaskInput,
  criteria: Criterion[],
): Promise<Assignment> {
  if (input.item !== undefined) throw new KitError("unavailable", "This release cannot link a job to an item.");
  return {
    criteria,
    context: input.contextPayload === undefined ? undefined : deserializeContext(input.contextPayload),
  };
}

export function withItemCheck(_caller: Caller, _folder: string, assignment: Assignment): Assignment {
  return assignment;
}

// The way back: a job's outcome on its item. Only a run here can make it `[x]`.
import { markDone } from "../../kit/edit/items.ts";
import { verifyItems } from "../../kit/edit/verify.ts";
import type { Task } from "../../kit/state/find.ts";
import { findItem } from "../../kit/state/find-item.ts";
import { loadState } from "../../kit/state/load.ts";
import { selectTask } from "../../kit/state/select.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import type { LinkedItem } from "./job.ts";

export interface CapturedCheck {
  exitCode: number;
  output: string;
  evidence: string;
}

/** Runs the item's check as `verify` does. Throws before running if the item is gone, or has another check by now. */
export async function verifyItem(
  folder: string,
  item: LinkedItem,
  run: CommandRequest,
): Promise<CapturedCheck | undefined> {
  const [captured] = (await verifyItems(taskOf(folder, item), { ...run, items: [item.claim] })).runs;
  return captured && { exitCode: captured.exitCode, output: captured.output, evidence: captured.id };
}

/** Marks it `[~]`, with the reason below it. An item with no verification step gets `command`, or a step in words. */
export async function leaveUnverified(
  folder: string,
  item: LinkedItem,
  reason: string,
  command?: string,
): Promise<void> {
  const task = taskOf(folder, item);
  const { verifyStep } = findItem(loadState(task), item.claim);
  const step = command === undefined ? { step: "review the job's change" } : { verify: command };
  await markDone(task, item.claim, { ...(verifyStep ? {} : step), note: reason });
}

function taskOf(folder: string, { task }: LinkedItem): Task {
  return selectTask({ cwd: folder, task });
}

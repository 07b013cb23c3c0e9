import { assessTask } from "../../kit/check/assess.ts";
import { describeItem } from "../../kit/state/find-item.ts";
import { KitError, messageOf } from "../../system/errors.ts";
import { listSome } from "../../system/text.ts";
import { findStateFiles } from "../bridge/state-files.ts";

/** What the state files that a team task is linked to, in this working tree, do not show as verified. */
export async function completionWarning(cwd: string, name: string | null, strict = false): Promise<string | undefined> {
  const warning = await unverified(cwd, name).catch((error) => `Its state files cannot be judged: ${messageOf(error)}`);
  if (warning && strict) throw new KitError("refused", `${warning} See \`check-state --task ${name}\`.`);
  return warning;
}

async function unverified(cwd: string, name: string | null): Promise<string | undefined> {
  // Files that `finish` has archived are no longer found, and have nothing left to verify.
  const task = findStateFiles(cwd, name);
  if (!task) return undefined;
  const { state, beliefs } = await assessTask(task);
  const open = state.items.filter((item) => !beliefs.get(item)?.isBelieved);
  return open.length > 0 ? `Not verified in its state files: ${listSome(open.map(describeItem))}.` : undefined;
}

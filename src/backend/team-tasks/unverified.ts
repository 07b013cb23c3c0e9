import { z } from "zod";
import { assessTask } from "../../kit/check/assess.ts";
import { describeItem } from "../../kit/state/find-item.ts";
import { listSome } from "../../system/text.ts";
import { isBelieved } from "../bridge/export-context.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import { defineOperation } from "../operations/operation.ts";

export const unverifiedItems = defineOperation({
  name: "unverified_items",
  description: "What a task's linked state files, in this working tree, do not show as verified.",
  readOnly: true,
  localOnly: true,
  input: z.strictObject({ stateFiles: z.string().nullable() }),
  output: z.object({ warning: z.string().optional() }),
  async run({ cwd }, { stateFiles }) {
    // Files that `finish` has archived are no longer found, and have nothing left to verify.
    const task = findStateFiles(cwd, stateFiles);
    if (!task) return {};
    const { state, standings } = await assessTask(task);
    const open = state.items.filter((item) => !isBelieved(item, standings));
    return open.length > 0 ? { warning: `Not verified in its state files: ${listSome(open.map(describeItem))}.` } : {};
  },
});

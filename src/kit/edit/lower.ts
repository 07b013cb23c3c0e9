import { lastRunFor } from "../evidence/plan.ts";
import type { Item } from "../state/model.ts";
import type { Draft } from "./draft.ts";
import { changeItem, commandStep } from "./write-items.ts";

/** Lowers `[x]` items to `[~]`, with the command that they last ran as their step if they have none. */
export function lowerItems(draft: Draft, items: Item[]): void {
  const { state } = draft;
  const splices = items.flatMap((item) => {
    const command = item.verifyStep ? undefined : lastRunFor(state, item)?.command;
    return changeItem(draft.document("state"), item, { marker: "completed", verify: command && commandStep(command) });
  });
  if (splices.length > 0) draft.splice("state", ...splices);
}

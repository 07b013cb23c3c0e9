import { lastRunFor } from "../evidence/plan.ts";
import type { Item } from "../state/model.ts";
import type { Draft } from "./draft.ts";
import { changeItem, commandStep } from "./write-items.ts";

/** Lowers `[x]` items to `[~]`, with the command that they last ran as their step if they have none. */
export function lowerItems(draft: Draft, items: Item[]): void {
  const { state } = draft;
  const splices = items.flatMap((item) => {
    const last = item.verifyStep ? undefined : lastRunFor(state, item);
    return changeItem(draft.document("state"), item, {
      marker: "completed",
      verify: last?.command && commandStep(last.command, last.folder),
    });
  });
  draft.splice("state", ...splices);
}

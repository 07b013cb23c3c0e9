import { type Assessment, assessState, itemsFailing } from "../check/assess.ts";
import { timestamp } from "../state/dates.ts";
import type { Task } from "../state/find.ts";
import type { Item } from "../state/model.ts";
import { applyCheckpoint, type Checkpoint } from "./checkpoint.ts";
import { editTask } from "./draft.ts";
import { loginName } from "./items.ts";
import { lowerItems } from "./lower.ts";
import { prose, setSection } from "./write-sections.ts";

export interface HandoffResult {
  /** The `[x]` items that had an error, as they were. */
  lowered: Item[];
  /** The task as it was handed over. */
  assessment: Assessment;
}

/** Writes whatever the findings are, since the agent that asks may be about to die. */
export function finaliseHandoff(
  task: Task,
  { to, ...changes }: Checkpoint & { to?: string | undefined },
): Promise<HandoffResult> {
  return editTask(
    task,
    async (draft) => {
      const tree = Promise.resolve((await applyCheckpoint(draft, changes)).tree);
      const from = `- From: ${prose(changes.by ?? loginName())} @ ${timestamp()}`;
      setSection(draft, "handoff", "fromTo", `${from}\n- To: ${prose(to?.trim() || "any agent or person")}`);
      const assessment = await assessState(draft.state, { tree });
      const lowered = itemsFailing(assessment, ["error"]);
      lowerItems(draft, lowered);
      return { lowered, assessment: lowered.length > 0 ? await assessState(draft.state, { tree }) : assessment };
    },
    { allowDamage: true },
  );
}

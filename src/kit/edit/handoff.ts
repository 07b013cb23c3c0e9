import { type Assessment, assessState, itemsFailing } from "../check/assess.ts";
import { readCodeAt } from "../evidence/code.ts";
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
      await applyCheckpoint(draft, changes);
      const from = `- From: ${prose(changes.by ?? loginName())} @ ${timestamp()}`;
      setSection(draft, "handoff", "fromTo", `${from}\n- To: ${prose(to?.trim() || "any agent or person")}`);
      const tree = readCodeAt(task.root, [task])?.catch(() => undefined);
      const lowered = itemsFailing(await assessState(draft.state, { tree }), ["error"]);
      lowerItems(draft, lowered);
      return { lowered, assessment: await assessState(draft.state, { tree }) };
    },
    { allowDamage: true },
  );
}

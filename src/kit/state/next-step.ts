// Which next step holds. Hand-kept files may have one each, and a task may have only the one that `init` wrote.

import { digestOf } from "../../system/digest.ts";
import { modifiedAt } from "../../system/files.ts";
import { wordingKey } from "../markdown/inline.ts";
import { FILE_NAMES } from "./find.ts";
import type { State } from "./load.ts";
import { FIRST_STEP, FIRST_STEP_OF_PLAN } from "./model.ts";
import { dateOfSection, findSections, sectionText } from "./sections.ts";

/** A step that `init` wrote by itself follows the items, since nobody chose it. */
export function currentNextStep(state: State, isComplete: boolean): string | undefined {
  const { nextStep } = newestNextStep(state);
  if (nextStep !== FIRST_STEP && nextStep !== FIRST_STEP_OF_PLAN) return nextStep;
  if (isComplete) return undefined;
  return state.items.length > 0 ? FIRST_STEP_OF_PLAN : nextStep;
}

/** The digest of the step that no longer holds: in TASK_STATE.md's header, or in a comment of its own if it has none. */
export const OVERRULED = /^<!-- agent-handoff-kit (?:[^>]* )?overruled=(\w+)[^>]*-->/m;

/** A checkout writes its files within moments of each other, in no telling order. */
const CLEARLY_LATER_MS = 60_000;

export function newestNextStep({ documents, nextStep, task }: State): {
  nextStep: string | undefined;
  /** The other file's. */
  overruled?: string;
  disagreement?: string;
} {
  const sections = [documents.state, documents.handoff].map((document) => findSections(document, "nextStep")[0]);
  const [inState, inHandoff] = sections.map(sectionText);
  if (!inState || !inHandoff || wordingKey(inHandoff).includes(wordingKey(inState))) return { nextStep };
  const [stateDate, handoffDate] = sections.map((section) => section && dateOfSection(section));
  const marked = OVERRULED.exec(documents.state?.text ?? "")?.[1];
  const isStateNewer =
    marked === digestOf(inHandoff) ||
    (marked !== digestOf(inState) &&
      (stateDate && handoffDate
        ? stateDate > handoffDate
        : modifiedAt(task.files.state) - modifiedAt(task.files.handoff) > CLEARLY_LATER_MS));
  const [taken, file, other] = isStateNewer
    ? [inState, FILE_NAMES.handoff, inHandoff]
    : [inHandoff, FILE_NAMES.state, inState];
  return {
    nextStep: taken,
    overruled: other,
    disagreement: `The files disagree on the next step. ${file} says: ${other}`,
  };
}

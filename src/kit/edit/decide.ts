import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { writeFields } from "../evidence/write-entry.ts";
import { localDate } from "../state/dates.ts";
import { decisionIndexOf } from "../state/decisions.ts";
import { findEvidenceIds, idKey } from "../state/ids.ts";
import { fieldText } from "../state/log-fields.ts";
import { type Draft, requireText } from "./draft.ts";
import { commandStep } from "./write-items.ts";
import { addLogEntry, prose } from "./write-sections.ts";

export interface NewDecision {
  text: string;
  why: string;
  alternatives?: string | undefined;
  /** A decision's id. */
  supersedes?: string | undefined;
  /** The command of a check that this gives up. */
  setAside?: string | undefined;
}

/** Returns the new decision's id. */
export function addDecision(draft: Draft, { text, why, alternatives, supersedes, setAside }: NewDecision): string {
  const index = decisionIndexOf(draft.document("decisions"));
  const replaced = supersedes === undefined ? undefined : index.entries.find(({ key }) => key === idKey(supersedes));
  if (supersedes !== undefined && !replaced) {
    throw new KitError(
      "not_found",
      `There is no decision "${oneLine(supersedes, 40)}" to supersede. See DECISIONS.md for the ids.`,
    );
  }
  // Two branches may each have an entry of that id. After a merge, the seal tells which one was meant.
  const cited = findEvidenceIds(`${text} ${why}`)
    .slice(0, 5)
    .flatMap((cite) => draft.state.evidence.withId(cite));
  const seals = cited.flatMap((entry) => fieldText(entry.fields, "seal") ?? []);
  const fields = writeFields([
    ["Decision", prose(requireText(text, "The decision"))],
    ["Rationale", prose(requireText(why, "--why"))],
    ["Alternatives considered", alternatives && prose(alternatives)],
    ["Check set aside", setAside && commandStep(setAside)],
    ["Cited seals", seals.join(", ")],
    ["Date", localDate()],
    ["Supersedes", replaced?.id],
  ]);
  return addLogEntry(draft, "decisions", (id) => `### ${id}\n\n${fields}`);
}

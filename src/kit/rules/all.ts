import { assumptionOpen } from "./assumption-open.ts";
import { baseUnavailable } from "./base-unavailable.ts";
import { blockerStale } from "./blocker-stale.ts";
import { claimContradicted } from "./claim-contradicted.ts";
import { claimFileAbsent } from "./claim-file-absent.ts";
import { decisionUnknown } from "./decision-unknown.ts";
import { duplicateId } from "./duplicate-id.ts";
import { evidenceBorrowed } from "./evidence-borrowed.ts";
import { evidenceDrifted } from "./evidence-drifted.ts";
import { evidenceEdited } from "./evidence-edited.ts";
import { evidenceFailed } from "./evidence-failed.ts";
import { evidenceMissing } from "./evidence-missing.ts";
import { evidencePartial } from "./evidence-partial.ts";
import { evidenceStale } from "./evidence-stale.ts";
import { evidenceUnknown } from "./evidence-unknown.ts";
import { evidenceUnproven } from "./evidence-unproven.ts";
import { evidenceUnsealed } from "./evidence-unsealed.ts";
import { evidenceVacuous } from "./evidence-vacuous.ts";
import { failureBypassed } from "./failure-bypassed.ts";
import { fenceUnclosed } from "./fence-unclosed.ts";
import { fileMissing } from "./file-missing.ts";
import { goalMissing } from "./goal-missing.ts";
import { itemDropped } from "./item-dropped.ts";
import { itemDuplicated } from "./item-duplicated.ts";
import { itemOpen } from "./item-open.ts";
import { lineUntested } from "./line-untested.ts";
import { markerUnknown } from "./marker-unknown.ts";
import { mergeConflict } from "./merge-conflict.ts";
import { nextStepMissing } from "./next-step-missing.ts";
import { noItems } from "./no-items.ts";
import type { Rule } from "./rule.ts";
import { secret } from "./secret.ts";
import { sectionRepeated } from "./section-repeated.ts";
import { severityLowered } from "./severity-lowered.ts";
import { stalenessUnknown } from "./staleness-unknown.ts";
import { testsChanged } from "./tests-changed.ts";
import { testsWeakened } from "./tests-weakened.ts";
import { verificationStepMissing } from "./verification-step-missing.ts";
import { waived } from "./waived.ts";

/** Errors, then warnings, then notes. */
export const RULES: Rule[] = [
  goalMissing,
  nextStepMissing,
  evidenceMissing,
  evidenceUnknown,
  evidenceFailed,
  evidenceEdited,
  duplicateId,
  mergeConflict,
  fenceUnclosed,
  secret,
  itemOpen,
  verificationStepMissing,
  assumptionOpen,
  blockerStale,
  evidenceStale,
  evidencePartial,
  evidenceUnsealed,
  evidenceBorrowed,
  evidenceVacuous,
  testsWeakened,
  testsChanged,
  failureBypassed,
  claimContradicted,
  claimFileAbsent,
  itemDropped,
  itemDuplicated,
  decisionUnknown,
  markerUnknown,
  noItems,
  fileMissing,
  sectionRepeated,
  severityLowered,
  evidenceUnproven,
  lineUntested,
  waived,
  evidenceDrifted,
  stalenessUnknown,
  baseUnavailable,
];

import { hasPassed } from "../../proof/capture.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { isSameCommand } from "../../system/shell-words.ts";
import type { Fingerprint } from "../evidence/fingerprint.ts";
import { reasonFor } from "../evidence/reasons.ts";
import { type CapturedRun, writeCapturedEntry } from "../evidence/write-entry.ts";
import { readLeadingCode } from "../markdown/inline.ts";
import { writtenFolderOf } from "../state/check-folder.ts";
import type { Judgement } from "../state/judgement.ts";
import type { Annotation, Item } from "../state/model.ts";
import { addDecision } from "./decide.ts";
import type { Draft } from "./draft.ts";
import { dropEarlierRefreshes, tellsNothingNew } from "./refreshes.ts";
import { agreementOn, recordSwap } from "./swap.ts";
import { changeItem, commandStep, type ItemChange } from "./write-items.ts";
import { addLogEntry } from "./write-sections.ts";

export interface RunRecord extends Omit<CapturedRun, "claims" | "globs" | "fingerprint" | "judgement"> {
  /** One entry is written for each set of items that cover the same files. */
  groups: { items: Item[]; globs: string[]; fingerprint: Fingerprint | undefined; judgement: Judgement }[];
  why: string | undefined;
  rewordAs: string | undefined;
}

export interface Recorded {
  /** Of the last entry. */
  id: string;
  /** The items' numbers now. */
  numbers: number[];
}

/** Writes a finished run into the log and onto its items. */
export function recordRun(draft: Draft, run: RunRecord): Recorded {
  const claim = hasPassed(run) ? run.rewordAs : undefined;
  let id = "";
  const numbers: number[] = [];
  for (const { items, globs, fingerprint, judgement } of run.groups) {
    const claims = items.map((item) => redactSecrets(claim ?? item.claim));
    const current = items.flatMap((item) => findAgain(draft.state.items, item) ?? []);
    const agreements = current.map((item) => agreementOn(draft.state, item));
    const isAgreedCheck = agreements.some(({ command }) => command !== undefined);
    const entry = { ...run, claims, globs, fingerprint, judgement, isAgreedCheck };
    const isRefresh =
      hasPassed(run) &&
      claim === undefined &&
      !run.why &&
      current.length === items.length &&
      agreements.every(({ command }) => command === undefined || isSameCommand(command, run.command)) &&
      tellsNothingNew(draft.state, { ...entry, items: current });
    id = addEvidence(draft, (newId) => writeCapturedEntry(newId, isRefresh ? { ...entry, claims: [] } : entry));
    for (const { number } of current) numbers.push(number);
    if (isRefresh) {
      for (const added of draft.state.evidence.withId(id)) dropEarlierRefreshes(draft, added);
      continue;
    }

    let isExplained = false;
    const changes = agreements.flatMap((agreement) => {
      const { item } = agreement;
      const wasSwapped = recordSwap(draft, agreement, run.command, run.why);
      const isOwnCheck = agreement.isOpen === true && !isSameCommand(agreement.command ?? "", run.command);
      isExplained ||= wasSwapped;
      const change = hasPassed(run) ? afterPass(item, id, run) : afterFailure(item, run, wasSwapped || isOwnCheck);
      return changeItem(draft.document("state"), item, { ...change, claim });
    });
    draft.splice("state", ...changes);
    const open = judgement.objections.filter((objection) => !reasonFor(draft.state, objection));
    if (run.why?.trim() && hasPassed(run) && (open.length > 0 || !isExplained)) {
      const rules = [...new Set(open.map(({ rule }) => rule))].join(" and ");
      addDecision(draft, { text: `Accept ${id}${rules && `, in spite of ${rules}`}`, why: run.why });
    }
  }
  return { id, numbers };
}

/** Returns the new entry's id. */
export function addEvidence(draft: Draft, write: (id: string) => string): string {
  return addLogEntry(draft, "evidence", write);
}

/** No lock is held while a command runs, so the item may have moved, or gone. */
function findAgain(items: Item[], { claim, number }: Item): Item | undefined {
  return items[number - 1]?.claim === claim ? items[number - 1] : items.find((item) => item.claim === claim);
}

/** The entry now holds the command, so the item need not repeat it. A step that says more than that stays. */
function afterPass(item: Item, cite: string, { command, folder }: RunRecord): ItemChange {
  if (item.verifyCommand === undefined) return { marker: "verified", cite };
  const isOutdated = !isSameCommand(item.verifyCommand, command) || (writtenFolderOf(item) ?? folder) !== folder;
  const steps = item.annotations.filter(({ kind }) => kind === "verify");
  const isOnlyCommand = ({ source }: Annotation): boolean =>
    !source.includes("`") || readLeadingCode(source)?.length === source.length;
  if (steps.every((step) => step.isBracketed && (isOutdated || isOnlyCommand(step))))
    return { marker: "verified", cite, verify: null };
  return { marker: "verified", cite, verify: isOutdated ? commandStep(command, folder) : undefined };
}

function afterFailure(item: Item, { command, folder }: RunRecord, wasSwapped: boolean): ItemChange {
  const verify =
    wasSwapped || (item.marker === "verified" && !item.verifyStep) ? commandStep(command, folder) : undefined;
  return item.marker === "verified" ? { marker: "completed", cite: null, verify } : { verify };
}

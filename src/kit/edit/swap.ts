// No tool can tell whether a command really tests a claim, so trading the agreed check for another leaves a trace.
import { exclusionsIn } from "../../proof/runners/test-command.ts";
import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { canFail, isSameCommand } from "../../system/shell-words.ts";
import { oneLine } from "../../system/text.ts";
import { isReworded } from "../../system/wording.ts";
import { isRedRun } from "../evidence/reasons.ts";
import { citedEvidence, wasMadeFor } from "../evidence/support.ts";
import { swappedText } from "../state/decisions.ts";
import { describeItem } from "../state/find-item.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { addDecision } from "./decide.ts";
import type { Draft } from "./draft.ts";

/** An item, and the command that is to verify it. */
export interface Agreement {
  item: Item;
  command: string | undefined;
  /** The command is only the task's default, and has not just failed, so the item may name its own without a reason. */
  isOpen?: boolean | undefined;
}

/** A pass moves the VERIFY command from the item into its entry, where it is still the agreed one. */
export function agreementOn(state: State, item: Item): Agreement {
  const pass = citedEvidence(state.evidence, item).findLast(
    (evidence) => evidence.isAgreedCheck && wasMadeFor(evidence, item) && canFail(evidence.command ?? ""),
  );
  const [last] = item.hasDefaultCheck ? state.evidence.runsLike({ command: item.verifyCommand, folder: "." }) : [];
  const isOpen = item.hasDefaultCheck && !(last && isRedRun(last)) && !state.evidence.latestFor(item.claim);
  return { item, command: item.verifyCommand ?? pass?.command, isOpen };
}

/** `replacement` is a command, or undefined for someone's word. */
function isSwap({ command, isOpen }: Agreement, replacement: string | undefined): boolean {
  return (
    command !== undefined &&
    (replacement === undefined || !((isOpen && canFail(replacement)) || isSameCommand(command, replacement)))
  );
}

/** The checks that were agreed for the item, or for one like it that was dropped, and that `command` stands in for. */
export function checksSetAside(state: State, item: Item, command: string): string[] {
  const recorded = state.decisions
    .filter(({ dropped, swapped }) =>
      dropped === undefined ? swapped === item.claim : isReworded(dropped, item.claim),
    )
    .map(({ setAside }) => setAside);
  return [agreementOn(state, item).command, ...recorded, evadedDefault(state, command)].flatMap((other) =>
    other && canFail(other) && !isSameCommand(other, command) ? other : [],
  );
}

/** The task's default check, if `command` shuts out tests that it runs, or if it failed for an item that is gone. */
function evadedDefault({ defaultCheck, evidence, items }: State, command: string): string | undefined {
  const [last] = defaultCheck ? evidence.runsLike({ command: defaultCheck, folder: "." }) : [];
  const isOrphaned = last && isRedRun(last) && last.claims[0] && !items.some((item) => wasMadeFor(last, item));
  return isOrphaned || exclusionsIn(command) > exclusionsIn(defaultCheck ?? "") ? defaultCheck : undefined;
}

export function requireReasonToSwap(
  agreement: Agreement,
  replacement: string | undefined,
  why: string | undefined,
): void {
  if (!isSwap(agreement, replacement) || why?.trim()) return;
  const { item, command = "" } = agreement;
  throw new KitError(
    "refused",
    `Item ${describeItem(item)} is to be verified by \`${oneLine(redactSecrets(command), 200)}\`. Run that with \`agent-handoff verify ${item.number}\`, ` +
      "or add --why TEXT to record a decision to check it another way.",
  );
}

/** Returns whether it was a swap. */
export function recordSwap(
  draft: Draft,
  agreement: Agreement,
  replacement: string | undefined,
  why: string | undefined,
): boolean {
  if (!isSwap(agreement, replacement) || !why) return false;
  // Citing the failure makes this the reason for bypassing it.
  const red = draft.state.evidence
    .failures()
    .find(
      (run) =>
        isRedRun(run) && wasMadeFor(run, agreement.item) && isSameCommand(run.command ?? "", agreement.command ?? ""),
    );
  const failure = red ? `, which failed in ${red.id}` : "";
  addDecision(draft, {
    text: swappedText(agreement.item.claim, replacement, agreement.command ?? "") + failure,
    why,
    setAside: agreement.command,
  });
  return true;
}

// No tool can tell whether a command really tests a claim, so trading the agreed check for another leaves a trace.
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { isSameCommand } from "../evidence/commands.ts";
import { redactSecrets } from "../evidence/redact.ts";
import { describeItem } from "../state/find-item.ts";
import type { Item } from "../state/model.ts";
import { addDecision } from "./decide.ts";
import type { Draft } from "./draft.ts";

/** `replacement` is a command, or undefined for someone's word. */
function isSwap({ verifyCommand }: Item, replacement: string | undefined): boolean {
  return verifyCommand !== undefined && (replacement === undefined || !isSameCommand(verifyCommand, replacement));
}

export function requireReasonToSwap(item: Item, replacement: string | undefined, why: string | undefined): void {
  if (!isSwap(item, replacement) || why?.trim()) return;
  const agreed = oneLine(redactSecrets(item.verifyCommand ?? ""), 200);
  throw new KitError(
    "refused",
    `Item ${describeItem(item)} is to be verified by \`${agreed}\`. Run that with \`agent-handoff verify ${item.number}\`, ` +
      "or add --why TEXT to record a decision to check it another way.",
  );
}

/** Returns the decision's id, if it was a swap. */
export function recordSwap(
  draft: Draft,
  item: Item,
  replacement: string | undefined,
  why: string | undefined,
): string | undefined {
  if (!isSwap(item, replacement) || !why) return undefined;
  const newWay = replacement === undefined ? "without a command" : `with \`${replacement}\``;
  return addDecision(draft, { text: `Check "${item.claim}" ${newWay} instead of \`${item.verifyCommand}\``, why });
}

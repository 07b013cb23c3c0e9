import { userInfo } from "node:os";
import { KitError, unlessFailing } from "../../system/errors.ts";
import { checkOf, lastRunFor } from "../evidence/plan.ts";
import { writeAttestedEntry } from "../evidence/write-entry.ts";
import { escapeCode } from "../markdown/escape.ts";
import { folderOfCheck, fromRoot } from "../state/check-folder.ts";
import { timestamp } from "../state/dates.ts";
import { droppedText } from "../state/decisions.ts";
import { COVERS_LABEL } from "../state/extras.ts";
import type { Task } from "../state/find.ts";
import { describeItem, findItem } from "../state/find-item.ts";
import { FIRST_STEP, FIRST_STEP_OF_PLAN, type Item, topDepthOf } from "../state/model.ts";
import { afterNote } from "../state/order.ts";
import { findSections } from "../state/sections.ts";
import { setNextStep } from "./checkpoint.ts";
import { addDecision } from "./decide.ts";
import { type Draft, editTask, requireText } from "./draft.ts";
import { addEvidence } from "./record-run.ts";
import { agreementOn, recordSwap, requireReasonToSwap } from "./swap.ts";
import { addBelow, changeItem, commandStep, itemMarkdown, manualStep, removeLines } from "./write-items.ts";
import { addBullet, insertAfter, nextListMarker, prose } from "./write-sections.ts";

/** How an item is to be verified: by a shell command, or by a step in words. */
export interface VerifyStep {
  verify?: string | undefined;
  step?: string | undefined;
  /** Where `verify` runs, from the project's root. */
  folder?: string | undefined;
}

export interface NewItem extends VerifyStep {
  text: string;
  marker?: "pending" | "completed" | "assumption" | undefined;
  /** What its evidence is to cover, from the repository's root. */
  covers?: string[] | undefined;
  /** The items that it waits for, by number or words. */
  after?: string[] | undefined;
  /** More lines to go below it. */
  notes?: string[] | undefined;
}

/** At the end of Progress, or where there is none, after the last item. */
export function appendItem(
  draft: Draft,
  { text, marker = "pending", covers = [], after = [], notes: others = [], ...verification }: NewItem,
): Item {
  const step = stepMarkdown(verification);
  if (draft.state.nextStep === FIRST_STEP) setNextStep(draft, FIRST_STEP_OF_PLAN);
  const notes = [
    ...new Set(after.map((reference) => prose(afterNote(findItem(draft.state, reference).claim)))),
    ...covers.map((glob) => `${COVERS_LABEL}${escapeCode(glob)}`),
    ...others.map((note) => prose(note)),
  ];
  const line = itemMarkdown(marker, requireText(text, "The item"), step);
  const document = draft.document("state");
  const progress = findSections(document, "progress")[0];
  const topDepth = topDepthOf(draft.state.items);
  const candidates = draft.state.items.filter(({ depth }) => depth === topDepth);
  const last =
    candidates.findLast(
      ({ start }) => start <= (progress?.blocks.at(-1)?.end ?? 0) && start > (progress?.contentStart ?? 0),
    ) ?? candidates.at(-1);
  if (last) draft.splice("state", insertAfter(document, last.end, `\n${nextListMarker(document, last.start)}${line}`));
  else addBullet(draft, "state", "progress", line);
  const added = draft.state.items.find(({ start }) => start >= (last?.end ?? 0));
  if (!added)
    throw new KitError(
      "refused",
      `The item would not be read back from ${document.path}. Add a "## Progress" section there.`,
    );
  if (notes.length === 0) return added;
  draft.splice("state", addBelow(draft.document("state"), added, notes));
  return draft.state.items[added.number - 1] as Item;
}

function stepMarkdown({ verify, step, folder }: VerifyStep, ranIn?: string): string | undefined {
  if (verify !== undefined && step !== undefined) throw new KitError("usage", "Give --verify or --step, not both.");
  if (verify !== undefined) return commandStep(requireText(verify, "--verify"), folder, ranIn);
  return step === undefined ? undefined : manualStep(requireText(step, "--step"));
}

export interface DoneRequest extends VerifyStep {
  why?: string | undefined;
  /** Added below the item, such as the reason why it is not verified. */
  note?: string | undefined;
}

/** Marks an item `[~]`: written, and waiting for its verification step. */
export function markDone(task: Task, reference: string, request: DoneRequest = {}): Promise<Item> {
  return editTask(task, (draft) => {
    const item = findItem(draft.state, reference);
    if (item.marker === "assumption") {
      throw new KitError(
        "refused",
        `Item ${describeItem(item)} is an assumption. Settle it with verify, attest or drop.`,
      );
    }
    const last = lastRunFor(draft.state, item);
    const oldFolder = folderOfCheck(item, last);
    const { folder = oldFolder } = request;
    const given = stepMarkdown({ ...request, folder }, last?.folder);
    const earlier = given || item.verifyStep ? undefined : last?.command;
    if (!given && !item.verifyStep && !earlier) {
      throw new KitError(
        "refused",
        `Item ${describeItem(item)} has no verification step. Add --verify COMMAND, or --step TEXT if no command can check it.`,
      );
    }
    if (given) {
      // The same words in another folder are another check.
      const placed = (command: string | undefined, where: string) =>
        command && folder !== oldFolder ? fromRoot(command, where) : command;
      const agreement = { item, command: placed(agreementOn(draft.state, item).command, oldFolder) };
      requireReasonToSwap(agreement, placed(request.verify, folder), request.why);
      recordSwap(draft, agreement, placed(request.verify, folder), request.why);
    }
    const document = draft.document("state");
    const verify = given ?? (earlier && commandStep(earlier, oldFolder));
    const splices = changeItem(document, item, {
      marker: "completed",
      verify,
      cite: item.marker === "verified" ? null : undefined,
    });
    if (request.note && !item.notes.includes(request.note))
      splices.push(addBelow(document, item, [prose(request.note)]));
    draft.splice("state", ...splices);
    return draft.state.items[item.number - 1] as Item;
  });
}

export function dropItem(task: Task, reference: string, why: string): Promise<{ item: Item; decision: string }> {
  return editTask(task, (draft) => {
    const item = findItem(draft.state, reference);
    if ((draft.state.items[item.number]?.start ?? item.end) < item.end) {
      throw new KitError("refused", `Item ${describeItem(item)} has items below it. Drop those first.`);
    }
    const decision = addDecision(draft, {
      text: droppedText([item.claim, ...item.notes].join("; ")),
      why,
      setAside: agreementOn(draft.state, item).command,
    });
    draft.splice("state", removeLines(draft.document("state"), item));
    return { item, decision };
  });
}

export interface Attestation {
  note: string;
  /** Whose word it is. Never a person's by default, since an agent may be the one who calls. */
  by?: string | undefined;
  why?: string | undefined;
  /** A new wording for the item. */
  rewordAs?: string | undefined;
}

export function attestItem(
  task: Task,
  reference: string,
  { note, by, why, rewordAs }: Attestation,
): Promise<{ item: Item; id: string }> {
  return editTask(task, (draft) => {
    const item = findItem(draft.state, reference);
    // A failing run is the item's check, whether or not anyone wrote it down as such.
    const checked = { item, command: checkOf(draft.state, item)?.command };
    requireReasonToSwap(checked, undefined, why);
    recordSwap(draft, checked, undefined, why);
    const word = {
      time: timestamp(),
      note: requireText(note, "--note"),
      by: requireText(by ?? "an unnamed caller", "--by"),
      claim: rewordAs === undefined ? item.claim : requireText(rewordAs, "--as"),
    };
    const id = addEvidence(draft, (newId) => writeAttestedEntry(newId, word));
    const change = { marker: "verified", cite: id, verify: null, claim: rewordAs } as const;
    draft.splice("state", ...changeItem(draft.document("state"), item, change));
    return { item: draft.state.items[item.number - 1] as Item, id };
  });
}

export function loginName(): string {
  // A container's user may have no entry in the password file.
  return unlessFailing(() => userInfo().username) ?? "unknown user";
}

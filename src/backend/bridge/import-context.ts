// The way in. Nothing that arrives has been verified on this code, so nothing arrives as `[x]`.
import { applyCheckpoint } from "../../kit/edit/checkpoint.ts";
import { addDecision } from "../../kit/edit/decide.ts";
import { type Draft, editTask } from "../../kit/edit/draft.ts";
import { initTask } from "../../kit/edit/init.ts";
import { appendItem, type NewItem } from "../../kit/edit/items.ts";
import { addNote } from "../../kit/edit/note.ts";
import { changeItem, commandStep, manualStep } from "../../kit/edit/write-items.ts";
import { findProject } from "../../kit/state/find.ts";
import { isNamed, selectTask, type Where } from "../../kit/state/select.ts";
import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import type { ContextStep, HandoffContext } from "./handoff-context.ts";

const MOST_ENTRIES = 500;

export interface ImportedContext {
  folder: string;
  created: boolean;
  /** How many were added. What the task already has is left out, so importing twice changes nothing. */
  items: number;
  decisions: number;
}

export async function importContext(context: HandoffContext, where: Where, goal?: string): Promise<ImportedContext> {
  const items = itemsOf(context);
  if (items.length + context.decisions.length > MOST_ENTRIES) {
    throw new KitError(
      "limit_exceeded",
      `The context is over the limit of ${MOST_ENTRIES} items and decisions. Split it.`,
    );
  }
  const name = where.task ?? (where.env?.AGENT_HANDOFF_TASK || undefined);
  const created = !findProject(where.cwd).tasks.some((task) => name === undefined || isNamed(task, name));
  goal ??= context.task?.goal?.trim() || `Continue the work handed over by ${senderOf(context)}.`;
  const task = created ? (await initTask({ cwd: where.cwd, task: name, goal })).task : selectTask(where);

  return editTask(task, async (draft) => {
    const added = {
      items: items.filter((item) => mergeItem(draft, item)).length,
      decisions: mergeDecisions(draft, context),
    };
    const { request, setup, scope = [], blockers = [], deadEnds = [], doNot = [], notes = [] } = context.task ?? {};
    for (const note of present(notes))
      if (!draft.state.notes.some((known) => isSame(known, note))) addNote(draft, note);
    const scoped = (pattern: RegExp): string[] => present(scope.map((line) => pattern.exec(line)?.[1] ?? ""));
    const firstStep = context.next_steps.toSorted((a, b) => a.order - b.order)[0]?.description.trim();
    const isKnown = (blocker: string): boolean => draft.state.blockers.some(({ text }) => isSame(text, blocker));
    await applyCheckpoint(draft, {
      next: (created && firstStep) || undefined,
      request: draft.state.request ? undefined : request?.trim() || undefined,
      setup: draft.state.setup ? undefined : setup?.trim() || undefined,
      in: scoped(/^(?!Out: )(?:In: )?(.*)/s),
      out: scoped(/^Out: (.*)/s),
      blockers: present(
        blockers.filter((blocker) => !isKnown(blocker)).map((text) => text.replace(/ \(since [\d-]+\)$/, "")),
      ),
      deadEnds: present(deadEnds),
      doNot: present(doNot),
    });
    return { folder: task.folder, created, ...added };
  });
}

function itemsOf(context: HandoffContext): NewItem[] {
  const written = (text: string, verify: string | undefined, detail: string | undefined): NewItem => {
    const step = `confirm it here; ${senderOf(context)} reports: ${oneLine(detail ?? "", 300) || "completed"}`;
    return { text, marker: "completed", ...(verify?.trim() ? { verify } : { step }) };
  };
  const open = ({ description, state, verify, context: detail }: ContextStep): NewItem => {
    if (state === "written") return written(description, verify, detail);
    if (verify?.trim()) return { text: description, verify };
    return detail?.startsWith("verify: ") && detail.slice(8).trim()
      ? { text: description, step: detail.slice(8) }
      : { text: detail?.trim() ? `${description}: ${detail}` : description };
  };
  const steps = context.next_steps.filter(({ state }) => state !== "next").toSorted((a, b) => a.order - b.order);
  const items: NewItem[] = [
    ...context.completed_tasks.map(({ title, verify, summary }) => written(title, verify, summary)),
    ...steps.map((step) => ({ ...open(step), notes: present(step.notes ?? []) })),
    ...(context.task?.assumptions ?? []).map((text): NewItem => ({ text, marker: "assumption" })),
  ];
  return items.filter(({ text }) => oneLine(text) !== "");
}

/** True if it changed anything. A pending item that the sender has done becomes `[~]`, and keeps its own check. */
function mergeItem(draft: Draft, item: NewItem): boolean {
  const known = draft.state.items.find(({ claim }) => isSame(claim, item.text));
  if (!known) return Boolean(appendItem(draft, item));
  if (known.marker !== "pending" || item.marker !== "completed") return false;
  const verify = known.verifyStep ? undefined : item.verify ? commandStep(item.verify) : manualStep(item.step ?? "");
  draft.splice("state", ...changeItem(draft.document("state"), known, { marker: "completed", verify }));
  return true;
}

function mergeDecisions(draft: Draft, context: HandoffContext): number {
  const known = new Set(draft.state.decisions.map(({ text }) => comparable(text)));
  const before = known.add("").size;
  for (const { description, rationale } of context.decisions) {
    if (known.has(comparable(description))) continue;
    known.add(comparable(description));
    addDecision(draft, {
      text: description,
      why: oneLine(rationale ?? "") || `Decided by ${senderOf(context)}, who gave no reason.`,
    });
  }
  return known.size - before;
}

function senderOf({ sourceJobId }: HandoffContext): string {
  return sourceJobId ? `job ${oneLine(sourceJobId, 40)}` : "another agent";
}

function present(texts: string[]): string[] {
  return texts.map((text) => oneLine(text)).filter(Boolean);
}

function isSame(a: string, b: string): boolean {
  return comparable(a) === comparable(b);
}

function comparable(text: string): string {
  return oneLine(redactSecrets(text)).toLowerCase();
}

import { stagedSince } from "../../proof/tree/listing.ts";
import { KitError } from "../../system/errors.ts";
import { relativePath } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { assessState } from "../check/assess.ts";
import { safe, type TaskView, viewTask } from "../check/task-view.ts";
import { readCodeAt } from "../evidence/code.ts";
import { type InFlightRun, runsInFlight } from "../evidence/in-flight.ts";
import type { Task } from "../state/find.ts";
import { loadState, type State } from "../state/load.ts";
import { countMarkers, type MarkerCounts } from "../state/model.ts";
import { newestNextStep } from "../state/next-step.ts";
import { type Changes, changesSinceCheckpoint } from "./changes.ts";
import { type Checkout, readCheckout } from "./checkout.ts";
import { type BriefSection, type Cut, fitBrief } from "./fit.ts";
import { briefSections } from "./sections.ts";

export const DEFAULT_BUDGET = 4000;
const SMALLEST_BUDGET = 200;

export interface BriefOptions {
  /** In bytes. */
  budget?: number | undefined;
  /** Extra lines near the top, such as a waiting handoff. */
  notices?: string[] | undefined;
  /** What an agent did and never saved. Only the layer above can read its transcript. See `Checkout.uncommitted`. */
  unsaved?: ((state: State, uncommitted: string[] | undefined) => Promise<BriefSection[]>) | undefined;
}

/** It has all the items, whatever the text had room for. */
export interface Brief extends TaskView {
  /** Ends in a newline, and is never longer than the budget. */
  text: string;
  task: string | null;
  request: string | null;
  setup: string | null;
  notes: string[];
  git: Checkout | null;
  counts: MarkerCounts;
  changes: Changes | null;
  inFlight: InFlightRun[];
  cuts: Cut[];
}

export async function buildBrief(
  task: Task,
  { budget = DEFAULT_BUDGET, notices = [], unsaved }: BriefOptions = {},
): Promise<Brief> {
  if (!(budget >= SMALLEST_BUDGET)) {
    throw new KitError("invalid_input", `A brief needs at least ${SMALLEST_BUDGET} bytes. Raise the budget.`);
  }
  const repository = findRepository(task.root);
  const reading = readCodeAt(task.root, [task]);
  const staged = repository && stagedSince(repository.root, "HEAD");
  const changed = reading?.then((tree) => tree.changedSince("HEAD", staged));
  // The tree's own failure is the one to report.
  changed?.catch(() => {});
  const asking = repository && reading && readCheckout(repository, reading);
  asking?.catch(() => {});
  const state = loadState(task);
  // Git is asked first, and answers while the task is judged.
  const [changes, checkout, assessment] = await Promise.all([
    reading?.then((tree) => changesSinceCheckpoint(state, tree)),
    asking,
    assessState(state, { tree: reading, changed }),
  ]);
  const unsavedWork = (await unsaved?.(state, checkout?.uncommitted)) ?? [];
  const inFlight = runsInFlight(task);

  const view = viewTask(assessment);
  const { disagreement } = newestNextStep(state);
  const [kept, branch] = [state.header.branch, checkout?.branch];
  const elsewhere =
    kept && branch && kept !== branch
      ? [`Last saved on branch ${kept}, and this is ${branch}. Go on only if this is the task you were given.`]
      : [];
  const updated = state.lastUpdated ? `, saved ${oneLine(redactSecrets(state.lastUpdated), 50)}` : "";
  const head = `# Task brief (${oneLine(relativePath(task.root, task.files.state))}${budget >= 1000 ? updated : ""})\n`;
  const attention = [...notices, ...elsewhere, ...(disagreement ? [disagreement] : [])];
  const sections = briefSections({ assessment, view, checkout, changes, inFlight, unsavedWork, notices: attention });
  const { text, cuts } = fitBrief(head, sections, Math.floor(budget));
  return {
    text,
    task: task.name ?? null,
    ...view,
    request: safe(state.request) ?? null,
    setup: safe(state.setup) ?? null,
    notes: state.notes.map((note) => redactSecrets(note)),
    git: checkout ?? null,
    counts: countMarkers(state.items),
    changes: changes ?? null,
    inFlight,
    cuts,
  };
}

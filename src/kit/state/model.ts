// What TASK_STATE.md and HANDOFF.md hold. Offsets point into the file's text.
import type { Span } from "../../system/secrets/spans.ts";

export const MARKERS = { verified: "[x]", completed: "[~]", pending: "[ ]", assumption: "[?]" } as const;

export type Marker = keyof typeof MARKERS | "other";

/** `(EVIDENCE: …)` or `(VERIFY: …)`, in any of their hand-written forms. */
export interface Annotation extends Span {
  /** A `mention` is an id within a remark, "see E-003 for the trace". It counts only where nothing else is cited. */
  kind: "evidence" | "mention" | "verify";
  /** The markdown after the label. */
  source: string;
  isBracketed: boolean;
}

/** Its span runs from the list marker to the end of its last child. */
export interface Item extends Span {
  /** From 1, in the order of the file. */
  number: number;
  /** The number of its line in an ordered list. */
  listNumber?: number | undefined;
  marker: Marker;
  /** The marker as written, with its brackets. */
  markerSpan: Span;
  /** The end of the item's first paragraph. */
  textEnd: number;
  depth: number;
  /** The item's text without its annotations. */
  claim: string;
  /** The text of its child bullets and further paragraphs. */
  notes: string[];
  annotations: Annotation[];
  citations: string[];
  /** Evidence that is described in place and names no entry. */
  inlineEvidence?: string | undefined;
  verifyStep?: string | undefined;
  /** The verification step, if it is a command. */
  verifyCommand?: string | undefined;
  /** Whether its check is only the task's default. */
  hasDefaultCheck?: boolean;
}

export function topDepthOf(items: readonly Item[]): number {
  return items.reduce((least, { depth }) => Math.min(least, depth), Number.POSITIVE_INFINITY);
}

/** One entry of a list section, such as a blocker or a Do NOT. */
export interface Note extends Span {
  text: string;
}

export type MarkerCounts = Record<Marker, number>;

export function countMarkers(items: readonly Item[]): MarkerCounts {
  const counts: MarkerCounts = { verified: 0, completed: 0, pending: 0, assumption: 0, other: 0 };
  for (const { marker } of items) counts[marker]++;
  return counts;
}

/** The next step of a task that was started without one, with no items and with some. */
export const FIRST_STEP = "Break the goal into items, each with a way to verify it.";
export const FIRST_STEP_OF_PLAN = "Verify any [~] item, then take the first pending one.";

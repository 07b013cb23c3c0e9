// What TASK_STATE.md and HANDOFF.md hold. Offsets point into the file's text.
import * as z from "zod/mini";

export const MARKERS = { verified: "[x]", completed: "[~]", pending: "[ ]", assumption: "[?]" } as const;

const span = { start: z.number(), end: z.number() };

/** `(EVIDENCE: …)` or `(VERIFY: …)`, in any of their hand-written forms. */
const annotationSchema = z.object({
  ...span,
  /** A `mention` is an id within a remark, "see E-003 for the trace". It counts only where nothing else is cited. */
  kind: z.enum(["evidence", "mention", "verify"]),
  /** The markdown after the label. */
  source: z.string(),
  isBracketed: z.boolean(),
});

export const itemSchema = z.object({
  /** From the list marker to the end of the item's last child. */
  ...span,
  /** From 1, in the order of the file. */
  number: z.number(),
  /** The number of its line in an ordered list. */
  listNumber: z.optional(z.number()),
  marker: z.enum(["verified", "completed", "pending", "assumption", "other"]),
  /** The marker as written, with its brackets. */
  markerSpan: z.object(span),
  /** The end of the item's first paragraph. */
  textEnd: z.number(),
  depth: z.number(),
  /** The item's text without its annotations. */
  claim: z.string(),
  /** The text of its child bullets and further paragraphs. */
  notes: z.array(z.string()),
  annotations: z.array(annotationSchema),
  citations: z.array(z.string()),
  /** Evidence that is described in place and names no entry. */
  inlineEvidence: z.optional(z.string()),
  verifyStep: z.optional(z.string()),
  /** The verification step, if it is a command. */
  verifyCommand: z.optional(z.string()),
});

/** One entry of a list section, such as a blocker or a Do NOT. */
export const noteSchema = z.object({ ...span, text: z.string() });

export type Annotation = z.infer<typeof annotationSchema>;
export type Item = z.infer<typeof itemSchema>;
export type Marker = Item["marker"];
export type Note = z.infer<typeof noteSchema>;

export type MarkerCounts = Record<Marker, number>;

export function countMarkers(items: readonly Item[]): MarkerCounts {
  const counts: MarkerCounts = { verified: 0, completed: 0, pending: 0, assumption: 0, other: 0 };
  for (const { marker } of items) counts[marker]++;
  return counts;
}

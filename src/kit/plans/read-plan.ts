// Reads the plan that someone already has, whichever tool wrote it. Forms are told apart by their shape, not by name.
import { KitError } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import { wordingKey } from "../markdown/inline.ts";
import { outlineOf } from "../markdown/outline.ts";
import { findAnnotations } from "../state/annotations.ts";
import { checkedDocument } from "../state/load.ts";
import { goalOf } from "./goal.ts";
import { namedCheck } from "./named-check.ts";
import { type Step, stepsOf } from "./outline.ts";
import { plainText, planDocument } from "./plan-text.ts";

export interface PlanItem {
  text: string;
  /** A plan's tick is nobody's evidence, so it gives `completed`. */
  marker: "pending" | "completed" | "assumption";
  verify?: string | undefined;
  step?: string | undefined;
  notes: string[];
  /** The plan's heading above it. */
  group: string;
  children: PlanItem[];
}

export interface Plan {
  goal: string | undefined;
  items: PlanItem[];
}

const DONE_IN_TITLE = /\s*(?:[-–—:]\s*|[`([])(?:completed?|done|已完成)[`)\]]?\s*$|\s*✅\s*/i;
const STATUS = /^(?:status|状态)\s*[:：]\W*/i;

/** `path` is for messages, and for finding the files beside it. */
export function readPlan(path: string, text: string): Plan {
  const { document, frontMatter } = parsePlan(path, text);
  const seen = new Set<string>();
  const items = stepsOf(document).flatMap((step) => toItems(step, undefined, seen));
  if (items.length === 0) {
    throw new KitError(
      "invalid_input",
      `${path} has no steps that could be read. Write them as "- [ ] TEXT" lines, as a numbered list, or as headings such as "Task 1: TEXT".`,
    );
  }
  return { goal: goalOf(document, frontMatter), items };
}

/** Only the boxes of a text that need not be a plan, such as an issue, as a flat list of pending items. */
export function readChecklist(path: string, text: string): PlanItem[] {
  const boxesIn = ({ children, ...step }: Step): Step[] => [
    ...(step.box ? [{ ...step, box: "pending" as const, children: [] }] : []),
    ...children.flatMap(boxesIn),
  ];
  const seen = new Set<string>();
  return stepsOf(parsePlan(path, text).document)
    .flatMap(boxesIn)
    .flatMap((step) => toItems(step, undefined, seen));
}

function parsePlan(path: string, text: string): ReturnType<typeof planDocument> {
  const { document, frontMatter } = planDocument(path, printable(text.replace(/\r\n?/g, "\n")));
  const { unclosed } = outlineOf(checkedDocument(document));
  const hidden = unclosed && /^\s*[-+*] \[.\]|^#{2,} /m.test(document.text.slice(unclosed.start, unclosed.end));
  if (unclosed && hidden) {
    const place = `${path}:${document.positionAt(unclosed.start).line}`;
    throw new KitError(
      "invalid_input",
      `${place} opens a code fence or comment that never closes, which hides the steps below it. Close it.`,
    );
  }
  return { document, frontMatter };
}

function toItems(step: Step, parent: Omit<PlanItem, "children"> | undefined, seen: Set<string>): PlanItem[] {
  const bullets = step.body.filter(({ kind }) => kind === "bullet").map(({ source }) => plainText(source));
  const status = step.body.map(({ source }) => plainText(source)).find((line) => STATUS.test(line));
  const isDone = step.box
    ? step.box === "verified" || step.box === "completed"
    : DONE_IN_TITLE.test(step.source) || /^(?:completed?|done|已?完成)/i.test(status?.replace(STATUS, "") ?? "");
  const wording = wordingOf(step);
  if (wording === "") return step.children.flatMap((child) => toItems(child, parent, seen));
  const own = {
    text: distinct(wording, parent?.text ?? step.heading, seen),
    marker: isDone ? "completed" : step.box === "assumption" ? "assumption" : "pending",
    ...namedCheck(step.source, step.body),
    notes: bullets.filter((note) => note !== "" && !STATUS.test(note)),
    group: step.heading,
  } as const;
  return [{ ...own, children: step.children.flatMap((child) => toItems(child, own, seen)) }];
}

function wordingOf({ source, box }: Step): string {
  const bare = findAnnotations(source, 0)
    .filter(({ isBracketed, kind }) => isBracketed && kind !== "mention")
    .reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), source);
  // Kiro puts a star after the box of a step that may be skipped.
  if (box && /^\\?\* /.test(bare)) return `${plainText(bare.replace(/^\\?\* /, ""))} (optional)`;
  return plainText(box ? bare : bare.replace(DONE_IN_TITLE, " "));
}

/** Evidence goes by an item's words, so "Step 2: Run the tests" must say whose step it is. */
function distinct(wording: string, context: string, seen: Set<string>): string {
  const needsContext = seen.has(wordingKey(wording)) || (/^step \d/i.test(wording) && /^task \d/i.test(context));
  const base = needsContext && context ? `${wording} (${context})` : wording;
  let text = base;
  for (let count = 2; seen.has(wordingKey(text)); count++) text = `${base} (${count})`;
  seen.add(wordingKey(text));
  return text;
}

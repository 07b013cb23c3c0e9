// Finds a plan's steps. Most tools write boxes; the others write numbered headings, or a list below a heading.
import { type Block, blocksOf } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { itemsOf, markerOf } from "../state/items.ts";
import { plainText } from "./plan-text.ts";

export interface Step {
  /** The markdown of its own line, after any box. */
  source: string;
  box: "verified" | "completed" | "assumption" | "pending" | undefined;
  /** The nearest heading above it. */
  heading: string;
  /** What lies below it, up to the next step. */
  body: Block[];
  children: Step[];
}

const NAMED_STEP =
  /^\W*(?:(?:task|step|phase|stage|milestone|part|fix|change|file)[ -]?[a-z]?\d|(?:任务|步骤|阶段|文件|修改) ?[\d一二三四五六七八九十]|第.{1,2}(?:步|阶段))/i;
const NUMBERED = /^(?:\d+[a-z]?(?:[.):、]|\.\d)|[A-H][.)] )/;
const WORK =
  /^[\W\d]*(?:(?:proposed|recommended|detailed|planned|technical|required|code|the|next) )?(?:implementation|steps|changes?\b|design|plan|tasks|phases|to-?do|approach|solution|fix|work\b|files? to (?:modify|change|create)|实[施现]|步骤|任务|修改|计划)/i;
const CHECKING =
  /^[\W\d]*(?:verif|validation|test(?:s|ing| plan)?\W*$|testing|how to (?:test|verify)|acceptance|success criteria|验[证收]|测试)/i;
const ASIDE =
  /^[\W\d]*(?:context|background|overview|summary|goals?\b|non-goals|problem|root cause|current|risks?|(?:implementation )?notes?\W*$|(?:out of )?scope|(?:key |open )?(?:questions|decisions|references)|dependencies|alternatives|(?:critical|key|affected) files|背景|目标|风险)/i;

interface PlacedBlock {
  block: Block;
  /** The headings that it lies under, the title apart. A heading's own is not among them. */
  under: { block: Block; title: string }[];
}

function placesOf(document: Document): PlacedBlock[] {
  const blocks = blocksOf(document);
  const [first, ...others] = blocks.filter(({ kind }) => kind === "heading");
  const isTitle = others.every(({ level }) => level > (first?.level ?? 0)) && !NAMED_STEP.test(first?.source ?? "");
  const title =
    isTitle && (first?.level === 1 || (others.length > 0 && !WORK.test(first?.source ?? ""))) ? first : undefined;
  let open: PlacedBlock["under"] = [];
  return blocks.flatMap((block) => {
    if (block === title) return [];
    if (block.kind !== "heading") return { block, under: open };
    const under = open.filter((heading) => heading.block.level < block.level);
    open = [...under, { block, title: plainText(block.source) }];
    return { block, under };
  });
}

const isUnder = ({ under }: PlacedBlock, pattern: RegExp): boolean => under.some(({ title }) => pattern.test(title));
const isFree = (place: PlacedBlock): boolean => !isUnder(place, ASIDE) && !isUnder(place, CHECKING);
const isWork = (place: PlacedBlock): boolean => isFree(place) && isUnder(place, WORK);
const isBoldLine = ({ kind, source }: Block): boolean => kind === "paragraph" && source.startsWith("**");

/** The blocks that are steps, by the most explicit form that the plan uses. */
function stepBlocks(document: Document, places: PlacedBlock[]): Set<Block> {
  const starts = new Set(itemsOf(document).map(({ start }) => start));
  const boxes = places.filter(({ block }) => starts.has(block.outerStart) && boxOf(block));
  const holdingBoxes = new Set(boxes.flatMap(({ under }) => under.map(({ block }) => block)));
  const headings = places.filter(({ block }) => block.kind === "heading" && !holdingBoxes.has(block));
  const headed = (test: (title: string, place: PlacedBlock) => boolean): PlacedBlock[] =>
    headings.filter((place) => test(plainText(place.block.source), place));
  const named = headed(
    (title, place) => Boolean(boxOf(place.block)) || (NAMED_STEP.test(title) && !isUnder(place, ASIDE)),
  );
  const blocksAt = (...lists: PlacedBlock[][]): Set<Block> => new Set(lists.flat().map(({ block }) => block));
  const withSubsteps = (steps: PlacedBlock[]): PlacedBlock[] => {
    const parents = blocksAt(steps);
    const isInside = ({ under }: PlacedBlock): boolean => under.some(({ block }) => parents.has(block));
    const isSubstep = (block: Block): boolean => isBoldLine(block) && NAMED_STEP.test(block.source);
    return [...steps, ...places.filter((place) => isInside(place) && isSubstep(place.block))];
  };
  // Boxes that only check the work leave its steps to be found, unless they are Backlog.md's numbered criteria.
  if (boxes.some((place) => !isUnder(place, CHECKING) || /^\[.\] #\d/.test(place.block.source)))
    return blocksAt(boxes, withSubsteps(named));

  const isNumbered = ({ block }: PlacedBlock): boolean => /\d/.test(document.text[block.outerStart] ?? "");
  const listed = places.filter(
    (place) => place.block.kind === "bullet" && (place.block.depth === 0 || isNumbered(place)),
  );
  const isAbout = (title: string): boolean => ASIDE.test(title) || CHECKING.test(title);
  const numberedHeadings = headed(
    (title, place) => NUMBERED.test(title) && (isWork(place) || (isFree(place) && !isAbout(title))),
  );
  const lastResorts = boxes.length > 0 ? [] : listed;
  const work = [
    withSubsteps([...named, ...numberedHeadings]),
    headed((title, place) => isWork(place) && !ASIDE.test(title)),
    listed.filter(isWork),
    places.filter(
      ({ block }) => isBoldLine(block) && (NAMED_STEP.test(block.source) || NUMBERED.test(block.source.slice(2))),
    ),
    places.filter(
      (place, index) =>
        isWork(place) && place.block.kind === "paragraph" && places[index - 1]?.block.kind === "heading",
    ),
    lastResorts.filter((place) => isFree(place) && isNumbered(place)),
    lastResorts.filter((place) => place.under.length === 0),
  ].find(({ length }) => length > 0);
  const chosen = blocksAt(work ?? []);
  const isLoose = ({ under }: PlacedBlock): boolean => !under.some(({ block }) => chosen.has(block));
  const checks = boxes.length > 0 ? boxes : listed.filter((place) => isUnder(place, CHECKING) && isLoose(place));
  const checking = checks.length > 0 ? checks : headed((title, place) => CHECKING.test(title) && isLoose(place));
  return blocksAt(work ?? [], checking);
}

/** A heading may have a box too. "[P]" is a tag. */
function boxOf(block: Block): ReturnType<typeof markerOf> {
  const box = markerOf({ kind: block.kind === "heading" ? "bullet" : block.kind, source: block.source });
  return box?.marker === "other" && /^\**\[[a-z]\]/i.test(block.source) ? undefined : box;
}

export function stepsOf(document: Document): Step[] {
  const places = placesOf(document);
  const chosen = stepBlocks(document, places);
  const steps: Step[] = [];
  // Headings nest by level, a bold line lies below any heading, and lists lie below that.
  const rankOf = ({ kind, level, depth }: Block): number =>
    kind === "heading" ? level : kind === "bullet" ? 8 + depth : 7;
  let open: { step: Step; rank: number }[] = [];
  for (const { block, under } of places) {
    // Below a box, a paragraph at the margin still explains it.
    if (chosen.has(block) || block.kind === "heading" || block.kind === "bullet")
      open = open.filter(({ rank }) => rank < rankOf(block));
    if (!chosen.has(block)) {
      open.at(-1)?.step.body.push(block);
      continue;
    }
    const box = boxOf(block);
    const [line = "", ...rest] = block.kind === "paragraph" ? block.source.split(/[\r\n]+/) : [block.source];
    const step: Step = {
      source: line.slice(box?.length),
      box: box?.marker === "other" ? "pending" : box?.marker,
      heading: under.at(-1)?.title ?? "",
      body: rest.length > 0 ? [{ ...block, source: rest.join("\n") }] : [],
      children: [],
    };
    (open.at(-1)?.step.children ?? steps).push(step);
    open.push({ step, rank: rankOf(block) });
  }
  return steps;
}

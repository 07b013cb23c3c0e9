import { basename, dirname, join } from "node:path";
import { oneLine } from "../../system/text.ts";
import { blocksOf } from "../markdown/blocks.ts";
import { Document } from "../markdown/document.ts";
import { partsOf } from "../state/extras.ts";
import { markerOf } from "../state/items.ts";
import { peek } from "../state/ownership.ts";
import { findSections, isPlaceholder } from "../state/sections.ts";
import { plainText } from "./plan-text.ts";

const KIND_OF_FILE =
  "(?:implementation |task |execution )?(?:plan|tasks?(?: list)?|to-?do(?: list)?|checklist|change|proposal)|[实實][施现現](?:任[务務]|计划)|任[务務](?:计划|清单)?|计划";
const AROUND_TITLE = new RegExp(
  `^(?:${KIND_OF_FILE})(?:\\s*[:：]\\s*| [-–—] | for |$)|(?: [-–—])? implementation (?:plan|tasks)$`,
  "gi",
);
const SUMMARY = /^(?:overview|summary|description|why|context|introduction|概述|背景)$/i;

/** What the plan says it is for. A tasks.md may leave that to the proposal beside it, or to its folder's name. */
export function goalOf(document: Document, frontMatter: string): string | undefined {
  const own = statedGoal(document) ?? titleIn(frontMatter) ?? titleOrSummary(document);
  if (own || basename(document.path).toLowerCase() !== "tasks.md") return own;
  const folder = dirname(document.path);
  const beside = ["proposal.md", "spec.md", "requirements.md"].map((name) => peek(join(folder, name))).find(Boolean);
  const name = basename(folder);
  const named = name.includes("-") ? name.replace(/^[\d-]+/, "").replaceAll("-", " ") : "";
  const proposal = new Document(folder, beside?.replace(/^# Requirements Document/, "") ?? "");
  return titleOrSummary(proposal) ?? (named || undefined);
}

/** One that lies in a phase is that phase's. */
function statedGoal(document: Document): string | undefined {
  const firstPhase = blocksOf(document).find(
    (block) =>
      markerOf(block) || (block.kind === "heading" && block.level > 1 && /^(?:phase|task|step) \d/i.test(block.source)),
  );
  const section = findSections(document, "goal").find(
    ({ title }) => title.start < (firstPhase?.start ?? Number.POSITIVE_INFINITY),
  );
  const blocks = section?.blocks ?? [];
  const end = blocks.findIndex((block) => block.kind === "heading" || markerOf(block));
  return filled(
    blocks
      .slice(0, end === -1 ? undefined : end)
      .map(({ source }) => plainText(source))
      .join(" "),
  );
}

function titleIn(frontMatter: string): string | undefined {
  const value = /^title:[ \t]*(?:[>|][-+]?)?(.*(?:[\r\n]+[ \t]+.*)*)/m.exec(frontMatter)?.[1] ?? "";
  return filled(
    oneLine(value)
      .replace(/^'(.*)'$|^"(.*)"$/, "$1$2")
      .replaceAll("''", "'"),
  );
}

function titleOrSummary(document: Document): string | undefined {
  const parts = partsOf(document);
  const [first, ...others] = parts.map(({ title }) => title);
  const isTitle =
    first && !SUMMARY.test(first.source) && (first.level === 1 || others.every(({ level }) => level > first.level));
  const summary = parts.find(({ title }) => SUMMARY.test(plainText(title.source)))?.blocks[0];
  return (
    (isTitle ? filled(plainText(first.source).replace(AROUND_TITLE, "")) : undefined) ??
    (summary?.kind === "paragraph" ? oneLine(plainText(summary.source), 400) : undefined)
  );
}

function filled(text: string): string | undefined {
  return isPlaceholder(text) ? undefined : text;
}

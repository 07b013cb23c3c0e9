// Tells a state file from a document that only shares its name. Hooks call this, so it goes by lines and not by remark.
import { unlessFailing } from "../../system/errors.ts";
import { readTextFile } from "../../system/text-file.ts";
import { readHeader } from "./header.ts";
import { recogniseLabel, recogniseSection, type SectionKind } from "./section-names.ts";

/** Undefined if it cannot be read. Loading the task says why, if it turns out to be one of its files. */
export function peek(path: string | undefined): string | undefined {
  return path === undefined ? undefined : unlessFailing(() => readTextFile(path).text);
}

export function peekHeader(path: string): Record<string, string> {
  return readHeader(peek(path) ?? "")?.values ?? {};
}

function titleOf(text: string): string | undefined {
  return /^# +(.*\S)/m.exec(text)?.[1];
}

function hasSection(text: string, ...kinds: SectionKind[]): boolean {
  return text.split(/[\r\n]+/).some((line) => {
    const name = line.startsWith("#") ? recogniseSection(line) : recogniseLabel(line);
    return name !== undefined && kinds.includes(name.kind);
  });
}

/** A faulty state file must be reported, so only a document with another title and nothing of a task in it is not one. */
export function isTaskState(text: string): boolean {
  const title = titleOf(text);
  return (
    readHeader(text) !== undefined ||
    title === undefined ||
    /^\W*task[ _-]?state(?:\.md)?\s*(?:$|[^\w\s])|任务状态/i.test(title) ||
    /\[[ x~?]\]/i.test(text) ||
    hasSection(text, "goal", "nextStep", "progress", "blockers", "phase")
  );
}

/** Written by us, or in the original kit's form: enough to stand for a task even with no TASK_STATE.md. */
export function isKitFile(text: string): boolean {
  return (
    readHeader(text) !== undefined ||
    /^#+ \W*(?:Immediate Next Step\b|Resume In \\?<|Handoff From \/ To)|\bTASK\\?_STATE\.md/im.test(text) ||
    /^#+ E-\d+\b[^#]{0,500}^\W*(?:Action|Attested by)\b/m.test(text)
  );
}

/** Whether a HANDOFF.md near a task's TASK_STATE.md is that task's. */
export function isHandoffOf(stateText: string, text: string): boolean {
  const title = titleOf(text);
  return (
    isKitFile(text) ||
    title === undefined ||
    /hand[ _-]?off|交接|引き?継ぎ|인수인계|передача|übergabe/i.test(title) ||
    hasSection(text, "doNot", "deadEnds") ||
    (hasSection(text, "nextStep") && !hasSection(stateText, "nextStep"))
  );
}

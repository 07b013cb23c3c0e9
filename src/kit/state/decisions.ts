import { oncePer } from "../../system/once-per.ts";
import type { Span } from "../../system/secrets/spans.ts";
import { blocksOf } from "../markdown/blocks.ts";
import { Document } from "../markdown/document.ts";
import { readLeadingCode, readText } from "../markdown/inline.ts";
import { DECISION_ID, idKey } from "./ids.ts";
import { indexLog, type LogEntry, type LogIndex, oldestFirst } from "./log-entries.ts";
import { fieldSource, fieldText, readFields } from "./log-fields.ts";
import { notesIn } from "./notes.ts";
import { findSections } from "./sections.ts";

export interface Decision extends Span {
  /** Hand-written decisions need none. */
  id: string | undefined;
  text: string;
  why: string | undefined;
  supersedes: string[];
  /** False once another decision supersedes it. */
  isLive: boolean;
  /** The item that it drops: its claim, and after semicolons its notes. */
  dropped?: string | undefined;
  /** The claim whose check it replaces. */
  swapped?: string | undefined;
  /** The command of the check that it gives up. */
  setAside?: string | undefined;
}

// People type these words too, so they are the stored form, and this file alone reads them back.
export const droppedText = (item: string): string => `Dropped: ${item}`;
export const swappedText = (claim: string, command: string | undefined, agreed: string): string =>
  `Check "${claim}" ${command === undefined ? "without a command" : `with \`${command}\``} instead of \`${agreed}\``;

const COLUMNS = ["decision", "rationale", "alternatives considered", "date", "supersedes"];

export const decisionIndexOf = oncePer((document: Document): LogIndex => indexLog(document, DECISION_ID));

/** Oldest first. */
export const decisionsOf = oncePer((document: Document): Decision[] => {
  const { entries, sections } = decisionIndexOf(document);
  const headed = unnumberedEntries(document, { entries, sections });
  const decisions = [...headed, ...oldestFirst(entries)].map((entry) => toDecision(document, entry));
  if (headed.length === 0) decisions.unshift(...listedDecisions(document, entries));
  const superseded = new Set(decisions.flatMap(({ supersedes }) => supersedes.map(idKey)));
  for (const decision of decisions) if (decision.id && superseded.has(idKey(decision.id))) decision.isLive = false;
  return decisions;
});

/** Headings with text below them and no id. The file's title is not one. */
function unnumberedEntries({ text }: Document, { entries, sections }: LogIndex): LogEntry[] {
  const title = sections
    .slice(0, 1)
    .find(({ heading }) => heading.level === 1 || /decisions?\b|决策/i.test(heading.source));
  return sections
    .filter((section) => section.kind === undefined && section !== title)
    .map(({ heading, start, end }): LogEntry => {
      const stop = Math.min(end, entries.find((entry) => entry.start > start)?.start ?? end);
      const place = { idStart: start, start, bodyStart: heading.end, end: stop };
      return { id: "", key: "", form: "heading", title: heading.source, ...place };
    })
    .filter(({ bodyStart, end }) => text.slice(bodyStart, end).trim() !== "");
}

function toDecision(document: Document, entry: LogEntry): Decision {
  const fields = readFields(document, entry, COLUMNS);
  const body = (): string => readText(document.text.slice(entry.bodyStart, entry.end));
  const title = readText(entry.title);
  const why = fieldText(fields, "rationale");
  const isRetired = /^(?:superseded|rejected|deprecated|reverted|已废弃)/i.test(fieldText(fields, "status") ?? "");
  const text = fieldText(fields, "decision") ?? (title || body());
  return {
    id: entry.id || undefined,
    text,
    dropped: droppedIn(text),
    swapped: /^Check "(.*?)" with(?: `|out a command)/s.exec(text)?.[1],
    setAside: readLeadingCode(fieldSource(fields, "check set aside") ?? "")?.code,
    why: why ?? (title && fields.length === 0 ? body() || undefined : undefined),
    supersedes: fieldText(fields, "supersedes")?.match(new RegExp(`\\b${DECISION_ID}`, "gi")) ?? [],
    isLive: !isRetired,
    start: entry.start,
    end: entry.end,
  };
}

function droppedIn(text: string): string | undefined {
  return /^Dropped: (.*)/s.exec(text)?.[1];
}

/** A plain list or table of decisions, above any numbered ones. */
function listedDecisions(document: Document, numbered: readonly LogEntry[]): Decision[] {
  const text = document.text.slice(0, numbered[0]?.start);
  if (!/^(?:[-+*|]|\d+[.)]) /m.test(text)) return [];
  const preamble = new Document(document.path, text);
  const frame = [...findSections(preamble, "legend"), ...findSections(preamble, "lastUpdated")];
  const inFrame = new Set(frame.flatMap(({ title, blocks }) => [title, ...blocks].map(({ outerStart }) => outerStart)));
  const listed = blocksOf(preamble).filter(
    ({ kind, depth, source, outerStart }) =>
      (kind === "bullet" || depth > 0 || source[0] === "|") && !inFrame.has(outerStart),
  );
  // A summary above the entries only repeats them.
  const summary = new RegExp(`^\\W*${DECISION_ID}`);
  return notesIn(listed)
    .filter((note) => !summary.test(note.text))
    .map((note) => ({
      ...note,
      id: undefined,
      why: undefined,
      supersedes: [],
      isLive: true,
      dropped: droppedIn(note.text),
    }));
}

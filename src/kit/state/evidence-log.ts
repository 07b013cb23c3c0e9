import { oncePer } from "../../system/once-per.ts";
import { lastIndexAtOrBefore, type Span, spanAt } from "../../system/secrets/spans.ts";
import { runKey } from "../../system/shell-words.ts";
import type { Document } from "../markdown/document.ts";
import { wordingKey } from "../markdown/inline.ts";
import { findBesidePasses } from "../markdown/outline.ts";
import { findDate } from "./dates.ts";
import { type EvidenceRecord, readRecord } from "./evidence-entry.ts";
import { readHeader } from "./header.ts";
import { EVIDENCE_ID, idKey } from "./ids.ts";
import { indexLog, type LogEntry, type LogSection, oldestFirst } from "./log-entries.ts";
import { isSealBroken } from "./seal.ts";

/** An entry together with what it says. */
export type Evidence = LogEntry & EvidenceRecord;

/** How many of the newest entries are read whether or not an item relies on them. */
export const RECENT_ENTRIES = 50;

/** Past this size, a check takes the shortcuts that keep it quick. */
const LONG_LOG_BYTES = 1_000_000;

/** EVIDENCE_LOG.md. "Later" always means a higher id: clocks differ between machines, and hand-typed times tie. */
export class EvidenceLog {
  readonly document: Document;
  /** Oldest first. */
  readonly entries: readonly LogEntry[];
  readonly sections: LogSection[];
  private readonly inFileOrder: readonly LogEntry[];
  private readonly newestByClaim = new Map<string, Evidence>();
  /** Reads backwards only as far as the claims that were asked for, and never twice. */
  private readonly unindexed = this.backwards();
  private failedClaims: Set<string> | undefined;
  private failed: Evidence[] | undefined;
  private sealing: { hasHeader: boolean; firstCaptured: LogEntry | undefined } | undefined;

  constructor(document: Document) {
    const { entries, sections } = indexLog(document, EVIDENCE_ID);
    this.document = document;
    this.sections = sections;
    this.inFileOrder = splitMergedEntries(document, entries);
    this.entries = oldestFirst(this.inFileOrder);
  }

  readonly read = oncePer((entry: LogEntry): Evidence => ({ ...entry, ...readRecord(this.document, entry) }));

  readonly isEdited = oncePer((evidence: Evidence): boolean => isSealBroken(evidence, this.document.path));

  /** More than one if the id is duplicated. */
  withId(id: string): Evidence[] {
    const key = idKey(id);
    const found: Evidence[] = [];
    let index = lastIndexAtOrBefore(this.entries, key, (entry) => entry.key);
    for (; this.entries[index]?.key === key; index--) found.unshift(this.read(this.entries[index] as LogEntry));
    return found;
  }

  /** By their own times where all have one, since that is what a reader means by newest. */
  newest(count: number): Evidence[] {
    const recent = this.entries.slice(-Math.max(count, RECENT_ENTRIES)).map((entry) => this.read(entry));
    const dated = recent.reverse().map((evidence) => ({ evidence, moment: findDate(evidence.time ?? "") }));
    if (dated.every(({ moment }) => moment !== undefined)) dated.sort((a, b) => (b.moment ?? 0) - (a.moment ?? 0));
    return dated.slice(0, count).map(({ evidence }) => evidence);
  }

  private *backwards(): Generator<Evidence> {
    for (let index = this.entries.length - 1; index >= 0; index--) yield this.read(this.entries[index] as LogEntry);
  }

  /** The intact passes of the same command as `run`, newest first, back to `until`. */
  *passesLike(run: Parameters<typeof runKey>[0], until?: LogEntry): Generator<Evidence> {
    for (const other of this.runsLike(run, until)) if (other.outcome === "passed") yield other;
  }

  /** Like `passesLike`, with the failures too. */
  *runsLike(run: Parameters<typeof runKey>[0], until?: LogEntry): Generator<Evidence> {
    const key = runKey(run);
    // Any spelling of the command holds its longest word, which spares reading most other entries.
    const word = (run.command?.match(/[a-z\d]+/gi) ?? []).reduce((a, b) => (b.length > a.length ? b : a), "");
    for (let index = this.entries.length - 1; index >= 0; index--) {
      const entry = this.entries[index] as LogEntry;
      if (until && entry.key < until.key) return;
      const other = this.textOf(entry).includes(word) ? this.read(entry) : undefined;
      if (other?.kind === "captured" && runKey(other) === key && !this.isEdited(other)) yield other;
    }
  }

  /** The newest entry made for this claim, if that one failed. */
  latestFailure(claim: string): Evidence | undefined {
    this.failedClaims ??= new Set(this.failures().flatMap(({ claims }) => claims.map(wordingKey)));
    const latest = this.failedClaims.has(wordingKey(claim)) ? this.latestFor(claim) : undefined;
    return latest?.outcome === "failed" ? latest : undefined;
  }

  latestFor(claim: string): Evidence | undefined {
    const wanted = wordingKey(claim);
    while (!this.newestByClaim.has(wanted)) {
      const next = this.unindexed.next();
      if (next.done) break;
      for (const key of next.value.claims.map(wordingKey)) {
        if (!this.newestByClaim.has(key)) this.newestByClaim.set(key, next.value);
      }
    }
    return this.newestByClaim.get(wanted);
  }

  /** Whether `verify` was already the way to write entries when this one was typed. */
  expectsSeal(entry: LogEntry): boolean {
    this.sealing ??= {
      hasHeader: readHeader(this.document.text) !== undefined,
      firstCaptured: this.entries.find(
        (other) => this.textOf(other).includes("Seal") && this.read(other).kind === "captured",
      ),
    };
    const { hasHeader, firstCaptured } = this.sealing;
    if (hasHeader) return true;
    const isNewestFirst = (this.entries[0]?.start ?? 0) > (this.entries.at(-1)?.start ?? 0);
    return (
      firstCaptured !== undefined &&
      (firstCaptured.key < entry.key || (!isNewestFirst && firstCaptured.start < entry.start))
    );
  }

  /** The whole file; or if it is long, all but the sealed entries that are neither recent nor among `cited`. */
  withoutOldRuns(cited: LogEntry[]): Span[] {
    const { text } = this.document;
    const kept = new Set([...cited, ...this.entries.slice(-RECENT_ENTRIES)].map(({ start }) => start));
    const spans: Span[] = [];
    const seal = /(?<=Seal: v\d+:[\da-f]{16}\s{0,7})/y;
    let from = 0;
    for (const { start, end } of text.length > LONG_LOG_BYTES ? this.inFileOrder : []) {
      seal.lastIndex = end;
      if (kept.has(start) || !seal.test(text)) continue;
      if (start > from) spans.push({ start: from, end: start });
      from = end;
    }
    return [...spans, { start: from, end: text.length }];
  }

  private textOf({ start, end }: LogEntry): string {
    return this.document.text.slice(start, end);
  }

  /** Newest first. A plain pass needs no reading, nor an older failure of the same command, items and exit code. */
  failures(): Evidence[] {
    if (this.failed) return this.failed;
    const newest = new Map<unknown, LogEntry>();
    for (const { start } of findBesidePasses(this.document, /Status:\s+(?!Verified|\s)/g)) {
      const entry = spanAt(this.inFileOrder, start);
      if (!entry) continue;
      const text = this.textOf(entry);
      const items = /^[-*+] Item:[\s\S]*?^[-*+] (?:Covers|Output|Fingerprint)/m.exec(text)?.[0];
      const key = items ? items + text.match(/^[-*+] (?:Action|Folder|Exit code):.*/gm) : entry;
      if ((newest.get(key)?.key ?? "") <= entry.key) newest.set(key, entry);
    }
    const entries = oldestFirst([...newest.values()]).map((entry) => this.read(entry));
    this.failed = entries.filter(({ outcome }) => outcome === "failed").reverse();
    return this.failed;
  }
}

export const evidenceLogOf = oncePer((document: Document) => new EvidenceLog(document));

/** One run may serve thousands of items, and each of them asks. */
const keysOf = oncePer((claims: string[]) => new Set(claims.map(wordingKey)));

export function isFor({ claims }: EvidenceRecord, claim: string): boolean {
  return keysOf(claims).has(wordingKey(claim));
}

/** When two branches each add E-002, git keeps the heading once, so "keep both" leaves two entries under it. */
function splitMergedEntries(document: Document, entries: readonly LogEntry[]): readonly LogEntry[] {
  const seams = findBesidePasses(document, /Seal: v\d+:[\da-f]{16}\s*[\r\n](?=[-*+] +Time: )/g);
  if (seams.length === 0) return entries;
  const headless = seams.flatMap(({ start: seal, end: start }): LogEntry[] => {
    const entry = spanAt(entries, seal);
    return entry ? [{ ...entry, form: "headless", start, idStart: start, bodyStart: start }] : [];
  });
  const all = [...entries, ...headless].sort((a, b) => a.start - b.start);
  const endOf = ({ end }: Span, next: LogEntry | undefined) => (next?.form === "headless" ? next.start : end);
  return all.map((entry, index) => ({ ...entry, end: endOf(entry, all[index + 1]) }));
}

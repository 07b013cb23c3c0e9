// What `verify` concluded about a run, as its entry stores it: the words for people, and in comments the keys for later runs.

import type { Code } from "../../proof/tree/working-tree.ts";
import {
  CAUSES,
  LINE_KEY_LENGTH,
  type Lines,
  type Objection,
  type Sides,
  type StrongTest,
  type UntestedLine,
  type Verdict,
} from "../../proof/verdict.ts";
import { shortKey } from "../../system/digest.ts";
import { listSome } from "../../system/text.ts";
import { escapeCode, escapeText } from "../markdown/escape.ts";
import { readLeadingCode, readText } from "../markdown/inline.ts";
import { type Field, fieldSource } from "./log-fields.ts";

export interface Proof {
  verdict: "proven" | (typeof CAUSES)[number];
  /** For any verdict but `proven`. */
  why?: string | undefined;
  /** The item's test, and then others that prove the change and are no item's. */
  flips: string[];
  /** One for each of those. An entry from before breaks may have more keys than names. */
  flipKeys: string[];
  /** Whether `--test` chose it. */
  isNamed?: boolean | undefined;
}

/** What a later run needs to know of this one. Lists have commas between. */
export interface StoredSides extends Sides {
  /** `KEY.VERSION` of each test that proves the change, or "-". Undefined in an entry from before breaks. */
  strong?: string | undefined;
  /** The keys of the edits whose old form passed. */
  cleared?: string | undefined;
  /** How many changed lines do something, and the keys of those that a test holds, run together. */
  lines?: string | undefined;
  held?: string | undefined;
  /** `suiteOf` the code that it ran on. */
  suite?: string | undefined;
  /** From before breaks: the `tests` of the red runs whose tests were edited. */
  reds?: string | undefined;
}

export interface Judgement {
  /** Undefined outside git. */
  sides: StoredSides | undefined;
  failedTests: string[];
  /** One for each of the entry's items, or one for all. None for a failure. */
  proofs: Proof[];
  objections: Objection[];
  untested?: UntestedLine[] | undefined;
}

export const MOST_NAMES = 10;
const MOST_UNTESTED = 40;
export const JUDGED_FIELDS = new Set(["failed tests", "proof", "warning", "untested"]);

export function storedSides({ strong, cleared, lines }: Verdict, sides: Sides): StoredSides {
  const keys = strong.map(({ key, version }) => `${key}.${version}`).join(",") || "-";
  return {
    ...sides,
    strong: keys,
    cleared: cleared.join(","),
    lines: lines && String(lines.total),
    held: lines?.held.join(""),
  };
}

/** A digest of the files that may bear on tests, which every check can afford. While it holds, they need no new reading. */
export function suiteOf(code: Pick<Code, "digestOf">): string {
  return code
    .digestOf((path) => /test|spec|golden|fixture|snap|expected|approved|config|\.rs$/i.test(path))
    .slice(0, 8);
}

export function strongIn(sides: StoredSides | undefined): Pick<StrongTest, "key" | "version">[] {
  return Array.from(sides?.strong?.matchAll(/(\w+)\.(\w+)/g) ?? [], ([, key = "", version = ""]) => ({ key, version }));
}

/** Each pass takes over what the one before knew of the lines, so the newest that knows any speaks for all. */
export function linesIn(passes: { key: string; judgement: Judgement | undefined }[]): Lines | undefined {
  const [newest] = passes.filter(({ judgement }) => judgement?.sides?.lines).sort((a, b) => b.key.localeCompare(a.key));
  const { sides, untested = [] } = newest?.judgement ?? {};
  return (
    sides && {
      total: Number(sides.lines),
      held: sides.held?.match(new RegExp(`.{${LINE_KEY_LENGTH}}`, "g")) ?? [],
      untested,
    }
  );
}

export function judgementFields({
  failedTests,
  proofs,
  objections,
  untested = [],
}: Judgement): [string, string | undefined][] {
  const lines = proofs.map(writeProof);
  return [
    ["Failed tests", writeNames(failedTests, failedTests.length)],
    ...(new Set(lines).size === 1 ? lines.slice(0, 1) : lines).map((line): [string, string] => ["Proof", line]),
    ["Untested", writeUntested(untested)],
    ...objections.map(({ rule, text, against, subjects }): [string, string] => [
      "Warning",
      `${escapeText(text)}${writeKeys({ rule, against, about: subjects.join(",") })}`,
    ]),
  ];
}

function writeUntested(untested: UntestedLine[]): string | undefined {
  const kept = untested.slice(0, MOST_UNTESTED);
  const lines = kept.map(({ file, line, change }) => escapeCode(`${file}:${line}: ${change}`));
  return (
    kept[0] &&
    listSome(lines, MOST_UNTESTED, untested.length) + writeKeys({ lines: kept.map(({ key }) => key).join(",") })
  );
}

function readUntested(source: string): UntestedLine[] {
  const keys = readKeys(source).lines?.split(",") ?? [];
  return readNames(source).map((text, index) => {
    const [, file = "", line, change = ""] = /^(.*?):(\d+):\s(.*)$/s.exec(text) ?? [];
    return { file, line: Number(line), change, isReplacement: change.includes(" → "), key: keys[index] ?? "" };
  });
}

function writeProof({ verdict, why = "", flips, flipKeys, isNamed }: Proof): string {
  const names = writeNames(flips, flipKeys.length);
  const text = verdict === "proven" ? `fails without the change${names && `: ${names}`}` : `none, ${escapeText(why)}`;
  return text + writeKeys({ verdict, flips: flipKeys.join(","), named: isNamed ? "yes" : undefined });
}

function writeNames(names: string[], count: number): string {
  return listSome(names.slice(0, MOST_NAMES).map(escapeCode), MOST_NAMES, count);
}

function writeKeys(values: Record<string, string | undefined>): string {
  const pairs = Object.entries(values).flatMap(([name, value]) => (value ? [`${name}=${value}`] : []));
  return ` <!-- ${pairs.join(" ")} -->`;
}

/**
 * Ends the Fingerprint field. The seal's own list of fields is part of format 1, so the judgement is sealed through this
 * hash: release 0.1.0 still reads the entry, and taking a warning out still shows.
 */
export function judgementMark(fields: readonly Field[], sides: StoredSides | undefined): string {
  return writeKeys({ judged: hashOf(fields), ...sides });
}

export function isJudgementEdited(fields: readonly Field[]): boolean {
  const { judged } = readKeys(fieldSource(fields, "fingerprint") ?? "");
  return judged !== undefined && judged !== hashOf(fields);
}

function hashOf(fields: readonly Field[]): string {
  const own = fields.filter(({ name }) => JUDGED_FIELDS.has(name));
  return shortKey(
    ...own.map(({ name, source }) =>
      `${name}${readText(source)}${JSON.stringify(readKeys(source))}`.replace(/[\s`]+/g, ""),
    ),
  );
}

/** Undefined for an entry that release 0.1.0 wrote, or that `verify` did not. */
export function readJudgement(fields: readonly Field[]): Judgement | undefined {
  const { judged, source, tests, strong, cleared, lines, held, suite, reds } = readKeys(
    fieldSource(fields, "fingerprint") ?? "",
  );
  if (judged === undefined) return undefined;
  const all = (wanted: string): string[] => fields.filter(({ name }) => name === wanted).map((field) => field.source);
  return {
    sides: source && tests ? { source, tests, strong, cleared, lines, held, suite, reds } : undefined,
    failedTests: all("failed tests").flatMap(readNames),
    // Of the many entries that a check reads, only the newest is asked for these.
    get untested() {
      return all("untested").flatMap(readUntested);
    },
    proofs: all("proof").map(readProof),
    objections: all("warning").map((written) => {
      const { rule = "", against, about } = readKeys(written);
      return { rule, text: readText(written), against, subjects: about?.split(",") ?? [] };
    }),
  };
}

function readProof(source: string): Proof {
  const keys = readKeys(source);
  const verdict = ["proven" as const, ...CAUSES].find((known) => known === keys.verdict) ?? "unknown";
  return verdict === "proven"
    ? {
        verdict,
        flips: readNames(source.replace(/^[^:]*:\s*/, "")),
        flipKeys: keys.flips?.split(",") ?? [],
        isNamed: keys.named === "yes" || undefined,
      }
    : { verdict, why: readText(source).replace(/^none,\s+/, ""), flips: [], flipKeys: [] };
}

function readNames(source: string): string[] {
  const first = readLeadingCode(source);
  return first ? [first.code, ...readNames(source.slice(first.length).replace(/^,\s+/, ""))] : [];
}

/** From the comment that ends a field. */
function readKeys(source: string): Record<string, string | undefined> {
  const comment = source.slice(Math.max(0, source.lastIndexOf("<!--")));
  const pairs = comment.startsWith("<!--") ? [...comment.matchAll(/\s(\w+)=(\S+)/g)] : [];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, value]));
}

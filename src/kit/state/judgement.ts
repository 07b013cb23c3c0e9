// What `verify` concluded about a run, as its entry stores it: the words for people, and in comments the keys for later runs.
import { createHash } from "node:crypto";
import { escapeCode, escapeText } from "../markdown/escape.ts";
import { readLeadingCode, readText } from "../markdown/inline.ts";
import { type Field, fieldSource } from "./log-fields.ts";

/**
 * `unchanged`: the task changed no source. `anyway`: the check passes without the change. `shared`: each test that flips
 * is another item's. `doubted`: it flips, but the check itself was altered. `unknown`: the extra runs could not tell.
 * `untried`: they were not made. `unrecognised`: nor were they asked for, and no known runner spoke.
 */
const VERDICTS = ["proven", "unchanged", "anyway", "shared", "doubted", "unknown", "untried", "unrecognised"] as const;

export interface Proof {
  verdict: (typeof VERDICTS)[number];
  /** For any verdict but `proven`. */
  why?: string | undefined;
  /** The first few tests that flip. */
  flips: string[];
  /** One for every test that flips. */
  flipKeys: string[];
}

/** Something about a pass that takes a reason. */
export interface Objection {
  rule: string;
  text: string;
  /** The earlier tests that it holds against today's: `base`, or their digest. */
  against?: string | undefined;
  /** Keys for what it objects to. A reason that was given for all of them holds for later runs too. */
  subjects: string[];
}

/** Digests of the task's change. */
export interface Sides {
  source: string;
  tests: string;
  /** Of the base's tests that it altered, once those were run. */
  edits?: string | undefined;
  /** The `tests` of red runs whose tests were edited and are not known to pass as they were, with commas between. */
  reds?: string | undefined;
}

export interface Judgement {
  /** Undefined outside git. */
  sides: Sides | undefined;
  failedTests: string[];
  /** One for each of the entry's items, or one for all. None for a failure. */
  proofs: Proof[];
  objections: Objection[];
}

export const MOST_NAMES = 10;
const FIELDS = new Set(["failed tests", "proof", "warning"]);

export function shortKey(...parts: (string | Buffer)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256"))
    .digest("hex")
    .slice(0, 8);
}

export function judgementFields({ failedTests, proofs, objections }: Judgement): [string, string | undefined][] {
  const lines = proofs.map(writeProof);
  return [
    ["Failed tests", writeNames(failedTests, failedTests.length)],
    ...(new Set(lines).size === 1 ? lines.slice(0, 1) : lines).map((line): [string, string] => ["Proof", line]),
    ...objections.map(({ rule, text, against, subjects }): [string, string] => [
      "Warning",
      `${escapeText(text)}${writeKeys({ rule, against, about: subjects.join(",") })}`,
    ]),
  ];
}

function writeProof({ verdict, why = "", flips, flipKeys }: Proof): string {
  const names = writeNames(flips, flipKeys.length);
  const text = verdict === "proven" ? `fails without the change${names && `: ${names}`}` : `none, ${escapeText(why)}`;
  return text + writeKeys({ verdict, flips: flipKeys.join(",") });
}

function writeNames(names: string[], count: number): string {
  const shown = names.slice(0, MOST_NAMES);
  return (
    shown.map(escapeCode).join(", ") + (shown[0] && count > shown.length ? ` and ${count - shown.length} more` : "")
  );
}

function writeKeys(values: Record<string, string | undefined>): string {
  const pairs = Object.entries(values).flatMap(([name, value]) => (value ? [`${name}=${value}`] : []));
  return ` <!-- ${pairs.join(" ")} -->`;
}

/**
 * Ends the Fingerprint field. The seal's own list of fields is part of format 1, so the judgement is sealed through this
 * hash: release 0.1.0 still reads the entry, and taking a warning out still shows.
 */
export function judgementMark(fields: readonly Field[], sides: Sides | undefined): string {
  return writeKeys({ judged: hashOf(fields), ...sides });
}

export function isJudgementEdited(fields: readonly Field[]): boolean {
  const { judged } = readKeys(fieldSource(fields, "fingerprint") ?? "");
  return judged !== undefined && judged !== hashOf(fields);
}

function hashOf(fields: readonly Field[]): string {
  const own = fields.filter(({ name }) => FIELDS.has(name));
  return shortKey(
    ...own.map(({ name, source }) =>
      `${name}${readText(source)}${JSON.stringify(readKeys(source))}`.replace(/[\s`]+/g, ""),
    ),
  );
}

/** Undefined for an entry that release 0.1.0 wrote, or that `verify` did not. */
export function readJudgement(fields: readonly Field[]): Judgement | undefined {
  const { judged, source, tests, edits, reds } = readKeys(fieldSource(fields, "fingerprint") ?? "");
  if (judged === undefined) return undefined;
  const all = (wanted: string): string[] => fields.filter(({ name }) => name === wanted).map((field) => field.source);
  return {
    sides: source && tests ? { source, tests, edits, reds } : undefined,
    failedTests: all("failed tests").flatMap(readNames),
    proofs: all("proof").map(readProof),
    objections: all("warning").map((written) => {
      const { rule = "", against, about } = readKeys(written);
      return { rule, text: readText(written), against, subjects: about?.split(",") ?? [] };
    }),
  };
}

function readProof(source: string): Proof {
  const keys = readKeys(source);
  const verdict = VERDICTS.find((known) => known === keys.verdict) ?? "unknown";
  return verdict === "proven"
    ? { verdict, flips: readNames(source.replace(/^[^:]*:\s*/, "")), flipKeys: keys.flips?.split(",") ?? [] }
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

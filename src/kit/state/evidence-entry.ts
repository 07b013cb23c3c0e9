// Reads one evidence entry. `write-entry.ts` is its mirror.
import type { Document } from "../markdown/document.ts";
import { readLeadingCode, readText } from "../markdown/inline.ts";
import { type Judgement, readJudgement } from "./judgement.ts";
import type { LogEntry } from "./log-entries.ts";
import { type Field, fieldSource, fieldText, readFields } from "./log-fields.ts";

const COLUMNS = ["time", "action", "result", "status", "ref"];

/** Follows a command that was its item's VERIFY step. */
export const AGREED_MARK = "<!-- agreed -->";

export interface EvidenceRecord {
  /** That of its seal. */
  format: number;
  /** `captured` by verify; `attested` on someone's word; `typed` by hand with neither. */
  kind: "captured" | "attested" | "typed";
  outcome: "passed" | "partial" | "failed";
  time: string | undefined;
  action: string;
  result: string;
  /** The claims that it was made for, as they were worded then. */
  claims: string[];
  attestedBy: string | undefined;
  /** Only a captured entry has the following. */
  command: string | undefined;
  /** Why it failed, where that says nothing of the code: its program was missing, or someone stopped it. */
  mishap: "unstarted" | "interrupted" | undefined;
  /** Where the command ran, from the project's root. */
  folder: string;
  /** Whether the command was an item's VERIFY step, which a pass takes off the item. */
  isAgreedCheck: boolean;
  /** The `--covers` patterns. */
  globs: string[];
  fields: Field[];
  /** Undefined if no known runner spoke. */
  tests: { runner: string; passed: number; failed: number; skipped: number } | undefined;
  judgement: Judgement | undefined;
}

export function readRecord(document: Document, entry: LogEntry): EvidenceRecord {
  const fields = readFields(document, entry, COLUMNS);
  const attestedBy = fieldText(fields, "attested by") || undefined;
  const hasSeal = fieldSource(fields, "seal") !== undefined;
  // An entry that has lost its seal is still a captured one, and so shows as edited.
  const isCaptured = fieldSource(fields, "fingerprint") !== undefined || (hasSeal && !attestedBy);
  const title = entry.title.includes(" | ") ? "" : readText(entry.title);
  const [, result, counts] = (isCaptured && /^(.*); (\d+\s+passed\s.*)/s.exec(fieldText(fields, "result") ?? "")) || [];
  return {
    format: Number(/^v(\d+):/.exec(fieldText(fields, "seal") ?? "")?.[1] ?? 1),
    kind: isCaptured ? "captured" : attestedBy ? "attested" : "typed",
    outcome: outcomeOf(fields, title),
    time: fieldText(fields, "time"),
    action: fieldText(fields, "action") ?? title,
    result: result ?? fieldText(fields, "result") ?? "",
    claims: fields.filter(({ name }) => name === "item").map(({ source }) => readText(source)),
    attestedBy,
    command: isCaptured ? readLeadingCode(fieldSource(fields, "action") ?? "")?.code : undefined,
    mishap: isCaptured ? mishapIn(fieldText(fields, "result") ?? "") : undefined,
    folder: fieldText(fields, "folder") ?? ".",
    // Format 1 had a field for this, and one for the counts.
    isAgreedCheck:
      isCaptured && Boolean(fieldSource(fields, "check") ?? fieldSource(fields, "action")?.endsWith(AGREED_MARK)),
    globs: fields
      .filter(({ name }) => name === "covers pattern")
      .flatMap(({ source }) => readLeadingCode(source)?.code ?? []),
    fields,
    tests: isCaptured ? readTests(counts ?? fieldText(fields, "tests passed") ?? "") : undefined,
    judgement: readJudgement(fields),
  };
}

function mishapIn(result: string): EvidenceRecord["mishap"] {
  if (result.startsWith("interrupted")) return "interrupted";
  // Release 0.1.0 gave only the shell's code.
  return /^(?:could not run|exit 12[67]\b)/.test(result) ? "unstarted" : undefined;
}

/** "3 passed (node:test), 1 failed, 2 skipped". */
function readTests(text: string): EvidenceRecord["tests"] {
  const [, passed, runner = ""] = /^(\d+)\s*(?:passed\s*)?(?:\((.*)\))?/.exec(text) ?? [];
  const count = (word: string): number => Number(new RegExp(`(\\d+)\\s${word}`).exec(text)?.[1] ?? 0);
  return passed === undefined
    ? undefined
    : { runner, passed: Number(passed), failed: count("failed"), skipped: count("skipped") };
}

/** "Error: no such file" is a verdict. "Error handling works" and "Failures: 0" are not. */
const SAYS_FAILED =
  /^[\s*_`]*(?:❌|✗|(?:fail(?:ed|s|ing)?|timed out|interrupted|broken|(?:not|did not|didn['’]t) pass(?:ed)?)\b(?!: ?0|-)|(?:failure|error|red|time-?out)[*_`]*(?:$|[:.,(]| [(—–-])(?! ?0\b)|失败|失敗|未通过|不通过|ошибка|провал)/i;
const SAYS_PARTIAL =
  /^[^\p{L}]*(?:partial|pending|unverified|not (?:yet )?(?:run|verified|tested)|skipped|blocked|inconclusive|部分|未验证|частично)/iu;
const RESULT_FAILED =
  /\bexit(?:ed)?(?: with)?(?: code| status)?[ :=]+[1-9]|\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)\b/i;

function outcomeOf(fields: Field[], title: string): EvidenceRecord["outcome"] {
  const status = fieldText(fields, "status");
  if (/^`?-?[1-9]/.test(fieldText(fields, "exit code") ?? "")) return "failed";
  if (status === "Verified") return "passed";
  // A status is its writer's verdict, and outranks a result such as "exit 1, as it should".
  const verdict = status ?? fieldText(fields, "result") ?? title;
  if (SAYS_FAILED.test(verdict) || (status === undefined && RESULT_FAILED.test(verdict))) return "failed";
  return SAYS_PARTIAL.test(verdict) ? "partial" : "passed";
}

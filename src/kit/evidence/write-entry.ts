import { type Capture, couldNotRun, hasPassed } from "../../proof/capture.ts";
import { firstErrorLines } from "../../proof/runners/first-error.ts";
import type { TestReport } from "../../proof/runners/runner.ts";
import type { CommandResult } from "../../system/run-command.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, printable } from "../../system/text.ts";
import { escapeCode, escapeText, indentedFence } from "../markdown/escape.ts";
import { AGREED_MARK } from "../state/evidence-entry.ts";
import { type Judgement, judgementFields, judgementMark } from "../state/judgement.ts";
import { readFieldList } from "../state/log-fields.ts";
import { sealOf } from "../state/seal.ts";
import { type Fingerprint, writeFingerprint } from "./fingerprint.ts";

export interface CapturedRun {
  time: string;
  /** Already redacted, like the result's output and the claims. */
  command: string;
  folder: string;
  result: CommandResult;
  tests: TestReport | undefined;
  claims: string[];
  globs: string[];
  isAgreedCheck?: boolean;
  judgement: Judgement;
  /** Undefined outside git. */
  fingerprint: Fingerprint | undefined;
}

type FieldLine = [name: string, markdown: string | undefined];

/** With no `claims`, it is a pass that tells nothing new, and refreshes the items that cite a pass of the same command. */
export function writeCapturedEntry(id: string, run: CapturedRun): string {
  const { result, tests, fingerprint, judgement, claims } = run;
  const [isPass, isRefresh] = [hasPassed(run), claims.length === 0];
  // A runner's counts say all that the end of a pass would.
  const output = isPass && (tests || isRefresh) ? "" : endOfOutput(result, isPass, isPass || tests !== undefined);
  const judged = judgementFields(isRefresh ? { ...judgement, proofs: [] } : judgement);
  const mark = judgementMark(readFieldList(writeFields(judged)), judgement.sides);
  return writeEntry(id, [
    ["Time", run.time],
    ["Action", escapeCode(run.command) + (run.isAgreedCheck && !isRefresh ? ` ${AGREED_MARK}` : "")],
    ["Folder", run.folder === "." ? undefined : escapeText(run.folder)],
    ["Result", `${isRefresh ? "passed again, " : ""}${describeRun(run)}${tests ? `; ${describeTests(tests)}` : ""}`],
    ["Status", isPass ? "Verified" : couldNotRun(result) ? "Could not run" : "Failed"],
    ["Exit code", isPass ? undefined : String(result.exitCode)],
    ...claims.map((claim): FieldLine => ["Item", escapeText(claim)]),
    ...judged,
    ...run.globs.map((glob): FieldLine => ["Covers pattern", escapeCode(glob)]),
    ["Output", output ? `\n${indentedFence(output)}` : undefined],
    [
      "Fingerprint",
      (fingerprint ? writeFingerprint(fingerprint, isPass ? describeCover(fingerprint) : "") : "none") + mark,
    ],
  ]);
}

export function writeAttestedEntry(
  id: string,
  word: { time: string; note: string; by: string; claim: string },
): string {
  return writeEntry(id, [
    ["Time", word.time],
    ["Action", "Attested without a command"],
    ["Result", escapeText(redactSecrets(word.note))],
    ["Status", "Verified"],
    ["Attested by", escapeText(redactSecrets(word.by))],
    ["Item", escapeText(redactSecrets(word.claim))],
  ]);
}

export function writeFields(fields: FieldLine[]): string {
  return fields
    .flatMap(([name, value]) => (value ? [`- ${name}:${value[0] === "\n" ? "" : " "}${value}`] : []))
    .join("\n");
}

function writeEntry(id: string, fields: FieldLine[]): string {
  const body = writeFields(fields);
  // Sealing what the reader makes of the text means that the two cannot disagree.
  return `### ${id}\n\n${body}\n- Seal: ${sealOf(readFieldList(body))}`;
}

export function describeRun({ result, tests }: Capture): string {
  const { exitCode, ending, seconds } = result;
  const verdict = `${ending === "exited" ? `exit ${exitCode}` : ending} after ${seconds.toFixed(1)} s`;
  if (couldNotRun(result)) return `could not run: ${verdict}`;
  return exitCode === 0 && tests?.failed ? `${verdict}, but the runner reports ${tests.failed} failed` : verdict;
}

function describeTests({ passed, failed, skipped, runner }: TestReport): string {
  return [`${passed} passed (${runner})`, failed && `${failed} failed`, skipped && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

function describeCover({ files = [], folders = [], basis }: Fingerprint): string {
  if (basis === "tree") return ", covers the whole tree";
  // The task's own files say most about the claim.
  const present = files
    .filter(({ path, hash }) => hash && !path.endsWith("/"))
    .sort((a, b) => Number(b.isOwn) - Number(a.isOwn));
  const paths = [...present.map(({ path }) => path), ...folders.map((folder) => `${folder}/`)];
  const shown = paths.slice(0, 3).map((path) => escapeCode(oneLine(redactSecrets(path), 80)));
  return paths.length > 0 ? `, covers ${listSome(shown, 3, paths.length)}` : "";
}

/** Timings, counts of nothing, and stack frames inside Node or a library. A brace after the last one opens the error's fields. */
export const RUNNER_FILLER =
  /^\s*(?:---|\.\.\.|1\.\.\d+|[#ℹ] (?:suites|cancelled|skipped|todo) 0|(?:[#ℹ] )?duration_ms.*|failureType: .*|stack: \|-|.*(?:\bnode:|node_modules).*:\d+:\d+\)?(?: \{)?)$/;

/**
 * Enough to read in a pull request: more for a failure, where the reason matters, and less where `isSummedUp`, as other
 * fields then hold the counts and names.
 */
export function endOfOutput(
  { tail, exitCode, outputBytes }: CommandResult,
  isPass = exitCode === 0,
  isSummedUp = false,
): string {
  const [mostLines, mostBytes] = isSummedUp ? (isPass ? [4, 240] : [24, 700]) : isPass ? [12, 800] : [30, 1500];
  // A progress bar rewrites its line; only what it ended as was ever meant to be read.
  const lines = tail.split("\n").map((line) => printable(line.replace(/\r+$/, "").split("\r").at(-1) ?? "").trimEnd());
  const wanted = lines
    .filter((line) => line !== "" && !(isSummedUp && RUNNER_FILLER.test(line)))
    .map((line) => (line.length > 240 ? `…${line.slice(-240).replace(/^[\udc00-\udfff]/, "")}` : line));
  const kept: string[] = [];
  for (let bytes = 0; kept.length < mostLines && kept.length < wanted.length; ) {
    const line = wanted[wanted.length - kept.length - 1] ?? "";
    bytes += Buffer.byteLength(line) + 3;
    if (bytes > mostBytes) break;
    kept.unshift(line);
  }
  const isCut =
    kept.length < lines.filter(Boolean).length ||
    kept[0]?.startsWith("…") ||
    outputBytes > Buffer.byteLength(tail) + 1000;
  // Later errors often only follow from the first.
  const first = isPass ? [] : firstErrorLines(wanted).filter((line) => !kept.some((late) => late.trim() === line));
  return [...first, ...(isCut ? [`[cut: this is the end of ${outputBytes} bytes of output]`] : []), ...kept].join("\n");
}

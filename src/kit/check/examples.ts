// Builds a rule's example in memory with the real writer, and checks it with the real reader and rules.
import { codeFromFiles } from "../../proof/tree/working-tree.ts";
import { findSupports } from "../evidence/support.ts";
import { writeCapturedEntry } from "../evidence/write-entry.ts";
import { Document } from "../markdown/document.ts";
import { RULES } from "../rules/all.ts";
import type { Example } from "../rules/rule.ts";
import { FILE_KINDS, type FileKind, taskIn } from "../state/find.ts";
import { writeHeader } from "../state/header.ts";
import { itemsOf } from "../state/items.ts";
import { type Documents, readState } from "../state/load.ts";
import { noReruns, runProjectRules, runRules } from "./findings.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";

const CODE_AT_RUNS = { "parser.js": "v1" };
const stateFile = (progress: string): string => `## Goal\n\nImport bank statements.\n\n## Progress\n\n${progress}\n`;

/** The ids of the rules that report on an example. */
export async function checkExample(example: Example): Promise<string[]> {
  const task = taskIn("example", { name: undefined, root: "example", archived: false });
  const texts: Record<FileKind, string | null> = {
    state: stateFile(example.progress ?? "- [ ] Read CSV"),
    handoff: "## Immediate Next Step\n\nHandle quoted commas.\n",
    evidence: evidenceLog(example),
    decisions: `# Decisions\n\n${example.decisions ?? ""}\n`,
    ...example.files,
  };
  const documents: Documents = {};
  for (const kind of FILE_KINDS)
    if (texts[kind] !== null) documents[kind] = new Document(task.files[kind], texts[kind]);

  const state = readState(task, documents);
  const supports = await findSupports(state, codeFromFiles(example.code ?? CODE_AT_RUNS));
  const previous = example.progressBefore
    ? { items: itemsOf(new Document("", stateFile(example.progressBefore))), label: "HEAD" }
    : undefined;
  const settings = { ...DEFAULT_SETTINGS, rules: example.severities ?? {} };
  const required = { done: example.requireDone };
  const context = { state, supports, settings, previous, required, now: Date.now(), fresh: false, ...noReruns() };
  const findings = [
    ...runRules(context, undefined).findings,
    ...runProjectRules(task.root, { settings, baseSettings: DEFAULT_SETTINGS, missingBase: example.missingBase }),
  ];
  return [...new Set(findings.map(({ rule }) => rule))];
}

function evidenceLog({ runs = [], editLog, typedEvidence = "" }: Example): string {
  const code = codeFromFiles(CODE_AT_RUNS);
  const files = code.paths().map((path) => ({ path, hash: code.hashOf(path), isOwn: true }));
  const entries = runs.map(({ item, command, exitCode = 0, outsideGit, unproven, objection, survivor }, index) =>
    writeCapturedEntry(`E-00${index + 1}`, {
      time: "2026-01-01T00:00:00Z",
      command,
      folder: ".",
      result: { exitCode, ending: "exited", tail: "", outputBytes: 0, seconds: 1 },
      tests: undefined,
      judgement: {
        sides: survivor ? { source: "s", tests: "t", lines: "1" } : undefined,
        untested: survivor ? [{ file: "parser.js", line: 1, change: survivor, key: "line" }] : [],
        failedTests: [],
        proofs:
          exitCode === 0 ? [{ verdict: unproven ? "anyway" : "proven", why: unproven, flips: [], flipKeys: [] }] : [],
        objections: objection ? [objection] : [],
      },
      claims: [item],
      globs: [],
      fingerprint: outsideGit ? undefined : { digest: code.digest, commit: undefined, basis: "reads", files },
    }),
  );
  const log = [writeHeader(), ...entries, typedEvidence].join("\n\n");
  return editLog ? log.replace(...editLog) : log;
}

export interface SelfcheckResult {
  rule: string;
  /** Undefined if the rule reports its bad example, and no rule reports its good one. */
  failure: string | undefined;
}

export async function selfcheck(rules = RULES): Promise<SelfcheckResult[]> {
  const results: SelfcheckResult[] = [];
  for (const { id, good, bad } of rules) {
    const [onGood, onBad] = [await checkExample(good), await checkExample(bad)];
    const missed = onBad.includes(id) ? undefined : "its bad example is not reported";
    results.push({
      rule: id,
      failure: missed ?? (onGood.length > 0 ? `its good example gives ${onGood.join(", ")}` : undefined),
    });
  }
  return results;
}

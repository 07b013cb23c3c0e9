import { relativePath } from "../../system/files.ts";
import type { Severity } from "../rules/rule.ts";
import type { MarkerCounts } from "../state/model.ts";
import type { CheckResult } from "./check-state.ts";
import { type Finding, messageOfFinding } from "./findings.ts";

export interface ReportedFinding {
  rule: string;
  severity: Severity;
  /** From the project's root. */
  file: string;
  line: number;
  column: number;
  message: string;
  /** The command that the message ends with, if it has one. */
  command?: string;
}

/** The result as plain data: the JSON of `check-state --json`, of the library and of the backend's tools. */
export interface Report {
  ok: boolean;
  counts: MarkerCounts;
  grades: CheckResult["grades"];
  findings: ReportedFinding[];
}

export function toReport({ ok, counts, grades, findings, project }: CheckResult): Report {
  return { ok, counts, grades, findings: findings.map((finding) => reportFinding(finding, project.root)) };
}

export function reportFinding(finding: Finding, root: string): ReportedFinding {
  const { rule, severity, path, line, column, command } = finding;
  return {
    rule,
    severity,
    file: relativePath(root, path),
    line,
    column,
    message: messageOfFinding(finding),
    ...(command && { command }),
  };
}

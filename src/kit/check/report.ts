import { relativePath } from "../../system/files.ts";
import { countMarkers } from "../state/model.ts";
import { activeTasksOf, type CheckResult } from "./check-state.ts";
import { type LocatedFinding, messageOfFinding } from "./findings.ts";
import type { Report, Finding as ReportedFinding } from "./report-types.d.ts";
import { progressOf, summariseTask } from "./task-view.ts";

/** The result as plain data: the JSON of `check-state --json`, of the library and of the backend's tools. */
export function toReport(result: CheckResult): Report {
  const active = activeTasksOf(result);
  const progress = progressOf(active);
  const { proven, passed, attested, waived } = progress;
  return {
    ok: result.ok,
    counts: countMarkers(active.flatMap(({ state }) => state.items)),
    progress,
    grades: { proven, passed, attested, waived },
    tasks: active.map(summariseTask),
    findings: result.findings.map((finding) => reportFinding(finding, result.project.root)),
  };
}

export function reportFinding(finding: LocatedFinding, root: string): ReportedFinding {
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

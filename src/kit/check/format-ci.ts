// Output for code hosts. Both want paths from the repository's root.
import { digestOf } from "../../system/digest.ts";
import { packageVersion } from "../../system/package.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { RULES } from "../rules/all.ts";
import type { CheckResult } from "./check-state.ts";
import { explainRule } from "./explain.ts";
import type { LocatedFinding } from "./findings.ts";
import { reportFinding } from "./report.ts";
import type { Finding as ReportedFinding } from "./report-types.d.ts";

function fromRepositoryRoot(finding: LocatedFinding, { project }: CheckResult): ReportedFinding {
  return reportFinding(finding, project.repository?.root ?? project.root);
}

/** GitHub Actions workflow commands, which show as annotations on the pull request. */
export function formatGithub(result: CheckResult): string {
  return result.findings
    .map((finding) => {
      const { severity, file, line, column, rule, message } = fromRepositoryRoot(finding, result);
      const level = severity === "note" ? "notice" : severity;
      return workflowCommand(level, { file, line, col: column, title: rule }, message);
    })
    .join("\n");
}

export function workflowCommand(level: string, properties: Record<string, string | number>, message: string): string {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${pairs.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** SARIF 2.1.0. */
export function formatSarif(result: CheckResult): string {
  const rules = RULES.map((rule) => ({
    id: rule.id,
    shortDescription: { text: rule.summary },
    fullDescription: { text: rule.reason },
    help: { text: explainRule(rule), markdown: explainRule(rule) },
    defaultConfiguration: { level: rule.severity },
  }));
  const occurrences = new Map<string, number>();
  const results = result.findings.map((finding) => {
    const { rule, severity, message, file, line, column } = fromRepositoryRoot(finding, result);
    const lineText = finding.source?.document.lineAt(finding.source.offset).trimEnd() ?? "";
    const region = {
      startLine: line,
      startColumn: column,
      endLine: line,
      endColumn: Math.max(column, lineText.length + 1),
    };
    const artifactLocation = { uri: file.split("/").map(encodeURIComponent).join("/") };
    // By the words and not the place, so that an alert survives edits around it. A secret could be guessed from its hash.
    const words = rule === "secret" ? "" : redactSecrets(oneLine(finding.item?.claim ?? lineText));
    const hash = digestOf(`${rule}\0${file}\0${words}`, 16);
    occurrences.set(hash, (occurrences.get(hash) ?? 0) + 1);
    return {
      ruleId: rule,
      level: severity,
      message: { text: message },
      locations: [{ physicalLocation: { artifactLocation, region } }],
      // The one key that GitHub's code scanning reads.
      partialFingerprints: { primaryLocationLineHash: `${hash}:${occurrences.get(hash)}` },
    };
  });
  const tool = { driver: { name: "check-state", version: packageVersion(), rules } };
  const runs = [{ tool, columnKind: "utf16CodeUnits", results }];
  return JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs }, null, 2);
}

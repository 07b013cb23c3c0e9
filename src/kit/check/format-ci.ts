// Output for code hosts. Both want paths from the repository's root.
import { packageVersion } from "../../system/package.ts";
import { RULES } from "../rules/all.ts";
import type { CheckResult } from "./check-state.ts";
import { type ReportedFinding, reportFinding } from "./report.ts";

function fromRepositoryRoot({ findings, project }: CheckResult): ReportedFinding[] {
  return findings.map((finding) => reportFinding(finding, project.repository?.root ?? project.root));
}

/** GitHub Actions workflow commands, which show as annotations on the pull request. */
export function formatGithub(result: CheckResult): string {
  const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);
  return fromRepositoryRoot(result)
    .map(({ severity, file, line, column, rule, message }) => {
      const properties = `file=${escapeProperty(file)},line=${line},col=${column},title=${rule}`;
      return `::${severity === "note" ? "notice" : severity} ${properties}::${escapeData(message)}`;
    })
    .join("\n");
}

/** SARIF 2.1.0. */
export function formatSarif(result: CheckResult): string {
  const rules = RULES.map(({ id, severity, summary, reason }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: reason },
    defaultConfiguration: { level: severity },
  }));
  const results = fromRepositoryRoot(result).map(({ rule, severity, message, file, line, column }) => {
    const artifactLocation = { uri: file.split("/").map(encodeURIComponent).join("/") };
    return {
      ruleId: rule,
      level: severity,
      message: { text: message },
      locations: [{ physicalLocation: { artifactLocation, region: { startLine: line, startColumn: column } } }],
    };
  });
  const tool = { driver: { name: "check-state", version: packageVersion(), rules } };
  return JSON.stringify(
    { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [{ tool, results }] },
    null,
    2,
  );
}

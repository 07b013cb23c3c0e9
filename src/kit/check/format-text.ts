import { relativePath } from "../../system/files.ts";
import { groupBy } from "../../system/group-by.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, plural, printable } from "../../system/text.ts";
import { describeItem } from "../state/find-item.ts";
import { activeTasksOf, type CheckResult } from "./check-state.ts";
import type { LocatedFinding } from "./findings.ts";
import type { Severity } from "./report-types.d.ts";
import { describeProgress, progressOf, summariseTask, type TaskSummary } from "./task-view.ts";

interface TextOptions {
  /** Paths are shown from here. */
  cwd: string;
  colors?: Colors | undefined;
}

type Colors = Record<"bold" | "dim" | "red" | "yellow" | "cyan" | "green", (text: string) => string>;
const PLAIN: Colors = { bold: String, dim: String, red: String, yellow: String, cyan: String, green: String };

const SEVERITIES: Severity[] = ["error", "warning", "note"];
const SEVERITY_COLORS = { error: "red", warning: "yellow", note: "cyan" } as const;
const MOST_REPEATS_SHOWN = 8;

export function formatText(result: CheckResult, options: TextOptions): string {
  return [formatFindings(result.findings, options), summarise(result, options.colors ?? PLAIN)]
    .filter(Boolean)
    .join("\n\n");
}

/** Errors first. The findings of one rule stand together, and only the first is shown in full. */
export function formatFindings(findings: LocatedFinding[], { cwd, colors = PLAIN }: TextOptions): string {
  const sorted = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const groups = groupBy(sorted, ({ severity, rule }) => `${severity} ${rule}`);
  return Array.from(groups.values(), (group) => formatGroup(group, cwd, colors)).join("\n\n");
}

function formatGroup(group: LocatedFinding[], cwd: string, colors: Colors): string {
  // Items that share a check share its findings, which are said once.
  const alike = groupBy(group, (finding) => (finding.predicate ? `${finding.path} ${finding.predicate}` : finding));
  const [[first, ...twins] = [], ...repeats] = alike.values();
  if (!first) return "";
  const placeOf = ({ path, line, column }: LocatedFinding): string =>
    `${printable(relativePath(cwd, path))}:${line}:${column}`;
  const label = colors.bold(colors[SEVERITY_COLORS[first.severity]](`${first.severity}[${first.rule}]`));
  const lines = [`${placeOf(first)}: ${label}: ${first.problem}`];
  // A secret's line is not shown at all, in case it holds a second one that no pattern knows.
  if (first.source && first.rule !== "secret") {
    lines.push(
      colors.dim(`  ${first.line} | ${oneLine(redactSecrets(first.source.document.lineAt(first.source.offset)), 160)}`),
    );
  }
  lines.push(`  ${first.advice}${first.command ? ` ${colors.bold(first.command)}` : ""}`);
  if (twins.length > 0) lines.push(`  ${describeTwins(twins)}`);
  if (repeats.length > 0) lines.push(`  ${repeats.length} more like this:`);
  for (const [repeat = first, ...same] of repeats.slice(0, MOST_REPEATS_SHOWN)) {
    const ownCommand = repeat.command && repeat.command !== first.command ? ` ${colors.bold(repeat.command)}` : "";
    lines.push(`    ${placeOf(repeat)}: ${repeat.problem}${ownCommand && `\n     ${ownCommand}`}`);
    if (same.length > 0) lines.push(`      ${describeTwins(same)}`);
  }
  if (repeats.length > MOST_REPEATS_SHOWN)
    lines.push(`    and ${repeats.length - MOST_REPEATS_SHOWN} others; --json lists them all`);
  return lines.join("\n");
}

function describeTwins(twins: LocatedFinding[]): string {
  const items = twins.flatMap(({ item }) => (item ? describeItem(item) : []));
  return `The same for ${twins.length > 1 ? "items" : "item"} ${listSome(items, MOST_REPEATS_SHOWN)}.`;
}

function summarise(result: CheckResult, colors: Colors): string {
  const { ok, findings, project } = result;
  const tally = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [plural(count, severity)] : [];
  });
  const verdict = `${ok ? colors.green("Passed") : colors.red("Failed")}${tally[0] ? ` with ${tally.join(", ")}` : ""}.`;
  const active = activeTasksOf(result);
  const [first] = active;
  if (first && active.length === 1) return `${verdict} ${formatSummary(summariseTask(first))}`;
  if (first) return `${verdict} In ${active.length} tasks: ${describeProgress(progressOf(active))}.`;
  const archived = project.archives.length;
  const checked = result.isChangeRead ? "only the change's tests were read" : "nothing was checked";
  return `${verdict} ${archived > 0 ? `No active task; ${archived} archived.` : `No state files; ${checked}.`}`;
}

export function formatSummary({ summary, nextStep }: TaskSummary): string {
  return `${summary}.${nextStep ? `\nNext step: ${oneLine(nextStep, 160)}` : ""}`;
}

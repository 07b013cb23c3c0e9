// A rule's page, from the same object that `--selfcheck` runs.
import type { Example, Rule } from "../rules/rule.ts";
import { FILE_KINDS, FILE_NAMES } from "../state/find.ts";

export function explainRule({ id, severity, summary, reason, good, bad }: Rule): string {
  return [
    `## ${id} (${severity})`,
    `${summary} ${reason}`,
    "Reported:",
    describeExample(bad),
    "Passes:",
    describeExample(good),
  ].join("\n\n");
}

function describeExample(example: Example): string {
  const { files = {}, runs = [], editLog, code, severities, missingBase } = example;
  const inFile = (label: string, text: string | null | undefined): string[] => {
    if (text === null) return [`(${label} is missing)`];
    return text === undefined ? [] : [`(${label})`, ...text.split("\n").filter(Boolean)];
  };
  const lines = [
    ...inFile("TASK_STATE.md before", example.progressBefore),
    ...inFile("TASK_STATE.md", example.progress),
    ...FILE_KINDS.flatMap((kind) => inFile(FILE_NAMES[kind], files[kind])),
    ...runs.map(({ item, command, exitCode = 0, outsideGit, unproven, objection }, index) => {
      const details = [`exit ${exitCode}`, outsideGit && "outside git", unproven, objection?.text];
      return `(E-00${index + 1} ran \`${command}\` for "${item}": ${details.filter(Boolean).join(", ")})`;
    }),
    ...(editLog ? [`(in the log, "${editLog[0]}" was then changed to "${editLog[1]}")`] : []),
    ...inFile("typed into EVIDENCE_LOG.md", example.typedEvidence),
    ...inFile("DECISIONS.md", example.decisions),
    ...(code
      ? [
          `(the run covered parser.js; since then ${code["parser.js"] === "v1" ? "only another file" : "that file"} changed)`,
        ]
      : []),
    ...inFile("new in .handoff/config.json", severities && JSON.stringify({ rules: severities })),
    ...(example.requireDone ? ["(checked with --require-done)"] : []),
    ...(missingBase ? [`(the clone does not have ${missingBase})`] : []),
  ];
  return (lines.length > 0 ? lines : ["(the clone has the base)"]).map((line) => `    ${line}`).join("\n");
}

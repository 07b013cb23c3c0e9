import { COMMAND_SETS } from "./command-table.ts";
import { columns } from "./frame/help.ts";

export function programHelp(): string {
  const sections = new Map<string, [string, string][]>();
  for (const { section, summaries } of COMMAND_SETS) {
    sections.set(section, [...(sections.get(section) ?? []), ...Object.entries(summaries)]);
  }
  return [
    "Keep a long task resumable, with every claim tied to a real run on this code.",
    "Usage: agent-handoff COMMAND [options]",
    ...[...sections].map(([section, commands]) => `${section}:\n${columns(foldGroups(commands))}`),
    "Every command takes --help and --json. To gate CI on the state files, run `check-state --strict`.",
  ].join("\n\n");
}

/** Two-word commands share one row, which keeps the backend from crowding out the everyday commands. */
function foldGroups(commands: [string, string][]): string[][] {
  const rows = new Map<string, string[]>();
  for (const [name, summary] of commands) {
    const [group, action] = name.split(" ");
    const label = action ? `${group} …` : name;
    rows.set(label, [...(rows.get(label) ?? []), action ?? summary]);
  }
  return [...rows].map(([label, parts]) => [label, parts.join(", ")]);
}

export function groupHelp(members: [string, string][]): string {
  return `Commands:\n${columns(members.map(([name, summary]) => [`agent-handoff ${name}`, summary]))}`;
}

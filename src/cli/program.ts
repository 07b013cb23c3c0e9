import { type CAC, type Command, cac } from "cac";
import { helpSection } from "../system/command-line.ts";
import { COMMAND_SETS, type CommandSet } from "./command-table.ts";

/** The commands by name. Their options are declared later, when the one that runs has been loaded. */
export function programOf(sets: CommandSet[]): CAC {
  const program = cac("agent-handoff");
  for (const { summaries, aliases = {} } of sets) {
    for (const [name, summary] of Object.entries(summaries)) {
      program.command(name, summary).aliasNames = Object.keys(aliases).filter((alias) => aliases[alias] === name);
    }
  }
  return program;
}

export function programHelp(showsAll: boolean): string {
  const sections = [...new Set(COMMAND_SETS.map(({ section }) => section))].slice(0, showsAll ? undefined : 1);
  const commandsOf = (title: string): Command[] =>
    programOf(COMMAND_SETS.filter((set) => set.section === title)).commands;
  return [
    "Usage: agent-handoff COMMAND [--help] [--json] [options]",
    ...sections.map((title) => groupHelp(commandsOf(title), title)),
    `Gate CI with \`check-state --strict\`.${showsAll ? "" : " Jobs, teams and the rest: `--help --all`."}`,
  ].join("\n\n");
}

export function groupHelp(commands: Command[], title = "Commands"): string {
  return `${title}:\n${helpSection(Object.assign(cac(), { commands }).globalCommand, "Commands")}`;
}

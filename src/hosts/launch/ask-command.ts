import { commandsOf } from "../../system/shell-words.ts";

/** The one command that every agent may run. No other subcommand is approved, since `verify` runs anything. */
export const ASK_COMMAND = "agent-handoff ask";

/** Ours that the agent may run with any words. None of them runs another program for it. */
export function ownCommands({ isReviewer }: { isReviewer?: boolean }): string[] {
  const reviewing = ["review", "comment", "request-changes"].flatMap((name) => [name, `changeset ${name}`]);
  return [ASK_COMMAND, ...(isReviewer ? reviewing.map((name) => `agent-handoff ${name}`) : [])];
}

/** A shell word in which nothing is expanded. */
const WORD = String.raw`(?:[\w./:=@,+-]|'[^']*'|"[^"$\x60\\]*")+`;

/**
 * For hosts that cannot match a subcommand themselves: one of ours with plain words and perhaps a file on its stdin, or
 * one of the job's commands letter for letter.
 */
export function allowedPattern({ commands, ...launch }: { commands: readonly string[]; isReviewer?: boolean }): RegExp {
  const own = `^(?:${ownCommands(launch).join("|")})(?: +${WORD})*(?: *< *${WORD})?$`;
  const exact = commands.map((command) => `^${command.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?: 2>&1)?$`);
  return new RegExp([own, ...exact].join("|"));
}

/** Hosts that take a command line apart ask about each part. */
export function withParts(commands: readonly string[]): string[] {
  const parts = commands.flatMap((command) => commandsOf(command).map(({ text }) => text));
  return [...new Set([...commands, ...parts].map((command) => command.trim()).filter(Boolean))];
}

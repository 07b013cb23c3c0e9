/** The one command that every agent may run. No other subcommand is approved, since `verify` runs anything. */
export const ASK_COMMAND = "agent-handoff ask";

/** A shell word in which nothing is expanded. */
const WORD = String.raw`(?:[\w./:=@,+-]|'[^']*'|"[^"$\x60\\]*")+`;

/** For hosts that cannot match a subcommand themselves: `ask` with plain words, and perhaps a file on its stdin. */
const PLAIN_ASK = new RegExp(`^${ASK_COMMAND}(?: +${WORD})*(?: *< *${WORD})?$`);

/** `ask`, or one of the commands letter for letter. */
export function allowedPattern(commands: readonly string[]): RegExp {
  const exact = commands.map((command) => `^${command.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}(?: 2>&1)?$`);
  return new RegExp([PLAIN_ASK.source, ...exact].join("|"));
}

/** Hosts that take a command line apart ask about each part. */
export function withParts(commands: readonly string[]): string[] {
  const parts = commands.flatMap((command) => command.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|>&|[^&|;\n])+/g) ?? []);
  return [...new Set([...commands, ...parts].map((command) => command.trim()).filter(Boolean))];
}

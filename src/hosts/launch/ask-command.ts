/** The one command that every agent may run. No other subcommand is approved, since `verify` runs anything. */
export const ASK_COMMAND = "agent-handoff ask";

/** A shell word in which nothing is expanded. */
const WORD = String.raw`(?:[\w./:=@,+-]|'[^']*'|"[^"$\x60\\]*")+`;

/** For hosts that cannot match a subcommand themselves: `ask` with plain words, and perhaps a file on its stdin. */
export const PLAIN_ASK = new RegExp(`^${ASK_COMMAND}(?: +${WORD})*(?: *< *${WORD})?$`);

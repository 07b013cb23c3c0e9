import { exitCodeOf, toKitError } from "../../system/errors.ts";
import { printable } from "../../system/text.ts";
import { parseArguments } from "./arguments.ts";
import type { Command } from "./command.ts";
import { commandHelp } from "./help.ts";
import type { Io } from "./io.ts";

/** How a command is named and described to the user. */
export interface CommandLabel {
  title: string;
  summary: string;
}

/** Parses the arguments, runs the command and prints its outcome. Returns the exit code. */
export async function execute(command: Command, label: CommandLabel, argv: string[], io: Io): Promise<number> {
  const invocation = parseArguments(command, argv, label.title);
  if (invocation.options.help) {
    io.stdout(`${commandHelp(command, label.title, label.summary)}\n`);
    return 0;
  }
  const { json, text, isStyled, remarks = [], exitCode = 0 } = await command.run({ ...invocation, io });
  if (invocation.options.json) io.stdout(`${JSON.stringify(json, null, 2)}\n`);
  else if (text) io.stdout(`${(isStyled ? text : printable(text)).replace(/\n$/, "")}\n`);
  for (const remark of remarks) io.stderr(`${printable(remark)}\n`);
  return exitCode;
}

/** The one place where an error becomes a message and an exit code. */
export async function reportingErrors(argv: string[], io: Io, work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (thrown) {
    const error = toKitError(thrown);
    const ownWords = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
    const wantsJson = /\0--(json|format[=\0]json)\0/.test(`\0${ownWords.join("\0")}\0`);
    if (wantsJson) io.stderr(`${JSON.stringify({ error: { code: error.code, message: error.message } })}\n`);
    else io.stderr(`error: ${printable(error.message)}\n`);
    if (io.env.AGENT_HANDOFF_DEBUG && thrown instanceof Error) io.stderr(`${thrown.stack}\n`);
    return exitCodeOf(error);
  }
}

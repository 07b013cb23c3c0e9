import { type CommandSyntax, commandHelp, readCommandLine, usageError } from "../../system/command-line.ts";
import { exitCodeOf, toKitError } from "../../system/errors.ts";
import { oneLine, printable } from "../../system/text.ts";
import type { Command } from "./command.ts";
import type { Io } from "./io.ts";

const COMMON_OPTIONS = { json: { help: "Print JSON" }, help: { help: "Show this help", short: "h" } };

type Label = Pick<CommandSyntax, "title" | "summary">;

/** Parses the arguments, runs the command and prints its output. Returns the exit code. */
export async function execute(command: Command, label: Label, argv: string[], io: Io): Promise<number> {
  const syntax = { ...command, ...label, options: { ...command.options, ...COMMON_OPTIONS } };
  const { args, rest, given } = readCommandLine(syntax, argv);
  if (given.help?.length) {
    io.stdout(`${commandHelp(syntax)}\n`);
    return 0;
  }
  const values = Object.entries(given).map(([name, texts]) => [name, typedValue(syntax, name, texts)]);
  const options = Object.fromEntries(values);
  const { json, text, isStyled, remarks = [], exitCode = 0 } = await command.run({ args, rest, options, io });
  if (options.json) io.stdout(`${JSON.stringify(json, null, 2)}\n`);
  else if (text) io.stdout(`${(isStyled ? text : printable(text)).replace(/\n$/, "")}\n`);
  for (const remark of remarks) io.stderr(`${printable(remark)}\n`);
  return exitCode;
}

function typedValue(syntax: CommandSyntax, name: string, texts: string[]): unknown {
  const { value, required, many, choices, number } = syntax.options[name] ?? {};
  const refusal = (problem: string): Error => usageError(syntax, `--${name} ${problem}.`);
  if (!value) return texts.length > 0;
  if (required && texts.length === 0) throw refusal(`${value} is required`);
  if (!many && texts.length > 1) throw refusal(`was given ${texts.length} times; give it once`);
  const values = texts.map((text) => {
    if (choices?.includes(text) === false)
      throw refusal(`must be one of ${choices.join(", ")}, not "${oneLine(text, 40)}"`);
    if (number && !/^\d+(\.\d+)?$/.test(text)) throw refusal(`needs a number, not "${oneLine(text, 40)}"`);
    return number ? Number(text) : text;
  });
  return many ? values : values[0];
}

/** The one place where an error becomes a message and an exit code. */
export async function reportingErrors(argv: string[], io: Io, work: () => Promise<number>): Promise<number> {
  try {
    const exitCode = await work();
    if (io.outputError) throw io.outputError;
    return exitCode;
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

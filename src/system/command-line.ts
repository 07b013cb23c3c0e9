// The adapter around cac, which parses and checks a command line.
import { type Command, cac } from "cac";
import { columns } from "./columns.ts";
import { KitError, messageOf } from "./errors.ts";
import { closestWord, oneLine } from "./text.ts";

export interface OptionSpec {
  help: string;
  /** The placeholder in the help, such as TEXT. Without one, the option is a flag. */
  value?: string;
  /** May be given several times. */
  many?: true;
  required?: true;
  /** A number that is not negative. */
  number?: true;
  choices?: readonly string[];
  /** One letter. */
  short?: string;
}

export interface CommandSyntax {
  /** The command as a user types it. */
  title: string;
  summary: string;
  /** `<REQUIRED>`, `[OPTIONAL]`, `<MANY...>`, and last `[-- CMD...]`. */
  usage?: string;
  details?: string;
  /** Keyed by the option as typed, without its dashes: `"dry-run"`, `"no-hooks"`. */
  options: Record<string, OptionSpec>;
}

/** Put before users' text, or cac would turn `0123` into a number and read "--force push" as an option. */
const TEXT_MARK = "\0";

/** `given` has an element for each time that an option was typed. `rest` is the CMD of a usage with `[-- CMD...]`. */
export function readCommandLine(
  syntax: CommandSyntax,
  argv: string[],
): { args: string[]; rest: string[]; given: Record<string, string[]> } {
  const command = declare(syntax);
  const { args, options } = command.cli.parse(["", "", syntax.title, ...markText(syntax, argv)], { run: false });
  try {
    if (!options.help) command.action(() => {}).cli.runMatchedCommand();
  } catch (error) {
    const problem = oneLine(messageOf(error).replaceAll(TEXT_MARK, ""), 120);
    throw usageError(
      syntax,
      `${problem}.${problem.startsWith("Unused") ? " Put quotes around text with spaces." : ""}`,
    );
  }
  const texts = (parsed: unknown): string[] => [parsed ?? []].flat().map((word) => String(word).replace(TEXT_MARK, ""));
  // cac files `--no-prove` under `prove`, as false.
  const given = Object.keys(syntax.options).map((name, at) => {
    const values: unknown[] = [options[command.options[at]?.name ?? ""] ?? []].flat();
    return [name, texts(values.filter((value) => (value === false) === name.startsWith("no-")))];
  });
  return { args: texts(args), rest: options["--"], given: Object.fromEntries(given) };
}

export function usageError({ title }: CommandSyntax, problem: string): KitError {
  return new KitError("usage", `${problem} See \`${title} --help\`.`);
}

function declare({ title, usage = "", options }: CommandSyntax): Command {
  const slots = usage.replace(/ ?\[-- .*/, "").replace(/(\w+)\.\.\./, "...$1");
  const command = cac(title).command(`${title} ${slots}`.trim());
  // Declared with its "no-", an option would be true whenever it was not typed.
  for (const [name, { value }] of Object.entries(options))
    command.option(`--${name.replace(/^no-/, "")}${value ? " <value>" : ""}`, "");
  return command;
}

function markText(syntax: CommandSyntax, argv: string[]): string[] {
  const names = Object.keys(syntax.options);
  const words: string[] = [];
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined && word !== "--"; word = queue.shift()) {
    const [, flag, inlineValue] = /^(--[a-z][\w-]*|-[a-z])(?:=(.*))?$/is.exec(word) ?? [];
    const name = names.find((known) => flag === `--${known}` || flag === `-${syntax.options[known]?.short}`);
    const placeholder = name && syntax.options[name]?.value;
    if (flag === undefined) words.push(TEXT_MARK + word);
    else if (name === undefined) {
      const suggestion = closestWord(flag.replace(/^-+/, ""), names);
      throw usageError(syntax, `Unknown option ${flag}.${suggestion ? ` Did you mean --${suggestion}?` : ""}`);
    } else if (placeholder) {
      const value =
        inlineValue ?? (["", ...names].some((next) => queue[0] === `--${next}`) ? undefined : queue.shift());
      if (value === undefined) throw usageError(syntax, `${flag} needs a value: ${flag} ${placeholder}.`);
      words.push(`--${name}=${TEXT_MARK}${value}`);
    } else if (inlineValue !== undefined) throw usageError(syntax, `${flag} takes no value.`);
    // Left bare, a hyphenated flag would swallow the next word.
    else words.push(name.startsWith("no-") ? flag : `--${name}=true`);
  }
  return words.concat(syntax.usage?.includes("[-- ") ? ["--", ...queue] : queue.map((word) => TEXT_MARK + word));
}

export function commandHelp({ title, summary, usage = "", details, options }: CommandSyntax): string {
  const line = `Usage: ${title} ${usage.replace(/ ?(\[-- .*)?$/, " [options] $1").trim()}`;
  const rows = Object.entries(options).map(([name, { help, value, short, choices, required, many }]) => {
    const traits = [choices?.join(", "), required && "required", many && "repeatable"].filter(Boolean);
    const flags = `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`;
    return [flags, [help, ...traits.map((trait) => `(${trait})`)].join(" ")];
  });
  return [summary, line, details, `Options:\n${columns(rows)}`].filter(Boolean).join("\n\n");
}

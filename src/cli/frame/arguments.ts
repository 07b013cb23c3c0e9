import { cac } from "cac";
import { KitError } from "../../system/errors.ts";
import { closestWord, oneLine } from "../../system/text.ts";
import { COMMON_OPTIONS, type Command, type OptionSpec, type OptionSpecs } from "./command.ts";

export interface ParsedArguments {
  args: string[];
  rest: string[];
  options: Record<string, unknown> & { json: boolean };
}

/** `title` is the command as a user types it, for messages. */
export function parseArguments(command: Command, argv: string[], title: string): ParsedArguments {
  const specs = { ...command.options, ...COMMON_OPTIONS };
  const fail = (problem: string): KitError => new KitError("usage", `${problem} See \`${title} --help\`.`);
  const shielded = shield(argv, specs, command.usage?.includes("[-- ") ?? false, fail);

  const parser = cac(title);
  for (const [index, spec] of Object.values(specs).entries()) {
    parser.option(spec.value ? `--o${index} <value>` : `--o${index}`, spec.help);
  }
  const parsed = parser.parse(["", "", ...shielded.words], { run: false });
  const restore = (token: string): string => shielded.values[Number(token.slice(1))] ?? "";

  const options: ParsedArguments["options"] = { json: false };
  const wantsHelp = shielded.words.includes(`--o${Object.keys(specs).indexOf("help")}`);
  if (wantsHelp) return { args: [], rest: [], options: { ...options, help: true } };
  for (const [index, [name, spec]] of Object.entries(specs).entries()) {
    const given: string[] = [parsed.options[`o${index}`] ?? []].flat();
    options[name] = spec.value ? readValues(name, spec, given.map(restore), fail) : given.length > 0;
  }
  const args = parsed.args.map(restore);
  checkArgumentCount(command.usage ?? "", args, fail);
  return { args, rest: shielded.rest, options };
}

interface Shielded {
  words: string[];
  values: string[];
  rest: string[];
}

/**
 * cac turns `0123` into a number, reads a value such as "--force push" as an option, and lets a hyphenated flag swallow
 * the next word. So it sees only stand-ins: `--oN` for options and `vN` for users' text, with the arguments first.
 */
function shield(argv: string[], specs: OptionSpecs, takesRest: boolean, fail: (problem: string) => KitError): Shielded {
  const names = Object.keys(specs);
  const values: string[] = [];
  const standIn = (text: string): string => `v${values.push(text) - 1}`;
  const args: string[] = [];
  const options: string[] = [];
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined && word !== "--"; word = queue.shift()) {
    const [, flag, inlineValue] = /^(--[a-z][\w-]*|-[a-z])(?:=(.*))?$/is.exec(word) ?? [];
    if (flag === undefined) {
      args.push(standIn(word));
      continue;
    }
    const index = names.findIndex((name) => flag === `--${name}` || flag === `-${specs[name]?.short}`);
    const spec = specs[names[index] ?? ""];
    if (!spec) {
      const suggestion = closestWord(flag.replace(/^-+/, ""), names);
      throw fail(`Unknown option ${flag}.${suggestion ? ` Did you mean --${suggestion}?` : ""}`);
    }
    if (!spec.value) {
      if (inlineValue !== undefined) throw fail(`${flag} takes no value.`);
      options.push(`--o${index}`);
      continue;
    }
    const nextIsOption = queue[0] === "--" || names.some((name) => queue[0] === `--${name}`);
    const value = inlineValue ?? (nextIsOption ? undefined : queue.shift());
    if (value === undefined) throw fail(`${flag} needs a value: ${flag} ${spec.value}.`);
    options.push(`--o${index}=${standIn(value)}`);
  }
  if (!takesRest) args.push(...queue.splice(0).map(standIn));
  return { words: [...args, ...options], values, rest: queue };
}

function readValues(name: string, spec: OptionSpec, given: string[], fail: (problem: string) => KitError): unknown {
  if (spec.required && given.length === 0) throw fail(`--${name} ${spec.value} is required.`);
  if (!spec.many && given.length > 1) throw fail(`--${name} was given ${given.length} times; give it once.`);
  const values = given.map((text) => {
    if (spec.choices && !spec.choices.includes(text)) {
      throw fail(`--${name} must be one of ${spec.choices.join(", ")}, not "${oneLine(text, 40)}".`);
    }
    if (spec.number && !/^\d+(\.\d+)?$/.test(text)) throw fail(`--${name} needs a number, not "${oneLine(text, 40)}".`);
    return spec.number ? Number(text) : text;
  });
  return spec.many ? values : values[0];
}

function checkArgumentCount(usage: string, args: string[], fail: (problem: string) => KitError): void {
  const slots = usage.replace(/\[-- .*/, "").match(/<[^>]+>|\[[^\]]+\]/g) ?? [];
  const missing = slots.filter((slot) => slot.startsWith("<"))[args.length];
  if (missing) throw fail(`${missing.replace(/[<>.]/g, "")} is missing.`);
  const extra = args[slots.length];
  if (extra !== undefined && !slots.some((slot) => slot.includes("..."))) {
    throw fail(`Unexpected argument "${oneLine(extra, 40)}". Put quotes around text that has spaces.`);
  }
}

import { KitError } from "../system/errors.ts";
import { packageVersion } from "../system/package.ts";
import { closestWord, oneLine } from "../system/text.ts";
import { COMMAND_SETS } from "./command-table.ts";
import { execute, reportingErrors } from "./frame/execute.ts";
import { type Io, processIo } from "./frame/io.ts";
import { groupHelp, programHelp, programOf } from "./program.ts";

export function main(argv: string[], io: Io = processIo()): Promise<number> {
  return reportingErrors(argv, io, () => dispatch(argv, io));
}

async function dispatch(argv: string[], io: Io): Promise<number> {
  const { leadingOptions, words } = splitLeadingOptions(argv);
  const [first = "help", second] = words;
  if (first === "help" && second && !second.startsWith("-")) return dispatch([...words.slice(1), "--help"], io);
  if (["help", "--help", "-h", "--all"].includes(first)) return print(io, programHelp(words.includes("--all")));
  if (["--version", "-v", "-V"].includes(first)) return print(io, packageVersion());

  // cac looks at one word only, so a name of two is offered to it whole.
  const { commands } = programOf(COMMAND_SETS);
  const pair = commands.find((known) => known.isMatched(`${first} ${second}`));
  const matched = pair ?? commands.find((known) => known.isMatched(first));
  const group = pair ? [] : commands.filter(({ name }) => name.startsWith(`${first} `));
  const wantsGroupHelp = group.length > 0 && (second === "--help" || second === "-h");
  if (!matched && group.length > 0 && (second === undefined || wantsGroupHelp)) return print(io, groupHelp(group));
  if (!matched && group.length > 0 && second?.startsWith("-")) {
    const actions = group.map(({ name }) => name.slice(first.length + 1)).join(", ");
    throw new KitError("usage", `Put one of these straight after "${first}": ${actions}.`);
  }
  const set = matched && COMMAND_SETS.find(({ summaries }) => Object.hasOwn(summaries, matched.name));
  const command = (await set?.load())?.commands.find(({ name }) => name === matched?.name);
  const hasStrayWord = group.length > 0 && second?.startsWith("-") === false;
  if (!matched || !command || (hasStrayWord && !command.usage)) {
    const spellings = commands.flatMap(({ name, aliasNames }) => [name, ...aliasNames, name.replace(/ .*/, "")]);
    throw unknownCommand(hasStrayWord ? `${first} ${second}` : first, spellings);
  }
  const label = { title: `agent-handoff ${matched.name}`, summary: matched.description };
  const exitCode = await execute(command, label, [...leadingOptions, ...words.slice(pair ? 2 : 1)], io);
  return wantsGroupHelp ? print(io, `\n${groupHelp(group)}`) : exitCode;
}

/** These options may come before the command's name. */
function splitLeadingOptions(argv: string[]): { leadingOptions: string[]; words: string[] } {
  let count = 0;
  for (let word = argv[0]; word !== undefined; word = argv[count]) {
    if (/^--(url|token|agent|task)$/.test(word)) count += 2;
    else if (/^--(json$|(url|token|agent|task)=)/.test(word)) count += 1;
    else break;
  }
  return { leadingOptions: argv.slice(0, count), words: argv.slice(count) };
}

function unknownCommand(typed: string, spellings: string[]): KitError {
  const suggestion = closestWord(typed, spellings);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : "See `agent-handoff --help --all`.";
  return new KitError("usage", `Unknown command "${oneLine(typed, 40)}". ${advice}`);
}

function print(io: Io, text: string): number {
  io.stdout(`${text}\n`);
  return 0;
}

import { KitError } from "../system/errors.ts";
import { packageVersion } from "../system/package.ts";
import { closestWord, oneLine } from "../system/text.ts";
import { COMMAND_SETS } from "./command-table.ts";
import { execute, reportingErrors } from "./frame/execute.ts";
import { type Io, processIo } from "./frame/io.ts";
import { groupHelp, programHelp } from "./program-help.ts";

const SUMMARIES = new Map(COMMAND_SETS.flatMap((set) => Object.entries(set.summaries)));
const ALIASES = new Map(COMMAND_SETS.flatMap((set) => Object.entries(set.aliases ?? {})));

export function main(argv: string[], io: Io = processIo()): Promise<number> {
  return reportingErrors(argv, io, () => dispatch(argv, io));
}

async function dispatch(argv: string[], io: Io): Promise<number> {
  const { leadingOptions, words } = splitLeadingOptions(argv);
  const [first, second] = words;
  if (first === "help" && second) return dispatch([...words.slice(1), "--help"], io);
  if (first === undefined || ["help", "--help", "-h"].includes(first)) return print(io, programHelp());
  if (["--version", "-v", "-V"].includes(first)) return print(io, packageVersion());

  const group = ALIASES.get(first) ?? first;
  const pair = ALIASES.get(`${group} ${second}`) ?? `${group} ${second}`;
  const name = SUMMARIES.has(pair) ? pair : group;
  const members = [...SUMMARIES].filter(([other]) => other.startsWith(`${group} `));
  const wantsGroupHelp = members.length > 0 && (second === "--help" || second === "-h");
  const set = COMMAND_SETS.find(({ summaries }) => Object.hasOwn(summaries, name));
  if (!set && members.length > 0 && (second === undefined || wantsGroupHelp)) return print(io, groupHelp(members));
  if (!set && members.length > 0 && second?.startsWith("-")) {
    const names = members.map(([member]) => member.slice(group.length + 1)).join(", ");
    throw new KitError("usage", `Put one of these straight after "${group}": ${names}.`);
  }
  const hasStrayWord = name === group && members.length > 0 && second !== undefined && !second.startsWith("-");
  const command = set && (await set.load()).commands.find((candidate) => candidate.name === name);
  if (!command || (hasStrayWord && !command.usage)) throw unknownCommand(hasStrayWord ? pair : first);

  const label = { title: `agent-handoff ${name}`, summary: SUMMARIES.get(name) ?? "" };
  const exitCode = await execute(command, label, [...leadingOptions, ...words.slice(name === pair ? 2 : 1)], io);
  return wantsGroupHelp ? print(io, `\n${groupHelp(members)}`) : exitCode;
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

function unknownCommand(typed: string): KitError {
  const names = [...SUMMARIES.keys(), ...ALIASES.keys()];
  const suggestion = closestWord(typed, [...names, ...names.map((name) => name.split(" ")[0] ?? name)]);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : "See `agent-handoff --help`.";
  return new KitError("usage", `Unknown command "${oneLine(typed, 40)}". ${advice}`);
}

function print(io: Io, text: string): number {
  io.stdout(`${text}\n`);
  return 0;
}

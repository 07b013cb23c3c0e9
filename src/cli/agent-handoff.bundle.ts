import { columns } from "../system/columns.ts";
import { KitError } from "../system/errors.ts";
import { packageVersion } from "../system/package.ts";
import { closestWord, oneLine } from "../system/text.ts";
import { COMMAND_SETS } from "./command-table.ts";
import { execute, reportingErrors } from "./frame/execute.ts";
import { type Io, processIo } from "./frame/io.ts";

/** A command's options are known only once its set has been loaded. */
const COMMANDS = COMMAND_SETS.flatMap(({ summaries, ...set }) =>
  Object.entries(summaries).map(([name, summary]) => ({ name, summary, ...set })),
);

type ListedCommand = (typeof COMMANDS)[number];

export function main(argv: string[], io: Io = processIo()): Promise<number> {
  return reportingErrors(argv, io, () => dispatch(argv, io));
}

async function dispatch(argv: string[], io: Io): Promise<number> {
  const { leadingOptions, words } = splitLeadingOptions(argv);
  const [first = "help", second] = words;
  if (first === "help" && second && !second.startsWith("-")) return dispatch([...words.slice(1), "--help"], io);
  if (["help", "--help", "-h"].includes(first)) return print(io, programHelp(words.includes("--all")));
  if (first === "--version") return print(io, packageVersion());

  const named = (wanted: string): ListedCommand | undefined => COMMANDS.find(({ name }) => name === wanted);
  const pair = named(`${first} ${second}`);
  const matched = pair ?? named(first) ?? named(`changeset ${first}`);
  const group = pair ? [] : COMMANDS.filter(({ name }) => name.startsWith(`${first} `));
  const wantsGroupHelp = group.length > 0 && (second === "--help" || second === "-h");
  if (!matched && group.length > 0 && (second === undefined || wantsGroupHelp)) return print(io, groupHelp(group));
  if (!matched && group.length > 0 && second?.startsWith("-")) {
    const actions = group.map(({ name }) => name.slice(first.length + 1)).join(", ");
    throw new KitError("usage", `Put one of these straight after "${first}": ${actions}.`);
  }
  const command = (await matched?.load())?.commands.find(({ name }) => name === matched?.name);
  const hasStrayWord = group.length > 0 && second?.startsWith("-") === false;
  if (!matched || !command || (hasStrayWord && !command.usage))
    throw unknownCommand(hasStrayWord ? `${first} ${second}` : first);
  const label = { title: `agent-handoff ${matched.name}`, summary: matched.summary };
  const exitCode = await execute(command, label, [...leadingOptions, ...words.slice(pair ? 2 : 1)], io);
  return wantsGroupHelp ? print(io, `\n${groupHelp(group)}`) : exitCode;
}

/** These options may come before the command's name, as they do in the tools that we replace. */
function splitLeadingOptions(argv: string[]): { leadingOptions: string[]; words: string[] } {
  let count = 0;
  for (let word = argv[0]; word !== undefined; word = argv[count]) {
    if (/^--(url|token|agent|task)$/.test(word)) count += 2;
    else if (/^--(json$|(url|token|agent|task)=)/.test(word)) count += 1;
    else break;
  }
  return { leadingOptions: argv.slice(0, count), words: argv.slice(count) };
}

function programHelp(showsAll: boolean): string {
  const sections = [...new Set(COMMANDS.map(({ section }) => section))].slice(0, showsAll ? undefined : 1);
  const commandsOf = (title: string): ListedCommand[] => COMMANDS.filter(({ section }) => section === title);
  return [
    "Usage: agent-handoff COMMAND [--help] [--json] [options]",
    ...sections.map((title) => groupHelp(commandsOf(title), title)),
    `Gate CI with \`check-state --strict\`.${showsAll ? "" : " Jobs, teams and the rest: `--help --all`."}`,
  ].join("\n\n");
}

function groupHelp(commands: ListedCommand[], title = "Commands"): string {
  return `${title}:\n${columns(commands.map(({ name, summary }) => [name, summary]))}`;
}

function unknownCommand(typed: string): KitError {
  const known = COMMANDS.flatMap(({ name }) => [name, name.replace("changeset ", ""), name.replace(/ .*/, "")]);
  const suggestion = closestWord(typed, known);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : "See `agent-handoff --help --all`.";
  return new KitError("usage", `Unknown command "${oneLine(typed, 40)}". ${advice}`);
}

function print(io: Io, text: string): number {
  io.stdout(`${text}\n`);
  return 0;
}

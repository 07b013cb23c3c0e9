// The check that a step names. A plan also names commands that install, commit or must fail, and those prove nothing.
import { isTestCommand } from "../../proof/runners/test-command.ts";
import { shellQuote } from "../../system/text.ts";
import type { Block } from "../markdown/blocks.ts";
import { readText } from "../markdown/inline.ts";
import { commandIn, findAnnotations } from "../state/annotations.ts";

const PREAMBLE = /^(?:cd \S+ && |unset [\w ]+ && |[A-Z_]+=\S* )*/;
/** Beside the test commands, what may build or judge code. */
const PROGRAM =
  /^(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|eslint|python3?|uv|poetry|ruff|mypy|go|cargo|make|just|mvn|gradle|dotnet|bundle|rake|mix|swift|flutter|php|composer|bash|sh|openspec|\.{0,2}\/?(?:\.?venv|node_modules|vendor)\/\S+|\.\/\S+)(?: |$)/;
const JUDGES =
  /test|spec\b|jest|mocha|phpunit|\btsc\b|lint|check|\bbuild\b|\bvet\b|clippy|validate|verify|\btox\b|mypy/;
const PREPARES = /\s(?:install|add|i|init|create|dev|start|serve|--watch|--fix)(?:\s|$)/;
const EXPECTS_FAILURE =
  /\bexpect(?:ed)?\W+(?:\w+ ){0,3}(?:fail|error|red\b)|\b(?:verify|confirm|watch|see|sure) (?:\w+ ){0,3}fails?\b|\bfailing test|预期\W*(?:失败|FAIL)/i;
const SAYS_TO_RUN =
  /(?:^\W*(?:(?:step )?[\w.]*\d[\w.]*:? )?|\b(?:run|running|with|via|by|that|ensure|verify|confirm|test|check|and)\W*|(?:运行|执行)\W*)$/i;

function isCheck(command: string): boolean {
  const bare = command.replace(PREAMBLE, "");
  return (
    (isTestCommand(bare) || (PROGRAM.test(bare) && JUDGES.test(command))) &&
    !PREPARES.test(command) &&
    !/<[\w-]+>|\.{3}(?<!\/\.{3})/.test(command)
  );
}

/** `text` is the step's own line, and `body` whatever lies below it. */
export function namedCheck(text: string, body: Block[]): { verify?: string; step?: string } {
  const sources = [text, ...body.flatMap(({ kind, source }) => (kind === "code" ? [] : [source]))];
  const labelled = sources.flatMap((source) => findAnnotations(source, 0)).filter(({ kind }) => kind === "verify");
  const given = labelled.map(({ source }) => commandIn(source)).find(Boolean);
  if (given) return { verify: given };
  const commands = [
    ...checksInProse(text),
    ...body.flatMap(({ kind, source }) => (kind === "code" ? checksInCode(source) : checksInProse(source))),
  ];
  const mustFail =
    sources.some((source) => EXPECTS_FAILURE.test(source)) && !/expect(?:ed)?\W+(?:all )?pass/i.test(sources.join());
  if (commands.length > 0 && !mustFail) return { verify: joined([...new Set(commands)]) };
  const inWords = labelled.find(({ isBracketed, source }) => isBracketed && source !== "");
  return inWords ? { step: readText(inWords.source) } : {};
}

/** Each starts from the root, wherever the one before it went. */
function joined(commands: string[]): string {
  return commands
    .map((command, index) => (/^cd /.test(command) && commands[index + 1] ? `(${command})` : command))
    .join(" && ");
}

function checksInProse(source: string): string[] {
  return [...source.matchAll(/`([^`]+)`(?: \(?(?:in|from) `([\w./-]+)`)?/g)].flatMap((match) => {
    const [whole, written = "", folder] = match;
    const command = written.replace(/\s*[\r\n]\s*/g, " ").trim();
    const isAskedFor =
      SAYS_TO_RUN.test(source.slice(Math.max(0, match.index - 40), match.index)) ||
      /^\W*(?:(?:must|should|still|is) )?(?:pass|succeed|green|通过)/.test(source.slice(match.index + whole.length));
    // "Set up with `vitest`" names a tool, not a run.
    const isOnlyName = !command.includes(" ") && !/^\.\/|^pytest$/.test(command);
    if (!isAskedFor || isOnlyName || !isCheck(command)) return [];
    return folder && !/\.\w+$/.test(folder) ? `cd ${shellQuote(folder)} && ${command}` : command;
  });
}

/** Only a block that holds checks and nothing else. */
function checksInCode(source: string): string[] {
  const lines = source
    .replace(/\s*\\\n\s*/g, " ")
    .split("\n")
    .map((line) => line.replace(/^\s*\$ |(?:^|\s)#[^"']*$/g, "").trim())
    .filter(Boolean);
  const isAll = lines.some(isCheck) && lines.every((line) => isCheck(line) || /^cd \S+$/.test(line));
  return isAll ? [lines.join(" && ")] : [];
}

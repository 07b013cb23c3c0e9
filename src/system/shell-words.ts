// The one reader of shell lines: what can be said about a command without running it. shell-quote would not do, since
// it gives neither a word's place nor its quoting, and takes a line break for a space.

/** A word without its quotes, or an operator such as `&&`. */
type ShellToken = string | { op: string };

const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/gs;
/** A comment or a joined line, an operator, or a word. */
const TOKEN =
  /#[^\n]*|\\\n|(&&|\|[|&]?|&>>?|[<>]&|>>|<<<?|[;&()<>\n])|((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\[^\n]|[^\s\\|&;()<>]|\\$)+)/gs;
const SAME_AS: Record<string, string> = { "\n": ";", "|&": "|", "&>": ">", "&>>": ">>" };

function scan(line: string): { token: ShellToken; start: number; end: number }[] {
  const found: ReturnType<typeof scan> = [];
  for (const { 0: written, 1: op, 2: word, index: start } of line.matchAll(TOKEN)) {
    const token = op ? { op: SAME_AS[op] ?? op } : word?.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs, unquote);
    const goesOn = op === "\n" && ["&&", "||", "|", ";"].includes(operatorOf(found.at(-1)?.token ?? { op: ";" }));
    if (token !== undefined && !goesOn) found.push({ token, start, end: start + written.length });
  }
  return found;
}

function unquote(piece: string): string {
  if (piece[0] === "\\") return piece.slice(1);
  return piece[0] === "'" ? piece.slice(1, -1) : piece.slice(1, -1).replace(/\\(["\\$`])/g, "$1");
}

/** What the shell itself acts on. */
export function withoutQuoted(line: string): string {
  return line.replace(QUOTED, "");
}

export interface ShellCommand {
  /** The operator before it. */
  joint: string;
  /** As written, with its redirections and any parentheses. */
  text: string;
  words: string[];
  /** What it is redirected from, and to. */
  inputs: string[];
  outputs: string[];
}

/** The commands of a line or a script, in order. Those in a `$(…)` are not told apart. */
export function commandsOf(line: string): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let [current, from, last] = [undefined as ShellCommand | undefined, 0, ""];
  for (const { token, start, end } of scan(line)) {
    if (/^(?:&&?|\|\|?|;)$/.test(operatorOf(token))) current = undefined;
    else {
      if (!current) {
        [current, from] = [{ joint: last, text: "", words: [], inputs: [], outputs: [] }, start];
        commands.push(current);
      }
      current.text = line.slice(from, end);
      const isDescriptor = /^\d[<>]/.test(line.slice(start, start + 2)) || /^[<>]&$/.test(last);
      const list = last[0] === "<" ? current.inputs : last[0] === ">" ? current.outputs : current.words;
      if (typeof token === "string" && !isDescriptor) list.push(token);
    }
    last = operatorOf(token);
  }
  return commands;
}

/** The words of a line that is one command, and asks nothing of a shell but to take off quotes. */
export function plainWords(line: string): string[] | undefined {
  const active = line.trim().replace(/\\'|'[^']*'|"(?:[^"\\$`]|\\[^\n])*"/g, "");
  return /['"\\$`|&;<>(){}[\]*?#~]|[^\S \t]/.test(active) || /^\s*\w+=/.test(line)
    ? undefined
    : commandsOf(line)[0]?.words;
}

const tokenCache = new Map<string, ShellToken[]>();

function tokensOf(command: string): ShellToken[] {
  const tokens = tokenCache.get(command) ?? splitCommand(command);
  if (tokenCache.size < 1000) tokenCache.set(command, tokens);
  return tokens;
}

function splitCommand(command: string): ShellToken[] {
  const tokens = scan(command.trim()).map(({ token }) => token);
  const [shell, flag, script, ...more] = tokens;
  const isWrapped = /^(?:\/(?:usr\/)?bin\/)?(?:ba|z|da)?sh$/.test(String(shell)) && /^-l?c$/.test(String(flag));
  return isWrapped && typeof script === "string" && more.length === 0 ? splitCommand(script) : tokens;
}

/** Whether two command lines differ only in quoting, spacing or an `sh -c` around them. */
export function isSameCommand(a: string, b: string): boolean {
  return JSON.stringify(tokensOf(a)) === JSON.stringify(tokensOf(b));
}

/** Equal for runs of the same command in the same folder. */
export function runKey({ command = "", folder }: { command?: string | undefined; folder: string }): string {
  return JSON.stringify([folder, tokensOf(command)]);
}

/** The words that might be paths, also those inside a quoted script, `--file=x` or `test.py::case`. */
export function wordsOf(command: string): string[] {
  const words = tokensOf(command).filter((token) => typeof token === "string");
  return [...new Set([...words, ...words.flatMap((word) => word.split(/[\s'"`=(),;]+|::|:\d+/))])].filter(Boolean);
}

const SHELL_KEYWORDS = /^(?:if|for|while|until|case|set|trap|exec|eval|\{|!)$/;

/** Leans towards "it can": a false alarm is worse than a miss. */
export function canFail(command: string): boolean {
  return scriptCanFail(tokensOf(command));
}

function scriptCanFail(tokens: ShellToken[]): boolean {
  const inner = tokens.slice(1, -1);
  const isSubshell = operatorOf(tokens[0]) === "(" && operatorOf(tokens.at(-1)) === ")";
  if (isSubshell && splitAt(inner, ["(", ")"]).length === 1) return scriptCanFail(inner);
  const statements = splitAt(tokens, [";", "&"]).filter((statement) => statement.length > 0);
  const mayStopEarly = splitAt(tokens, [";", "&", "&&", "||", "|", "("]).some(
    ([first, second]) => SHELL_KEYWORDS.test(String(first)) || (first === "exit" && second !== "0"),
  );
  if (mayStopEarly) return true;
  if (operatorOf(tokens.at(-1)) === "&") return false;
  return chainCanFail(statements.at(-1) ?? []);
}

function chainCanFail(tokens: ShellToken[]): boolean {
  const joint = tokens.findLastIndex((token) => ["&&", "||"].includes(operatorOf(token)));
  if (joint === -1) return programCanFail(splitAt(tokens, ["|"]));
  const [left, right] = [chainCanFail(tokens.slice(0, joint)), chainCanFail(tokens.slice(joint + 1))];
  return operatorOf(tokens[joint]) === "&&" ? left || right : left && right;
}

const EMPTY_SCRIPT =
  /^(?:node -[ep]|python3? -c) (?:|\d+|true|pass|(?:process\.)?exit\(0?\)|(?:console\.log|print)\((?:'[^']*'|"[^"]*"|\d*)\));?$/;

/** A pipeline's exit code is its last program's. */
function programCanFail(pipeline: ShellToken[][]): boolean {
  const tokens = pipeline.at(-1) ?? [];
  const redirection = tokens.findIndex((token) => typeof token !== "string");
  const words = (redirection === -1 ? tokens : tokens.slice(0, redirection)).map(String);
  if (operatorOf(tokens[0]) === "(" || operatorOf(tokens.at(-1)) === ")") return true;
  const [path = "", ...args] = words.slice(words.findIndex((word) => !/^(?:\w+=|env$|command$)/.test(word)));
  const program = path.replace(/^\/(?:usr\/)?bin\//, "");
  if (/^(?:true|:|echo|printf|pwd|date|whoami|sleep|exit|env)$/.test(program)) return false;
  if (pipeline.length > 1 && /^(?:cat|tee|head|tail|wc|sort|less)$/.test(program)) return false;
  if (/^(?:ls|git status|git log|git diff)$/.test([program, ...args].join(" "))) return false;
  if (EMPTY_SCRIPT.test([program, ...args].join(" "))) return false;
  // `./our-tool --version` may be the very thing under test.
  const tool = program === "npx" ? args.slice(1) : args;
  const asksVersion =
    tool[0] === "--version" ||
    tool[0] === "--help" ||
    (/^(?:node|npm|go)$/.test(program) && /^(?:-v|version)$/.test(tool[0] ?? ""));
  return !(asksVersion && tool.length === 1 && !program.includes("/"));
}

function operatorOf(token: ShellToken | undefined): string {
  return typeof token === "object" ? token.op : "";
}

function splitAt(tokens: ShellToken[], operators: string[]): ShellToken[][] {
  const parts: ShellToken[][] = [[]];
  for (const token of tokens) {
    if (operators.includes(operatorOf(token))) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

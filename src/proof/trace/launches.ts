// Whether every program that a check started was one whose reads the hooks saw.
import parseShell from "shell-quote/parse.js";

export type Launch = [words: string[], hasNodeHook: boolean, hasPythonHook: boolean];
/** A process in which a hook ran. */
export type Started = [runtime: "node" | "python", script: string];

/** These read no file of the project. */
const HARMLESS = new Set(
  "cd echo printf true false : exit set export sleep mkdir rm rmdir touch pwd date uname getconf ldd ps which".split(
    " ",
  ),
);
/** Test runners' plugins ask these about the commit and the machine. */
const QUESTIONS = /^(?:git (?:rev-parse|describe|log|show|branch|config|remote)\b|hg |file -b |\S+ --version$)/;
/** These read none either, at the end of a pipe and given no path. */
const FILTERS = new Set("cat tee head tail grep sort wc".split(" "));
/** What stands before the real program. */
const PREFIX = /^(?:\w+=|(?:env|exec|command|time|nice|timeout|!)$|\d+[smh]?$)/;
/** They start Python from the project's environment, and read only manifests. */
const PYTHON_LAUNCHERS = /^(?:uv|poetry|pipenv|pdm|hatch)$/;

export function reviewLaunches(
  launches: Launch[],
  started: Started[],
  read: Set<string>,
): { unseen: string[]; scripts: string[] } {
  const scripts: string[] = [];
  const runtimes = runtimesByName(started);
  // tsx and Vite hand esbuild the text to transform. Anyone else may have it bundle, which reads files.
  const onlyTransforms = [...read].some((path) => /node_modules[\\/](?:tsx|vite)[\\/]/.test(path));

  const unseenIn = ([words, hasNodeHook, hasPythonHook]: Launch): string[] => {
    const at = words.findIndex((word) => !PREFIX.test(word));
    const [program = "", ...args] = at === -1 ? [] : words.slice(at);
    const name = nameOf(program);
    if (name === "" || HARMLESS.has(name) || (name === "esbuild" && onlyTransforms)) return [];
    if (!/[\\/]/.test(program) && QUESTIONS.test([name, ...args].join(" "))) return [];
    const flag = args.findIndex((arg) => /^(?:-\w*c|\/c)$/.test(arg));
    if (/^(?:(?:ba|da|z)?sh|shell|cmd)$/.test(name) && flag !== -1) {
      const script = args[flag + 1] ?? "";
      scripts.push(script);
      const hooks = [
        hasNodeHook && keeps(script, "NODE_OPTIONS"),
        hasPythonHook && keeps(script, "PYTHONPATH"),
      ] as const;
      return commandsIn(script)?.flatMap((command) => unseenIn([command, ...hooks])) ?? ["the shell"];
    }
    const runtime = PYTHON_LAUNCHERS.test(name) && args[0] === "run" ? runtimes.get("python") : runtimes.get(name);
    const isHooked =
      runtime === "node"
        ? hasNodeHook && !(name === "node" && args[0] === "--run")
        : runtime === "python" && hasPythonHook && !(name === "python" && ignoresEnvironment(args));
    return isHooked ? [] : [name];
  };
  return { unseen: launches.flatMap(unseenIn), scripts };
}

/** A shim such as pnpm's or pyenv's starts a script of the same name, or one in a package of that name. */
function runtimesByName(started: Started[]): Map<string, Started[0]> {
  return new Map(
    started.flatMap(([runtime, script]) => {
      const inPackage = /.*node_modules[\\/]([^\\/]+)/.exec(script)?.[1];
      return [runtime, nameOf(script), inPackage ?? runtime].map((name) => [name, runtime] as const);
    }),
  );
}

function nameOf(program: string): string {
  return program
    .replace(/.*[\\/]/, "")
    .replace(/(?:-cli)?\.(?:[cm]?js|exe|cmd)$/i, "")
    .replace(/^(?:python|pypy)[\d.]*$/, "python");
}

function ignoresEnvironment(args: string[]): boolean {
  const end = args.findIndex((arg) => !/^-[^cm]/.test(arg));
  return args.slice(0, end === -1 ? undefined : end + 1).some((arg) => /^-[a-zA-Z]*[IES]/.test(arg));
}

/** Whether each value that the script gives the variable still holds the hook. */
function keeps(script: string, variable: string): boolean {
  const values = script.split(new RegExp(`\\b${variable}=`)).slice(1);
  return values.every((value) => /^'(?:--require "|[^']*agent-handoff-trace-)/.test(value));
}

/** Undefined for a script in which the shell itself reads files, or runs commands that are not spelt out. */
function commandsIn(script: string): string[][] | undefined {
  const unquoted = script.replace(/'[^']*'|"(?:\\.|[^"\\])*"/gs, (text) =>
    text[0] === '"' && /(?<!\\)(?:`|\$\()/.test(text) ? "`" : "",
  );
  if (/[`<]|\$\(/.test(unquoted)) return undefined;
  const commands: { words: string[]; isPiped: boolean }[] = [{ words: [], isPiped: false }];
  let isTarget = false;
  try {
    for (const token of parseShell(script.replace(/(?<![\\&|])\n/g, " ; "), (name) => `$${name}`)) {
      const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
      const operator = typeof token !== "string" && "op" in token && word === undefined ? token.op : undefined;
      if (word !== undefined && !isTarget) commands.at(-1)?.words.push(word);
      isTarget = operator?.[0] === ">";
      if (operator && !isTarget) commands.push({ words: [], isPiped: operator === "|" });
    }
  } catch {
    return undefined;
  }
  const isFilter = ([program = "", ...args]: string[]): boolean =>
    program === "tee" ||
    (FILTERS.has(program) && args.filter((arg) => !/^(?:-|\d+$)/.test(arg)).length <= Number(program === "grep"));
  return commands.filter(({ words, isPiped }) => !(isPiped && isFilter(words))).map(({ words }) => words);
}

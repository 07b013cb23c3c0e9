// What the programs that a check started can have read: what the hooks saw, what their words name, or anything.
import { basename, resolve } from "node:path";
import { readStart } from "../../system/files.ts";
import { commandsOf } from "../../system/shell-words.ts";
import { statsOf } from "../tree/file-hash.ts";

export type TracedLaunch = [words: string[], hasNodeHook: boolean, hasPythonHook: boolean, cwd: string];
/** A process in which a hook ran. */
export type Started = [runtime: "node" | "python", script: string];

export interface LaunchReview {
  /** The programs that may have read any file. */
  unseen: string[];
  /** The shell lines, such as the one behind `npm test`. */
  scripts: string[];
  /** What the shell and its small tools were told to read: absolute paths and patterns, which need not exist. */
  named: string[];
}

/** `folders` are all that the shell may be in, since a `cd` may have been in a subshell. */
type ShellState = { node: boolean; python: boolean; folders: string[] };

/** These read no file of the project. */
const HARMLESS =
  /^(?:echo|printf|true|false|:|exit|set|export|sleep|mkdir|rm|rmdir|touch|pwd|date|uname|getconf|ldd|ps|which|tee|tr|fi|done|\}|)$/;
/** These read only the files and folders that they are given. */
const READERS = /^(?:cat|[ef]?grep|head|tail|sort|uniq|cut|wc|diff|cmp|ls|jq|test|\[\[?)$/;
/** Test runners' plugins ask these about the commit and the machine. */
const QUESTIONS = /^(?:git (?:rev-parse|describe|log|show|branch|config|remote)\b|hg |file -b |\S+ --version$)/;
/** What stands before the real program. */
const PREFIX = /^(?:\w+=|(?:env|exec|command|time|nice|timeout|if|then|elif|else|while|until|do|[!{])$|\d+[smh]?$)/;
const SHELL = /^(?:(?:ba|da|z)?sh|shell|cmd)$/;
/** They start Python from the project's environment, and read only manifests. */
const PYTHON_LAUNCHERS = /^(?:uv|poetry|pipenv|pdm|hatch)$/;
const LONGEST_SCRIPT = 100_000;

export function reviewLaunches(launches: TracedLaunch[], started: Started[], read: Set<string>): LaunchReview {
  const review: LaunchReview = { unseen: [], scripts: [], named: [] };
  const runtimes = runtimesByName(started);
  // tsx and Vite hand esbuild the text to transform. Anyone else may have it bundle, which reads files.
  const onlyTransforms = [...read].some((path) => /node_modules[\\/](?:tsx|vite)[\\/]/.test(path));
  const open = new Set<string>();

  const name = (word: string, { folders }: ShellState): string[] => {
    if (/[$`{]|^~/.test(word)) review.unseen.push("the shell");
    const paths = folders.map((folder) => resolve(folder, word));
    review.named.push(...paths);
    return paths;
  };
  const followScript = (script: string, outer: ShellState): void => {
    const node = outer.node && keeps(script, "NODE_OPTIONS");
    const place = { node, python: outer.python && keeps(script, "PYTHONPATH"), folders: outer.folders };
    for (const { words, inputs } of [script, ...substitutionsIn(script)].flatMap((part) => commandsOf(masked(part)))) {
      for (const input of inputs) name(input, place);
      follow(words, place);
    }
  };
  /** False unless it is a shell script that can be read. */
  const followFile = (word: string, place: ShellState, opening: RegExp): boolean => {
    const scripts = name(word, place).flatMap((path) => {
      const text = open.has(path) ? "" : readStart(path, LONGEST_SCRIPT);
      return text && Buffer.byteLength(text) < LONGEST_SCRIPT && opening.test(text) ? [{ path, text }] : [];
    });
    for (const { path, text } of scripts) {
      open.add(path);
      followScript(text, place);
      open.delete(path);
    }
    return scripts.length > 0;
  };
  const isAccountedFor = ([program = "", ...args]: string[], place: ShellState): boolean => {
    const tool = program.replace(/^\/(?:usr\/)?bin\//, "");
    const called = nameOf(program);
    if (HARMLESS.test(tool) || (called === "esbuild" && onlyTransforms)) return true;
    if (tool === "cd") {
      place.folders = [...new Set([...place.folders, ...place.folders.map((from) => resolve(from, args[0] ?? ""))])];
      return /^[^$~-][^$]*$/.test(args[0] ?? "") && place.folders.length < 50;
    }
    if (READERS.test(tool)) return filesGivenTo(tool, args, place).every((word) => name(word, place));
    if (!/[\\/]/.test(program) && QUESTIONS.test([called, ...args].join(" "))) return true;
    const flag = SHELL.test(called) ? args.findIndex((arg) => /^(?:-\w*c|\/c)$/.test(arg)) : -1;
    if (flag !== -1) {
      review.scripts.push(args[flag + 1] ?? "");
      followScript(args[flag + 1] ?? "", place);
      return true;
    }
    if (SHELL.test(called) || tool === "." || tool === "source")
      return followFile(args.find((arg) => arg[0] !== "-") ?? "", place, /^/);
    const runtime = runtimes.get(PYTHON_LAUNCHERS.test(called) && args[0] === "run" ? "python" : called);
    const isPath = /[\\/]/.test(program);
    if (!runtime) return isPath && followFile(program, place, /^#!.*\b(?:ba|da|z)?sh\b/);
    const shedsHook = called === "node" ? args[0] === "--run" : called === "python" && ignoresEnvironment(args);
    return place[runtime] && !shedsHook;
  };
  const follow = (all: string[], place: ShellState): void => {
    const at = all.findIndex((word) => !PREFIX.test(word));
    const words = at === -1 ? [] : all.slice(at);
    // Node reads this one before the hook is loaded.
    const envFiles = words.join(" ").matchAll(/ --env-file(?:-if-exists)?[= ](\S+)/g);
    for (const [, file = ""] of SHELL.test(nameOf(words[0] ?? "")) ? [] : envFiles) name(file, place);
    if (!isAccountedFor(words, place)) review.unseen.push(nameOf(words[0] ?? ""));
  };
  for (const [words, node, python, cwd] of launches) follow(words, { node, python, folders: [cwd] });
  return review;
}

function filesGivenTo(tool: string, args: string[], { folders }: ShellState): string[] {
  if (/^(?:test|\[)/.test(tool)) return args.filter((_, index) => /^-[defhLrsx]$/.test(args[index - 1] ?? ""));
  const statsFor = (word: string) => folders.map((folder) => statsOf(resolve(folder, word))).find(Boolean);
  const operands = args.filter((arg) => arg[0] !== "-");
  // A search's first word is its pattern, unless an option gave that.
  const perhaps = [
    ...operands.splice(0, Number(/grep|jq/.test(tool))),
    ...args.map((arg) => /^-[^=]*=(.*)/.exec(arg)?.[1] ?? ""),
  ];
  const files = [
    ...operands.filter((word) => !/^\d+$/.test(word)),
    ...[...perhaps, ...operands].filter((word) => statsFor(word)?.isFile()),
  ];
  const walks = tool === "ls" || (/grep/.test(tool) && args.some((arg) => /^-[a-zA-Z]*r|^--recursive/i.test(arg)));
  return walks && !operands.some((word) => statsFor(word) || /^[\w./-]*[*?]/.test(word)) ? [...files, "."] : files;
}

/** A quoted text, or `$(…)` or a backquote with no other inside it. */
const SUBSTITUTION = /(?<!\w)'[^']*'|\\.|\$\(([^()]*)\)|`([^`]*)`/gs;

function substitutionsIn(script: string): string[] {
  return Array.from(script.matchAll(SUBSTITUTION)).flatMap(([, inner, older]) => inner ?? older ?? []);
}

/** Each substitution becomes a variable. A nested one, and `<(…)`, become a program that nobody knows. */
function masked(script: string): string {
  const flat = script.replace(SUBSTITUTION, (whole, inner, older) => ((inner ?? older) === undefined ? whole : "$_"));
  return /[$<>]\((?!\()/.test(flat.replace(/'[^']*'|\\./gs, "")) ? `$_; ${flat}` : flat;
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
  return basename(program.replaceAll("\\", "/"))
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

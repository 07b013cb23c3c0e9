// A project's .env files hold what the environment would, and a check or an agent may print it just the same.
import { readFileSync, statSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { listEntries } from "../files.ts";
import { findRepository, mainWorktreeOf } from "../repository.ts";
import { decodeText } from "../text-file.ts";
import { redactValues, secretValues } from "./redact.ts";

const ENV_FILE = /^\.env(?:rc)?(?:[._-]|$)|\.env$|^\.dev\.vars|^\.flaskenv$/i;
const FOR_SHOW = /example|sample|template|\.dist$/i;
const NOT_SEARCHED = /^(?:\.(?!devcontainer|docker|envs?$)|(?:node_modules|venv|vendor|target|__pycache__)$)/;
const [MOST_FOLDERS, LARGEST_FILE] = [2000, 1_000_000];
/** Wider than any one loader: a value that is commented out, or set twice, was a secret all the same. */
const ASSIGNMENT = /^[#\s]*(?:export\s+)?([\w.-]+)[ \t]*[=:][ \t]*(?:(["'`])((?:\\.|[^\\])*?)\2|(.*))/gm;
const REFERENCE = /^\$(?:[{(]|[A-Z]+$|[A-Z\d]+_[A-Z\d_]+$)/;

/** Like `redactSecrets` with `env`, and with the .env files of the project that `folder` lies in. They are read once. */
export function redactorFor(folder: string, env: NodeJS.ProcessEnv): (text: string) => string {
  const values = knownSecrets(folder, env);
  return (text) => redactValues(text, values);
}

/** What `valuesIn` finds in `env` and in those files, longest first. */
export function knownSecrets(folder: string, env: NodeJS.ProcessEnv, valuesIn = secretValues): string[] {
  return [...variablesBySecret(folder, env, valuesIn).keys()].sort((a, b) => b.length - a.length);
}

/** The same values, each with the name of a variable that holds it. */
export function variablesBySecret(
  folder: string,
  env: NodeJS.ProcessEnv,
  valuesIn = secretValues,
): Map<string, string> {
  const repository = findRepository(folder);
  const { files, names } = search([folder, ...(repository ? [repository.root, mainWorktreeOf(repository)] : [])]);
  const secretsOf = ([name, text]: [string, string | undefined]): [string, string][] =>
    valuesIn({ [name]: text }).map((value) => [value, name]);
  // A development password is often the project's name, which commands and paths have to keep.
  const inFiles = files
    .flatMap(variablesIn)
    .flatMap(secretsOf)
    .filter(([value]) => !names.has(value));
  return new Map([...inFiles, ...Object.entries(env).flatMap(secretsOf)]);
}

/** By its name, an .env file of any spelling, and no sample of one. */
export function holdsVariables(name: string): boolean {
  return ENV_FILE.test(name) && !FOR_SHOW.test(name);
}

/** Nearest first, so that the limit leaves out only what lies deep in a very large project. */
function search(tops: string[]): { files: string[]; names: Set<string> } {
  const [folders, names, files] = [new Set(tops), new Set(tops.map((top) => basename(top))), [] as string[]];
  for (const folder of folders) {
    for (const entry of listEntries(folder)) {
      const { name } = entry;
      names.add(name).add(parse(name).name);
      if (!entry.isDirectory()) {
        if (holdsVariables(name)) files.push(join(folder, name));
      } else if (folders.size < MOST_FOLDERS && !NOT_SEARCHED.test(name)) folders.add(join(folder, name));
    }
  }
  return { files, names };
}

function variablesIn(path: string): [name: string, value: string][] {
  return [...textOf(path).matchAll(ASSIGNMENT)].flatMap(([, name = "", , quoted, bare = ""]) => {
    // Loaders disagree on where a comment starts, and on escapes.
    const readings = quoted
      ? [quoted, quoted.replace(/\\(["$\\])/g, "$1")]
      : [/\s#.*/, /#.*/].map((c) => bare.replace(c, ""));
    return readings.filter((value) => !REFERENCE.test(value)).map((value) => [name, value.trim()]);
  });
}

/** A password manager may put a pipe there, which would never end. */
function textOf(path: string): string {
  let bytes = Buffer.alloc(0);
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= LARGEST_FILE) bytes = readFileSync(path);
    return decodeText(bytes, path).text;
  } catch {
    // One comment in another encoding must not hide the values.
    return bytes.toString();
  }
}

// Key bindings in Herdr's config.toml. A binding that --force displaces becomes a marked comment, so it can come back.
import { KitError } from "../../system/errors.ts";
import { fieldsOf, listOf, stringOf } from "../fields.ts";
import { parseToml, tryParseToml } from "../install/toml-pieces.ts";

const DISPLACED = "#agent-handoff displaced# ";
const REPLACEMENT = " #agent-handoff replacement#";
const KEY_LINE = /^(\s*[\w."-]+\s*=\s*)(["'[].*?)(\r?\n)?$/;

interface BoundKey {
  key: string;
  /** One of Herdr's own actions, or a custom command. */
  action: string;
}

/** `prefix+A` and `Prefix+Shift+a` are one key. */
function normalKey(key: string): string {
  return key
    .replace(/\s/g, "")
    .replace(/^(prefix\+)([A-Z])$/, "$1shift+$2")
    .toLowerCase();
}

function keysIn(value: unknown): string[] {
  return [value].flat().map(stringOf).filter(Boolean);
}

export function boundKeys(config: string): BoundKey[] {
  const { command, ...actions } = fieldsOf(parseToml(config).keys);
  const pairs = [...Object.entries(actions), ...listOf(command).map((entry) => [stringOf(entry.command), entry.key])];
  return pairs.flatMap(([action, keys]) =>
    keysIn(keys).map((key) => ({ key: normalKey(key), action: String(action) })),
  );
}

/** The config without its bindings of `key`. Other keys of the same action stay. */
export function displaceKey(config: string, key: string): string {
  const result = config
    .split(/^(?=[ \t]*\[[^\n,]*\][ \t]*(?:#.*)?\r?$)/m)
    .map((section) => displaceInSection(section, key))
    .join("");
  const expected = boundKeys(config).filter((bound) => bound.key !== key);
  if (tryParseToml(result) && JSON.stringify(boundKeys(result)) === JSON.stringify(expected)) return result;
  throw new KitError("refused", `${key} is bound in a form that cannot be edited safely. Remove that binding by hand.`);
}

function displaceInSection(section: string, key: string): string {
  const lines = section.split(/(?<=\n)/);
  const isCommand = /^\s*\[\[\s*keys\.command\s*\]\]/.test(section);
  const holdsKey = (line: string): boolean =>
    (!isCommand || /^\s*key\s*=/.test(line)) && keysOfLine(line).some((other) => normalKey(other) === key);
  const othersOf = (line: string): string[] => keysOfLine(line).filter((other) => normalKey(other) !== key);
  if (isCommand && lines.some((line) => holdsKey(line) && othersOf(line).length === 0)) {
    return lines.map((line) => (/^\s*(#|$)/.test(line) ? line : DISPLACED + line)).join("");
  }
  const edited = lines.map((line) => {
    if (!holdsKey(line)) return line;
    const [, name, , end = ""] = KEY_LINE.exec(line) ?? [];
    const rest =
      othersOf(line).length > 0 ? `${name}${JSON.stringify(othersOf(line))}${REPLACEMENT}${end || "\n"}` : "";
    return rest + DISPLACED + line;
  });
  return edited.join("");
}

function keysOfLine(line: string): string[] {
  return keysIn(tryParseToml(`keys = ${KEY_LINE.exec(line)?.[2] ?? '""'}`)?.keys);
}

/** Brings displaced bindings back, unless the user's later edits would make that invalid. */
export function restoreKeys(config: string): string {
  const lines = config.split(/(?<=\n)/).filter((line) => !line.trimEnd().endsWith(REPLACEMENT));
  const result = lines.map((line) => (line.startsWith(DISPLACED) ? line.slice(DISPLACED.length) : line)).join("");
  return tryParseToml(result) ? result : config;
}

// A command has to run as it is stored, so a value that may be only a name is not taken for a secret there.
import { basename } from "node:path";
import { runGit } from "../git.ts";
import { holdsVariables } from "./env-files.ts";
import { isNoWord } from "./logins.ts";
import { redactValues } from "./redact.ts";

const NAMES_SOMETHING = /(?:name|user|host|db|database|schema|project|env)=["']?$/i;

type HeldSecret = { value: string; written: string };

/** Those of `values` that `command` gives away, each with how it is written there. */
export async function secretsInCommand(command: string, values: string[], folder: string): Promise<HeldSecret[]> {
  const held: HeldSecret[] = [];
  for (const value of values) {
    // Quotes and backslashes for the shell may stand before any of its signs.
    const places = [...command.matchAll(new RegExp(value.replace(/\W/g, "(?:[\"'\\\\]*\\$&)"), "g"))];
    const isNamed = places.every(({ index }) => NAMES_SOMETHING.test(command.slice(0, index)));
    if (!places[0] || (!isNoWord(value) && (isNamed || (await isInCode(value, folder))))) continue;
    held.push(...places.map(([written]) => ({ value, written })));
  }
  return held;
}

export async function redactCommand(command: string, values: string[], folder: string): Promise<string> {
  const written = (await secretsInCommand(command, values, folder)).map((secret) => secret.written);
  return redactValues(command, written);
}

/** A development password is often the name of a package or a service, which the last commit has for all to see. */
async function isInCode(word: string, folder: string): Promise<boolean> {
  const { stdout } = await runGit(folder, ["grep", "-lzIF", "-f", "-", "HEAD", "--", ":/"], { input: word });
  const files = String(stdout).split("\0").slice(0, -1);
  return files.some((file) => !holdsVariables(basename(file.slice("HEAD:".length))));
}

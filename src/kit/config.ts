import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { $ZodType, output } from "zod/v4/core";
import { KitError, messageOf } from "../system/errors.ts";
import { closestWord, oneLine } from "../system/text.ts";
import { readTextFile } from "../system/text-file.ts";
import { validate } from "../system/validate.ts";

export const CONFIG_FILE = ".handoff/config.json";
const CONFIG_VERSION = 1;

/** Every top-level key, the backend's too, so that a misspelt one is an error and not silently ignored. */
const CONFIG_KEYS = [
  "$schema",
  "version",
  "rules",
  "blockerMaxAgeDays",
  "headings",
  "trace",
  "prove",
  "roles",
  "repos",
  "copyToWorktrees",
  "stop",
] as const;

type ConfigKey = (typeof CONFIG_KEYS)[number];
export type RawConfig = Partial<Record<ConfigKey, unknown>>;

export function readConfig(root: string): RawConfig {
  const path = join(root, CONFIG_FILE);
  return existsSync(path) ? parseConfig(readTextFile(path).text, path) : {};
}

export function parseConfig(text: string, path: string): RawConfig {
  const config = validate(z.looseObject({ version: z.optional(z.int()) }), parseJsonFile(text, path), path);
  if ((config.version ?? CONFIG_VERSION) > CONFIG_VERSION) {
    throw new KitError(
      "unsupported_version",
      `${path} is version ${config.version}, and this release reads up to ${CONFIG_VERSION}. Upgrade agent-handoff-kit.`,
    );
  }
  const unknown = Object.keys(config).find((key) => !CONFIG_KEYS.some((known) => known === key));
  if (unknown === undefined) return config;
  const suggestion = closestWord(unknown, CONFIG_KEYS);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : `The keys are: ${CONFIG_KEYS.slice(1).join(", ")}.`;
  throw new KitError("invalid_input", `${path} has an unknown key "${oneLine(unknown, 40)}". ${advice}`);
}

export function parseJsonFile(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new KitError("invalid_input", `${path} is not valid JSON (${messageOf(error)}). Correct it, or delete it.`);
  }
}

/** One key's value. Give a schema that accepts `undefined`, since the key or the whole file may be absent. */
export function readConfigSection<Schema extends $ZodType>(
  root: string,
  key: ConfigKey,
  schema: Schema,
): output<Schema> {
  return validate(schema, readConfig(root)[key], `"${key}" in ${join(root, CONFIG_FILE)}`);
}

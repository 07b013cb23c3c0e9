import { join } from "node:path";
import * as z from "zod/mini";
import { KitError } from "../../system/errors.ts";
import { closestWord, oneLine } from "../../system/text.ts";
import { validate } from "../../system/validate.ts";
import { CONFIG_FILE, type RawConfig, readConfig } from "../config.ts";
import { RULES } from "../rules/all.ts";
import type { CheckSettings, Rule } from "../rules/rule.ts";

export const DEFAULT_SETTINGS: CheckSettings = { rules: {}, blockerMaxAgeDays: 7 };

export function readSettings(root: string): CheckSettings {
  return settingsFrom(readConfig(root), join(root, CONFIG_FILE));
}

export function settingsFrom(config: RawConfig, path: string): CheckSettings {
  if ([config.rules, config.blockerMaxAgeDays, config.prove, config.trace].every((value) => value === undefined))
    return DEFAULT_SETTINGS;
  const schema = z.object({
    rules: z._default(z.record(z.string(), z.enum(["error", "warning", "note", "off"])), {}),
    prove: z.optional(z.boolean()),
    trace: z.optional(z.boolean()),
    blockerMaxAgeDays: z._default(z.number().check(z.nonnegative()), DEFAULT_SETTINGS.blockerMaxAgeDays),
  });
  const settings = validate(schema, config, path);
  for (const id of Object.keys(settings.rules)) findRule(id, ` in ${path}`);
  return settings;
}

export function findRule(id: string, place = ""): Rule {
  const rule = RULES.find((candidate) => candidate.id === id);
  if (rule) return rule;
  const ids = RULES.map((candidate) => candidate.id);
  const suggestion = closestWord(id, ids);
  const advice = suggestion ? `Did you mean ${suggestion}?` : `The rules are: ${ids.join(", ")}.`;
  throw new KitError("invalid_input", `There is no rule "${oneLine(id, 40)}"${place}. ${advice}`);
}

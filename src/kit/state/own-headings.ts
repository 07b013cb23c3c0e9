import * as z from "zod/mini";
import { validate } from "../../system/validate.ts";
import { CONFIG_FILE, readConfig } from "../config.ts";
import type { Document } from "../markdown/document.ts";

const KINDS = ["goal", "nextStep", "scope", "phase", "progress", "blockers", "doNot", "deadEnds", "lastUpdated"];

/** The config's `headings`: what this project calls its sections. */
export function readOwnHeadings(root: string): Document["headings"] {
  const { headings } = readConfig(root);
  if (headings === undefined) return {};
  const name = z.string().check(z.trim(), z.minLength(1));
  const names = z.optional(z.union([name, z.array(name)], "Give a heading's text, or a list of them"));
  const schema = z.strictObject(Object.fromEntries(KINDS.map((kind) => [kind, names])));
  const given = validate(schema, headings, `"headings" (its keys are ${KINDS.join(", ")}) in ${root}/${CONFIG_FILE}`);
  return Object.fromEntries(Object.entries(given).map(([kind, value]) => [kind, [value ?? []].flat()]));
}

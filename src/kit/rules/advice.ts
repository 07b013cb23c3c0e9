// Wording, helpers and examples that several rules share.

import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { lastRunFor } from "../evidence/plan.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import type { Example, Word } from "./rule.ts";

/** The command that verifies an item, asking for the check itself only if none is known. */
export function verifyCommandFor(state: State, item: Item): Word[] {
  const isKnown = item.verifyCommand ?? lastRunFor(state, item);
  return ["verify", item, ...(isKnown ? [] : ["--", "COMMAND"])];
}

export function attestCommandFor(item: Item): Word[] {
  return ["attest", item, "--note", "TEXT"];
}

/** Text from the files, made safe and short enough for a message. */
export function excerpt(text: string | undefined, maxLength = 80): string {
  return oneLine(redactSecrets(text ?? ""), maxLength);
}

export function repeatedIn<Value>(values: Value[]): Set<Value> {
  const seen = new Set<Value>();
  return new Set(values.filter((value) => seen.has(value) || !seen.add(value)));
}

export const CLAIM = "Parser reads quoted fields";

export const VERIFIED: Example = {
  progress: `- [x] ${CLAIM} (EVIDENCE: E-001)`,
  runs: [{ item: CLAIM, command: "npm test" }],
};

export function objectedTo(rule: string, text: string): Example {
  return { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test", objection: { rule, text, subjects: ["a"] } }] };
}

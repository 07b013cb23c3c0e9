import { digestOf } from "../../system/digest.ts";
import { readText, wordingKey } from "../markdown/inline.ts";
import type { EvidenceRecord } from "./evidence-entry.ts";
import { checkFormatVersion, FORMAT_VERSION } from "./header.ts";
import { isJudgementEdited } from "./judgement.ts";
import { type Field, fieldText } from "./log-fields.ts";

/** Part of the format: a change here breaks every stored seal. Other fields, such as a reviewer's note, may be added. */
export const SEALED_FIELDS = new Set([
  ...["time", "action", "folder", "result", "status", "exit code", "tests passed", "attested by", "item"],
  ...["covers", "covers pattern", "output", "fingerprint"],
]);

/** An unkeyed hash of the fields as read, so that a formatter or a new id does not break it. */
export function sealOf(fields: readonly Field[], format = FORMAT_VERSION): string {
  const sealed = fields.filter(({ name }) => SEALED_FIELDS.has(name)).map((field) => [field.name, sealedValue(field)]);
  return `v${format}:${digestOf(JSON.stringify(sealed), 16)}`;
}

function sealedValue({ name, source }: Field): string {
  if (name === "item") return wordingKey(readText(source));
  // Formatters respace text, and choose their own number of backticks around code.
  const text = name === "output" || name === "fingerprint" ? source : readText(source);
  return name === "action" ? text.replace(/`+ ?| (?=`)/g, "").replace(/\s+/g, " ") : text.replace(/[\s`]+/g, "");
}

/** Entries that were never sealed have nothing to break. */
export function isSealBroken({ kind, fields, format }: EvidenceRecord, logPath: string): boolean {
  const written = fieldText(fields, "seal");
  if (written === undefined) return kind === "captured";
  checkFormatVersion(logPath, format);
  return written !== sealOf(fields, format) || isJudgementEdited(fields);
}

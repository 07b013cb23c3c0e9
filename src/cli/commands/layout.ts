// How the commands lay their records out.

import { columns } from "../../system/columns.ts";
import { oneLine } from "../../system/text.ts";

export function table(header: string[], rows: string[][], whenEmpty: string): string {
  return rows.length > 0
    ? columns([header, ...rows.map((row) => row.map((cell) => oneLine(cell, 70)))], "")
    : whenEmpty;
}

/** Labelled values. Empty ones are left out, and further lines are indented so that none can pass for a label. */
export function fields(entries: Record<string, string | null | undefined>): string {
  const rows = Object.entries(entries).flatMap(([label, value]) =>
    value ? value.split("\n").map((line, index) => [index === 0 ? `${label}:` : "", line]) : [],
  );
  return columns(rows, "");
}

type Part = string | false | undefined;

/** Without those that are empty. */
export function lines(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n");
}

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import type { LogEntry } from "./log-entries.ts";

export interface Field {
  /** In lower case and English. */
  name: string;
  /** The value's markdown, with its wrapped lines and any fenced block. */
  source: string;
}

const FIELD_LINE =
  /^(?:[-+*][ \t]+|\d{1,9}[.)][ \t]+)?(?:\*\*|__)?([^:：*`|[\]]{1,30}?)(?:\*\*|__)?[:：](?:\*\*|__)?(?!\/\/)[ \t]*/;

const FIELD_SYNONYMS: Record<string, string> = {
  command: "action",
  exit: "exit code",
  why: "rationale",
  reason: "rationale",
  timestamp: "time",
  时间: "time",
  操作: "action",
  命令: "action",
  结果: "result",
  状态: "status",
  决策: "decision",
  决定: "decision",
  理由: "rationale",
  日期: "date",
  取代: "supersedes",
};

/** `columns` names the cells of the one-line form. */
export function readFields(document: Document, entry: LogEntry, columns: readonly string[]): Field[] {
  const isRow = entry.form === "line" || entry.title.includes(" | ");
  const fields = isRow ? readRow(entry.title, columns) : [];
  let current: Field | undefined;
  let fence: string | undefined;
  let fieldIndent: number | undefined;
  let followsBlank = false;
  for (const line of document.read(entry.bodyStart, entry.end).split(/\r\n?|\n/)) {
    const content = line.trimStart();
    const indent = line.length - content.length;
    const ticks = /^(?:`{3,}(?!.*`)|~{3,})/.exec(content)?.[0];
    const isInFence = fence !== undefined || ticks !== undefined;
    if (fence === undefined) fence = ticks;
    else if (ticks?.startsWith(fence) && content.trimEnd() === ticks) fence = undefined;

    const isTopLevel = !isInFence && content !== "" && indent <= (fieldIndent ?? indent);
    const match = isTopLevel ? FIELD_LINE.exec(content) : null;
    if (match) {
      fieldIndent ??= indent;
      current = { name: fieldName(match[1] ?? ""), source: content.slice(match[0].length) };
      fields.push(current);
    } else if (isTopLevel && (followsBlank || /^(?:[-+*#]|<!--)/.test(content))) current = undefined;
    else if (current && content !== "") current.source += `\n${line}`;
    followsBlank = content === "";
  }
  // A formatter may wrap a value onto the line below its name.
  for (const field of fields) field.source = field.source.trimStart();
  return fields;
}

function readRow(row: string, columns: readonly string[]): Field[] {
  const cells = row.replace(/\|\s*$/, "").split(/(?<!\\)\|/);
  if (cells.length === 1) return [];
  return cells.map((cell, index) => {
    const match = FIELD_LINE.exec(cell.trim());
    const name = fieldName(match?.[1] ?? "");
    const isNamed = match && (columns.includes(name) || name === "attested by" || name === "exit code");
    if (isNamed) return { name, source: cell.trim().slice(match[0].length) };
    // Rows with fewer cells than the format still tend to give their verdict in a cell of its own.
    const isVerdict = columns.includes("status") && /^\s*(?:verified|partial|failed)\b/i.test(cell) && index > 0;
    return { name: isVerdict ? "status" : (columns[index] ?? ""), source: cell.trim() };
  });
}

function fieldName(written: string): string {
  const name = written.trim().toLowerCase();
  return Object.hasOwn(FIELD_SYNONYMS, name) ? (FIELD_SYNONYMS[name] as string) : name;
}

export function fieldSource(fields: readonly Field[], name: string): string | undefined {
  return fields.findLast((field) => field.name === name)?.source;
}

export function fieldText(fields: readonly Field[], name: string): string | undefined {
  const source = fieldSource(fields, name);
  return source === undefined ? undefined : readText(source);
}

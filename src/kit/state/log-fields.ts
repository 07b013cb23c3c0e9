import { lineStart } from "../../system/secrets/spans.ts";
import { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { blocksIn } from "../markdown/outline.ts";
import type { LogEntry } from "./log-entries.ts";

export interface Field {
  /** In lower case and English. */
  name: string;
  /** The value's markdown, with its wrapped lines and any fenced block. */
  source: string;
}

const FIELD_LINE = /^(?:\*\*|__)?([^:：*`|[\]]{1,30}?)(?:\*\*|__)?[:：](?:\*\*|__)?(?!\/\/)[ \t]*/;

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
export function readFields(
  document: Document,
  entry: Pick<LogEntry, "form" | "title" | "bodyStart" | "end">,
  columns: readonly string[],
): Field[] {
  const isRow = entry.form === "line" || entry.title.includes(" | ");
  const fields = isRow ? readRow(entry.title, columns) : [];
  const { text } = document;
  let current: Field | undefined;
  let first: { depth: number; column: number } | undefined;
  let position = entry.bodyStart;
  for (const block of blocksIn(document, { start: entry.bodyStart, end: entry.end })) {
    const { kind, depth, start, outerStart, end } = block;
    if (outerStart < entry.bodyStart) continue;
    const column = outerStart - lineStart(text, outerStart);
    // Code, and whatever is nested in a field, is part of its value.
    if (kind === "code" || (first && (depth > first.depth || column > first.column + 1))) {
      if (current) current.source += text.slice(position, end);
      // Fields indented too far are code to markdown. Unread, a failed entry would pass.
      else if (position === entry.bodyStart && /^\s/.test(text[start] ?? ""))
        fields.push(...readFieldList(block.source));
    } else if (kind === "heading" || kind === "comment") current = undefined;
    else {
      // Fields on neighbouring lines are one paragraph to markdown. An indented line is a wrapped one.
      for (const [index, line] of text
        .slice(start, end)
        .split(/\r\n?|\n/)
        .entries()) {
        const match = index === 0 || line.search(/\S/) <= column ? FIELD_LINE.exec(line.trimStart()) : null;
        if (match) {
          first ??= { depth, column };
          current = { name: fieldName(match[1] ?? ""), source: line.trimStart().slice(match[0].length) };
          fields.push(current);
        } else if (index === 0) current = undefined;
        else if (current) current.source += `\n${line}`;
      }
    }
    position = end;
  }
  // A formatter may wrap a value onto the line below its name.
  for (const field of fields) field.source = field.source.trimStart();
  return fields;
}

export function readFieldList(markdown: string): Field[] {
  return readFields(new Document("", markdown), { form: "heading", title: "", bodyStart: 0, end: markdown.length }, []);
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

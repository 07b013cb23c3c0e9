import { COMMON_OPTIONS, type Command } from "./command.ts";

export function commandHelp(command: Command, title: string, summary: string): string {
  const options = Object.entries({ ...command.options, ...COMMON_OPTIONS }).map(([name, spec]): [string, string] => [
    `${spec.short ? `-${spec.short}, ` : ""}--${name}${spec.value ? ` ${spec.value}` : ""}`,
    [
      spec.help,
      spec.choices && `(${spec.choices.join(", ")})`,
      spec.required && "(required)",
      spec.many && "(repeatable)",
    ]
      .filter(Boolean)
      .join(" "),
  ]);
  const [args, rest] = (command.usage ?? "").split(/(?=\[-- )/);
  const usage = args?.startsWith("[-- ") ? [title, "[options]", args] : [title, args?.trim(), "[options]", rest];
  return [summary, `Usage: ${usage.filter(Boolean).join(" ")}`, command.details, `Options:\n${columns(options)}`]
    .filter(Boolean)
    .join("\n\n");
}

/** Indented rows with their cells lined up. */
export function columns(rows: string[][], indent = "  "): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  const pad = (cell: string, index: number): string => cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => `${indent}${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

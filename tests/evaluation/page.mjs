// EVALUATION.md's generated parts, each between <!-- NAME:start --> and <!-- NAME:end -->.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const PAGE = fileURLToPath(new URL("../../EVALUATION.md", import.meta.url));

export function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

/** The rest of the published row that begins with these cells. */
export function cellsOf(label) {
  const start = `| ${label.join(" | ")} | `;
  const row = readFileSync(PAGE, "utf8")
    .split("\n")
    .find((line) => line.startsWith(start));
  return row?.slice(start.length, -2).split(" | ") ?? [];
}

export function withParts(page, parts) {
  return Object.entries(parts).reduce((text, [name, content]) => {
    const part = new RegExp(`(<!-- ${name}:start -->)[^]*?(<!-- ${name}:end -->)`);
    if (!part.test(text)) throw new Error(`EVALUATION.md has lost its "${name}" markers. Put them back.`);
    return text.replace(part, (_, start, end) => `${start}\n\n${content}\n\n${end}`);
  }, page);
}

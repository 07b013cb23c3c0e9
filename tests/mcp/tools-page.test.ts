import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "../../src/mcp/tools.ts";

function row({ operation: { name, description, readOnly, input } }) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  const fields = Object.entries(properties).map(([field, { enum: values }]) => {
    const named = required.includes(field) ? `**${field}**` : field;
    return values ? `${named} (${values.join(", ")})` : named;
  });
  return `| \`${name}\` | ${description}${readOnly ? " Read-only." : ""} | ${fields.join(", ")} |\n`;
}

test("the table of MCP tools matches the code; -u rewrites it", async () => {
  const page = readFileSync("docs/mcp.md", "utf8");
  const table = `| Tool | Does | Input |\n|---|---|---|\n${TOOLS.map(row).join("")}`;
  await expect(page.replace(/^\| Tool \|[\s\S]*/m, () => table)).toMatchFileSnapshot("../../docs/mcp.md");
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "../../src/mcp/tools.ts";

/** Only what the name does not tell: most fields are text. */
function typeOf(schema) {
  if (schema.enum) return schema.enum.join(", ");
  if (schema.type === "array") return `list${schema.items.properties ? ` of ${typeOf(schema.items)}` : ""}`;
  if (schema.properties) return `{ ${Object.keys(schema.properties).join(", ")} }`;
  return schema.type === "boolean" ? "flag" : undefined;
}

function row({ operation: { name, description, readOnly, input } }) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  const fields = Object.entries(properties).map(([field, schema]) => {
    const notes = [typeOf(schema), "default" in schema && `default ${schema.default}`, schema.description].filter(
      Boolean,
    );
    const named = required.includes(field) ? `**${field}**` : field;
    return notes.length > 0 ? `${named} (${notes.join(". ")})` : named;
  });
  return `| \`${name}\` | ${description}${readOnly ? " Read-only." : ""} | ${fields.join(", ")} |\n`;
}

test("the table of MCP tools matches the code; -u rewrites it", async () => {
  const page = readFileSync("docs/mcp.md", "utf8");
  const table = `| Tool | Does | Input |\n|---|---|---|\n${TOOLS.map(row).join("")}`;
  await expect(page.replace(/^\| Tool \|[\s\S]*/m, () => table)).toMatchFileSnapshot("../../docs/mcp.md");
});

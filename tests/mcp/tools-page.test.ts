import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "../../src/mcp/tools.ts";

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items)}`;
  return schema.properties ? `\`{ ${Object.keys(schema.properties).join(", ")} }\`` : (schema.type ?? "any");
}

function section({ operation: { name, description, readOnly, input } }) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  const rows = Object.entries(properties).map(([field, schema]) => {
    const notes = [
      required.includes(field) && "Required",
      "default" in schema && `Default: ${JSON.stringify(schema.default)}`,
      schema.description,
    ];
    return `| \`${field}\` | ${typeOf(schema)} | ${notes.filter(Boolean).join(". ")} |`;
  });
  const table = rows.length > 0 && ["| Input | Type | Notes |", "|---|---|---|", ...rows].join("\n");
  return [`## ${name}`, `${description}${readOnly ? " Read-only." : ""}`, table].filter(Boolean).join("\n\n");
}

test("the page of MCP tools matches the code", async () => {
  const intro =
    "# MCP tools\n\nGenerated from the code by `npx vitest run -u tests/mcp/tools-page.test.ts`. [MCP](mcp.md) explains their use.";
  await expect(`${[intro, ...TOOLS.map(section)].join("\n\n")}\n`).toMatchFileSnapshot("../../docs/mcp-tools.md");
});
